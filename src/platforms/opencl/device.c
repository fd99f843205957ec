#include "platforms/opencl/device.h"

#include "base/numbers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIMENSIONS = 16,
    MAX_INFO_LENGTH = 1024,
    NO_DRIVER_INSTALLED = -1001, // CL_PLATFORM_NOT_FOUND_KHR
    VENDOR_AMD = 0x1002,
    MAX_WORK_GROUP_SIZE_AMD = 0x4031, // CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD
};

static struct opencl_device devices[2 * MAX_DEVICES_PER_PLATFORM];

static atomic_bool drivers_destroyed;

static void note_exit(void)
{
    drivers_destroyed = true;
}

anydsl_status_t opencl_check_compiler(const struct opencl_device *device)
{
    // Drivers for CPUs link LLVM, whose static objects do not survive `exit`.
    if (!drivers_destroyed || !device->is_cpu)
        return ANYDSL_OK;
    return fail(ANYDSL_UNSUPPORTED,
                "the driver's compiler is gone, as the process is exiting: launch the kernel "
                "once before, or register the atexit handler after the first use of OpenCL");
}

static anydsl_status_t name_driver(cl_platform_id platform, char name[MAX_INFO_LENGTH])
{
    return CL_OPTIONAL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, MAX_INFO_LENGTH - 1, name,
                       NULL);
}

static anydsl_status_t list_devices(cl_platform_id platform, uint32_t *count)
{
    char name[MAX_INFO_LENGTH] = "";
    TRY(name_driver(platform, name));
    opencl.one_call_at_a_time |= strstr(name, "Oclgrind") != NULL;

    cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
    cl_uint found = 0;
    TRY(CL_STATUS(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &found));
    for (cl_uint i = 0; i < found && *count < LEVEL_ZERO_FIRST; i++)
        devices[(*count)++] = (struct opencl_device){.platform = platform, .id = ids[i]};
    return ANYDSL_OK;
}

anydsl_status_t opencl_probe(uint32_t *count)
{
    TRY(opencl_load_driver());
    cl_uint platform_count = 0;
    cl_int error = CL(clGetPlatformIDs, 0, NULL, &platform_count);
    if (error == NO_DRIVER_INSTALLED || (error == CL_SUCCESS && platform_count == 0))
        return fail(ANYDSL_NO_DEVICE, "the ICD loader found no working driver");
    TRY(opencl_check("clGetPlatformIDs", error));

    // This runs just before the destructors that loading the drivers has registered.
    if (atexit(note_exit) != 0)
        return fail_memory();

    cl_platform_id *platforms = calloc(platform_count, sizeof(cl_platform_id));
    if (!platforms)
        return fail_memory();
    anydsl_status_t status = CL_STATUS(clGetPlatformIDs, platform_count, platforms, NULL);
    if (status != ANYDSL_OK)
        platform_count = 0;
    // A driver that fails must not hide the devices of the others.
    for (cl_uint i = 0; i < platform_count && *count < LEVEL_ZERO_FIRST; i++)
        status = list_devices(platforms[i], count);
    free(platforms);
    return *count > 0 ? ANYDSL_OK : status;
}

const struct opencl_device *opencl_device_at(uint32_t index)
{
    return &devices[index];
}

anydsl_status_t opencl_probe_level_zero(uint32_t *count)
{
    uint32_t added = 0;
    // Its programs take device 0 for a GPU.
    for (int cpus = 0; cpus < 2; cpus++)
        for (const struct opencl_device *own = devices; own < devices + *count; own++)
            if (own->takes_spirv && own->has_svm && own->is_cpu == cpus)
                devices[LEVEL_ZERO_FIRST + added++] =
                    (struct opencl_device){.platform = own->platform, .id = own->id};
    *count = added;
    return added > 0 ? ANYDSL_OK
                     : fail(ANYDSL_NO_DEVICE, "no OpenCL device has both SPIR-V and SVM");
}

#define QUERY(device, name, result)                                                                \
    CL_STATUS(clGetDeviceInfo, (device)->id, name, sizeof(result), &(result), NULL)

/// Leaves `result` alone where the device does not know the question.
#define QUERY_OPTIONAL(device, name, result)                                                       \
    CL_OPTIONAL(clGetDeviceInfo, (device)->id, name, sizeof(result), &(result), NULL)

