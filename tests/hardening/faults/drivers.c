// The library's calls into drivers and compiler libraries. It looks each function up, and gets a
// thunk. All their parameters and results are integers or pointers, so one signature serves.
#include "hardening/faults/compilers.h"
#include "hardening/faults/inject.h"

#include "base/numbers.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define WORDS(type)                                                                                \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k,        \
        type l, type m, type n

typedef uintptr_t (*driver_function)(WORDS(uintptr_t));

/// A lone fault says that memory ran out, and a lasting one is an error with no special meaning.
static const struct vendor {
    const char *pattern;
    int errors[FAULT_MODE_COUNT];
} vendors[] = {
    {"cu[A-Z]*", {2, 999}},      // CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_UNKNOWN
    {"cl[A-Z]*", {-6, -5}},      // CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES
    {"hsa_*", {0x1008, 0x1000}}, // HSA_STATUS_ERROR_OUT_OF_RESOURCES, HSA_STATUS_ERROR
    {"nvrtc[A-Z]*", {1, 11}},    // NVRTC_ERROR_OUT_OF_MEMORY, NVRTC_ERROR_INTERNAL_ERROR
    {"nvvm[A-Z]*", {1, 4}},      // NVVM_ERROR_OUT_OF_MEMORY, NVVM_ERROR_INVALID_INPUT
};

enum { CUDA_ERROR_CONTEXT_IS_DESTROYED = 709 };

enum failing {
    REFUSES,      // Does nothing, and returns an error.
    GIVES_NULL,   // The same, but its error goes through the pointer at `parameter`, if any.
    ACTS_ANYWAY,  // Gives back or waits, and then returns an error.
    ENDS_CONTEXT, // Can fail only because the context is gone, and so fails for good.
    CANNOT_FAIL,
};

