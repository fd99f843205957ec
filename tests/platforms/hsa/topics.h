// The HSA platform through the public interface, where it differs from what every platform does.
#pragma once

#include "platforms/hsa/raw.h"
#include "support/work.h"

/// The default agents of the simulated ROCr, which are also those of the kernel driver's stand-in.
enum {
    CPU_AGENT = ANYDSL_DEVICE(ANYDSL_HSA, 0),
    GPU = ANYDSL_DEVICE(ANYDSL_HSA, 1),
    OTHER_GPU = ANYDSL_DEVICE(ANYDSL_HSA, 2),
};

/// kernels.amdgpu for `GPU`, as code objects of two versions.
#define VERSION_4 CODE_OBJECT_DIR "/v4.hsaco"
#define VERSION_5 CODE_OBJECT_DIR "/v5.hsaco"

/// opencl.cl in the same way.
#define OPENCL_4 CODE_OBJECT_DIR "/opencl4.hsaco"
#define OPENCL_5 CODE_OBJECT_DIR "/opencl5.hsaco"

/// Starts a call of a kernel that takes a pointer and a number, on one item.
void call_init_pair(struct call *call, const char *file, const char *name, void *pointer,
                    uint32_t number);

/// Queues the kernel that stores `value` at `pointer`.
anydsl_status_t launch_put(int32_t dev, void *pointer, uint32_t value);

anydsl_status_t launch_trap(int32_t dev);

/// Queues a kernel that runs until `stop_spinning` gets the flag.
uint32_t *start_spinning(int32_t stream);
void stop_spinning(uint32_t *flag);

void add_agent_tests(TCase *topic);
void add_barrier_tests(TCase *topic);
void add_kernel_tests(TCase *topic);
void add_module_tests(TCase *topic);
void add_printing_tests(TCase *topic);
void add_queue_tests(TCase *topic);
void add_transfer_tests(TCase *topic);
void add_fault_tests(TCase *topic);