/// Takes "OpenCL 1.2 ..." or "OpenCL C 1.2 ..." to 12.
static long version_number(const char *text)
{
    char *end = NULL;
    long major = strtol(text + strcspn(text, "0123456789"), &end, 10);
    long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return major < 100 && minor >= 0 && minor < 10 ? 10 * major + minor : 0;
}

static anydsl_status_t describe_version(struct opencl_device *device, struct device_info *info)
{
    char version[MAX_INFO_LENGTH] = "";
    char language[MAX_INFO_LENGTH] = "";
    char driver[MAX_INFO_LENGTH] = "";
    char platform[MAX_INFO_LENGTH] = "";
    TRY(QUERY(device, CL_DEVICE_VERSION, version));
    const long number = version_number(version);
    if (number < 12)
        return fail(ANYDSL_UNSUPPORTED, "it has '%s', and OpenCL 1.2 is the least", version);
    TRY(QUERY(device, CL_DEVICE_OPENCL_C_VERSION, language));
    TRY(QUERY(device, CL_DRIVER_VERSION, driver));
    TRY(CL_STATUS(clGetPlatformInfo, device->platform, CL_PLATFORM_VERSION, sizeof platform,
                  platform, NULL));

    device->language_option = "-cl-std=CL1.2";
    if (number >= 30)
        device->language_option = "-cl-std=CL3.0";
    else if (version_number(language) >= 20)
        device->language_option = "-cl-std=CL2.0";

    device->allows_variables = number >= 20;

    cl_device_svm_capabilities svm = 0;
    if (number >= 20 && opencl.clSVMAlloc && opencl.clSVMFree && opencl.clEnqueueSVMMemcpy &&
        opencl.clEnqueueSVMMemFill && opencl.clSetKernelArgSVMPointer && opencl.clSetKernelExecInfo)
        TRY(QUERY_OPTIONAL(device, CL_DEVICE_SVM_CAPABILITIES, svm));
    device->has_svm = svm != 0;
    device->buffers_are_svm = number < 30 && device->has_svm;
    device->has_fine_svm = (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
    char intermediates[MAX_INFO_LENGTH] = "";
    if (number >= 21 && opencl.clCreateProgramWithIL)
        TRY(QUERY_OPTIONAL(device, CL_DEVICE_IL_VERSION, intermediates));
    device->takes_spirv = strstr(intermediates, "SPIR-V") != NULL;
    snprintf(info->driver, sizeof info->driver, "%.60s; %.80s; %.100s%s", driver, version, platform,
             device->takes_spirv ? "; SPIR-V" : "");
    return ANYDSL_OK;
}

static anydsl_status_t describe_kind(struct opencl_device *device)
{
    cl_device_type type = 0;
    cl_bool unified = CL_FALSE;
    cl_uint alignment_bits = 0;
    cl_device_fp_config floats = 0;
    char driver[MAX_INFO_LENGTH] = "";
    TRY(name_driver(device->platform, driver));
    TRY(QUERY(device, CL_DEVICE_TYPE, type));
    TRY(QUERY_OPTIONAL(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified));
    TRY(QUERY(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits));
    TRY(QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, floats));
    device->rounds_correctly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    device->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    device->shares_memory = device->is_cpu || unified;
    device->buffer_alignment = max_u64(alignment_bits / CHAR_BIT, 1);
    device->has_wide_bools = device->joins_rows_wrongly = strcmp(driver, "rusticl") == 0;
    // NVIDIA's driver and that of Intel's GPUs.
    const bool reports_failures = strcmp(driver, "NVIDIA CUDA") == 0 ||
                                  (strstr(driver, "Intel(R)") && strstr(driver, "Graphics"));
    device->tracking = device->is_cpu     ? TRACK_FIRST_USES
                       : reports_failures ? TRACK_NONE
                                          : TRACK_ALL;
    return ANYDSL_OK;
}

/// AMD states a limit of 256, but runs larger blocks of a kernel that requires them, as AnyDSL's
/// do.
static anydsl_status_t query_items_on_request(const struct opencl_device *device, size_t *items)
{
    cl_uint vendor = 0;
    TRY(QUERY_OPTIONAL(device, CL_DEVICE_VENDOR_ID, vendor));
    return vendor == VENDOR_AMD ? QUERY_OPTIONAL(device, MAX_WORK_GROUP_SIZE_AMD, *items)
                                : ANYDSL_OK;
}

