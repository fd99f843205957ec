// What makes a launch valid for its kernel.
#pragma once

#include "core/module/kernel.h"
#include "core/work/layout.h"

/// What can be checked without the kernel.
static inline anydsl_status_t launch_check_request(const anydsl_launch_t *launch)
{
    if (!launch)
        return fail(ANYDSL_INVALID_ARGUMENT, "the launch is NULL");
    if (launch->next && (launch->file || launch->name))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the launch's `next` must be NULL where it has a file or a name");
    if (!launch->next && (!launch->file || !launch->name))
        return fail(ANYDSL_INVALID_ARGUMENT, "the %s is NULL",
                    launch->file ? "kernel name" : "file");
    return ANYDSL_OK;
}

static inline bool launch_is_empty(const anydsl_launch_t *launch)
{
    return launch->grid[0] == 0 || launch->grid[1] == 0 || launch->grid[2] == 0;
}

anydsl_status_t launch_check_shape(const struct device_info *limits, const struct kernel *kernel,
                                   const anydsl_launch_t *launch);

/// Fills in all of a command's launch but the arguments.
static inline void launch_describe(const struct kernel *kernel, const anydsl_launch_t *launch,
                                   struct command *command)
{
    command->diagnostic_id = kernel->diagnostic_id;
    command->launch.kernel = kernel->info.kernel;
    command->launch.traits = kernel->info.traits;
    command->launch.name = kernel->name;
    command->launch.context = NULL;
    memcpy(command->launch.grid, launch->grid, sizeof launch->grid);
    memcpy(command->launch.block, launch->block, sizeof launch->block);
    command->launch.shared_bytes = launch->shared_bytes;
}

/// Checks all about the arguments but their values, for a launch whose shape has passed.
/// The caller frees the layout.
anydsl_status_t launch_lay_out(const struct kernel *kernel, const anydsl_launch_t *launch,
                               struct layout **layout);

/// Checks the size and kind of `update`, one argument that is to replace a layout's.
anydsl_status_t launch_check_update(const struct kernel *kernel, const struct layout *layout,
                                    uint32_t index, const anydsl_args_t *update);
