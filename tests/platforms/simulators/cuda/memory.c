#include "platforms/simulators/cuda/state.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum kind { DEVICE, PINNED, MANAGED };

#define EVERY_DEVICE ((UINT64_C(1) << SIM_FIRST_HSA_AGENT) - 1)
// Up to this size, the driver takes a pageable source with it at the call.
#define STAGED_BYTES (64 * KIB)

struct allocation {
    struct context *context;
    struct sim_block *block;
    enum kind kind;
    bool is_variable;
    struct allocation *prev, *next;
};

/// NULL also for memory of the other simulator.
static struct allocation *allocation_at(CUdeviceptr address)
{
    const struct sim_block *block = sim_block_find(address);
    return block && (block->agents & EVERY_DEVICE) ? block->owner : NULL;
}

static CUresult allocate(struct context *context, enum kind kind, size_t size, CUdeviceptr *address)
{
    if (size == 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "bounds", "an allocation of no bytes");
    if (size > driver.memory_bytes - (kind == DEVICE ? context->allocated_bytes : 0))
        return CUDA_ERROR_OUT_OF_MEMORY;
    struct sim_block *block =
        sim_block_create(kind == DEVICE ? SIM_DEVICE_MEMORY : SIM_HOST_MEMORY, size);
    if (!block)
        return CUDA_ERROR_OUT_OF_MEMORY;

    struct allocation *allocation = sim_allocate(sizeof *allocation);
    *allocation = (struct allocation){.context = context, .block = block, .kind = kind};
    DL_APPEND(context->allocations, allocation);
    block->owner = allocation;
    block->agents = kind == DEVICE ? UINT64_C(1) << context->device : EVERY_DEVICE;
    for (int i = 0; i < driver.device_count; i++)
        block->agents |= (uint64_t)(driver.contexts[i].peers >> context->device & 1) << i;
    context->allocated_bytes += kind == DEVICE ? size : 0;
    context->census.allocations++;
    *address = block->address;
    return CUDA_SUCCESS;
}

void memory_grant(struct context *owner, int device)
{
    for (struct allocation *at = owner->allocations; at; at = at->next)
        at->block->agents |= UINT64_C(1) << device;
}

static void destroy(struct allocation *allocation)
{
    struct context *context = allocation->context;
    context->allocated_bytes -= allocation->kind == DEVICE ? allocation->block->size : 0;
    context->census.allocations -= !allocation->is_variable;
    DL_DELETE(context->allocations, allocation);
    allocation->block->owner = NULL;
    sim_block_destroy(allocation->block);
    free(allocation);
}

CUdeviceptr memory_create_variable(struct context *context, const void *bytes, size_t size)
{
    CUdeviceptr address = 0;
    if (allocate(context, DEVICE, size, &address) != CUDA_SUCCESS)
        return 0;
    struct allocation *allocation = allocation_at(address);
    allocation->is_variable = true;
    context->census.allocations--;
    memcpy(allocation->block->bytes, bytes, size);
    return address;
}

void memory_destroy_variable(CUdeviceptr address)
{
    destroy(allocation_at(address));
}

static CUresult release(CUdeviceptr address, bool pinned)
{
    struct allocation *allocation = allocation_at(address);
    if (!allocation || allocation->block->address != address || allocation->is_variable ||
        (allocation->kind == PINNED) != pinned)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "lifetime", "%#llx is not for this call to free",
                      address);
    REQUIRE(context_drain(allocation->context));
    destroy(allocation);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    ENTER_CONTEXT();
    return allocate(context, DEVICE, size, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    ENTER_CONTEXT();
    if (flags != CU_MEM_ATTACH_GLOBAL)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "attaching managed memory");
    return allocate(context, MANAGED, size, address);
}

CUresult cuMemHostAlloc(void **pointer, size_t size, unsigned flags)
{
    (void)flags; // With one address space, pinned memory is always portable and mapped.
    ENTER_CONTEXT();
    CUdeviceptr address = 0;
    REQUIRE(allocate(context, PINNED, size, &address));
    *pointer = (void *)address;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address)
{
    ENTER_CONTEXT();
    return release(address, false);
}

