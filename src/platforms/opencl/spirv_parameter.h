// A parameter as SPIR-V declares it, since drivers need not describe those.
#pragma once

#include "formats/spirv.h"

/// Its name is NULL, or points into the module.
anydsl_parameter_t opencl_spirv_parameter(const struct spirv_module *module, const char *kernel,
                                          uint32_t position);
