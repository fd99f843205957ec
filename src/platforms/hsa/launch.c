#include "platforms/hsa/launch.h"

#include "platforms/hsa/module.h"
#include "platforms/hsa/printing.h"
#include "platforms/hsa/queue.h"

#include <hsa/amd_hsa_queue.h>
#include <inttypes.h>
#include <string.h>

enum { GRID_DIMENSIONS = 3 };

static uint64_t hidden_value(enum kernarg_kind kind, const struct launch *launch,
                             const struct rocr_queue *own)
{
    // All of ROCr's queues are of this larger type.
    const amd_queue_t *queue = (const amd_queue_t *)rocr_ring_queue(own->ring);
    switch (kind) {
    case KERNARG_BLOCK_COUNT_X:
    case KERNARG_BLOCK_COUNT_Y:
    case KERNARG_BLOCK_COUNT_Z:
        return launch->grid[kind - KERNARG_BLOCK_COUNT_X] /
               launch->block[kind - KERNARG_BLOCK_COUNT_X];
    case KERNARG_GROUP_SIZE_X:
    case KERNARG_GROUP_SIZE_Y:
    case KERNARG_GROUP_SIZE_Z:
        return launch->block[kind - KERNARG_GROUP_SIZE_X];
    case KERNARG_GRID_DIMENSIONS:
        return GRID_DIMENSIONS;
    case KERNARG_DYNAMIC_LDS_SIZE:
        return launch->shared_bytes;
    case KERNARG_PRIVATE_BASE:
        return queue->private_segment_aperture_base_hi;
    case KERNARG_SHARED_BASE:
        return queue->group_segment_aperture_base_hi;
    case KERNARG_QUEUE:
        return (uintptr_t)queue;
    case KERNARG_PRINTF_BUFFER:
        return (uintptr_t)own->printf_buffer;
    default:
        return 0;
    }
}

/// Writes argument `index` of the launch, which may be a struct where the kernel takes a pointer.
static anydsl_status_t write_value(struct rocr_queue *queue, const struct launch *launch,
                                   size_t index, const struct kernarg *argument, char *to)
{
    const struct rocr_kernel *kernel = launch->kernel;
    const struct argument *given = &launch->arguments[index];
    const void *value = launch->values[index];
    char *copy = NULL;
    if (argument->is_pointer && given->kind == ANYDSL_ARG_STRUCT) {
        if (kernel->points_to_structs) {
            TRY(rocr_kernargs_take(&queue->kernargs, queue->progress, given->size, given->alignment,
                                   &copy));
            memcpy(copy, value, given->size);
            value = &copy;
        } else if (given->size != sizeof(void *)) {
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "argument %zu is a struct of size %u, but the kernel takes a pointer",
                        index, given->size);
        }
    }
    memcpy(to, value, argument->size);
    return ANYDSL_OK;
}

/// Also gives the LDS that the launch needs.
static anydsl_status_t write_arguments(struct rocr_queue *queue, const struct launch *launch,
                                       char *kernarg, uint32_t *group_bytes)
{
    const struct rocr_kernel *kernel = launch->kernel;
    const struct code_kernel *metadata = kernel->metadata;
    memset(kernarg, 0, metadata->kernarg_size);
    uint64_t shared_end = kernel->group_bytes;
    for (uint32_t i = 0, given = 0; i < metadata->argument_count; i++) {
        const struct kernarg *argument = &metadata->arguments[i];
        char *to = kernarg + argument->offset;
        // The GPU and the host are little-endian, so a number's low bytes come first.
        if (argument->kind == KERNARG_VALUE) {
            TRY(write_value(queue, launch, given++, argument, to));
        } else if (argument->kind == KERNARG_SHARED_POINTER) {
            // Each gets `shared_bytes` of its own, after the static LDS.
            const uint64_t offset = align_up(shared_end, argument->pointee_alignment);
            shared_end = offset + launch->shared_bytes;
            memcpy(to, &offset, argument->size);
        } else if (argument->kind > KERNARG_ZERO) {
            const uint64_t value = hidden_value(argument->kind, launch, queue);
            memcpy(to, &value, argument->size);
        }
    }
    // With several shared pointers, this is more than core has checked.
    if (shared_end > queue->device->pools.group_bytes)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "%" PRIu64 " bytes of shared memory exceed the device's limit of %zu",
                    shared_end, queue->device->pools.group_bytes);
    // A kernel without a shared pointer finds its dynamic LDS by itself.
    *group_bytes = (uint32_t)max_u64(kernel->group_bytes + launch->shared_bytes, shared_end);
    return ANYDSL_OK;
}

/// `completion` may be NULL.
static anydsl_status_t dispatch(struct rocr_queue *queue, const struct launch *launch,
                                struct rocr_signal *completion)
{
    const struct rocr_kernel *kernel = launch->kernel;
    char *kernarg = NULL;
    uint32_t group_bytes = 0;
    if (kernel->printf_source)
        TRY(rocr_queue_prepare_printf(queue));
    TRY(rocr_kernargs_take(&queue->kernargs, queue->progress, kernel->metadata->kernarg_size,
                           kernel->metadata->kernarg_alignment, &kernarg));
    TRY(write_arguments(queue, launch, kernarg, &group_bytes));

    const hsa_kernel_dispatch_packet_t packet = {
        .setup = GRID_DIMENSIONS << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
        .workgroup_size_x = (uint16_t)launch->block[0],
        .workgroup_size_y = (uint16_t)launch->block[1],
        .workgroup_size_z = (uint16_t)launch->block[2],
        .grid_size_x = launch->grid[0],
        .grid_size_y = launch->grid[1],
        .grid_size_z = launch->grid[2],
        .private_segment_size = kernel->private_bytes,
        .group_segment_size = group_bytes,
        .kernel_object = kernel->object,
        .kernarg_address = kernarg,
        .completion_signal = completion ? rocr_signal_handle(completion) : (hsa_signal_t){0},
    };
    TRY(rocr_ring_dispatch(queue->ring, &packet));
    if (completion)
        rocr_ring_keep(queue->ring, completion);
    return kernel->printf_source
               ? rocr_print_after(queue->ring, queue->printf_buffer, kernel->printf_source)
               : ANYDSL_OK;
}

anydsl_status_t rocr_launch(void *queue, const struct launch *launch)
{
    return dispatch(queue, launch, NULL);
}

anydsl_status_t rocr_launch_timed(void *handle, const struct launch *launch, void **start,
                                  void **end)
{
    struct rocr_queue *queue = handle;
    struct rocr_signal *signal = NULL;
    TRY(rocr_signal_take(queue->device, ROCR_HOST_WAITS, &signal));
    anydsl_status_t status = dispatch(queue, launch, signal);
    if (status != ANYDSL_OK) {
        rocr_signal_release(signal);
        return status;
    }
    *start = rocr_signal_start(signal);
    *end = rocr_signal_end(rocr_signal_retain(signal));
    return ANYDSL_OK;
}
