// A kernel works on a copy of the block, and only the bytes that it changed are written back, since
// others may use the rest of the block meanwhile. No OpenCL command does that, so the host does,
// and the launch blocks until it is over. Launches take turns at a block, which keeps atomics
// right.
#include "platforms/opencl/loan.h"

#include "base/numbers.h"

#include <string.h>

static struct opencl_block *block_of(const struct opencl_loan *loan)
{
    return loan->memory->native;
}

static size_t offset_of(const struct opencl_loan *loan)
{
    return (size_t)(loan->pointer - (char *)loan->memory->pointer);
}

static size_t size_of(const struct opencl_loan *loan)
{
    return loan->memory->size - offset_of(loan);
}

static bool is_first_of_block(const struct opencl_loans *loans, uint32_t index)
{
    return index == 0 || loans->items[index].memory != loans->items[index - 1].memory;
}

// ---- To the device ------------------------------------------------------------------------------

static anydsl_status_t list_loans(const struct launch *launch, struct opencl_loans *loans)
{
    struct opencl_loan *items = calloc(launch->count, sizeof *items);
    if (!items)
        return fail_memory();
    uint32_t count = 0;
    for (uint32_t i = 0; i < launch->count; i++) {
        struct opencl_loan loan = {.memory = launch->arguments[i].memory};
        if (!opencl_is_lent(loan.memory))
            continue;
        memcpy(&loan.pointer, launch->values[i], sizeof loan.pointer);
        uint32_t place = 0;
        while (place < count && (uintptr_t)items[place].pointer < (uintptr_t)loan.pointer)
            place++;
        if (place < count && items[place].pointer == loan.pointer)
            continue;
        memmove(&items[place + 1], &items[place], (count++ - place) * sizeof loan);
        items[place] = loan;
    }
    *loans = (struct opencl_loans){count, items};
    return ANYDSL_OK;
}

static anydsl_status_t copy_block(struct opencl_queue *queue, const struct memory *memory)
{
    const struct opencl_device *device = queue->device;
    struct opencl_block *block = memory->native;
    if (!block->original)
        block->original = malloc(memory->size);
    if (!block->original)
        return fail_memory();
    if (!block->copy.data)
        TRY(opencl_alloc_host(device, memory->size, &block->copy));
    if (!block->svm && device->has_svm)
        TRY(opencl_alloc_svm(device, 0, memory->size, &block->svm));
    // The block is read once, as parts of it may be changing.
    memcpy(block->original, memory->pointer, memory->size);
    memcpy(block->copy.data, block->original, memory->size);
    if (!block->svm)
        return ANYDSL_OK;
    return CL_ENQUEUE(queue, clEnqueueSVMMemcpy, CL_FALSE, block->svm, block->copy.data,
                      memory->size);
}

