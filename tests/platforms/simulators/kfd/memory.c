// The GPUs' page tables, kept as the simulators' blocks. They hold buffers, which the driver
// allocates or pins, and ranges of shared virtual memory (SVM), which are the process's own.
#include "platforms/simulators/kfd/kfd.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MAX_BUFFERS = 1 << 17, GPU_SHIFT = 32 };

// By the lower half of a handle, less 1.
static struct buffer {
    size_t size; // 0 in a free entry.
    uint32_t gpu, flags;
    uint64_t address; // 0 if the user chooses one later; then `bytes` are ours.
    void *bytes;
    struct sim_block *block; // NULL until it is first mapped.
} buffers[MAX_BUFFERS];

static uint64_t used_vram[GPU_COUNT + 1];

static struct svm_range {
    struct sim_block *block;
    struct svm_range *next;
} * svm_ranges;

void *translate(uint32_t gpu, uint64_t address, size_t size)
{
    const struct sim_block *block = sim_block_find(address);
    if (!block || !(block->agents & gpu_bit(gpu)) || size > block->address + block->size - address)
        return NULL;
    return block->bytes + (address - block->address);
}

static bool overlaps(const struct sim_block *block, uint64_t address, size_t size)
{
    return block->address < address + size && address < block->address + block->size;
}

/// The kernel drops an SVM range when the process unmaps it. This sees only that it is used anew.
static struct sim_block *add_block(uint64_t address, void *bytes, size_t size)
{
    for (struct svm_range **link = &svm_ranges; *link;) {
        struct svm_range *range = *link;
        if (overlaps(range->block, address, size)) {
            *link = range->next;
            sim_block_destroy(range->block);
            free(range);
        } else {
            link = &range->next;
        }
    }
    return sim_block_map(address, bytes, size);
}

static void set_access(struct sim_block *block, uint32_t gpu, bool is_allowed)
{
    block->agents = is_allowed ? block->agents | gpu_bit(gpu) : block->agents & ~gpu_bit(gpu);
}

// ---- Buffers ------------------------------------------------------------------------------------

static struct buffer *buffer_from(uint64_t handle)
{
    const uint32_t index = (uint32_t)handle - 1;
    return index < MAX_BUFFERS && buffers[index].size > 0 ? &buffers[index] : NULL;
}

static size_t vram_of(const struct buffer *buffer)
{
    return buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM ? buffer->size : 0;
}

uint64_t free_vram(uint32_t gpu)
{
    return VRAM_BYTES - used_vram[gpu];
}

int allocate_buffer(struct kfd_ioctl_alloc_memory_of_gpu_args *request)
{
    uint32_t index = 0;
    while (index < MAX_BUFFERS && buffers[index].size > 0)
        index++;
    struct buffer buffer = {.size = request->size, .gpu = request->gpu_id, .flags = request->flags};
    if (index == MAX_BUFFERS || vram_of(&buffer) > free_vram(buffer.gpu))
        return ENOMEM;

    // ROCr itself maps the bytes of a buffer that has an address, from our device file.
    const bool is_users = buffer.flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
    buffer.address = request->va_addr;
    buffer.bytes = !buffer.address ? sim_allocate(buffer.size)
                                   : (void *)(is_users ? request->mmap_offset : buffer.address);
    used_vram[buffer.gpu] += vram_of(&buffer);
    buffers[index] = buffer;
    request->handle = (uint64_t)buffer.gpu << GPU_SHIFT | (index + 1);
    request->mmap_offset = 0;
    return 0;
}

int free_buffer(uint64_t handle)
{
    struct buffer *buffer = buffer_from(handle);
    if (!buffer)
        return EINVAL;
    if (buffer->block)
        sim_block_destroy(buffer->block);
    if (!buffer->address)
        free(buffer->bytes);
    used_vram[buffer->gpu] -= vram_of(buffer);
    *buffer = (struct buffer){0};
    return 0;
}

int map_buffer_at(uint64_t handle, uint32_t gpu, uint64_t address, bool is_mapped)
{
    struct buffer *buffer = buffer_from(handle);
    if (buffer && !buffer->block)
        buffer->block = add_block(address, buffer->bytes, buffer->size);
    if (!buffer || !buffer->block || buffer->block->address != address)
        return EINVAL;
    set_access(buffer->block, gpu, is_mapped);
    return 0;
}

int map_buffer(struct kfd_ioctl_map_memory_to_gpu_args *request, bool is_mapped)
{
    const struct buffer *buffer = buffer_from(request->handle);
    if (!buffer || !buffer->address)
        return EINVAL;
    // ROCr keeps the host from some buffers, but our GPUs are threads of the host.
    if (is_mapped && !(buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) &&
        mprotect(buffer->bytes, buffer->size, PROT_READ | PROT_WRITE) != 0)
        return errno;
    const uint32_t *gpus = (const uint32_t *)request->device_ids_array_ptr;
    for (; request->n_success < request->n_devices; request->n_success++) {
        int error =
            map_buffer_at(request->handle, gpus[request->n_success], buffer->address, is_mapped);
        if (error)
            return error;
    }
    return 0;
}

// ---- SVM ----------------------------------------------------------------------------------------

static bool is_about_access(const struct kfd_ioctl_svm_attribute *attribute)
{
    return attribute->type == KFD_IOCTL_SVM_ATTR_ACCESS ||
           attribute->type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE ||
           attribute->type == KFD_IOCTL_SVM_ATTR_NO_ACCESS;
}

static int set_svm(const struct kfd_ioctl_svm_args *request)
{
    struct sim_block *block = sim_block_find(request->start_addr);
    if (!block || block->address != request->start_addr || block->size != request->size) {
        block = add_block(request->start_addr, (void *)request->start_addr, request->size);
        if (!block)
            return EADDRINUSE;
        struct svm_range *range = sim_allocate(sizeof *range);
        *range = (struct svm_range){block, svm_ranges};
        svm_ranges = range;
    }
    for (uint32_t i = 0; i < request->nattr; i++) {
        const struct kfd_ioctl_svm_attribute *attribute = &request->attrs[i];
        if (is_about_access(attribute))
            set_access(block, attribute->value, attribute->type != KFD_IOCTL_SVM_ATTR_NO_ACCESS);
    }
    return 0;
}

/// As in the kernel, only the ranges that there are count, and not the holes between them.
static bool svm_allows(const struct kfd_ioctl_svm_args *request, uint32_t gpu)
{
    bool is_allowed = false;
    for (const struct svm_range *range = svm_ranges; range; range = range->next) {
        if (!overlaps(range->block, request->start_addr, request->size))
            continue;
        is_allowed = range->block->agents & gpu_bit(gpu);
        if (!is_allowed)
            break;
    }
    return is_allowed;
}

int answer_svm(struct kfd_ioctl_svm_args *request)
{
    if (request->op == KFD_IOCTL_SVM_OP_SET_ATTR)
        return set_svm(request);
    for (uint32_t i = 0; i < request->nattr; i++) {
        struct kfd_ioctl_svm_attribute *attribute = &request->attrs[i];
        if (!is_about_access(attribute))
            return EINVAL;
        attribute->type = svm_allows(request, attribute->value) ? KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE
                                                                : KFD_IOCTL_SVM_ATTR_NO_ACCESS;
    }
    return 0;
}
