// Checking and running a kernel dispatch packet.
#include "base/numbers.h"
#include "platforms/simulators/hsa/kernel.h"

enum { KERNARG_ALIGNMENT = 16 };

// Where version 5 puts hidden arguments, from the first. The runtime goes by their names instead.
enum {
    GROUP_SIZES = 12, // After the block counts.
    REMAINDERS = 18,
    AFTER_REMAINDERS = 24,
    DIMENSIONS = 64,
    DYNAMIC_LDS_SIZE = 120,
    PRIVATE_BASE = 192,
    SHARED_BASE = 196,
    QUEUE = 200,
};

struct dispatch {
    const hsa_kernel_dispatch_packet_t *packet;
    const struct kernel *kernel;
    uint32_t grid[3], block[3];
};

static bool has_valid_shape(const struct dispatch *dispatch)
{
    const struct code_kernel *metadata = dispatch->kernel->metadata;
    unsigned dimensions = dispatch->packet->setup;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t block = dispatch->block[axis];
        uint32_t required = metadata->required_block[axis];
        if (block == 0 || dispatch->grid[axis] < block || (required && required != block) ||
            (axis >= dimensions && dispatch->grid[axis] != 1))
            return false;
        items *= block;
    }
    return dimensions >= 1 && dimensions <= 3 &&
           items <= min_u64(MAX_BLOCK_ITEMS, metadata->max_block_items);
}

static bool has_valid_segments(const struct dispatch *dispatch)
{
    const hsa_kernel_dispatch_packet_t *packet = dispatch->packet;
    const struct kernel *kernel = dispatch->kernel;
    bool needs_stack = kernel->metadata->uses_dynamic_stack && kernel->version >= 5;
    return packet->group_segment_size >= kernel->group_bytes &&
           packet->group_segment_size <= LDS_BYTES &&
           packet->private_segment_size >= kernel->private_bytes + needs_stack;
}

static bool has_aligned_block(const struct dispatch *dispatch)
{
    const uint64_t alignment = dispatch->kernel->metadata->kernarg_alignment;
    return (uintptr_t)dispatch->packet->kernarg_address % max_u64(KERNARG_ALIGNMENT, alignment) ==
           0;
}

static uint64_t expected_in_version_5(const struct dispatch *dispatch, const amd_queue_t *queue,
                                      uint32_t offset)
{
    if (offset < GROUP_SIZES)
        return dispatch->grid[offset / 4] / dispatch->block[offset / 4];
    if (offset < REMAINDERS)
        return dispatch->block[(offset - GROUP_SIZES) / 2];
    if (offset < AFTER_REMAINDERS)
        return dispatch->grid[(offset - REMAINDERS) / 2] %
               dispatch->block[(offset - REMAINDERS) / 2];
    switch (offset) {
    case DIMENSIONS:
        return dispatch->packet->setup;
    case DYNAMIC_LDS_SIZE:
        return dispatch->packet->group_segment_size - dispatch->kernel->group_bytes;
    case PRIVATE_BASE:
        return queue->private_segment_aperture_base_hi;
    case SHARED_BASE:
        return queue->group_segment_aperture_base_hi;
    case QUEUE:
        return (uintptr_t)queue;
    default:
        return 0;
    }
}

static bool has_valid_hidden_arguments(const struct dispatch *dispatch, const amd_queue_t *queue)
{
    const struct code_kernel *metadata = dispatch->kernel->metadata;
    const uint8_t *block = dispatch->packet->kernarg_address;
    uint64_t first_hidden = 0;
    uint64_t lds_used = dispatch->kernel->group_bytes;
    for (uint32_t i = 0; i < metadata->argument_count; i++) {
        const struct kernarg *argument = &metadata->arguments[i];
        uint64_t value = 0;
        for (uint32_t byte = (uint32_t)min_u64(argument->size, sizeof value); byte > 0; byte--)
            value = value << 8 | block[argument->offset + byte - 1];

        if (argument->kind == KERNARG_SHARED_POINTER) {
            if (value < lds_used || value > dispatch->packet->group_segment_size ||
                value % argument->pointee_alignment != 0)
                return false;
            lds_used = value;
        }
        if (argument->kind == KERNARG_PRINTF_BUFFER)
            continue;
        if (argument->kind == KERNARG_VALUE || argument->kind == KERNARG_SHARED_POINTER)
            first_hidden = align_up(argument->offset + argument->size, sizeof(uint64_t));
        else if (value !=
                 (dispatch->kernel->version < 5
                      ? 0
                      : expected_in_version_5(dispatch, queue, argument->offset - first_hidden)))
            return false;
    }
    return true;
}

bool dispatch_check(const hsa_kernel_dispatch_packet_t *packet, const struct kernel *kernel,
                    const amd_queue_t *queue)
{
    struct dispatch dispatch = {
        .packet = packet,
        .kernel = kernel,
        .grid = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z},
        .block = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z},
    };
    const char *name = kernel->metadata->name;
    if (packet->reserved0 || packet->reserved2)
        sim_violation("packet", "a reserved field is not 0");
    else if (!has_valid_shape(&dispatch))
        sim_violation("grid", "%s cannot run on that grid and group", name);
    else if (!has_valid_segments(&dispatch))
        sim_violation("segment", "%s has too little or too much group or private memory", name);
    else if (!has_aligned_block(&dispatch))
        sim_violation("kernarg", "the argument block of %s is not aligned", name);
    else if (!has_valid_hidden_arguments(&dispatch, queue))
        sim_violation("hidden", "the hidden arguments of %s contradict its packet", name);
    else
        return true;
    return false;
}

enum sim_outcome dispatch_run(const hsa_kernel_dispatch_packet_t *packet,
                              const struct kernel *kernel, uint32_t agent,
                              const atomic_bool *cancelled, const struct sim_actor *actor)
{
    size_t static_bytes = min_u64(kernel->code.static_shared_bytes, kernel->group_bytes);
    struct sim_launch launch = {
        .kernel = kernel->code,
        .agent = agent,
        .grid = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z},
        .block = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z},
        .dynamic_shared_bytes = packet->group_segment_size - static_bytes,
        .arguments = packet->kernarg_address,
        .argument_bytes = kernel->kernarg_bytes,
        .packet = packet,
        .packet_bytes = sizeof *packet,
        .variables = kernel->file->variables,
        .variable_count = kernel->file->variable_count,
        .cancelled = cancelled,
    };
    return sim_execute(&launch, actor);
}