/// A pointer gets a sub-buffer of a lower one's buffer where their distance allows it. Else it gets
/// a buffer of its own, which aliases the others only if the driver uses host memory in place.
static anydsl_status_t make_buffer(struct opencl_queue *queue, const struct opencl_loans *loans,
                                   struct opencl_loan *loan)
{
    const struct opencl_device *device = queue->device;
    for (const struct opencl_loan *lower = loans->items; lower < loan; lower++) {
        if (lower->memory != loan->memory)
            continue;
        const cl_buffer_region region = {(size_t)(loan->pointer - lower->pointer), size_of(loan)};
        if (region.origin % device->buffer_alignment != 0)
            continue;
        cl_int error = CL_SUCCESS;
        loan->is_sub_buffer = true;
        loan->buffer =
            CL(clCreateSubBuffer, lower->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
        return opencl_check("clCreateSubBuffer", error);
    }
    char *data = block_of(loan)->copy.data + offset_of(loan);
    if (device->shares_memory)
        return opencl_create_buffer(device, CL_MEM_USE_HOST_PTR, size_of(loan), data,
                                    &loan->buffer);
    TRY(opencl_create_buffer(device, 0, size_of(loan), NULL, &loan->buffer));
    return CL_ENQUEUE(queue, clEnqueueWriteBuffer, loan->buffer, CL_FALSE, 0, size_of(loan), data);
}

anydsl_status_t opencl_lend(struct opencl_queue *queue, const struct launch *launch,
                            struct opencl_loans *loans)
{
    if (opencl_queue_finish(queue) != ANYDSL_OK)
        return ANYDSL_DEVICE_LOST;
    TRY(list_loans(launch, loans));
    // In the order of their addresses, so that two launches cannot wait for each other.
    for (uint32_t i = 0; i < loans->count; i++)
        if (is_first_of_block(loans, i))
            work_lock(&block_of(&loans->items[i])->lock);
    for (uint32_t i = 0; i < loans->count; i++) {
        if (is_first_of_block(loans, i))
            TRY(copy_block(queue, loans->items[i].memory));
        if (!queue->device->has_svm)
            TRY(make_buffer(queue, loans, &loans->items[i]));
    }
    return ANYDSL_OK;
}

anydsl_status_t opencl_pass_loan(const struct opencl_loans *loans, const void *pointer,
                                 cl_kernel kernel, cl_uint position)
{
    const struct opencl_loan *loan = loans->items;
    while (loan->pointer != pointer)
        loan++;
    char *svm = block_of(loan)->svm;
    return svm ? CL_STATUS(clSetKernelArgSVMPointer, kernel, position, svm + offset_of(loan))
               : opencl_set_argument(kernel, position, sizeof(void *), &loan->buffer);
}

// ---- Back to the host ---------------------------------------------------------------------------

/// Stores to no other byte, not even the value that it has.
static void write_changes(char *block, const char *original, const char *copy, size_t size)
{
    enum { STRETCH = 256 };
    for (size_t start = 0; start < size; start += STRETCH) {
        const size_t end = min_u64(start + STRETCH, size);
        if (memcmp(copy + start, original + start, end - start) == 0)
            continue;
        for (size_t i = start; i < end; i++)
            if (copy[i] != original[i])
                block[i] = copy[i];
    }
}

static anydsl_status_t read_back(struct opencl_queue *queue, const struct opencl_loan *loan)
{
    const struct opencl_block *block = block_of(loan);
    const size_t size = loan->memory->size;
    TRY(block->svm
            ? CL_ENQUEUE(queue, clEnqueueSVMMemcpy, CL_FALSE, block->copy.data, block->svm, size)
            : CL_ENQUEUE(queue, clEnqueueReadBuffer, loan->buffer, CL_FALSE, 0, size_of(loan),
                         block->copy.data + offset_of(loan)));
    TRY(opencl_queue_finish(queue));
    write_changes(block->own.data, block->original, block->copy.data, size);
    return ANYDSL_OK;
}

anydsl_status_t opencl_return_loans(struct opencl_queue *queue, const struct opencl_loans *loans,
                                    anydsl_status_t status)
{
    for (uint32_t i = 0; status == ANYDSL_OK && i < loans->count; i++) {
        const struct opencl_loan *loan = &loans->items[i];
        const bool has_own_copy = loan->buffer ? !loan->is_sub_buffer : is_first_of_block(loans, i);
        if (has_own_copy && read_back(queue, loan) != ANYDSL_OK)
            status = ANYDSL_DEVICE_LOST;
    }
    // The next borrower must not find commands that still use the copies.
    if (status != ANYDSL_OK)
        CL(clFinish, queue->handle);
    for (uint32_t i = loans->count; i-- > 0;) {
        if (loans->items[i].buffer)
            CL(clReleaseMemObject, loans->items[i].buffer);
        if (is_first_of_block(loans, i))
            work_unlock(&block_of(&loans->items[i])->lock);
    }
    free(loans->items);
    return status;
}
