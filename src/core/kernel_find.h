// From a launch's file and kernel name to the kernel, without a lock once it has been launched.
#pragma once

#include "core/device.h"
#include "core/registry.h"

#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/// What a file and a name last meant. Never freed. The entries of a bucket form a tree, in which
/// each further bit of the hash chooses a side, so that it deepens slowly and is never rebuilt.
struct kernel_entry {
    _Atomic(struct kernel_entry *) sides[2];
    const char *name, *directory; // Behind `file`. Only a relative name on disk has a directory.
    _Atomic uint64_t registry_version;
    _Atomic(const struct kernel *) kernel;
    char file[];
};

/// The current directory, which costs a system call and so is read only if it matters.
struct directory {
    bool known;
    char path[PATH_MAX];
};

static inline const char *directory_path(struct directory *directory)
{
    // libc's getcwd takes five times the instructions, to work around paths that are too long.
    if (!directory->known && syscall(SYS_getcwd, directory->path, sizeof directory->path) < 0)
        directory->path[0] = '\0';
    directory->known = true;
    return directory->path;
}

static inline bool entry_has_names(const struct kernel_entry *entry, const char *file,
                                   const char *name)
{
    return strcmp(entry->name, name) == 0 && strcmp(entry->file, file) == 0;
}

__attribute__((always_inline)) static inline bool
entry_is_current(const struct kernel_entry *entry, const char *file, const char *name,
                 uint64_t version, struct directory *directory)
{
    return entry->registry_version == version && entry_has_names(entry, file, name) &&
           (!entry->directory || strcmp(entry->directory, directory_path(directory)) == 0);
}

static inline _Atomic(const struct kernel_entry *) *name_hint(struct name_table *table,
                                                              const char *file, const char *name)
{
    return &table->hints[scatter((uintptr_t)file + (uintptr_t)name, KERNEL_BUCKET_BITS)];
}

/// The entry, if these very strings named it last time and it is still current. Else NULL.
__attribute__((always_inline)) static inline const struct kernel_entry *
entry_from_hint(struct name_table *table, const char *file, const char *name)
{
    struct directory directory;
    directory.known = false;
    const struct kernel_entry *entry = *name_hint(table, file, name);
    return entry && entry_is_current(entry, file, name, registry_version, &directory) ? entry
                                                                                      : NULL;
}

/// Works out what two names mean now, building the file if need be.
typedef anydsl_status_t (*name_resolver)(struct device *device, const char *file, const char *name,
                                         const struct kernel **kernel);

/// Finds an entry by what its names say, or else through `resolve`, and corrects the hint.
anydsl_status_t entry_search(struct name_table *table, name_resolver resolve, struct device *device,
                             const char *file, const char *name,
                             const struct kernel_entry **result);

__attribute__((always_inline)) static inline const struct kernel *
kernel_from_hint(struct device *device, const char *file, const char *name)
{
    const struct kernel_entry *entry = entry_from_hint(&device->kernels.names, file, name);
    return entry ? entry->kernel : NULL;
}

anydsl_status_t kernel_search(struct device *device, const char *file, const char *name,
                              const struct kernel **kernel);

static inline anydsl_status_t kernel_find(struct device *device, const char *file, const char *name,
                                          const struct kernel **kernel)
{
    *kernel = kernel_from_hint(device, file, name);
    return *kernel ? ANYDSL_OK : kernel_search(device, file, name, kernel);
}
