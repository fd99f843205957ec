// What a test can tell the OpenCL shim. It finds these with `dlsym`.
#pragma once

#include <stddef.h>

struct spirv_module {
    const void *data;
    size_t size;
    const char *equivalent; // OpenCL C, which is built in its place.
};

void shim_expect_spirv(const struct spirv_module *module);

void shim_stall(void);
void shim_fail(void);
