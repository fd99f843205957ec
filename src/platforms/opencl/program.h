// A driver's program with the list of its kernels, and the ways to build one.
#pragma once

#include "platforms/opencl/device.h"
#include "platforms/opencl/kernel_object.h"

/// The size of a parameter that takes an image, a sampler, a pipe or a queue. Stored in binaries.
#define OPENCL_OBJECT_SIZE UINT32_MAX

/// Read-only once it is bound.
struct opencl_kernel {
    struct opencl_kernel *next;
    cl_program program;
    const char *name;
    struct opencl_object_list *objects;
    uint32_t parameter_count;
    anydsl_parameter_t parameters[];
};

/// Starts zeroed. Whoever has it filled also frees it, even after a failure.
struct opencl_program {
    cl_program handle;
    struct opencl_kernel *kernels;
};

/// Puts a kernel whose parameters take anything at the front of the list.
anydsl_status_t opencl_add_kernel(struct opencl_program *program, const char *name,
                                  uint32_t parameter_count);
void opencl_free_program(struct opencl_program *program);

/// Readies a kernel of `program` for launches.
anydsl_status_t opencl_bind_kernel(const struct opencl_program *program,
                                   struct opencl_kernel *kernel);

bool opencl_wants_fast_math(void);

// These leave `*handle` NULL if they fail.

/// Builds `source` as it is, with the directory and flags of `code`.
anydsl_status_t opencl_build_source(const struct opencl_device *device, const struct code *code,
                                    const char *source, cl_program *handle);
anydsl_status_t opencl_build_spirv(const struct opencl_device *device, const struct code *code,
                                   const struct text *spirv, cl_program *handle);
anydsl_status_t opencl_build_binary(const struct opencl_device *device, const void *data,
                                    size_t size, cl_program *handle);
