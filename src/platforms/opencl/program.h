// A driver's program with the list of its kernels, and the ways to build one.
#pragma once

#include "platforms/opencl/device.h"
#include "platforms/opencl/kernel_object.h"
#include "platforms/opencl/probe.h"

/// Read-only once it is bound.
struct opencl_kernel {
    struct opencl_kernel *prev, *next;
    cl_program program;
    const char *name;
    struct opencl_object_list *objects;
    uint32_t parameter_count;
    anydsl_parameter_t parameters[]; // It owns their names.
};

/// Starts zeroed. Whoever has it filled also frees it, even after a failure.
struct opencl_program {
    cl_program handle;
    struct opencl_kernel *kernels;
};

/// Appends a kernel whose parameters take anything.
anydsl_status_t opencl_add_kernel(struct opencl_program *program, const char *name,
                                  uint32_t parameter_count, struct opencl_kernel **kernel);

/// Sets a parameter, once, to a copy of `parameter` and its name.
anydsl_status_t opencl_set_parameter(struct opencl_kernel *kernel, uint32_t position,
                                     anydsl_parameter_t parameter);
void opencl_free_kernels(struct opencl_program *program);
void opencl_free_program(struct opencl_program *program);

/// Readies a kernel of `program` for launches.
anydsl_status_t opencl_bind_kernel(const struct opencl_program *program,
                                   struct opencl_kernel *kernel);

// These leave `*handle` NULL if they fail.

/// Builds `source` as it is, with the device, directory, flags and log of `code`.
anydsl_status_t opencl_build_source(const struct code *code, const char *source,
                                    cl_program *handle);
anydsl_status_t opencl_build_spirv(const struct code *code, const struct text *spirv,
                                   cl_program *handle);
anydsl_status_t opencl_build_binary(const struct opencl_device *device, const void *data,
                                    size_t size, cl_program *handle);
