// What makes a launch valid for its kernel. The full checks say what is wrong; a warm launch only
// compares itself with what they have passed before.
#pragma once

#include "core/build.h"
#include "core/kernel.h"

/// What can be checked without the kernel.
static inline anydsl_status_t launch_check_request(const anydsl_launch_t *launch)
{
    if (!launch)
        return fail(ANYDSL_INVALID_ARGUMENT, "the launch is NULL");
    if (!launch->file || !launch->name)
        return fail(ANYDSL_INVALID_ARGUMENT, "the %s is NULL",
                    launch->file ? "kernel name" : "file");
    if (launch->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the launch's `next` must be NULL");
    return ANYDSL_OK;
}

static inline bool launch_is_empty(const anydsl_launch_t *launch)
{
    return launch->grid[0] == 0 || launch->grid[1] == 0 || launch->grid[2] == 0;
}

/// Passes `status` on, and names the kernel and its file in the message of a failure.
static inline anydsl_status_t launch_tag_failure(anydsl_status_t status,
                                                 const struct kernel *kernel,
                                                 const anydsl_launch_t *launch)
{
    if (status == ANYDSL_OK)
        return status;
    error_set("kernel '%s' of '%s': %s", launch->name, launch->file, error_message());
    return build_tag_failure(status, kernel->diagnostic_id);
}

anydsl_status_t launch_check_shape(const struct device_info *limits, const struct kernel *kernel,
                                   const anydsl_launch_t *launch);

/// A launch's grid, block and shared bytes lie side by side, in `struct launch` too.
enum { SHAPE_BYTES = 7 * sizeof(uint32_t) };
_Static_assert(offsetof(struct launch, shared_bytes) - offsetof(struct launch, grid) ==
                   SHAPE_BYTES - sizeof(uint32_t),
               "a shape is copied in one piece");

static inline const void *launch_shape(const anydsl_launch_t *launch)
{
    return (const char *)launch + offsetof(anydsl_launch_t, grid);
}

/// One argument of a layout.
struct place {
    struct argument argument;
    uint32_t read_size, given_alignment;
    uint32_t offset;    // Among the values.
    uint32_t word_size; // Its size, or 0 if it needs padding.
};

/// Sizes and kinds of arguments that a kernel takes, and where a command keeps them. Unchanging.
struct layout {
    uint32_t count;
    uint32_t alignment; // Of the values as a whole.
    uint32_t storage;   // All that a command needs behind it.
    bool has_struct;
    char shape[SHAPE_BYTES]; // Of the launch that it was made for.
    struct place places[];
};

/// Checks all about the arguments but their values, for a launch whose shape has passed.
/// The caller frees the layout.
anydsl_status_t launch_lay_out(const struct kernel *kernel, const anydsl_launch_t *launch,
                               struct layout **layout);