anydsl_status_t opencl_describe(uint32_t index, struct device_info *info)
{
    struct opencl_device *device = &devices[index];
    char name[MAX_INFO_LENGTH] = "";
    TRY(QUERY(device, CL_DEVICE_NAME, name));
    text_copy(info->name, sizeof info->name, name);
    text_copy(info->target, sizeof info->target, name);
    TRY(describe_version(device, info));
    TRY(describe_kind(device));
    if (index >= LEVEL_ZERO_FIRST) {
        device->buffers_are_svm = true;
        // A CPU reaches everything, and a list costs time for each allocation in each launch.
        device->lists_pointers = !device->is_cpu || !device->has_fine_svm;
    }

    size_t max_block[MAX_DIMENSIONS] = {1, 1, 1};
    size_t max_items = 0;
    size_t items_on_request = 0;
    cl_ulong shared_bytes = 0;
    cl_device_fp_config doubles = 0;
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, max_block));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, max_items));
    TRY(QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, shared_bytes));
    TRY(QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes));
    TRY(QUERY(device, CL_DEVICE_MAX_CONSTANT_ARGS, info->max_constant_arguments));
    TRY(query_items_on_request(device, &items_on_request));
    TRY(QUERY_OPTIONAL(device, CL_DEVICE_DOUBLE_FP_CONFIG, doubles));
    for (int axis = 0; axis < 3; axis++) {
        info->max_block[axis] = (uint32_t)min_u64(max_block[axis], UINT32_MAX);
        info->max_blocks[axis] = UINT32_MAX;
    }
    device->usual_block_items = (uint32_t)min_u64(max_items, UINT32_MAX);
    info->max_block_items = (uint32_t)min_u64(max_u64(max_items, items_on_request), UINT32_MAX);
    info->max_shared_bytes = (uint32_t)min_u64(shared_bytes, UINT32_MAX);
    info->memory_bytes = device->memory_bytes;
    info->mirrors_memory = !device->has_fine_svm;
    device->is_pocl = strcasestr(info->driver, "PoCL") != NULL;
    // PoCL counts a grid's blocks in 32 bits.
    if (device->is_pocl)
        info->max_grid_blocks = UINT32_MAX;
    info->features = FEATURE_UNIFIED | (doubles != 0 ? FEATURE_FP64 : 0);
    return ANYDSL_OK;
}

anydsl_status_t opencl_count_units(uint32_t index, struct units *units)
{
    const struct opencl_device *device = &devices[index];
    units->threads_per_node = device->is_cpu ? 1 : device->usual_block_items;
    return QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, units->nodes);
}

anydsl_status_t opencl_open(uint32_t index, void **result)
{
    struct opencl_device *device = &devices[index];
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    TRY(CL_CREATE(&device->context, clCreateContext, properties, 1, &device->id, NULL, NULL));
    anydsl_status_t status = opencl_create_queue(device, 0, &device->utility_queue);
    if (status != ANYDSL_OK)
        CL(clReleaseContext, device->context);
    *result = device;
    return status;
}

anydsl_status_t opencl_end_wait(struct opencl_device *device)
{
    fflush(stdout); // Most drivers leave it in that buffer.
    return opencl_check_trackers(&device->trackers);
}

anydsl_status_t opencl_create_queue(const struct opencl_device *device,
                                    cl_command_queue_properties properties, cl_command_queue *queue)
{
    return CL_CREATE(queue, clCreateCommandQueue, device->context, device->id, properties);
}

anydsl_status_t opencl_create_buffer(const struct opencl_device *device, cl_mem_flags flags,
                                     size_t size, void *host, cl_mem *buffer)
{
    cl_int error = CL_SUCCESS;
    *buffer = CL(clCreateBuffer, device->context, CL_MEM_READ_WRITE | flags, size, host, &error);
    return opencl_check_allocation("clCreateBuffer", error);
}

anydsl_status_t opencl_alloc_svm(const struct opencl_device *device, cl_svm_mem_flags flags,
                                 size_t size, void **pointer)
{
    *pointer = CL(clSVMAlloc, device->context, CL_MEM_READ_WRITE | flags, size, 0);
    return *pointer ? ANYDSL_OK : fail(ANYDSL_OUT_OF_MEMORY, "clSVMAlloc failed");
}
