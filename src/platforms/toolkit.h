// Finding a file of a vendor's toolkit, such as CUDA or ROCm.
#pragma once

#include "os/libc.h"

/// Where a toolkit may be installed, the best first. Both lists end in NULL.
struct toolkit {
    const char *const *variables; // Environment variables that name a folder.
    const char *const *folders;
};

/// Decides about a file that exists.
typedef bool toolkit_filter(const char *path, void *user);

/// Finds the first readable FOLDER/PLACE/`name` that `accept`, which may be NULL, takes. `places`
/// ends in NULL. Allocates nothing, so a lack of memory cannot pass for a missing file.
bool toolkit_find(const struct toolkit *toolkit, const char *const *places, const char *name,
                  toolkit_filter *accept, void *user, char path[PATH_MAX]);
