// The one path from a kernel file to a binary, through the cache, and from a binary to a module.
#pragma once

#include "core/module/source.h"
#include "os/float_mode.h"

struct device;

/// A plain record.
struct build {
    const struct platform *platform;
    struct device *device; // NULL for a target that is only named.
    const char *target;
    const struct format *format; // Of the result; NULL for the platform's choice.
};

struct binary {
    struct code code; // Points into `storage`, or into the source where that was one already.
    struct text storage;
};

/// Prepares a build for the device's own target.
anydsl_status_t build_for_device(struct device *device, struct build *build);

/// The caller frees `binary->storage`, also after a failure.
anydsl_status_t build_binary(const struct build *build, struct source *source,
                             struct binary *binary);

struct build_guard {
    const struct platform *platform;
    float_mode_t float_mode;
};

/// These enclose `build_load` and the look-up of kernels, in which a vendor's compiler may run.
/// `exit` waits for that, and the thread's floating-point mode is put back after it.
struct build_guard build_enter(const struct platform *platform);
void build_leave(const struct build_guard *guard);

/// Sets `source->key`, if there can be one. Two sources with the same key give the same module, as
/// long as the `inputs` of the first stay the same.
anydsl_status_t build_identify(struct device *device, struct source *source);

/// Loads an identified source, compiling it if need be. Sets its `inputs` and `code.has_variables`.
anydsl_status_t build_load(struct device *device, struct source *source, void **module);

/// Whether the headers and options that a kernel's `source` was built with are the same now; false
/// if that cannot be told. Reads files, and compiles nothing.
bool build_is_current(struct device *device, const struct code *code);
