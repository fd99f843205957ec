// Files and host kernels that the program supplies from memory, for all devices.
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

/// Zeros for a file that is not registered.
struct registration {
    uint64_t version;          // Of its latest registration, after which its headers are read anew.
    uint64_t contents_version; // Of the latest that changed its contents.
};

/// Appends the file to `contents`, unless that is NULL.
struct registration registry_find_file(const char *name, struct text *contents);

/// NULL if no such kernel is registered.
anydsl_kernel_t registry_find_kernel(const char *file, const char *name);
