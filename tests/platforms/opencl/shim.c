// A libOpenCL.so.1 that forwards to the real loader, but poses as other drivers. OPENCL_SHIM lists
// the poses:
//
//   1.2, 2.0       that version; 1.2 aborts on a call that came later
//   coarse, no-svm coarse-grained SVM only, or none
//   zero, reversed markers have the time 0, or times that run backwards
//   early          after the first hundred times that are read, markers end when they were queued
//   spirv, no-il   takes the SPIR-V that `shim_expect_spirv` names, or takes none
//   stalling       nothing completes after `shim_stall`, and all has failed after `shim_fail`
//   no-info        a program that was made from a binary tells nothing of its arguments
//   pausing        calls the function of `shim_before_kernel`
//   nvidia, amd, suspended, mesa  see shim_gpus.c
//   caching, discrete, strict, silent, terse  see shim_strict.c
//   counting       see shim_census.c
//   usm, listing   see shim_usm.c
#include "platforms/opencl/shim_poses.h"

#include "base/numbers.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *loader;

__attribute__((constructor)) static void open_loader(void)
{
    loader = dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL);
    if (!loader)
        abort();
}

bool poses_as(const char *pose)
{
    const char *poses = getenv("OPENCL_SHIM");
    return poses && strstr(poses, pose);
}

cl_int answer(const void *value, size_t size, size_t room, void *result, size_t *result_size)
{
    if (result && room < size)
        return CL_INVALID_VALUE;
    if (result)
        memcpy(result, value, size);
    if (result_size)
        *result_size = size;
    return CL_SUCCESS;
}

// ---- Versions and memory ------------------------------------------------------------------------

enum { USM_HOST_CAPABILITIES = 0x4190, USM_SHARED_CAPABILITIES = 0x4192 };

static const char *posed_text(cl_device_info name)
{
    if (name == CL_DEVICE_VERSION && (poses_as("1.2") || poses_as("2.0")))
        return poses_as("1.2") ? "OpenCL 1.2 shim" : "OpenCL 2.0 shim";
    if (name == CL_DEVICE_IL_VERSION && (poses_as("spirv") || poses_as("no-il")))
        return poses_as("spirv") ? "SPIR-V_1.2" : "";
    return NULL;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *result,
                              size_t *size)
{
    static const cl_device_svm_capabilities coarse = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    static const cl_bool no = CL_FALSE;
    const char *text = posed_text(name);
    if (text)
        return answer(text, strlen(text) + 1, room, result, size);
    if (name == CL_DEVICE_SVM_CAPABILITIES && (poses_as("1.2") || poses_as("no-svm")))
        return CL_INVALID_VALUE;
    if ((name == USM_HOST_CAPABILITIES || name == USM_SHARED_CAPABILITIES) && poses_as("usm"))
        return answer(&(cl_bitfield){1}, sizeof(cl_bitfield), room, result, size);
    if (name == CL_DEVICE_SVM_CAPABILITIES && poses_as("coarse"))
        return answer(&coarse, sizeof coarse, room, result, size);
    if (name == CL_DEVICE_TYPE && poses_as("discrete"))
        return answer(&gpu, sizeof gpu, room, result, size);
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && poses_as("discrete"))
        return answer(&no, sizeof no, room, result, size);
    return REAL(clGetDeviceInfo)(device, name, room, result, size);
}

// A loader calls through a slot that an older driver's table does not have.
static void refuse_later_call(void)
{
    fputs("an OpenCL 1.2 device got a call from a later version\n", stderr);
    abort();
}

static _Atomic(void *) latest_svm[1024];
static _Atomic size_t svm_count;

bool is_coarse_svm(const void *pointer)
{
    for (size_t i = 0; i < COUNT_OF(latest_svm); i++)
        if (latest_svm[i] == pointer)
            return true;
    return false;
}

static void *allocate_coarse(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint align)
{
    void *memory =
        flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? NULL : REAL(clSVMAlloc)(context, flags, size, align);
    latest_svm[svm_count++ % COUNT_OF(latest_svm)] = memory;
    return memory;
}

static void (*_Atomic before_kernel)(void);

void shim_before_kernel(void (*function)(void))
{
    before_kernel = function;
}

static _Atomic cl_command_queue_properties kernel_queue_properties;

bool shim_kernel_was_profiled(void)
{
    return kernel_queue_properties & CL_QUEUE_PROFILING_ENABLE;
}

static cl_int pause_and_run(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                            const size_t *offset, const size_t *grid, const size_t *block,
                            cl_uint waits, const cl_event *after, cl_event *event)
{
    cl_command_queue_properties properties = 0;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    kernel_queue_properties = properties;
    void (*function)(void) = atomic_exchange(&before_kernel, NULL);
    if (function && REAL(clFinish)(queue) == CL_SUCCESS)
        function();
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, grid, block, waits, after,
                                        event);
}

// ---- Timestamps ---------------------------------------------------------------------------------

static cl_int get_wrong_marker_time(cl_event event, cl_profiling_info name, size_t room,
                                    void *result, size_t *size)
{
    cl_command_type type = 0;
    cl_ulong ns = 0;
    REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    cl_int error = REAL(clGetEventProfilingInfo)(event, name, sizeof ns, &ns, NULL);
    if (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER)
        ns = poses_as("zero") ? 0 : INT64_MAX - ns;
    return error == CL_SUCCESS ? answer(&ns, sizeof ns, room, result, size) : error;
}

