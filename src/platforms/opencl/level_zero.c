#include "platforms/opencl/level_zero.h"

#include "base/numbers.h"
#include "os/fork.h"
#include "platforms/opencl/memory.h"

// Of cl_intel_unified_shared_memory, which older headers lack.
enum {
    USM_HOST_CAPABILITIES = 0x4190,
    USM_SHARED_CAPABILITIES = 0x4192,
    USM_INDIRECT_HOST_ACCESS = 0x4200,
    USM_INDIRECT_SHARED_ACCESS = 0x4202,
};

/// All set, or all NULL.
struct usm {
    void *(*alloc_host)(cl_context, const cl_ulong *, size_t, cl_uint, cl_int *);
    void *(*alloc_shared)(cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *);
    cl_int (*free)(cl_context, void *);
    cl_int (*set_argument)(cl_kernel, cl_uint, const void *);
};

/// A device's memory, of which a driver maps for a kernel only what it is told.
struct reachable {
    struct usm usm;
    struct work_lock lock;
    struct text pointers; // To each SVM allocation.
    uint64_t version;     // Of those.
    bool has_anchor;      // One that is never freed, since a kernel's list cannot be emptied.
};

static struct reachable reachables[MAX_DEVICES_PER_PLATFORM];

static struct reachable *reachable_on(const struct opencl_device *device)
{
    return &reachables[device - opencl_device_at(LEVEL_ZERO_FIRST)];
}

static anydsl_status_t find_usm(const struct opencl_device *device, struct usm *result)
{
    cl_bitfield host = 0;
    cl_bitfield shared = 0;
    TRY(CL_OPTIONAL(clGetDeviceInfo, device->id, USM_HOST_CAPABILITIES, sizeof host, &host, NULL));
    TRY(CL_OPTIONAL(clGetDeviceInfo, device->id, USM_SHARED_CAPABILITIES, sizeof shared, &shared,
                    NULL));
    if (host == 0 || shared == 0)
        return ANYDSL_OK;
#define FIND(name) CL(clGetExtensionFunctionAddressForPlatform, device->platform, name)
    const struct usm usm = {FIND("clHostMemAllocINTEL"), FIND("clSharedMemAllocINTEL"),
                            FIND("clMemFreeINTEL"), FIND("clSetKernelArgMemPointerINTEL")};
    if (!usm.alloc_host || !usm.alloc_shared || !usm.free || !usm.set_argument)
        return fail(ANYDSL_DRIVER_ERROR, "the driver lacks a function of its USM extension");
    *result = usm;
    return ANYDSL_OK;
}

anydsl_status_t level_zero_describe(uint32_t index, struct device_info *info)
{
    TRY(opencl_describe(LEVEL_ZERO_FIRST + index, info));
    const struct opencl_device *device = opencl_device_at(LEVEL_ZERO_FIRST + index);
    if (!device->has_fine_svm)
        TRY(find_usm(device, &reachables[index].usm));
    info->mirrors_memory &= !reachables[index].usm.free;
    return ANYDSL_OK;
}

anydsl_status_t level_zero_count_units(uint32_t index, struct units *units)
{
    return opencl_count_units(LEVEL_ZERO_FIRST + index, units);
}

anydsl_status_t level_zero_open(uint32_t index, void **device)
{
    return opencl_open(LEVEL_ZERO_FIRST + index, device);
}

// ---- Memory -------------------------------------------------------------------------------------

static anydsl_status_t alloc_usm(const struct opencl_device *device, struct memory *memory)
{
    const struct usm *usm = &reachable_on(device)->usm;
    cl_int error = CL_SUCCESS;
    memory->pointer =
        memory->kind == MEMORY_PINNED
            ? usm->alloc_host(device->context, NULL, memory->size, 0, &error)
            : usm->alloc_shared(device->context, device->id, NULL, memory->size, 0, &error);
    memory->copy_as_host = true;
    return opencl_check_allocation("allocating USM", error);
}

