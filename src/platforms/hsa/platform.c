// AMD GPUs, through ROCr.
#include "platforms/hsa/compile.h"
#include "platforms/hsa/copy.h"
#include "platforms/hsa/launch.h"
#include "platforms/hsa/mark.h"
#include "platforms/hsa/memory.h"
#include "platforms/hsa/module.h"
#include "platforms/hsa/queue.h"

const struct platform hsa_platform = {
    .formats = rocr_formats,
    .compiles_without_device = true,
    .foreign_pointers = true,
    .probe = rocr_probe,
    .describe = rocr_describe,
    .count_units = rocr_count_units,
    .open = rocr_open,
    .alloc = rocr_alloc,
    .free = rocr_free,
    .compile = rocr_compile,
    .identify_compiler = rocr_identify_compiler,
    .list_kernels = rocr_list_kernels,
    .load = rocr_load,
    .unload = rocr_unload,
    .list_functions = rocr_list_functions,
    .find_variable = rocr_find_variable,
    .has_variables = rocr_has_variables,
    .lookup = rocr_lookup,
    .launch = rocr_launch,
    .queue_open = rocr_queue_open,
    .queue_close = rocr_queue_close,
    .queue_finish = rocr_queue_finish,
    .queue_native = rocr_queue_native,
    .queue_wait = rocr_queue_wait,
    .copy_start = rocr_copy_start,
    .copy_finish = rocr_copy_finish,
    .copy_reserve = rocr_copy_reserve,
    .copy_release = rocr_copy_release,
    .mark = rocr_queue_mark,
    .mark_poll = rocr_mark_poll,
    .mark_elapsed = rocr_mark_elapsed,
    .mark_drop = rocr_mark_drop,
    .runs = rocr_runs,
    .mark_notify = rocr_mark_notify,
    .launch_timed = rocr_launch_timed,
    .reaches = rocr_reaches,
    .share = rocr_share,
    .device_pointer = rocr_device_pointer,
};