static cl_int get_early_marker_time(cl_event event, cl_profiling_info name, size_t room,
                                    void *result, size_t *size)
{
    enum { HONEST_READINGS = 100 };
    static atomic_uint readings;
    cl_command_type type = 0;
    REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (readings++ >= HONEST_READINGS && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER))
        name = CL_PROFILING_COMMAND_QUEUED;
    return REAL(clGetEventProfilingInfo)(event, name, room, result, size);
}

// ---- SPIR-V -------------------------------------------------------------------------------------

struct posed_spirv expected_spirv;

void shim_expect_spirv(const struct posed_spirv *module)
{
    expected_spirv = *module;
}

static cl_program create_program_with_il(cl_context context, const void *data, size_t size,
                                         cl_int *error)
{
    if (size == expected_spirv.size && memcmp(data, expected_spirv.data, size) == 0)
        return REAL(clCreateProgramWithSource)(context, 1, &expected_spirv.equivalent, NULL, error);
    *error = CL_INVALID_VALUE;
    return NULL;
}

// Only a program built from source has to have it.
static cl_int get_no_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                   size_t room, void *result, size_t *size)
{
    (void)kernel, (void)index, (void)name, (void)room, (void)result, (void)size;
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int get_source_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                       size_t room, void *result, size_t *size)
{
    void *program = NULL;
    size_t length = 0;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, &length);
    return length > 1 ? REAL(clGetKernelArgInfo)(kernel, index, name, room, result, size)
                      : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

// ---- Failure ------------------------------------------------------------------------------------

static _Atomic cl_int forced_state = CL_COMPLETE;

void shim_stall(void)
{
    forced_state = CL_RUNNING;
}

void shim_fail(void)
{
    forced_state = CL_OUT_OF_RESOURCES;
}

static cl_int get_forced_event_info(cl_event event, cl_event_info name, size_t room, void *result,
                                    size_t *size)
{
    cl_int state = forced_state;
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && state != CL_COMPLETE)
        return answer(&state, sizeof state, room, result, size);
    return REAL(clGetEventInfo)(event, name, room, result, size);
}

// Some drivers never call back for a failed command.
static cl_int drop_callback(cl_event event, cl_int state,
                            void(CL_CALLBACK *function)(cl_event, cl_int, void *), void *user)
{
    return forced_state == CL_COMPLETE ? REAL(clSetEventCallback)(event, state, function, user)
                                       : CL_SUCCESS;
}

static cl_int finish_forced(cl_command_queue queue)
{
    while (forced_state == CL_RUNNING)
        usleep(1000);
    cl_int error = REAL(clFinish)(queue);
    return forced_state < 0 ? forced_state : error;
}

// ---- Exports ------------------------------------------------------------------------------------

static void *choose(const char *name)
{
    static const struct replacement replacements[] = {
        {"", "clGetDeviceInfo", (void *)get_device_info},
        {"1.2", "clSVMAlloc", (void *)refuse_later_call},
        {"1.2", "clSVMFree", (void *)refuse_later_call},
        {"1.2", "clEnqueueSVMMemcpy", (void *)refuse_later_call},
        {"1.2", "clEnqueueSVMMemFill", (void *)refuse_later_call},
        {"1.2", "clSetKernelArgSVMPointer", (void *)refuse_later_call},
        {"1.2", "clCreateProgramWithIL", (void *)refuse_later_call},
        {"coarse", "clSVMAlloc", (void *)allocate_coarse},
        {"pausing", "clEnqueueNDRangeKernel", (void *)pause_and_run},
        {"zero", "clGetEventProfilingInfo", (void *)get_wrong_marker_time},
        {"reversed", "clGetEventProfilingInfo", (void *)get_wrong_marker_time},
        {"early", "clGetEventProfilingInfo", (void *)get_early_marker_time},
        {"spirv", "clCreateProgramWithIL", (void *)create_program_with_il},
        {"spirv", "clGetKernelArgInfo", (void *)get_no_argument_info},
        {"stalling", "clGetEventInfo", (void *)get_forced_event_info},
        {"stalling", "clSetEventCallback", (void *)drop_callback},
        {"stalling", "clFinish", (void *)finish_forced},
        {"no-info", "clGetKernelArgInfo", (void *)get_source_argument_info},
        {0},
    };
    const struct replacement *const lists[] = {gpu_replacements, strict_replacements,
                                               census_replacements, usm_replacements, replacements};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct replacement *entry = lists[i]; entry->name; entry++)
            if (poses_as(entry->pose) && strcmp(entry->name, name) == 0)
                return entry->function;
    return dlsym(loader, name);
}

// Every function that the runtime uses, chosen when it looks that function up.
#define EXPORT(name)                                                                               \
    __attribute__((used)) static __typeof__(name) *choose_##name(void)                             \
    {                                                                                              \
        return (__typeof__(name) *)choose(#name);                                                  \
    }                                                                                              \
    __typeof__(name)(name) __attribute__((ifunc("choose_" #name)));
OPENCL_FUNCTIONS(EXPORT, EXPORT)
