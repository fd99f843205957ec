// Compiling a C or C++ kernel into a shared library with the user's compiler.
#pragma once

#include "platforms/platform.h"

extern const struct format cpu_formats[];

anydsl_status_t cpu_compile(const struct code *source, const char *target, struct text *binary,
                            const struct format **binary_format);
void cpu_identify_compiler(const struct format *format, const char *target, struct text *identity);
