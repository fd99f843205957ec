// From a launch's file and kernel name to the kernel, without a lock once it has been launched.
#pragma once

#include "core/device/device.h"
#include "core/module/kernel.h"
#include "core/module/registry.h"
#include "os/fork.h"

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
static inline const char *directory_read(char path[PATH_MAX])
{
    // libc's getcwd takes five times the instructions, to work around paths that are too long.
    if (syscall(SYS_getcwd, path, PATH_MAX) < 0)
        path[0] = '\0';
    return path;
}

static inline bool entry_has_names(const struct kernel_entry *entry, const char *file,
                                   const char *name)
{
    return strcmp(entry->name, name) == 0 && strcmp(entry->file, file) == 0;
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
    char directory[PATH_MAX];
    const struct kernel_entry *entry = *name_hint(table, file, name);
    if (!entry || entry->registry_version != registry_version ||
        !entry_has_names(entry, file, name))
        return NULL;
    return !entry->directory || strcmp(entry->directory, directory_read(directory)) == 0 ? entry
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
    const struct kernel_entry *entry = entry_from_hint(&device->kernels->names, file, name);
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
