#include "platforms/cuda/compile.h"
#include "platforms/cuda/copy.h"
#include "platforms/cuda/graph.h"
#include "platforms/cuda/image.h"
#include "platforms/cuda/launch.h"
#include "platforms/cuda/mark.h"
#include "platforms/cuda/memory.h"
#include "platforms/cuda/module.h"
#include "platforms/cuda/queue.h"

const struct platform cuda_platform = {
    .formats = cuda_formats,
    .compiles_without_device = true,
    .foreign_pointers = true,

    .probe = cuda_probe,
    .describe = cuda_describe,
    .count_units = cuda_count_units,
    .open = cuda_open,

    .alloc = cuda_alloc,
    .free = cuda_free,

    .compile = cuda_compile,
    .identify_compiler = cuda_identify_compiler,
    .list_kernels = cuda_list_kernels,
    .load = cuda_load,
    .unload = cuda_unload,
    .list_functions = cuda_list_functions,
    .find_variable = cuda_find_variable,
    .has_variables = cuda_has_variables,
    .lookup = cuda_lookup,
    .launch = cuda_launch,

    .queue_open = cuda_queue_open,
    .queue_close = cuda_queue_close,
    .queue_finish = cuda_queue_finish,
    .queue_native = cuda_queue_native,
    .queue_wait = cuda_queue_wait,
    .copy = cuda_copy,
    .takes = cuda_takes,

    .mark = cuda_queue_mark,
    .mark_poll = cuda_mark_poll,
    .mark_elapsed = cuda_mark_elapsed,
    .mark_drop = cuda_mark_drop,

    .default_queue = CU_STREAM_LEGACY,
    .queue_is_idle = cuda_queue_is_idle,
    .runs = cuda_runs,
    .reaches = cuda_reaches,
    .share = cuda_share,
    .device_pointer = cuda_device_pointer,

    .graph_build = cuda_graph_build,
    .graph_update = cuda_graph_update,
    .graph_run = cuda_graph_run,
    .graph_drop = cuda_graph_drop,
};
