// The OpenCL ICD loader, loaded at run time.
#pragma once

#include "base/error.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

// Optional functions are past OpenCL 1.2.
#define OPENCL_FUNCTIONS(REQUIRED, OPTIONAL)                                                       \
    REQUIRED(clBuildProgram)                                                                       \
    REQUIRED(clCreateBuffer)                                                                       \
    REQUIRED(clCreateCommandQueue)                                                                 \
    REQUIRED(clCreateContext)                                                                      \
    REQUIRED(clCreateKernel)                                                                       \
    REQUIRED(clCreateProgramWithBinary)                                                            \
    OPTIONAL(clCreateProgramWithIL)                                                                \
    REQUIRED(clCreateProgramWithSource)                                                            \
    REQUIRED(clCreateSubBuffer)                                                                    \
    REQUIRED(clEnqueueBarrierWithWaitList)                                                         \
    REQUIRED(clEnqueueCopyBuffer)                                                                  \
    REQUIRED(clEnqueueCopyBufferRect)                                                              \
    REQUIRED(clEnqueueFillBuffer)                                                                  \
    REQUIRED(clEnqueueMapBuffer)                                                                   \
    REQUIRED(clEnqueueMarkerWithWaitList)                                                          \
    REQUIRED(clEnqueueMigrateMemObjects)                                                           \
    REQUIRED(clEnqueueNDRangeKernel)                                                               \
    REQUIRED(clEnqueueReadBuffer)                                                                  \
    REQUIRED(clEnqueueReadBufferRect)                                                              \
    OPTIONAL(clEnqueueSVMMemcpy)                                                                   \
    OPTIONAL(clEnqueueSVMMemFill)                                                                  \
    REQUIRED(clEnqueueUnmapMemObject)                                                              \
    REQUIRED(clEnqueueWriteBuffer)                                                                 \
    REQUIRED(clEnqueueWriteBufferRect)                                                             \
    REQUIRED(clFinish)                                                                             \
    REQUIRED(clFlush)                                                                              \
    REQUIRED(clGetCommandQueueInfo)                                                                \
    REQUIRED(clGetDeviceIDs)                                                                       \
    REQUIRED(clGetDeviceInfo)                                                                      \
    REQUIRED(clGetEventInfo)                                                                       \
    REQUIRED(clGetEventProfilingInfo)                                                              \
    REQUIRED(clGetExtensionFunctionAddressForPlatform)                                             \
    REQUIRED(clGetKernelArgInfo)                                                                   \
    REQUIRED(clGetKernelInfo)                                                                      \
    REQUIRED(clGetKernelWorkGroupInfo)                                                             \
    REQUIRED(clGetPlatformIDs)                                                                     \
    REQUIRED(clGetPlatformInfo)                                                                    \
    REQUIRED(clGetProgramBuildInfo)                                                                \
    REQUIRED(clGetProgramInfo)                                                                     \
    REQUIRED(clReleaseCommandQueue)                                                                \
    REQUIRED(clReleaseContext)                                                                     \
    REQUIRED(clReleaseEvent)                                                                       \
    REQUIRED(clReleaseKernel)                                                                      \
    REQUIRED(clReleaseMemObject)                                                                   \
    REQUIRED(clReleaseProgram)                                                                     \
    REQUIRED(clRetainCommandQueue)                                                                 \
    REQUIRED(clRetainEvent)                                                                        \
    REQUIRED(clSetEventCallback)                                                                   \
    REQUIRED(clSetKernelArg)                                                                       \
    OPTIONAL(clSetKernelArgSVMPointer)                                                             \
    OPTIONAL(clSetKernelExecInfo)                                                                  \
    OPTIONAL(clSVMAlloc)                                                                           \
    OPTIONAL(clSVMFree)                                                                            \
    REQUIRED(clWaitForEvents)

struct opencl_driver {
#define POINTER(name) __typeof__(name) *(name);
    OPENCL_FUNCTIONS(POINTER, POINTER)
#undef POINTER
    bool one_call_at_a_time; // Oclgrind is not thread-safe.
};

extern struct opencl_driver opencl;

anydsl_status_t opencl_load_driver(void);

void opencl_lock_calls(void);
void opencl_unlock_calls(void);

/// Calls the driver.
#define CL(function, ...)                                                                          \
    __extension__({                                                                                \
        const bool serial = opencl.one_call_at_a_time;                                             \
        if (serial)                                                                                \
            opencl_lock_calls();                                                                   \
        __auto_type cl_result = opencl.function(__VA_ARGS__);                                      \
        if (serial)                                                                                \
            opencl_unlock_calls();                                                                 \
        cl_result;                                                                                 \
    })

__attribute__((cold)) void opencl_set_error(const char *what, cl_int error);

static inline anydsl_status_t opencl_check(const char *what, cl_int error)
{
    if (error == CL_SUCCESS)
        return ANYDSL_OK;
    opencl_set_error(what, error);
    bool no_memory = error == CL_OUT_OF_HOST_MEMORY || error == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return no_memory ? ANYDSL_OUT_OF_MEMORY : ANYDSL_DRIVER_ERROR;
}

/// For a question that a driver may decline: fails only for a lack of resources.
anydsl_status_t opencl_check_optional(const char *what, cl_int error);

/// For the calls that allocate, each of which has its own code for a lack of memory.
anydsl_status_t opencl_check_allocation(const char *what, cl_int error);

/// These call a function that returns an error code, and give a status.
#define CL_STATUS(function, ...) opencl_check(#function, CL(function, __VA_ARGS__))
#define CL_OPTIONAL(function, ...) opencl_check_optional(#function, CL(function, __VA_ARGS__))

/// Calls a function that returns an object, without its last argument, and gives a status.
#define CL_CREATE(result, function, ...)                                                           \
    __extension__({                                                                                \
        cl_int cl_error = CL_SUCCESS;                                                              \
        *(result) = CL(function, __VA_ARGS__, &cl_error);                                          \
        opencl_check(#function, cl_error);                                                         \
    })

anydsl_status_t opencl_set_argument(cl_kernel kernel, cl_uint position, size_t size,
                                    const void *value);
