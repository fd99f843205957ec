// Programs that are compiled ahead, and run where there is no compiler.
//
// Format "program1" is a container with the host code's target, the hash of the source as its
// diagnostic id, the module as its one kernel name, and an image as its binary. Kernel files in the
// image may be artifacts. In a folder, the file is named program-HASH.anydsl.
#pragma once

#include "request.h"
#include "targets.h"

/// Compiles for `request->cpu` and the GPUs of `targets`, and writes a file or into a folder.
anydsl_status_t saved_write(const struct request *request, const struct targets *targets,
                            const char *path, bool is_folder);

/// Sets `key` on success. A program for another processor gives `ANYDSL_UNSUPPORTED`.
anydsl_status_t saved_load(const char *path, int32_t *key);

/// Loads the first that suits this machine of those that are saved for the source. If there are
/// none at all, succeeds and leaves `key` negative, as it must start.
anydsl_status_t saved_find(const struct request *request, int32_t *key);
