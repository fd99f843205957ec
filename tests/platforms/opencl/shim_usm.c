// Poses for Level Zero's ids:
//
//   usm      has Intel's USM, made of the real driver's fine-grained SVM. Use it with `coarse`.
//   listing  notes the memory that a kernel is told of, for `shim_was_told_of`
#include "platforms/opencl/shim_poses.h"

#include "base/numbers.h"

#include <stdatomic.h>
#include <string.h>

enum { USM_INDIRECT_HOST_ACCESS = 0x4200, USM_INDIRECT_SHARED_ACCESS = 0x4202, MOST_NOTED = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *told[MOST_NOTED];
static size_t told_count;
static atomic_bool told_of_host, told_of_shared;
static atomic_int usm_arguments;

bool shim_was_told_of(const void *pointer)
{
    for (size_t i = 0; i < told_count; i++)
        if (told[i] == pointer)
            return true;
    return false;
}

bool shim_was_told_of_usm(void)
{
    return told_of_host && told_of_shared;
}

int shim_usm_arguments(void)
{
    return usm_arguments;
}

static cl_int note_memory(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                          const void *value)
{
    (void)kernel;
    if (size == 0 || (name != CL_KERNEL_EXEC_INFO_SVM_PTRS && !poses_as("usm")))
        return CL_INVALID_VALUE;
    if (name == USM_INDIRECT_HOST_ACCESS)
        told_of_host = *(const cl_bool *)value;
    if (name == USM_INDIRECT_SHARED_ACCESS)
        told_of_shared = *(const cl_bool *)value;
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
        pthread_mutex_lock(&lock);
        told_count = min_u64(size / sizeof *told, MOST_NOTED);
        memcpy(told, value, told_count * sizeof *told);
        pthread_mutex_unlock(&lock);
    }
    return CL_SUCCESS;
}

static void *alloc_host(cl_context context, const cl_ulong *properties, size_t size, cl_uint align,
                        cl_int *error)
{
    (void)properties;
    void *pointer =
        REAL(clSVMAlloc)(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, align);
    *error = pointer ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    return pointer;
}

static void *alloc_shared(cl_context context, cl_device_id device, const cl_ulong *properties,
                          size_t size, cl_uint align, cl_int *error)
{
    (void)device;
    return alloc_host(context, properties, size, align, error);
}

static cl_int free_usm(cl_context context, void *pointer)
{
    REAL(clSVMFree)(context, pointer);
    return CL_SUCCESS;
}

static cl_int pass_usm(cl_kernel kernel, cl_uint position, const void *pointer)
{
    usm_arguments++;
    return REAL(clSetKernelArgSVMPointer)(kernel, position, pointer);
}

static void *find_extension(cl_platform_id platform, const char *name)
{
    (void)platform;
    return strcmp(name, "clHostMemAllocINTEL") == 0             ? (void *)alloc_host
           : strcmp(name, "clSharedMemAllocINTEL") == 0         ? (void *)alloc_shared
           : strcmp(name, "clMemFreeINTEL") == 0                ? (void *)free_usm
           : strcmp(name, "clSetKernelArgMemPointerINTEL") == 0 ? (void *)pass_usm
                                                                : NULL;
}

const struct replacement usm_replacements[] = {
    {"usm", "clGetExtensionFunctionAddressForPlatform", (void *)find_extension},
    {"listing", "clSetKernelExecInfo", (void *)note_memory},
    {0},
};
