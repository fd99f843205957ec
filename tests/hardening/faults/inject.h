// Deciding which of the library's calls fail. Each wrapped call asks `fault_strikes`.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum fault_kind { FAULT_MEMORY, FAULT_THREAD, FAULT_FILE, FAULT_DRIVER, FAULT_KIND_COUNT };

enum fault_mode {
    FAULT_ONCE, // The one call fails.
    // So do all later ones, until the fault is lifted. Drivers fail only if the first call was a
    // driver's: else their device would be lost, and with it the test of recovery.
    FAULT_ONWARDS,
    FAULT_MODE_COUNT,
};

enum { MAX_NAME = 64, MAX_FRAMES = 32, MAX_SITES = 4096 };

/// A call that can fail, with the product's part of the stack that leads to it.
struct site {
    uint64_t hash;
    enum fault_kind kind;
    char function[MAX_NAME];
    uint32_t occurrences, frame_count;
    struct frame {
        uint32_t image, offset; // The same in every process, wherever the image is loaded.
    } frames[MAX_FRAMES];
};

struct survey {
    uint32_t count;
    struct site sites[MAX_SITES];
};

struct fault {
    const struct site *site;
    uint32_t occurrence; // Counted from 0.
    enum fault_mode mode;
    bool fills_disk; // Whatever the mode, each later write fails.
};

/// Finds the product in this process. Comes before all else.
void faults_prepare(void);

/// Notes every call in `survey`, or makes `fault` happen, until `faults_lift`.
void faults_survey(struct survey *survey);
void faults_arm(const struct fault *fault);
void faults_lift(void);
bool fault_is_armed(void);

/// While paused, calls are neither noted nor failed. Lifting ends that too.
void faults_pause(bool is_paused);

/// Appends a line to a file for each call, or for each that fails: the site's hash and kind, the
/// function, and each frame as IMAGE+OFFSET.
void faults_log_calls(const char *path);
void faults_log_failures(const char *path);

/// How far a fault has come. Processes that share it, in zeroed memory, meet one fault together.
struct progress {
    atomic_bool struck;
    atomic_uint occurrences;
};
void faults_share(struct progress *shared);

/// The fault that was armed, once it has made a call fail. Else NULL.
const struct fault *fault_that_struck(void);

/// Whether this call of `function` must fail.
bool fault_strikes(enum fault_kind kind, const char *function);

/// The same for a call that no shortage explains, and that so fails only as the fault's own.
bool fault_strikes_alone(enum fault_kind kind, const char *function);

/// Prints the site's stack, in the form that `addr2line` takes.
void site_print(const struct site *site);

// ---- What the wrappers count --------------------------------------------------------------------

#define RESOURCES(X)                                                                               \
    X(HEAP_BLOCKS)                                                                                 \
    X(MAPPINGS)                                                                                    \
    X(THREADS)                                                                                     \
    X(DESCRIPTORS)                                                                                 \
    X(TEMPORARY_FILES)                                                                             \
    X(DRIVER_MEMORY)                                                                               \
    X(DRIVER_QUEUES)                                                                               \
    X(DRIVER_EVENTS)                                                                               \
    X(DRIVER_CODE)                                                                                 \
    X(DRIVER_CONTEXTS)

#define RESOURCE_NAME(name) name,
enum resource { RESOURCES(RESOURCE_NAME) RESOURCE_COUNT };

/// How many of each the library has taken and not given back. Files and descriptors are counted
/// from outside, and this is added. A step takes off what the product keeps by design.
extern atomic_long resources_held[RESOURCE_COUNT];

/// Frees a block that the library allocated for its caller.
void __wrap_free(void *block);

/// What the library gets in place of the function `name` of a driver; `real` if it is none.
void *driver_intercept(void *library, const char *name, void *real);
