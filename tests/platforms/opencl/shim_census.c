// The pose `counting` counts references to OpenCL objects. A leak checker cannot: the driver
// allocates them, and its own leaks have to be suppressed.
#include "platforms/opencl/shim_poses.h"

#include <stdatomic.h>

static atomic_int references[SHIM_OBJECT_KINDS];

int shim_references(enum shim_object kind)
{
    return references[kind];
}

// X(result type, function, kind of object, the change in terms of `result`, parameters, arguments)
#define COUNTED_FUNCTIONS(X)                                                                       \
    X(cl_mem, clCreateBuffer, SHIM_BUFFERS, result != NULL,                                        \
      (cl_context c, cl_mem_flags f, size_t s, void *h, cl_int *e), (c, f, s, h, e))               \
    X(cl_mem, clCreateSubBuffer, SHIM_BUFFERS, result != NULL,                                     \
      (cl_mem m, cl_mem_flags f, cl_buffer_create_type t, const void *r, cl_int *e),               \
      (m, f, t, r, e))                                                                             \
    X(void *, clSVMAlloc, SHIM_BUFFERS, result != NULL,                                            \
      (cl_context c, cl_svm_mem_flags f, size_t s, cl_uint a), (c, f, s, a))                       \
    X(cl_int, clReleaseMemObject, SHIM_BUFFERS, -1, (cl_mem m), (m))                               \
    X(cl_command_queue, clCreateCommandQueue, SHIM_QUEUES, result != NULL,                         \
      (cl_context c, cl_device_id d, cl_command_queue_properties p, cl_int * e), (c, d, p, e))     \
    X(cl_int, clRetainCommandQueue, SHIM_QUEUES, 1, (cl_command_queue q), (q))                     \
    X(cl_int, clReleaseCommandQueue, SHIM_QUEUES, -1, (cl_command_queue q), (q))                   \
    X(cl_kernel, clCreateKernel, SHIM_KERNELS, result != NULL,                                     \
      (cl_program p, const char *n, cl_int *e), (p, n, e))                                         \
    X(cl_int, clReleaseKernel, SHIM_KERNELS, -1, (cl_kernel k), (k))                               \
    X(cl_program, clCreateProgramWithSource, SHIM_PROGRAMS, result != NULL,                        \
      (cl_context c, cl_uint n, const char **t, const size_t *s, cl_int *e), (c, n, t, s, e))      \
    X(cl_program, clCreateProgramWithBinary, SHIM_PROGRAMS, result != NULL,                        \
      (cl_context c, cl_uint n, const cl_device_id *d, const size_t *s, const unsigned char **b,   \
       cl_int *r, cl_int *e),                                                                      \
      (c, n, d, s, b, r, e))                                                                       \
    X(cl_int, clReleaseProgram, SHIM_PROGRAMS, -1, (cl_program p), (p))                            \
    X(cl_int, clEnqueueBarrierWithWaitList, SHIM_EVENTS, e &&result == CL_SUCCESS,                 \
      (cl_command_queue q, cl_uint n, const cl_event *w, cl_event *e), (q, n, w, e))               \
    X(cl_int, clEnqueueMarkerWithWaitList, SHIM_EVENTS, e &&result == CL_SUCCESS,                  \
      (cl_command_queue q, cl_uint n, const cl_event *w, cl_event *e), (q, n, w, e))               \
    X(cl_int, clEnqueueFillBuffer, SHIM_EVENTS, e &&result == CL_SUCCESS,                          \
      (cl_command_queue q, cl_mem m, const void *p, size_t l, size_t o, size_t s, cl_uint n,       \
       const cl_event *w, cl_event *e),                                                            \
      (q, m, p, l, o, s, n, w, e))                                                                 \
    X(cl_int, clEnqueueNDRangeKernel, SHIM_EVENTS, e &&result == CL_SUCCESS,                       \
      (cl_command_queue q, cl_kernel k, cl_uint d, const size_t *o, const size_t *g,               \
       const size_t *b, cl_uint n, const cl_event *w, cl_event *e),                                \
      (q, k, d, o, g, b, n, w, e))                                                                 \
    X(cl_int, clEnqueueReadBuffer, SHIM_EVENTS, e &&result == CL_SUCCESS,                          \
      (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t s, void *h, cl_uint n,            \
       const cl_event *w, cl_event *e),                                                            \
      (q, m, b, o, s, h, n, w, e))                                                                 \
    X(cl_int, clEnqueueWriteBuffer, SHIM_EVENTS, e &&result == CL_SUCCESS,                         \
      (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t s, const void *h, cl_uint n,      \
       const cl_event *w, cl_event *e),                                                            \
      (q, m, b, o, s, h, n, w, e))                                                                 \
    X(cl_int, clEnqueueCopyBuffer, SHIM_EVENTS, e &&result == CL_SUCCESS,                          \
      (cl_command_queue q, cl_mem f, cl_mem t, size_t o, size_t p, size_t s, cl_uint n,            \
       const cl_event *w, cl_event *e),                                                            \
      (q, f, t, o, p, s, n, w, e))                                                                 \
    X(cl_int, clEnqueueSVMMemcpy, SHIM_EVENTS, e &&result == CL_SUCCESS,                           \
      (cl_command_queue q, cl_bool b, void *t, const void *f, size_t s, cl_uint n,                 \
       const cl_event *w, cl_event *e),                                                            \
      (q, b, t, f, s, n, w, e))                                                                    \
    X(cl_int, clRetainEvent, SHIM_EVENTS, 1, (cl_event e), (e))                                    \
    X(cl_int, clReleaseEvent, SHIM_EVENTS, -1, (cl_event e), (e))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE(type, function, kind, change, parameters, arguments)                                \
    static type counted_##function parameters                                                      \
    {                                                                                              \
        type result = REAL(function) arguments;                                                    \
        references[kind] += (change);                                                              \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
COUNTED_FUNCTIONS(DEFINE)

static void free_svm(cl_context context, void *pointer)
{
    REAL(clSVMFree)(context, pointer);
    references[SHIM_BUFFERS]--;
}

static atomic_uint sources_built, binaries_asked;

unsigned shim_sources_built(void)
{
    return sources_built;
}

unsigned shim_binaries_asked(void)
{
    return binaries_asked;
}

static cl_program count_source(cl_context context, cl_uint count, const char **texts,
                               const size_t *sizes, cl_int *error)
{
    sources_built++;
    return counted_clCreateProgramWithSource(context, count, texts, sizes, error);
}

static cl_int count_binary(cl_program program, cl_program_info name, size_t room, void *result,
                           size_t *size)
{
    binaries_asked += name == CL_PROGRAM_BINARY_SIZES;
    return REAL(clGetProgramInfo)(program, name, room, result, size);
}

#define LIST(type, function, ...) {"counting", #function, (void *)counted_##function},
const struct replacement census_replacements[] = {
    {"counting", "clSVMFree", (void *)free_svm},
    {"counting", "clCreateProgramWithSource", (void *)count_source},
    {"counting", "clGetProgramInfo", (void *)count_binary},
    COUNTED_FUNCTIONS(LIST){0},
};
