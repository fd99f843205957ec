// Finding a kernel file and reading it into the form that platforms take.
#pragma once

#include "base/numbers.h"
#include "formats/cache.h"
#include "platforms/platform.h"

#define MAX_FILE_BYTES (256 * MIB)

/// A plain record.
struct source {
    struct code code; // Points into the rest.
    bool is_saved;    // It is a saved artifact, described by `saved` and not by `code`.
    bool is_empty;    // Why it could not be read.
    struct container saved;
    struct text contents;
    char *directory;
    bool has_key; // See `build_identify`.
    struct cache_key key;
    char *inputs; // Once it is built, what that read (see base/inputs.h). NULL if that is unknown.
};

static inline bool source_needs_compile(const struct source *source)
{
    return source->code.format && source->code.format->needs_compile; // A saved one has none.
}

/// Appends the absolute path that a file name stands for, if it is not a registered one. A name
/// that was loaded before needs no file.
anydsl_status_t source_locate(const char *file, struct text *path);

/// The platform's format of that extension, in any letter case, or NULL.
const struct format *source_format(const struct platform *platform, const char *extension);

/// Reads the registered file `path`, or else the one on disk. `path` must outlive `source`.
anydsl_status_t source_read(const struct platform *platform, const char *path,
                            struct source *source);
void source_free(struct source *source);
