// The scalar and vector types of OpenCL C.
#pragma once

#include <anydsl_runtime.h>

/// Sets `type`, `lanes` and `element_size` from a name such as "uint", "unsigned int" or "float4",
/// which may end in `*`. False, with nothing set, for any other type.
bool opencl_c_type(const char *name, anydsl_parameter_t *parameter);
