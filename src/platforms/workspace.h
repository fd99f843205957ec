// A scratch folder for a compiler's files, with a place for the copy of a source.
#pragma once

#include "base/file.h"

struct workspace {
    char *folder;
    char input[PATH_MAX]; // Where the copy goes: in `folder`, or deep below it.
};

/// The copy is named `stem`.`extension`. `source` is its text if a preprocessor reads it, or NULL.
anydsl_status_t workspace_create(const char *source, const char *stem, const char *extension,
                                 struct workspace *workspace);
void workspace_remove(struct workspace *workspace);
