#include "platforms/hsa/launch.h"

#include "platforms/hsa/module.h"
#include "platforms/hsa/printing.h"
#include "platforms/hsa/queue.h"

#include <hsa/amd_hsa_queue.h>
#include <inttypes.h>
#include <string.h>

enum { GRID_DIMENSIONS = 3 };

// The usual sizes are spelled out so that they compile to one move.
static inline void put(char *kernarg, const struct kernarg *argument, const void *value)
{
    char *to = kernarg + argument->offset;
    if (argument->size == sizeof(uint32_t))
        memcpy(to, value, sizeof(uint32_t));
    else if (argument->size == sizeof(uint64_t))
        memcpy(to, value, sizeof(uint64_t));
    else if (argument->size == sizeof(uint16_t))
        memcpy(to, value, sizeof(uint16_t));
    else
        memcpy(to, value, argument->size);
}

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

/// Writes the arguments that are not the user's, and raises `*group_bytes` to the LDS they need.
__attribute__((noinline)) static anydsl_status_t write_hidden(struct rocr_queue *queue,
                                                              const struct launch *launch,
                                                              char *kernarg, uint32_t *group_bytes)
{
    const struct rocr_kernel *kernel = launch->kernel;
    const struct code_kernel *metadata = kernel->metadata;
    if (kernel->printf_source)
        TRY(rocr_queue_prepare_printf(queue));
    memset(kernarg, 0, metadata->kernarg_size);
    uint64_t shared_end = kernel->group_bytes;
    const struct kernarg *end = metadata->arguments + metadata->argument_count;
    for (const struct kernarg *argument = metadata->arguments; argument != end; argument++) {
        // The GPU and the host are little-endian, so `put` takes a number's low bytes.
        if (argument->kind == KERNARG_SHARED_POINTER) {
            // Each gets `shared_bytes` of its own, after the static LDS.
            const uint64_t offset = align_up(shared_end, argument->pointee_alignment);
            shared_end = offset + launch->shared_bytes;
            put(kernarg, argument, &offset);
        } else if (argument->kind > KERNARG_ZERO) {
            const uint64_t value = hidden_value(argument->kind, launch, queue);
            put(kernarg, argument, &value);
        }
    }
    // With several shared pointers, this is more than core has checked.
    if (shared_end > queue->device->pools.group_bytes)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "%" PRIu64 " bytes of shared memory exceed the device's limit of %zu",
                    shared_end, queue->device->pools.group_bytes);
    *group_bytes = (uint32_t)max_u64(*group_bytes, shared_end);
    return ANYDSL_OK;
}

/// Writes the pointer at `to`, for which the launch has a struct as argument `index`.
__attribute__((noinline)) static anydsl_status_t
write_struct(struct rocr_queue *queue, const struct launch *launch, size_t index, char *to)
{
    const struct rocr_kernel *kernel = launch->kernel;
    const struct argument *given = &launch->arguments[index];
    if (kernel->points_to_structs) {
        char *copy = NULL;
        TRY(rocr_kernargs_take(&queue->kernargs, queue->progress, given->size, given->alignment,
                               &copy));
        memcpy(copy, launch->values[index], given->size);
        memcpy(to, &copy, sizeof copy);
    } else if (given->size == sizeof(void *)) {
        memcpy(to, launch->values[index], sizeof(void *));
    } else {
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "argument %zu is a struct of size %u, but the kernel takes a pointer", index,
                    given->size);
    }
    return ANYDSL_OK;
}

__attribute__((always_inline)) static inline anydsl_status_t
write_values(struct rocr_queue *queue, const struct launch *launch, const struct kernarg *argument,
             bool has_hidden, char *kernarg)
{
    void *const *values = launch->values;
    for (size_t i = 0, count = launch->count; i < count; i++, argument++) {
        while (has_hidden && argument->kind != KERNARG_VALUE)
            argument++;
        if (argument->size == sizeof(uint32_t) || !argument->is_pointer)
            put(kernarg, argument, values[i]);
        else if (launch->arguments[i].kind != ANYDSL_ARG_STRUCT)
            memcpy(kernarg + argument->offset, values[i], sizeof(void *));
        else
            TRY(write_struct(queue, launch, i, kernarg + argument->offset));
    }
    return ANYDSL_OK;
}

/// `completion` may be NULL. `has_hidden` is the kernel's.
__attribute__((always_inline)) static inline anydsl_status_t
dispatch(struct rocr_queue *queue, const struct launch *launch, bool has_hidden,
         struct rocr_signal *completion)
{
    const struct rocr_kernel *kernel = launch->kernel;
    char *kernarg = NULL;
    TRY(rocr_kernargs_take(&queue->kernargs, queue->progress, kernel->metadata->kernarg_size,
                           kernel->metadata->kernarg_alignment, &kernarg));
    // A kernel without a shared pointer finds its dynamic LDS by itself.
    uint32_t group_bytes = kernel->group_bytes + launch->shared_bytes;
    if (has_hidden)
        TRY(write_hidden(queue, launch, kernarg, &group_bytes));
    TRY(write_values(queue, launch, kernel->metadata->arguments, has_hidden, kernarg));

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
    return has_hidden && kernel->printf_source
               ? rocr_print_after(queue->ring, queue->printf_buffer, kernel->printf_source)
               : ANYDSL_OK;
}

__attribute__((noinline)) static anydsl_status_t
dispatch_any(struct rocr_queue *queue, const struct launch *launch, struct rocr_signal *completion)
{
    const struct rocr_kernel *kernel = launch->kernel;
    return dispatch(queue, launch, kernel->has_hidden, completion);
}

anydsl_status_t rocr_launch(void *queue, const struct launch *launch)
{
    const struct rocr_kernel *kernel = launch->kernel;
    return kernel->has_hidden ? dispatch_any(queue, launch, NULL)
                              : dispatch(queue, launch, false, NULL);
}

anydsl_status_t rocr_launch_timed(void *handle, const struct launch *launch, void **start,
                                  void **end)
{
    struct rocr_queue *queue = handle;
    struct rocr_signal *signal = NULL;
    TRY(rocr_signal_take(queue->device, ROCR_HOST_WAITS, &signal));
    anydsl_status_t status = dispatch_any(queue, launch, signal);
    if (status != ANYDSL_OK) {
        rocr_signal_release(signal);
        return status;
    }
    *start = rocr_signal_start(signal);
    *end = rocr_signal_end(rocr_signal_retain(signal));
    return ANYDSL_OK;
}
