// The host as a device. Its kernels are `anydsl_kernel_t` functions in shared libraries.
#include "base/numbers.h"
#include "os/clock.h"
#include "os/memory.h"
#include "platforms/cpu/compile.h"
#include "platforms/cpu/launch.h"
#include "platforms/cpu/module.h"
#include "platforms/cpu/target.h"
#include "sched/job.h"

#define MAX_SHARED_BYTES (256 * MIB)

static anydsl_status_t cpu_probe(uint32_t *count)
{
    *count = 1;
    return ANYDSL_OK;
}

static anydsl_status_t cpu_describe(uint32_t index, struct device_info *info)
{
    (void)index;
    info->features = FEATURE_UNIFIED | FEATURE_FP64;
    for (int axis = 0; axis < 3; axis++)
        info->max_block[axis] = info->max_blocks[axis] = UINT32_MAX;
    info->max_block_items = UINT32_MAX;
    info->max_shared_bytes = MAX_SHARED_BYTES;
    info->memory_bytes = os_memory_bytes();
    return ANYDSL_OK;
}

static anydsl_status_t cpu_count_units(uint32_t index, struct units *units)
{
    (void)index;
    *units = (struct units){job_thread_count(), 1};
    return ANYDSL_OK;
}

static anydsl_status_t cpu_open(uint32_t index, void **device)
{
    (void)index;
    *device = NULL;
    return ANYDSL_OK;
}

static anydsl_status_t cpu_alloc(void *device, struct memory *memory)
{
    (void)device;
    memory->pointer = os_aligned_alloc(memory->alignment, memory->size);
    if (!memory->pointer)
        return fail(ANYDSL_OUT_OF_MEMORY, "the system refused it");
    memory->copy_as_host = true;
    return ANYDSL_OK;
}

static void cpu_free(void *device, const struct memory *memory)
{
    (void)device;
    os_aligned_free(memory->pointer);
}

// All work is done when its call returns, so a queue has no state and a mark is a clock reading.

static anydsl_status_t cpu_queue_open(void *device, void *wrapped, const struct progress *progress,
                                      void **queue)
{
    (void)device, (void)progress;
    *queue = NULL;
    return wrapped ? fail(ANYDSL_UNSUPPORTED, "the host has no native queues") : ANYDSL_OK;
}

static void cpu_queue_close(void *queue)
{
    (void)queue;
}

static anydsl_status_t cpu_queue_finish(void *queue)
{
    (void)queue;
    return ANYDSL_OK;
}

static anydsl_status_t cpu_mark(void *queue, void **mark)
{
    _Static_assert(sizeof *mark == sizeof(uint64_t), "a mark is its time");
    (void)queue;
    *mark = (void *)clock_ns();
    return ANYDSL_OK;
}

static uint64_t cpu_mark_time(void *mark)
{
    return (uint64_t)mark;
}

static anydsl_status_t cpu_mark_elapsed(void *device, void *start, void *end, int64_t *ns)
{
    (void)device;
    *ns = (int64_t)(cpu_mark_time(end) - cpu_mark_time(start));
    return ANYDSL_OK;
}

static void cpu_mark_drop(void *device, void *mark)
{
    (void)device, (void)mark;
}

const struct platform cpu_platform = {
    .formats = cpu_formats,
    .records_headers = true,
    .foreign_pointers = true,
    .uses_host_memory = true,
    .is_synchronous = true,
    .is_driverless = true,
    .probe = cpu_probe,
    .describe = cpu_describe,
    .count_units = cpu_count_units,
    .open = cpu_open,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .compile = cpu_compile,
    .identify_compiler = cpu_identify_compiler,
    .list_kernels = cpu_list_kernels,
    .load = cpu_load,
    .unload = cpu_unload,
    .list_functions = cpu_list_functions,
    .find_variable = cpu_find_variable,
    .has_variables = cpu_has_variables,
    .lookup = cpu_lookup,
    .queue_open = cpu_queue_open,
    .queue_close = cpu_queue_close,
    .queue_finish = cpu_queue_finish,
    .launch = cpu_launch,
    .mark = cpu_mark,
    .mark_time = cpu_mark_time,
    .mark_elapsed = cpu_mark_elapsed,
    .mark_drop = cpu_mark_drop,
    .identify = cpu_identify,
    .runs = cpu_runs,
};
