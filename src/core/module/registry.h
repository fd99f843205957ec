// What all devices know of a file name: what the program has registered under it, and where it was
// last found on disk.
#pragma once

#include "base/numbers.h"
#include "base/text.h"

#include <stdatomic.h>

/// Rises with each registration, which may change what a file or kernel name means.
extern IN_THIS_LIBRARY _Atomic uint64_t registry_version;

anydsl_status_t registry_add_file(const char *name, const void *data, size_t size);
anydsl_status_t registry_add_kernel(const char *file, const char *name, anydsl_kernel_t kernel);

/// Notes that a device gives the name another meaning from the version that this returns on, so
/// that registering the same contents again is a change.
uint64_t registry_override_file(const char *name);

/// The version that registered the file, or 0 if none did. Appends it to `contents` unless NULL.
uint64_t registry_find_file(const char *name, struct text *contents);

/// NULL if no such kernel is registered.
anydsl_kernel_t registry_find_kernel(const char *file, const char *name);

/// Notes the file that a relative name was loaded from. `path` must never be freed.
void registry_set_last_path(const char *name, const char *path);

/// That path, or NULL.
const char *registry_last_path(const char *name);
