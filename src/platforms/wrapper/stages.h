// What the wrappers of OpenCL C and CUDA C++ have in common.
#pragma once

#include "platforms/wrapper/outline.h"

/// The words of a language that matter to fusion. Each list ends in NULL.
struct dialect {
    const char *const *shared_memory;
    const char *const *barriers;
    const char *const *side_effects;    // Beyond the memory that accesses describe.
    const char *const *headers;         // The compiler's, that are known to change no other file.
    const char *const *reserved_macros; // That configure those, or tell that they were included.
    /// The function's name in the source, for the caller to free. NULL without memory.
    char *(*function_name)(const char *kernel);
};

/// The distinct files of some stages, each with what those kernels need marked. Starts zeroed.
struct stage_files {
    struct outline *outlines;
    uint32_t count;
    uint32_t *file_of; // For each stage, the index of its outline.
};

/// The caller frees `files`, also after a failure.
anydsl_status_t stage_files_read(const struct dialect *dialect, const struct fused_stage *stages,
                                 uint32_t count, struct stage_files *files);
void stage_files_free(struct stage_files *files);

/// Whether the needed code may see a buffer as another type than its parameter has.
bool stage_files_cast_pointers(const struct stage_files *files);

/// Whether the piece starts an `#include` that stays one.
bool stage_is_include(const struct piece *piece);

/// Has the words replaced, except where a directive tests or defines them.
void stage_replace(struct outline *outline, const char *const *words, const char *replacement);

/// Between the two, the file's macros do not reach the text that follows.
void stage_save_macros(const struct outline *outline, struct text *text);
void stage_restore_macros(const struct outline *outline, struct text *text);
