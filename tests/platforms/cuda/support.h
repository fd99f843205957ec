// What the CUDA tests share. They run in this folder, on the simulated driver or on a real one.
#pragma once

#include "platforms/simulators/cuda/control.h"
#include "support/scratch.h"
#include "support/work.h"

#include <cuda.h>

enum { GPU = ANYDSL_DEVICE(ANYDSL_CUDA, 0), SECOND_GPU = ANYDSL_DEVICE(ANYDSL_CUDA, 1) };

#define PLAIN_PTX "kernels/plain.ptx"

#define NEED_SIMULATOR()                                                                           \
    if (!sim_cuda_control)                                                                         \
    SKIP("it needs the simulated driver")

#define assert_result(call, result) ck_assert_int_eq(call, result)
#define assert_success(call) assert_result(call, CUDA_SUCCESS)

/// Starts the driver as another library would, and pushes a GPU's primary context.
CUcontext push_context(int device);

/// A kernel of plain.ptx, in the current context.
CUfunction plain_function(const char *name);

CUresult raw_add(CUfunction add, CUstream stream, CUdeviceptr data, unsigned addend);

/// Queues a kernel that runs until the result is set to 1, with `release_spin`.
int *raw_spin(CUstream stream);
void release_spin(int *flag);

/// Queues a kernel in one block of `ITEMS`, with a pointer and, unless `count` is 1, a number.
anydsl_status_t try_launch(int32_t dev, const char *file, const char *name, uint32_t count,
                           const void *data, uint32_t number);

static inline void launch_add(int32_t dev, const void *data, uint32_t addend)
{
    assert_ok(try_launch(dev, PLAIN_PTX, "add", 2, data, addend));
}

/// Loads CUDA C++ as the file k.cu.
anydsl_status_t try_load(const char *text, const char *flags, anydsl_module_t *module);
anydsl_module_t load_text(const char *text, const char *flags);

/// What a kernel stores through its one pointer.
uint32_t stored_by(anydsl_module_t module, const char *name);

void add_arithmetic_tests(TCase *topic);
void add_device_tests(TCase *topic);
void add_interop_tests(TCase *topic);
void add_kernel_tests(TCase *topic);
void add_name_tests(TCase *topic);
void add_null_stream_tests(TCase *topic);
void add_printing_tests(TCase *topic);
