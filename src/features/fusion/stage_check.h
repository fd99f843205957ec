// Whether a kernel's source lets it be a stage of a fused kernel.
#pragma once

#include "features/fusion/dialect.h"
#include "features/fusion/outline.h"

/// A map of the files that have been read, so that each is read once. Starts NULL.
struct checked_file;

/// A kernel's function in its file.
struct function {
    struct outline *outline; // It belongs to the checked files.
    const char *name;        // A part of the kernel's name, and so not terminated.
    int name_length;
    struct word *word; // NULL if the file does not spell the name out.
};

/// Gives `ANYDSL_UNSUPPORTED`, and the reason, for a kernel that cannot be a stage. Leaves nothing
/// marked as needed. `kernel` must outlive the files.
anydsl_status_t stage_check(struct checked_file **files, const struct dialect *dialect,
                            const struct code *source, const char *kernel,
                            struct function *function);

void checked_files_free(struct checked_file *files);
