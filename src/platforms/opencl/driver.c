#include "platforms/opencl/driver.h"

#include "base/library.h"
#include "base/numbers.h"
#include "os/fork.h"

struct opencl_driver opencl;
static struct work_lock call_lock;

anydsl_status_t opencl_load_driver(void)
{
    static const char *const names[] = {OPENCL_LOADER_FILES, NULL};
    static const struct library_symbol symbols[] = {
#define REQUIRED(name) {#name, offsetof(struct opencl_driver, name), false},
#define OPTIONAL(name) {#name, offsetof(struct opencl_driver, name), true},
        OPENCL_FUNCTIONS(REQUIRED, OPTIONAL)};
    return library_load(names, symbols, COUNT_OF(symbols), &opencl);
}

void opencl_lock_calls(void)
{
    work_lock(&call_lock);
}

void opencl_unlock_calls(void)
{
    work_unlock(&call_lock);
}

void opencl_set_error(const char *what, cl_int error)
{
#define NAME(code) [-(code)] = #code
    static const char *const names[] = {
        NAME(CL_DEVICE_NOT_FOUND),
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAME(CL_MEM_COPY_OVERLAP),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_MAP_FAILURE),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_BINARY),
        NAME(CL_INVALID_BUILD_OPTIONS),
        NAME(CL_INVALID_PROGRAM_EXECUTABLE),
        NAME(CL_INVALID_KERNEL_NAME),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_WORK_ITEM_SIZE),
        NAME(CL_INVALID_EVENT),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_BUFFER_SIZE),
        NAME(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    const char *name = error < 0 && error > -(cl_int)COUNT_OF(names) ? names[-error] : NULL;
    error_set("%s failed with %s (%d)", what, name ? name : "an OpenCL error", error);
}

anydsl_status_t opencl_check_optional(const char *what, cl_int error)
{
    const bool is_shortage = error == CL_OUT_OF_HOST_MEMORY || error == CL_OUT_OF_RESOURCES;
    return is_shortage ? opencl_check(what, error) : ANYDSL_OK;
}

anydsl_status_t opencl_check_allocation(const char *what, cl_int error)
{
    const anydsl_status_t status = opencl_check(what, error);
    const bool no_room =
        error == CL_INVALID_BUFFER_SIZE || error == CL_OUT_OF_RESOURCES || error == CL_MAP_FAILURE;
    return no_room ? ANYDSL_OUT_OF_MEMORY : status;
}

anydsl_status_t opencl_set_argument(cl_kernel kernel, cl_uint position, size_t size,
                                    const void *value)
{
    cl_int error = CL(clSetKernelArg, kernel, position, size, value);
    if (error == CL_INVALID_ARG_SIZE)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u does not have size %zu", position, size);
    return opencl_check("clSetKernelArg", error);
}
