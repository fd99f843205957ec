// What the wrappers of OpenCL C and CUDA C++ have in common.
#pragma once

#include "platforms/wrapper/outline.h"

/// The words by which a language's kernels work together with other items. Each list ends in NULL.
struct dialect {
    const char *const *shared_memory;
    const char *const *barriers;
    /// The function's name in the source, for the caller to free. NULL without memory.
    char *(*function_name)(const char *kernel);
};

/// `check_stage` of the platform's table.
anydsl_status_t stage_check(const struct dialect *dialect, const struct code *source,
                            const char *kernel);

/// The distinct files of some stages, each with what those kernels need marked. Starts zeroed.
struct stage_files {
    struct outline *outlines;
    uint32_t count;
};

/// The caller frees `files`, also after a failure.
anydsl_status_t stage_files_read(const struct dialect *dialect, const struct fused_stage *stages,
                                 uint32_t count, struct stage_files *files);
void stage_files_free(struct stage_files *files);

/// The index of the stage's file.
uint32_t stage_file(const struct stage_files *files, const struct fused_stage *stage);

/// Whether the needed code may see a buffer as another type than its parameter has.
bool stage_files_cast_pointers(const struct stage_files *files);

/// An argument of a stage.
struct stage_argument {
    uint32_t stage, index;
};

/// Finds the latest argument before `argument` that is the same parameter of the wrapper.
bool stage_earlier_use(const struct fused_stage *stages, struct stage_argument argument,
                       struct stage_argument *earlier);

/// Has the words replaced, except where a directive tests or defines them.
void stage_replace(struct outline *outline, const char *const *words, const char *replacement);

/// Between the two, the file's macros do not reach the text that follows.
void stage_save_macros(const struct outline *outline, struct text *text);
void stage_restore_macros(const struct outline *outline, struct text *text);
