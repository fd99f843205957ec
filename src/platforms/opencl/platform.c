#include "platforms/opencl/binary.h"
#include "platforms/opencl/compile.h"
#include "platforms/opencl/copy.h"
#include "platforms/opencl/launch.h"
#include "platforms/opencl/level_zero.h"
#include "platforms/opencl/mark.h"
#include "platforms/opencl/memory.h"
#include "platforms/opencl/module.h"
#include "platforms/opencl/parameter_types.h"

static anydsl_status_t probe(uint32_t *count)
{
    TRY(opencl_remember_environment());
    return opencl_probe(count);
}

// clang-format off
#define COMMON_FIELDS \
    .formats = opencl_formats, \
    .loads_source = true, \
    .compile = opencl_compile, \
    .identify_compiler = opencl_identify_compiler, \
    .list_kernels = opencl_list_kernels, \
    .load = opencl_load, \
    .unload = opencl_unload, \
    .list_functions = opencl_list_functions, \
    .find_variable = opencl_find_variable, \
    .has_variables = opencl_has_variables, \
    .lookup = opencl_lookup, \
    .launch = opencl_launch, \
    .queue_open = opencl_queue_open, \
    .queue_close = opencl_queue_close, \
    .queue_finish = opencl_queue_finish, \
    .queue_native = opencl_queue_native, \
    .queue_wait = opencl_queue_wait, \
    .copy = opencl_copy, \
    .takes = opencl_takes, \
    .mark = opencl_mark, \
    .mark_poll = opencl_mark_poll, \
    .mark_elapsed = opencl_mark_elapsed, \
    .mark_drop = opencl_mark_drop, \
    .mark_notify = opencl_mark_notify, \
    .mark_of_launch = opencl_mark_of_launch, \
    .queue_start_timing = opencl_queue_start_timing, \
    .launch_timed = opencl_launch_timed, \
    .parameter_types = opencl_parameter_types
// clang-format on

const struct platform opencl_platform = {
    .probe = probe,
    .describe = opencl_describe,
    .count_units = opencl_count_units,
    .open = opencl_open,
    .alloc = opencl_alloc,
    .free = opencl_free,
    COMMON_FIELDS,
};

const struct platform level_zero_platform = {
    .driver_of = ANYDSL_OPENCL,
    .probe = opencl_probe_level_zero,
    .describe = level_zero_describe,
    .count_units = level_zero_count_units,
    .open = level_zero_open,
    .alloc = level_zero_alloc,
    .free = level_zero_free,
    COMMON_FIELDS,
};
