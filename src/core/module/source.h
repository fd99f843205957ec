// Finding a kernel file and reading it into the form that platforms take.
#pragma once

#include "base/numbers.h"
#include "formats/cache.h"
#include "platforms/platform.h"

#define MAX_FILE_BYTES (256 * MIB)

/// A plain record.
struct source {
    struct code code;    // Points into the rest.
    bool is_saved;       // It is a saved artifact, described by `saved` and not by `code`.
    bool is_from_disk;   // And not from the program's memory.
    uint64_t registered; // The version of its contents in the registry, or 0.
    bool is_empty;       // Why it could not be read.
    struct container saved;
    struct text contents;
    struct text names; // The path and flags of `code`, where they are its own.
    char *directory;
    struct text log;
    bool has_key; // See `build_identify`.
    struct cache_key key;
    char *inputs; // Once it is built, what that read (see base/inputs.h). NULL if that is unknown.
};

static inline bool source_needs_compile(const struct source *source)
{
    return source->code.format && source->code.format->needs_compile; // A saved one has none.
}

/// Appends the absolute path that a file name has in the current folder, or nothing if that is
/// gone.
anydsl_status_t source_path_here(const char *file, struct text *path);

/// Appends the absolute path of a file on disk: in the current folder, or beside the executable.
anydsl_status_t source_locate(const char *file, struct text *path);

/// The platform's format of that extension, in any letter case, or NULL.
const struct format *source_format(const struct platform *platform, const char *extension);

/// Reads the registered file `path`, or else the one on disk. `path` must outlive `source`.
anydsl_status_t source_read(const struct platform *platform, const char *path,
                            struct source *source);

/// Reads what a program has asked to load. The source needs nothing of `request` afterwards.
anydsl_status_t source_open(const struct platform *platform, const anydsl_source_t *request,
                            struct source *source);

/// Copies a source that has its text, with a further flag that names a template instance.
anydsl_status_t source_add_instance(const struct source *original, const char *instance,
                                    struct source *source);

/// Names the source in the message of its failed build.
void source_explain_failure(const struct source *source, anydsl_status_t status);

void source_free(struct source *source);
