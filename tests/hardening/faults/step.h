// Steps: small, independent uses of the public calls, which run again for each fault.
#pragma once

#include "support/work.h"

/// The state from which a step's runs start.
enum start {
    FROM_NOTHING,
    FROM_DEVICES, // `device` and `peer` are open.
    FROM_KERNELS, // And `kernel_file(device)` is loaded on `device`.
};

enum {
    ON_HOST = 1 << ANYDSL_HOST,
    ON_CUDA = 1 << ANYDSL_CUDA,
    ON_OPENCL = 1 << ANYDSL_OPENCL,
    ON_HSA = 1 << ANYDSL_HSA,
    ON_ALL = ON_HOST | ON_CUDA | ON_OPENCL | ON_HSA,
    WITH_PEER = ON_HSA << 1, // It uses a second device.
    // Off the host, it adds little to the other steps, so only a run of every fault has it there.
    THOROUGH = ON_HSA << 2,
    RARE = ON_HSA << 3,        // The same on the host too.
    FILLS_DISK = ON_HSA << 4,  // Writes keep failing after any fault.
    FIRSTS_ONLY = ON_HSA << 5, // How often it makes a call depends on the machine.
};

/// A step runs several times in one process, and must hold no more after the second than after the
/// first. It works in a folder of its own, in which `scratch` is emptied after each process.
struct step {
    const char *name;
    void (*run)(void);
    unsigned flags;
    enum start start;
    const char *settings[3];   // Each is "VARIABLE=value".
    const char *cuda_compiler; // A library to load beforehand, or NULL.
};

/// Each list ends with a NULL name.
extern const struct step device_steps[], kernel_steps[], host_steps[], jit_steps[];
extern const struct step rare_device_steps[], rare_file_steps[];

/// Two devices of the platform under test. They are the same on the host, and unless a step is
/// `WITH_PEER`.
extern int32_t device, peer;

/// Makes a call that returns a status. If a lone fault fails it, it must have changed nothing, and
/// is made again. Under a lasting fault the step ends there.
#define CALL(call)                                                                                 \
    while (step_must_repeat(call, #call))                                                          \
    continue

/// Makes a call that may report a failure of queued work, or may have queued a part of its own. A
/// failure ends the step.
#define WAIT(call) step_end_if_failed(call, #call)

/// The status of a call that reports to the handler.
#define HANDLED(call) ((void)(call), take_error())

/// Makes a call that must fail: with `status`, unless a fault comes first.
#define REFUSED(call, status) step_expect_failure(call, status, #call)

/// Checks a result, which must be right whatever has failed so far.
#define EXPECT(condition) ((condition) ? (void)0 : step_fail("%s is false", #condition))

bool step_must_repeat(anydsl_status_t status, const char *call);
void step_end_if_failed(anydsl_status_t status, const char *call);
void step_expect_failure(anydsl_status_t status, anydsl_status_t expected, const char *call);

/// Ends the process with the verdict that the runtime is wrong.
__attribute__((format(printf, 1, 2))) _Noreturn void step_fail(const char *format, ...);

/// Has `release(dev, handle)` run when the step ends, and again if that fails.
void step_hold(anydsl_status_t (*release)(int32_t dev, uint64_t handle), int32_t dev,
               uint64_t handle);

/// Runs a step, lifts any fault, and releases what the step holds. Gives the last failure.
anydsl_status_t step_run(const struct step *step);

/// How many calls have failed in this process.
extern unsigned step_failures;

// ---- Things that last until the step ends (things.c) --------------------------------------------

void *hold_memory(void *(*allocate)(int32_t, int64_t), int32_t dev, int64_t size);

/// Device memory whose item i is i.
void *hold_indices(int32_t dev);

int32_t hold_stream(int32_t dev);
anydsl_event_t hold_record(int32_t dev);
anydsl_sequence_t hold_sequence(int32_t dev);
anydsl_status_t release_stream(int32_t dev, uint64_t unused);

void queue_affine(int32_t dev, const char *file, void *data, uint32_t factor, uint32_t addend);

/// Checks that item i is `i * factor + addend`, in host memory or after a copy from `dev`.
void expect_items(const uint32_t *items, uint32_t factor, uint32_t addend);
void expect_buffer(int32_t dev, const void *buffer, uint32_t factor, uint32_t addend);
