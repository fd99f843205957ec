// Only the bytes that a kernel changed are written back, since others may use the rest of the
// allocation meanwhile. No OpenCL command does that, so the host does, and the launch blocks until
#include "base/numbers.h"
// it is over. One launch at a time has a mirror, which keeps atomics right.
#include "platforms/opencl/mirror.h"

#include "os/memory.h"

#include <string.h>

// Intel's GPUs use host memory in place only if it starts a page.
enum { PAGE_BYTES = 4096 };

/// Host memory that the device copies quickly.
struct host_memory {
    char *data;
    cl_mem mapped; // NULL if the device shares the host's memory.
};

/// The `native` of mirrored memory.
struct mirror {
    struct host_memory user;
    struct work_lock lock; // Held through a launch. Guards the rest, which the first launch makes.
    char *original;        // The user's memory as it was before the kernel.
    struct host_memory copy; // What goes to the device, and comes back.
    void *svm;               // The device's copy, if it has SVM.
};

/// One pointer into a mirror.
struct opencl_view {
    const struct memory *memory;
    char *pointer;
    cl_mem buffer; // Without SVM: from the pointer to the allocation's end.
    bool is_sub_buffer;
};

static anydsl_status_t alloc_host(const struct opencl_device *device, size_t size,
                                  struct host_memory *memory)
{
    if (device->shares_memory) {
        memory->data = os_aligned_alloc(PAGE_BYTES, size);
        return memory->data ? ANYDSL_OK : fail_memory();
    }
    // No call promises pinned memory, but drivers pin a host-side buffer that stays mapped.
    cl_mem mapped = NULL;
    TRY(opencl_create_buffer(device, CL_MEM_ALLOC_HOST_PTR, size, NULL, &mapped));
    cl_int error = CL_SUCCESS;
    void *data = CL(clEnqueueMapBuffer, device->utility_queue, mapped, CL_TRUE,
                    CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
    if (error != CL_SUCCESS)
        CL(clReleaseMemObject, mapped);
    TRY(opencl_check_allocation("clEnqueueMapBuffer", error));
    *memory = (struct host_memory){data, mapped};
    return ANYDSL_OK;
}

static void free_host(const struct opencl_device *device, struct host_memory memory)
{
    if (!memory.mapped) {
        os_aligned_free(memory.data);
        return;
    }
    if (CL(clEnqueueUnmapMemObject, device->utility_queue, memory.mapped, memory.data, 0, NULL,
           NULL) == CL_SUCCESS)
        CL(clFlush, device->utility_queue);
    CL(clReleaseMemObject, memory.mapped);
}

anydsl_status_t opencl_alloc_mirrored(const struct opencl_device *device, struct memory *memory)
{
    struct mirror *mirror = calloc(1, sizeof *mirror);
    if (!mirror)
        return fail_memory();
    const anydsl_status_t status = alloc_host(device, memory->size, &mirror->user);
    if (status != ANYDSL_OK) {
        free(mirror);
        return status;
    }
    memory->pointer = mirror->user.data;
    memory->native = mirror;
    memory->is_mirrored = true;
    return ANYDSL_OK;
}

void opencl_free_mirrored(const struct opencl_device *device, const struct memory *memory)
{
    struct mirror *mirror = memory->native;
    if (mirror->svm)
        opencl.clSVMFree(device->context, mirror->svm);
    free_host(device, mirror->copy);
    free_host(device, mirror->user);
    free(mirror->original);
    free(mirror);
}

// ---- To the device ------------------------------------------------------------------------------

static struct mirror *mirror_of(const struct opencl_view *view)
{
    return view->memory->native;
}

static size_t offset_of(const struct opencl_view *view)
{
    return (size_t)(view->pointer - (char *)view->memory->pointer);
}

static size_t size_of(const struct opencl_view *view)
{
    return view->memory->size - offset_of(view);
}

static bool is_first_of_mirror(const struct opencl_views *views, uint32_t index)
{
    return index == 0 || views->items[index].memory != views->items[index - 1].memory;
}

static anydsl_status_t list_views(const struct launch *launch, struct opencl_views *views)
{
    struct opencl_view *items = calloc(launch->count, sizeof *items);
    *views = (struct opencl_views){0, items};
    if (!items)
        return fail_memory();
    for (uint32_t i = 0; i < launch->count; i++) {
        struct opencl_view view = {.memory = launch->arguments[i].memory};
        if (!view.memory || !view.memory->is_mirrored)
            continue;
        memcpy(&view.pointer, launch->values[i], sizeof view.pointer);
        uint32_t place = 0;
        while (place < views->count && (uintptr_t)items[place].pointer < (uintptr_t)view.pointer)
            place++;
        if (place < views->count && items[place].pointer == view.pointer)
            continue;
        memmove(&items[place + 1], &items[place], (views->count++ - place) * sizeof view);
        items[place] = view;
    }
    return ANYDSL_OK;
}

static anydsl_status_t fill_mirror(struct opencl_queue *queue, const struct memory *memory)
{
    const struct opencl_device *device = queue->device;
    struct mirror *mirror = memory->native;
    if (!mirror->original)
        mirror->original = malloc(memory->size);
    if (!mirror->original)
        return fail_memory();
    if (!mirror->copy.data)
        TRY(alloc_host(device, memory->size, &mirror->copy));
    if (!mirror->svm && device->has_svm)
        TRY(opencl_alloc_svm(device, 0, memory->size, &mirror->svm));
    // The user's memory is read once, as parts of it may be changing.
    memcpy(mirror->original, memory->pointer, memory->size);
    memcpy(mirror->copy.data, mirror->original, memory->size);
    if (!mirror->svm)
        return ANYDSL_OK;
    return CL_ENQUEUE(queue, clEnqueueSVMMemcpy, CL_FALSE, mirror->svm, mirror->copy.data,
                      memory->size);
}

/// A view gets a sub-buffer of a lower one's buffer where their distance allows it. Else it gets a
/// buffer of its own, which aliases the others only if the driver uses host memory in place.
static anydsl_status_t make_buffer(struct opencl_queue *queue, const struct opencl_views *views,
                                   struct opencl_view *view)
{
    const struct opencl_device *device = queue->device;
    for (const struct opencl_view *lower = views->items; lower < view; lower++) {
        if (lower->memory != view->memory)
            continue;
        const cl_buffer_region region = {offset_of(view) - offset_of(lower), size_of(view)};
        view->is_sub_buffer = region.origin % device->buffer_alignment == 0;
        if (view->is_sub_buffer)
            return CL_CREATE(&view->buffer, clCreateSubBuffer, lower->buffer, 0,
                             CL_BUFFER_CREATE_TYPE_REGION, &region);
    }
    char *data = mirror_of(view)->copy.data + offset_of(view);
    if (device->shares_memory)
        return opencl_create_buffer(device, CL_MEM_USE_HOST_PTR, size_of(view), data,
                                    &view->buffer);
    TRY(opencl_create_buffer(device, 0, size_of(view), NULL, &view->buffer));
    return CL_ENQUEUE(queue, clEnqueueWriteBuffer, view->buffer, CL_FALSE, 0, size_of(view), data);
}

anydsl_status_t opencl_start_mirrors(struct opencl_queue *queue, const struct launch *launch,
                                     struct opencl_views *views)
{
    if (opencl_queue_finish(queue) != ANYDSL_OK)
        return ANYDSL_DEVICE_LOST;
    TRY(list_views(launch, views));
    // In the order of their addresses, so that two launches cannot wait for each other.
    for (uint32_t i = 0; i < views->count; i++)
        if (is_first_of_mirror(views, i))
            work_lock(&mirror_of(&views->items[i])->lock);
    for (uint32_t i = 0; i < views->count; i++) {
        if (is_first_of_mirror(views, i))
            TRY(fill_mirror(queue, views->items[i].memory));
        if (!queue->device->has_svm)
            TRY(make_buffer(queue, views, &views->items[i]));
    }
    return ANYDSL_OK;
}

anydsl_status_t opencl_pass_mirror(const struct opencl_views *views, const void *pointer,
                                   cl_kernel kernel, cl_uint position)
{
    const struct opencl_view *view = views->items;
    while (view->pointer != pointer)
        view++;
    char *svm = mirror_of(view)->svm;
    return svm ? CL_STATUS(clSetKernelArgSVMPointer, kernel, position, svm + offset_of(view))
               : opencl_set_argument(kernel, position, sizeof(void *), &view->buffer);
}

// ---- Back to the host ---------------------------------------------------------------------------

/// Stores to no other byte, not even the value that it has.
static void write_changes(const struct mirror *mirror, size_t size)
{
    enum { CHUNK = 256 };
    char *user = mirror->user.data;
    const char *original = mirror->original;
    const char *copy = mirror->copy.data;
    for (size_t start = 0; start < size; start += CHUNK) {
        const size_t end = min_u64(start + CHUNK, size);
        if (memcmp(copy + start, original + start, end - start) == 0)
            continue;
        for (size_t i = start; i < end; i++)
            if (copy[i] != original[i])
                user[i] = copy[i];
    }
}

static anydsl_status_t read_back(struct opencl_queue *queue, const struct opencl_view *view)
{
    const struct mirror *mirror = mirror_of(view);
    const size_t size = view->memory->size;
    TRY(mirror->svm
            ? CL_ENQUEUE(queue, clEnqueueSVMMemcpy, CL_FALSE, mirror->copy.data, mirror->svm, size)
            : CL_ENQUEUE(queue, clEnqueueReadBuffer, view->buffer, CL_FALSE, 0, size_of(view),
                         mirror->copy.data + offset_of(view)));
    TRY(opencl_queue_finish(queue));
    write_changes(mirror, size);
    return ANYDSL_OK;
}

anydsl_status_t opencl_finish_mirrors(struct opencl_queue *queue, const struct opencl_views *views,
                                      anydsl_status_t status)
{
    for (uint32_t i = 0; status == ANYDSL_OK && i < views->count; i++) {
        const struct opencl_view *view = &views->items[i];
        const bool has_own_copy =
            view->buffer ? !view->is_sub_buffer : is_first_of_mirror(views, i);
        if (has_own_copy && read_back(queue, view) != ANYDSL_OK)
            status = ANYDSL_DEVICE_LOST;
    }
    // The next launch must not find commands that still use the mirrors.
    if (status != ANYDSL_OK)
        CL(clFinish, queue->handle);
    for (uint32_t i = views->count; i-- > 0;) {
        if (views->items[i].buffer)
            CL(clReleaseMemObject, views->items[i].buffer);
        if (is_first_of_mirror(views, i))
            work_unlock(&mirror_of(&views->items[i])->lock);
    }
    free(views->items);
    return status;
}
