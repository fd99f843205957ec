// The one path from a kernel file to a binary, through the cache, and from a binary to a module.
#pragma once

#include "base/diagnostic.h"
#include "core/module/source.h"
#include "formats/cache.h"

struct device;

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

struct loaded {
    void *native;
    bool has_variables; // So loading its contents again must give a new copy.
    const char *inputs; // What its build read, or NULL if that is unknown. Never freed.
};

/// Prepares a build for the device's own target.
anydsl_status_t build_for_device(struct device *device, struct build *build);

/// The caller frees `binary->storage`, also after a failure.
anydsl_status_t build_binary(const struct build *build, struct source *source,
                             struct binary *binary);

/// Loads a binary that says which format and target it has, if the device runs those.
anydsl_status_t build_load_container(struct device *device, const struct container *container,
                                     const char *path, struct loaded *module);

/// Sets `source->key`, which only sources that give the same module share, as long as that
/// module's `inputs` stay the same. False if there is none.
bool build_identify(struct device *device, struct source *source);

/// Loads a source whose path is never freed, and may empty it. `*diagnostic_id` is that of a saved
/// artifact, and `*code` the source if the platform can fuse it. Each is otherwise NULL, and never
/// freed.
anydsl_status_t build_module(struct device *device, struct source *source, struct loaded *module,
                             const char **diagnostic_id, const struct code **code);

/// Whether the headers and options that a module was built with are the same now; false if that
/// cannot be told. `kept` is the `*code` of `build_module`. Reads files, and runs no compiler.
bool build_is_current(struct device *device, const struct code *kept);
