// What formats/opencl_c.h does, for SPIR-V.
#pragma once

#include "base/text.h"
#include "formats/spirv.h"

void opencl_legalize_spirv(const struct spirv_module *module, struct text *legal);