/// Takes over the memory, and frees it if it fails. Needs the lock.
static anydsl_status_t remember(struct opencl_device *device, const struct memory *memory)
{
    struct reachable *reachable = reachable_on(device);
    text_append(&reachable->pointers, &memory->pointer, sizeof memory->pointer);
    reachable->version++;
    if (!reachable->pointers.failed)
        return ANYDSL_OK;
    reachable->pointers.failed = false;
    opencl_free(device, memory);
    return fail_memory();
}

static anydsl_status_t alloc_svm(struct opencl_device *device, struct memory *memory)
{
    TRY(opencl_alloc(device, memory));
    if (!device->lists_pointers)
        return ANYDSL_OK;
    work_lock(&reachable_on(device)->lock);
    const anydsl_status_t status = remember(device, memory);
    work_unlock(&reachable_on(device)->lock);
    return status;
}

anydsl_status_t level_zero_alloc(void *opened, struct memory *memory)
{
    struct opencl_device *device = opened;
    const bool is_svm = memory->kind == MEMORY_DEVICE || device->has_fine_svm;
    if (!is_svm && !reachable_on(device)->usm.free)
        return opencl_alloc(device, memory);
    memory->has_end = true;
    memory->size++;
    const anydsl_status_t status = is_svm ? alloc_svm(device, memory) : alloc_usm(device, memory);
    memory->size--;
    return status;
}

static void forget(struct reachable *reachable, const void *pointer)
{
    work_lock(&reachable->lock);
    void **pointers = (void **)reachable->pointers.data;
    size_t at = reachable->pointers.size / sizeof pointer - 1;
    void *last = pointers[at];
    while (pointers[at] != pointer)
        at--;
    pointers[at] = last;
    reachable->pointers.size -= sizeof pointer;
    reachable->version++;
    work_unlock(&reachable->lock);
}

void level_zero_free(void *opened, const struct memory *memory)
{
    const struct opencl_device *device = opened;
    if (level_zero_is_usm(device, memory)) {
        reachable_on(device)->usm.free(device->context, memory->pointer);
        return;
    }
    if (device->lists_pointers && !memory->is_mirrored)
        forget(reachable_on(device), memory->pointer);
    opencl_free(opened, memory);
}

// ---- Launches -----------------------------------------------------------------------------------

anydsl_status_t level_zero_pass_usm(const struct opencl_device *device, const void *pointer,
                                    cl_kernel kernel, cl_uint position)
{
    return opencl_check("clSetKernelArgMemPointerINTEL",
                        reachable_on(device)->usm.set_argument(kernel, position, pointer));
}

static anydsl_status_t declare(struct opencl_device *device, cl_kernel kernel)
{
    static const cl_bool yes = CL_TRUE;
    struct reachable *reachable = reachable_on(device);
    if (!reachable->has_anchor) {
        struct memory anchor = {.size = 1};
        TRY(opencl_alloc(device, &anchor));
        TRY(remember(device, &anchor));
        reachable->has_anchor = true;
    }
    if (reachable->usm.free) {
        TRY(CL_STATUS(clSetKernelExecInfo, kernel, USM_INDIRECT_HOST_ACCESS, sizeof yes, &yes));
        TRY(CL_STATUS(clSetKernelExecInfo, kernel, USM_INDIRECT_SHARED_ACCESS, sizeof yes, &yes));
    }
    return CL_STATUS(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                     reachable->pointers.size, reachable->pointers.data);
}

anydsl_status_t level_zero_begin_launch(struct opencl_device *device, cl_kernel kernel,
                                        uint64_t *version)
{
    struct reachable *reachable = reachable_on(device);
    work_lock(&reachable->lock);
    const bool is_told = *version != 0 && *version == reachable->version;
    const anydsl_status_t status = is_told ? ANYDSL_OK : declare(device, kernel);
    if (status == ANYDSL_OK)
        *version = reachable->version;
    else
        work_unlock(&reachable->lock);
    return status;
}

void level_zero_end_launch(const struct opencl_device *device)
{
    work_unlock(&reachable_on(device)->lock);
}
