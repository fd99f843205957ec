// Every device of every installed driver, each in a context of its own.
#pragma once

#include "platforms/opencl/tracker.h"
#include "platforms/platform.h"

/// Which launches and copies get an event, so that their failure is seen. Events cost time.
enum opencl_tracking {
    TRACK_ALL,
    // For CPUs, where a faulty kernel ends the process anyway: a kernel's first launch, at which
    // the driver may compile, and a copy on an idle queue.
    TRACK_FIRST_USES,
    TRACK_NONE, // The driver's `clFinish` and markers report failures.
};

/// Read-only once the device is open, but for the last two fields.
struct opencl_device {
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
    cl_command_queue utility_queue; // For mapping and migrating.
    const char *language_option;
    cl_ulong memory_bytes;
    uint32_t usual_block_items; // The most for a kernel that requires no block size.
    size_t buffer_alignment;    // Of a sub-buffer's start.
    enum opencl_tracking tracking;
    bool takes_spirv;
    bool has_wide_bools;     // Those of SPIR-V take four bytes in memory.
    bool joins_rows_wrongly; // It copies rows as one if both pitches equal their number.
    bool rounds_correctly;   // It can, in float division and square roots.
    bool is_cpu, is_pocl;
    bool shares_memory;    // With the host, so that it may use host memory in place.
    bool allows_variables; // At a program's scope, which OpenCL 1.2 does not.
    bool has_svm;
    bool buffers_are_svm; // On 2.x, as in AnyDSL, and under Level Zero's ids.
    bool lists_pointers;  // Its kernels are told of all memory, to follow stored pointers.
    bool has_fine_svm;    // Else pinned and unified memory is mirrored for each kernel.
    _Atomic uint64_t buffers_freed;
    struct opencl_trackers trackers;
};

/// The index of the first device that has one of Level Zero's ids.
enum { LEVEL_ZERO_FIRST = MAX_DEVICES_PER_PLATFORM };

const struct opencl_device *opencl_device_at(uint32_t index);

anydsl_status_t opencl_probe(uint32_t *count);
/// Adds those of the first `*count` devices that suit Level Zero's programs, and counts them.
anydsl_status_t opencl_probe_level_zero(uint32_t *count);
anydsl_status_t opencl_describe(uint32_t index, struct device_info *info);
anydsl_status_t opencl_count_units(uint32_t index, struct units *units);
anydsl_status_t opencl_open(uint32_t index, void **device);

/// Fails if the process is exiting and has destroyed the driver's compiler.
anydsl_status_t opencl_check_compiler(const struct opencl_device *device);

/// After a wait of the driver's: puts out what kernels have printed, and fails if a command has.
anydsl_status_t opencl_end_wait(struct opencl_device *device);

anydsl_status_t opencl_create_queue(const struct opencl_device *device,
                                    cl_command_queue_properties properties,
                                    cl_command_queue *queue);

/// Tells launches that a new buffer may have the handle of one that they have set.
static inline void opencl_count_freed_buffer(struct opencl_device *device)
{
    device->buffers_freed++;
}

/// Kernels may read and write both kinds. `host` is NULL unless `flags` ask for it.
anydsl_status_t opencl_create_buffer(const struct opencl_device *device, cl_mem_flags flags,
                                     size_t size, void *host, cl_mem *buffer);
anydsl_status_t opencl_alloc_svm(const struct opencl_device *device, cl_svm_mem_flags flags,
                                 size_t size, void **pointer);