/// How a function differs from one that refuses and makes nothing. The first match counts.
static const struct rule {
    const char *pattern;
    enum failing failing;
    int change; // In the count of `resource`.
    enum resource resource;
    int parameter; // Counted from 1. Unless it `GIVES_NULL`, the count changes only if this is set.
} rules[] = {
    {"cuCtxPushCurrent*", ENDS_CONTEXT, 0, 0, 0},
    {"cuCtxPopCurrent*", CANNOT_FAIL, 0, 0, 0},  // After a push that succeeded.
    {"cuThreadExchange*", CANNOT_FAIL, 0, 0, 0}, // It swaps a thread-local word.
    {"cu*Synchronize", ACTS_ANYWAY, 0, 0, 0},
    {"cuDevicePrimaryCtxRetain", REFUSES, 1, DRIVER_CONTEXTS, 0},
    {"cuMem*Alloc*", REFUSES, 1, DRIVER_MEMORY, 0},
    {"cuMemFree*", ACTS_ANYWAY, -1, DRIVER_MEMORY, 0},
    {"cuStreamCreate", REFUSES, 1, DRIVER_QUEUES, 0},
    {"cuStreamDestroy*", ACTS_ANYWAY, -1, DRIVER_QUEUES, 0},
    {"cuEventCreate", REFUSES, 1, DRIVER_EVENTS, 0},
    {"cuEventDestroy*", ACTS_ANYWAY, -1, DRIVER_EVENTS, 0},
    {"cuModuleLoad*", REFUSES, 1, DRIVER_CODE, 0},
    {"cuModuleUnload", ACTS_ANYWAY, -1, DRIVER_CODE, 0},
    {"cuGraphCreate", REFUSES, 1, DRIVER_CODE, 0},
    {"cuGraphInstantiate*", REFUSES, 1, DRIVER_CODE, 0},
    {"cuGraph*Destroy", ACTS_ANYWAY, -1, DRIVER_CODE, 0},

    {"nv*GetErrorString", CANNOT_FAIL, 0, 0, 0},
    {"nv*CreateProgram", REFUSES, 1, DRIVER_CODE, 0},
    {"nv*DestroyProgram", ACTS_ANYWAY, -1, DRIVER_CODE, 0},

    {"clFinish", ACTS_ANYWAY, 0, 0, 0},
    {"clWaitForEvents", ACTS_ANYWAY, 0, 0, 0},
    {"clCreateContext", GIVES_NULL, 1, DRIVER_CONTEXTS, 6},
    {"clReleaseContext", ACTS_ANYWAY, -1, DRIVER_CONTEXTS, 0},
    {"clCreateBuffer", GIVES_NULL, 1, DRIVER_MEMORY, 5},
    {"clCreateSubBuffer", GIVES_NULL, 1, DRIVER_MEMORY, 5},
    {"clReleaseMemObject", ACTS_ANYWAY, -1, DRIVER_MEMORY, 0},
    {"clEnqueueMapBuffer", GIVES_NULL, 0, 0, 10},
    {"clGetExtensionFunctionAddress*", GIVES_NULL, 0, 0, 0},
    {"clSVMAlloc", GIVES_NULL, 1, DRIVER_MEMORY, 0},
    {"clSVMFree", CANNOT_FAIL, -1, DRIVER_MEMORY, 0},
    {"clCreateCommandQueue*", GIVES_NULL, 1, DRIVER_QUEUES, 4},
    {"clRetainCommandQueue", REFUSES, 1, DRIVER_QUEUES, 0},
    {"clReleaseCommandQueue", ACTS_ANYWAY, -1, DRIVER_QUEUES, 0},
    {"clCreateProgramWithSource", GIVES_NULL, 1, DRIVER_CODE, 5},
    {"clCreateProgramWithBinary", GIVES_NULL, 1, DRIVER_CODE, 7},
    {"clCreateProgramWithIL", GIVES_NULL, 1, DRIVER_CODE, 4},
    {"clCreateKernel", GIVES_NULL, 1, DRIVER_CODE, 3},
    {"clReleaseProgram", ACTS_ANYWAY, -1, DRIVER_CODE, 0},
    {"clReleaseKernel", ACTS_ANYWAY, -1, DRIVER_CODE, 0},
    {"clEnqueue*WithWaitList", REFUSES, 1, DRIVER_EVENTS, 4},
    {"clEnqueueFillBuffer", REFUSES, 1, DRIVER_EVENTS, 9},
    {"clEnqueueNDRangeKernel", REFUSES, 1, DRIVER_EVENTS, 9},
    {"clEnqueueReadBuffer", REFUSES, 1, DRIVER_EVENTS, 9},
    {"clEnqueueWriteBuffer", REFUSES, 1, DRIVER_EVENTS, 9},
    {"clEnqueueCopyBuffer", REFUSES, 1, DRIVER_EVENTS, 9},
    {"clEnqueueSVMMemcpy", REFUSES, 1, DRIVER_EVENTS, 8},
    {"clEnqueueSVMMemFill", REFUSES, 1, DRIVER_EVENTS, 8},
    {"clEnqueueCopyBufferRect", REFUSES, 1, DRIVER_EVENTS, 13},
    {"clEnqueue*BufferRect", REFUSES, 1, DRIVER_EVENTS, 14},
    {"clRetainEvent", REFUSES, 1, DRIVER_EVENTS, 0},
    {"clReleaseEvent", ACTS_ANYWAY, -1, DRIVER_EVENTS, 0},

    {"hsa_amd_signal_create", REFUSES, 1, DRIVER_EVENTS, 0},
    {"hsa_signal_destroy", ACTS_ANYWAY, -1, DRIVER_EVENTS, 0},
    {"hsa_signal_*", CANNOT_FAIL, 0, 0, 0},
    {"hsa_queue_*_index_*", CANNOT_FAIL, 0, 0, 0},
    {"hsa_queue_create", REFUSES, 1, DRIVER_QUEUES, 0},
    {"hsa_queue_destroy", ACTS_ANYWAY, -1, DRIVER_QUEUES, 0},
    {"hsa_amd_memory_pool_allocate", REFUSES, 1, DRIVER_MEMORY, 0},
    {"hsa_amd_memory_pool_free", ACTS_ANYWAY, -1, DRIVER_MEMORY, 0},
    {"hsa_code_object_reader_create*", REFUSES, 1, DRIVER_CODE, 0},
    {"hsa_executable_create*", REFUSES, 1, DRIVER_CODE, 0},
    {"hsa_*_destroy", ACTS_ANYWAY, -1, DRIVER_CODE, 0},

    {"*", REFUSES, 0, 0, 0},
};