CUresult cuMemFreeHost(void *pointer)
{
    ENTER_CONTEXT();
    return release((CUdeviceptr)pointer, true);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *pointer, unsigned flags)
{
    ENTER_CONTEXT();
    const struct allocation *allocation = allocation_at((CUdeviceptr)pointer);
    if (flags != 0 || !allocation || allocation->kind != PINNED)
        return CUDA_ERROR_INVALID_VALUE;
    *address = (CUdeviceptr)pointer;
    return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): cuda.h declares it so.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    ENTER_CONTEXT();
    const struct allocation *found = allocation_at(address);
    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned *)values[i] = !found                  ? 0
                                     : found->kind == PINNED ? CU_MEMORYTYPE_HOST
                                                             : CU_MEMORYTYPE_DEVICE;
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
            *(unsigned *)values[i] = found && found->kind == MANAGED;
            break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
            *(int *)values[i] = found ? found->context->device : CU_DEVICE_INVALID;
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            *(CUdeviceptr *)values[i] = found ? found->block->address : 0;
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
            *(size_t *)values[i] = found ? found->block->size : 0;
            break;
        default:
            return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "pointer attribute %d",
                          attributes[i]);
        }
    }
    return CUDA_SUCCESS;
}

struct copy {
    struct command command;
    struct sim_rows to, from;
    size_t extent[3];
    char staged[];
};

static void run_copy(struct command *command, struct stream *stream)
{
    const struct copy *copy = (const struct copy *)command;
    if (!stream->context->failed &&
        !sim_copy_rows(&stream->actor, copy->to, copy->from, copy->extent))
        context_fail(stream->context, CUDA_ERROR_ILLEGAL_ADDRESS);
}

static CUresult check_range(CUdeviceptr address, size_t size)
{
    const struct allocation *found = allocation_at(address);
    if (!found && sim_is_device_address(address))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "lifetime", "%#llx is not allocated", address);
    if (found && size > found->block->address + found->block->size - address)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "bounds", "%zu bytes at %#llx", size, address);
    return CUDA_SUCCESS;
}

static CUresult check_ranges(const struct copy *copy)
{
    REQUIRE(check_range(copy->to.address, sim_span(copy->to, copy->extent)));
    return check_range(copy->from.address, sim_span(copy->from, copy->extent));
}

static CUresult submit_copy(struct context *context, const struct copy *copy, CUstream handle)
{
    struct stream *stream = NULL;
    REQUIRE(stream_of(context, handle, &stream));
    REQUIRE(check_ranges(copy));
    const size_t size = sim_span(copy->from, copy->extent);

    // The manual says only that pageable memory "might" block. The lazy schedule takes it at its
    // word, and the others do as drivers are known to.
    const struct allocation *target = allocation_at(copy->to.address);
    const struct allocation *source = allocation_at(copy->from.address);
    bool on_host = (!target || target->kind == PINNED) && (!source || source->kind == PINNED);
    bool pageable = (!target || !source) && sim_schedule() != SIM_LAZY;
    bool staged = pageable && !on_host && !source && size <= STAGED_BYTES;

    struct copy *command = sim_allocate(sizeof *command + (staged ? size : 0));
    *command = *copy;
    if (staged)
        command->from.address =
            (uintptr_t)memcpy(command->staged, (void *)copy->from.address, size);
    stream_submit(stream, &command->command);
    return on_host || (pageable && !staged) ? stream_drain(stream) : CUDA_SUCCESS;
}

static CUresult copy(struct context *context, CUdeviceptr to, CUdeviceptr from, size_t size,
                     CUstream handle)
{
    const struct copy row = {{.run = run_copy}, {to, 0, 0}, {from, 0, 0}, {size, 1, 1}};
    return submit_copy(context, &row, handle);
}

static CUresult check_owner(CUdeviceptr address, CUcontext context)
{
    const struct allocation *found = allocation_at(address);
    if (!found || found->kind != DEVICE || (CUcontext)found->context != context)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "ownership", "memory is not its context's");
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    ENTER_CONTEXT();
    return copy(context, to, from, size, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream)
{
    ENTER_CONTEXT();
    REQUIRE(check_owner(to, to_context));
    REQUIRE(check_owner(from, from_context));
    return copy(context, to, from, size, stream);
}

/// Despite its name, it may return before the data has landed.
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    ENTER_CONTEXT();
    return copy(context, to, from, size, NULL);
}

// ---- Rows ---------------------------------------------------------------------------------------

static CUresult check_rows(CUmemorytype type, struct sim_rows rows, const size_t extent[3])
{
    if (type != CU_MEMORYTYPE_UNIFIED &&
        (type != CU_MEMORYTYPE_DEVICE || !allocation_at(rows.address)))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "memory of the type %d", type);
    if (rows.row_pitch < extent[0] || rows.row_pitch > INT32_MAX ||
        (extent[2] > 1 && rows.slice_pitch < extent[1] * rows.row_pitch))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "pitch", "%zu and %zu for %zu rows of %zu bytes",
                      rows.row_pitch, rows.slice_pitch, extent[1], extent[0]);
    return CUDA_SUCCESS;
}

