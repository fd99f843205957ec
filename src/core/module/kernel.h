// A kernel that has been looked up in its module.
#pragma once

#include "platforms/platform.h"

struct layout;

enum { KEPT_LAYOUTS = 4 };

/// Never freed. A plain record.
struct kernel {
    struct kernel_info info;
    _Atomic(struct layout *) layouts[KEPT_LAYOUTS]; // Each set once, from the first on.
    const char *diagnostic_id;                      // Of its artifact, or NULL.
    const struct code *source;                      // If the platform can fuse it, or NULL.
    uint32_t argument_count;                        // Of the parameters that take one.
    bool is_from_disk;                              // And not registered, or loaded as an artifact.
    char name[];
};
