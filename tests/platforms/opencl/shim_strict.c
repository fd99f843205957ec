// Drivers that take the liberties that the specification gives them.
//
//   caching   a buffer made from host memory is a separate copy
//   discrete  the same, on a GPU with memory of its own
//   strict    aborts if a buffer is made from host memory that another buffer has
//   silent    only a command's own event tells that it has failed; see `shim_fail_command`
//   terse     the names of parameters' types have no spaces
#include "platforms/opencl/shim_poses.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// ---- Host memory --------------------------------------------------------------------------------

enum { MAX_RANGES = 256 };

static pthread_mutex_t ranges_lock = PTHREAD_MUTEX_INITIALIZER;
static struct range {
    cl_mem buffer;
    uintptr_t start, end;
} ranges[MAX_RANGES];

static void claim(cl_mem buffer, const void *host, size_t size)
{
    if (!buffer || !host || !poses_as("strict"))
        return;
    const struct range claimed = {buffer, (uintptr_t)host, (uintptr_t)host + size};
    struct range *vacancy = NULL;
    pthread_mutex_lock(&ranges_lock);
    for (struct range *range = ranges; range < ranges + MAX_RANGES; range++) {
        if (!range->buffer) {
            vacancy = range;
        } else if (range->start < claimed.end && claimed.start < range->end) {
            fputs("two buffers have the same host memory\n", stderr);
            abort();
        }
    }
    if (!vacancy)
        abort();
    *vacancy = claimed;
    pthread_mutex_unlock(&ranges_lock);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error)
{
    // The specification makes SVM the buffer's own storage.
    if ((flags & CL_MEM_USE_HOST_PTR) && (poses_as("caching") || poses_as("discrete")) &&
        !is_coarse_svm(host))
        flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, error);
    claim(buffer, host, size);
    return buffer;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint waits, const cl_event *after,
                        cl_event *event, cl_int *error)
{
    void *host = REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, waits, after,
                                          event, error);
    claim(buffer, host, size);
    return host;
}

static cl_int release_buffer(cl_mem buffer)
{
    pthread_mutex_lock(&ranges_lock);
    for (struct range *range = ranges; range < ranges + MAX_RANGES; range++)
        range->buffer = range->buffer == buffer ? NULL : range->buffer;
    pthread_mutex_unlock(&ranges_lock);
    return REAL(clReleaseMemObject)(buffer);
}

// ---- Silent failure -----------------------------------------------------------------------------

static atomic_int commands_until_failure;
static _Atomic(cl_event) failed_event;

void shim_fail_command(int number)
{
    commands_until_failure = number;
}

static cl_int count_command(cl_int error, const cl_event *event)
{
    if (--commands_until_failure == 0 && event) {
        REAL(clRetainEvent)(*event);
        failed_event = *event;
    }
    return error;
}

static cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                         const size_t *offset, const size_t *grid, const size_t *block,
                         cl_uint waits, const cl_event *after, cl_event *event)
{
    return count_command(
        REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, grid, block, waits, after, event),
        event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size, void *data, cl_uint waits, const cl_event *after,
                          cl_event *event)
{
    return count_command(
        REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, data, waits, after, event),
        event);
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *result,
                             size_t *size)
{
    cl_int error = REAL(clGetEventInfo)(event, name, room, result, size);
    if (event == failed_event && name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *(cl_int *)result == CL_COMPLETE)
        *(cl_int *)result = CL_INVALID_OPERATION;
    return error;
}

// ---- Type names ---------------------------------------------------------------------------------

static cl_int get_terse_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room,
                             void *result, size_t *size)
{
    cl_int error = REAL(clGetKernelArgInfo)(kernel, index, name, room, result, size);
    if (error == CL_SUCCESS && name == CL_KERNEL_ARG_TYPE_NAME)
        for (char *space = NULL; (space = strchr(result, ' '));)
            memmove(space, space + 1, strlen(space));
    return error;
}

const struct replacement strict_replacements[] = {
    {"caching", "clCreateBuffer", (void *)create_buffer},
    {"discrete", "clCreateBuffer", (void *)create_buffer},
    {"strict", "clCreateBuffer", (void *)create_buffer},
    {"strict", "clEnqueueMapBuffer", (void *)map_buffer},
    {"strict", "clReleaseMemObject", (void *)release_buffer},
    {"silent", "clEnqueueNDRangeKernel", (void *)run_kernel},
    {"silent", "clEnqueueReadBuffer", (void *)read_buffer},
    {"silent", "clGetEventInfo", (void *)get_event_info},
    {"terse", "clGetKernelArgInfo", (void *)get_terse_info},
    {0},
};
