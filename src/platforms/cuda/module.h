// Loading PTX and cubins, and finding their kernels and variables.
#pragma once

#include "formats/signatures.h"
#include "platforms/cuda/driver.h"
#include "platforms/platform.h"

anydsl_status_t cuda_load(void *device, const struct code *code, void **out);
void cuda_unload(void *handle);
anydsl_status_t cuda_list_functions(void *handle, struct text *names);
anydsl_status_t cuda_find_variable(void *handle, const char *name, void **pointer, size_t *size);
anydsl_status_t cuda_lookup(void *handle, const char *name, struct kernel_info *info);

/// NULL unless the launch's kernel comes from OpenCL C.
const struct signature *cuda_opencl_c_signature(const struct launch *launch);

/// The launch's function, allowed as much shared memory as the launch asks for. Needs the context.
anydsl_status_t cuda_prepare_function(const struct launch *launch, CUfunction *function);