// One end of either struct for a 3D copy.
#define ROWS(p, end)                                                                               \
    {                                                                                              \
        (p)->end##Device + (p)->end##XInBytes +                                                    \
            ((p)->end##Z * (p)->end##Height + (p)->end##Y) * (p)->end##Pitch,                      \
            (p)->end##Pitch, (p)->end##Pitch *(p)->end##Height                                     \
    }
#define COPY(p)                                                                                    \
    {                                                                                              \
        {.run = run_copy}, ROWS(p, dst), ROWS(p, src),                                             \
        {                                                                                          \
            (p)->WidthInBytes, (p)->Height, (p)->Depth                                             \
        }                                                                                          \
    }

static CUresult check_pitches(const struct copy *copy, CUmemorytype to, CUmemorytype from)
{
    REQUIRE(check_rows(to, copy->to, copy->extent));
    return check_rows(from, copy->from, copy->extent);
}

CUresult memcpy_command(const CUDA_MEMCPY3D *rows, struct command **result, size_t *size)
{
    const struct copy copy = COPY(rows);
    REQUIRE(check_pitches(&copy, rows->dstMemoryType, rows->srcMemoryType));
    REQUIRE(check_ranges(&copy));
    *size = sizeof copy;
    *result = memcpy(sim_allocate(sizeof copy), &copy, sizeof copy);
    return CUDA_SUCCESS;
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *rows, CUstream stream)
{
    ENTER_CONTEXT();
    const struct copy copy = COPY(rows);
    REQUIRE(check_pitches(&copy, rows->dstMemoryType, rows->srcMemoryType));
    return submit_copy(context, &copy, stream);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *rows, CUstream stream)
{
    ENTER_CONTEXT();
    const struct copy copy = COPY(rows);
    REQUIRE(check_owner(rows->dstDevice, rows->dstContext));
    REQUIRE(check_owner(rows->srcDevice, rows->srcContext));
    REQUIRE(check_pitches(&copy, rows->dstMemoryType, rows->srcMemoryType));
    return submit_copy(context, &copy, stream);
}

// ---- Fills --------------------------------------------------------------------------------------

struct fill {
    struct command command;
    CUdeviceptr to;
    size_t pitch, count, size;
    uint32_t value;
};

static void run_fill(struct command *command, struct stream *stream)
{
    const struct fill *fill = (const struct fill *)command;
    if (!stream->context->failed &&
        !sim_fill(&stream->actor, fill->to, fill->pitch, fill->count, fill->value, fill->size))
        context_fail(stream->context, CUDA_ERROR_ILLEGAL_ADDRESS);
}

CUresult memset_command(const struct context *context, const CUDA_MEMSET_NODE_PARAMS *set,
                        struct command **result, size_t *size)
{
    const size_t element = set->elementSize;
    const size_t pitch = set->height > 1 ? set->pitch : element;
    const size_t count = set->width * set->height;
    if ((element != 1 && element != 2 && element != 4) || count == 0 ||
        (set->width > 1 && set->height > 1))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "a fill of this shape");
    if ((set->dst | pitch) % element || pitch < element)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "alignment", "a fill of %zu-byte values at %#llx",
                      element, set->dst);
    const struct allocation *found = allocation_at(set->dst);
    if (!found || !(found->block->agents >> context->device & 1))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "ownership", "the GPU cannot fill %#llx", set->dst);
    REQUIRE(check_range(set->dst, (count - 1) * pitch + element));
    struct fill *fill = sim_allocate(sizeof *fill);
    *fill = (struct fill){{.run = run_fill}, set->dst, pitch, count, element, set->value};
    *result = &fill->command;
    *size = sizeof *fill;
    return CUDA_SUCCESS;
}

static CUresult fill(struct context *context, CUDA_MEMSET_NODE_PARAMS set, CUstream handle)
{
    struct stream *stream = NULL;
    struct command *command = NULL;
    size_t size = 0;
    REQUIRE(stream_of(context, handle, &stream));
    REQUIRE(memset_command(context, &set, &command, &size));
    stream_submit(stream, command);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    ENTER_CONTEXT();
    return fill(context, (CUDA_MEMSET_NODE_PARAMS){to, 0, value, sizeof value, count, 1}, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
{
    ENTER_CONTEXT();
    return fill(context, (CUDA_MEMSET_NODE_PARAMS){to, 0, value, sizeof value, count, 1}, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    ENTER_CONTEXT();
    return fill(context, (CUDA_MEMSET_NODE_PARAMS){to, 0, value, sizeof value, count, 1}, stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream)
{
    ENTER_CONTEXT();
    return fill(context, (CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, width, height},
                stream);
}
