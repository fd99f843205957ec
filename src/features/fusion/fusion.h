// Making one launch of several that the rule lets run together.
#pragma once

#include "features/sequence/sequence_entry.h"
#include "platforms/wrapper/stage_check.h"

enum {
    MAX_STAGES = 256,         // Bounds the time that grouping and compiling take.
    MAX_WRAPPER_BYTES = 1024, // Of parameters: what every OpenCL device takes.
};

/// Gives `ANYDSL_UNSUPPORTED`, and the reason, for a kernel that the device cannot fuse.
anydsl_status_t fusion_check_kernel(const struct device *device, const struct entry *entry,
                                    struct checked_file **files);

/// What the launch adds to the parameters of a wrapper.
size_t fusion_parameter_bytes(const struct device *device, const struct entry *entry);

/// Builds the wrapper, where one is needed. The caller frees `*fused`.
anydsl_status_t fusion_fuse(struct device *device, struct entry *const *entries, uint32_t count,
                            struct recording **fused);