/// The function behind a thunk.
static struct slot {
    char name[MAX_NAME];
    driver_function real;
    const struct vendor *vendor;
    const struct rule *rule;
} slots[3 * 64];

static atomic_bool context_ended;

static uintptr_t forward(const struct slot *slot, const uintptr_t *w)
{
    const struct rule *rule = slot->rule;
    const uintptr_t result = slot->real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                        w[10], w[11], w[12], w[13]);
    bool counts = rule->failing == GIVES_NULL ? result != 0 : (int)result == 0;
    if (rule->failing == REFUSES && rule->parameter > 0)
        counts &= w[rule->parameter - 1] != 0;
    if (counts || rule->failing == CANNOT_FAIL)
        resources_held[rule->resource] += rule->change;
    return result;
}

static uintptr_t call(const struct slot *slot, const uintptr_t *words)
{
    const struct rule *rule = slot->rule;
    if (rule->failing == ENDS_CONTEXT) {
        if (fault_strikes_alone(FAULT_DRIVER, slot->name))
            context_ended = true;
        return context_ended ? CUDA_ERROR_CONTEXT_IS_DESTROYED : forward(slot, words);
    }
    if (rule->failing == CANNOT_FAIL || !fault_strikes(FAULT_DRIVER, slot->name))
        return forward(slot, words);

    const int error = slot->vendor->errors[fault_that_struck()->mode];
    if (rule->failing == ACTS_ANYWAY)
        forward(slot, words);
    if (rule->failing != GIVES_NULL)
        return (uintptr_t)error;
    if (rule->parameter > 0 && words[rule->parameter - 1])
        *(int *)words[rule->parameter - 1] = error;
    return 0;
}

// The thunks are numbered in octal.
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n)                                                                           \
    EIGHT(X, n##0)                                                                                 \
    EIGHT(X, n##1)                                                                                 \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define ALL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02)
#if __has_attribute(no_sanitize)
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))
#else
#define UNSANITIZED
#endif
#define DEFINE(n)                                                                                  \
    UNSANITIZED static uintptr_t thunk_##n(WORDS(uintptr_t))                                       \
    {                                                                                              \
        return call(&slots[n], (uintptr_t[]){WORDS()});                                            \
    }
#define LIST(n) thunk_##n,

ALL(DEFINE)
static const driver_function thunks[] = {ALL(LIST)};

void *driver_intercept(void *library, const char *name, void *real)
{
    const struct vendor *vendor = vendors;
    while (vendor < vendors + COUNT_OF(vendors) && fnmatch(vendor->pattern, name, 0) != 0)
        vendor++;
    if (vendor == vendors + COUNT_OF(vendors))
        return real;
    const struct rule *rule = rules;
    while (fnmatch(rule->pattern, name, 0) != 0)
        rule++;

    size_t index = 0;
    while (index < COUNT_OF(thunks) && slots[index].real && strcmp(slots[index].name, name) != 0)
        index++;
    if (index == COUNT_OF(thunks) || strlen(name) >= MAX_NAME)
        abort();
    slots[index] = (struct slot){.real = (driver_function)compilers_replace(library, name, real),
                                 .vendor = vendor,
                                 .rule = rule};
    memcpy(slots[index].name, name, strlen(name));
    return (void *)thunks[index];
}
