// What the files of the OpenCL shim share.
#pragma once

#include "platforms/opencl/driver.h"

#include "platforms/opencl/shim.h"
#include <pthread.h>

#pragma GCC visibility push(hidden)

extern void *loader;
extern struct posed_spirv expected_spirv;

#define REAL(function) ((__typeof__(function) *)dlsym(loader, #function))

/// Under `pose`, `function` takes the place of the loader's `name`. A NULL name ends a list.
struct replacement {
    const char *pose, *name;
    void *function;
};

extern const struct replacement gpu_replacements[], strict_replacements[], census_replacements[],
    usm_replacements[];

bool poses_as(const char *pose);

/// Whether one of the latest allocations under the pose `coarse` starts there.
bool is_coarse_svm(const void *pointer);

/// Ends a query whose answer is `value`.
cl_int answer(const void *value, size_t size, size_t room, void *result, size_t *result_size);

#pragma GCC visibility pop
