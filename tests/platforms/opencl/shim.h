// What a test can tell the OpenCL shim. It finds these with `dlsym`.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define SHIM(function)                                                                             \
    ((__typeof__(function) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

/// Before the first use of OpenCL.
static inline void pose_as(const char *poses)
{
    setenv("OPENCL_SHIM", poses, 1);
}

struct posed_spirv {
    const void *data;
    size_t size;
    const char *equivalent; // OpenCL C, which is built in its place.
};

void shim_expect_spirv(const struct posed_spirv *module);

/// Under `pausing`, calls `function` once: when all before the next kernel on its queue is done.
void shim_before_kernel(void (*function)(void));

/// Under `pausing`, whether the queue of the latest kernel has profiling on.
bool shim_kernel_was_profiled(void);

void shim_stall(void);
void shim_fail(void);

/// Under `silent`, fails one of the next kernels and reads. The very next has the number 1.
void shim_fail_command(int number);

/// The memory of the `nvidia` device, and the two limits on a block of the `amd` one.
enum { SHIM_GPU_BYTES = 4 << 20, SHIM_USUAL_ITEMS = 16, SHIM_MOST_ITEMS = 32 };

/// How long the machine of the `suspended` device has slept: a day.
#define SHIM_SUSPENDED_NS 86400000000000u

/// How often the `nvidia` device has been asked about an event. It never calls back.
unsigned shim_polls(void);

enum shim_object {
    SHIM_EVENTS,
    SHIM_BUFFERS,
    SHIM_QUEUES,
    SHIM_KERNELS,
    SHIM_PROGRAMS,
    SHIM_OBJECT_KINDS
};

/// The references that the runtime holds, under `counting`.
int shim_references(enum shim_object kind);

/// How many programs were made from source, and asked for their binary, likewise.
unsigned shim_sources_built(void);
unsigned shim_binaries_asked(void);

/// Under `listing`, what the latest kernel may follow pointers to.
bool shim_was_told_of(const void *pointer);
bool shim_was_told_of_usm(void);

/// How many arguments were set as pointers into USM, under `usm`.
int shim_usm_arguments(void);
