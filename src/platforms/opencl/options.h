// What a driver is told of a build. Drivers split their options at spaces and disagree about
// quotes, so nothing that needs quoting goes to them that way.
#pragma once

#include "platforms/opencl/device.h"

/// Starts zeroed. The caller frees it, also after a failure.
struct opencl_options {
    struct text words;       // For `clBuildProgram`.
    struct text definitions; // Lines to go before the source.
    const char *folder;      // The driver's name for the kernel's folder, or NULL if it needs none.
    struct opencl_folder *folders;
};

bool opencl_wants_fast_math(void);

/// `source` is NULL for SPIR-V.
anydsl_status_t opencl_make_options(const struct code *code, const char *source,
                                    struct opencl_options *options);
void opencl_free_options(struct opencl_options *options);

/// Appends a compiler's log, with the user's own names for files and folders.
void opencl_translate_log(const struct opencl_options *options, const struct code *code,
                          const char *log, struct text *translated);
