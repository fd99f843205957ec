// What each kernel of a program takes. Some drivers check no argument's size, and read past it.
#pragma once

#include "formats/spirv.h"
#include "platforms/opencl/program.h"

/// Builds `source` with a probe for `types`. Leaves `*handle` NULL if there are none, or if that
/// does not compile.
anydsl_status_t opencl_build_probe(const struct code *code, const char *source,
                                   const struct text *types, cl_program *handle);

/// Lists the kernels of a program that was built from `source`, or from `spirv` if that is "".
anydsl_status_t opencl_read_signatures(const struct code *code, const char *source,
                                       const struct spirv_module *spirv,
                                       struct opencl_program *program);

/// Refuses a kernel that takes an OpenCL object, since drivers take any bytes for one and crash.
anydsl_status_t opencl_check_parameters(const struct opencl_kernel *kernel, cl_kernel handle);

/// Puts back the space that a driver may remove from a type's name, as in `structFoo`.
anydsl_status_t opencl_restore_space(const struct code *code, char type[OPENCL_MAX_TYPE_NAME]);
