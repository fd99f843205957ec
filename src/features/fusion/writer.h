// Writing the source of a fused kernel: the text of each stage's file, and then a kernel that calls
// the stages in turn. This is what all languages share; a dialect's `write` does the rest.
#pragma once

#include "features/fusion/stage_check.h"

#define FUSED_KERNEL_NAME "anydsl_fused"

enum { MAX_STAGES = 256 }; // Bounds the time that grouping and compiling take.

struct writer_stage {
    const struct launch *launch;
    struct function function;
    uint32_t file;            // The index of `function.outline` in the writer's `files`.
    uint32_t first_parameter; // Each argument is a parameter of the fused kernel.
};

/// The caller sets the first four members, and zeroes the rest.
struct writer {
    const struct dialect *dialect;
    const struct platform *platform;
    void *device; // The platform's own.
    const struct device_info *info;

    struct checked_file *checked;
    struct outline *files[MAX_STAGES]; // What the stages need is marked in them.
    struct writer_stage stages[MAX_STAGES];
    uint32_t file_count, stage_count, parameter_count;
    struct text text;
};

/// Reads and checks the kernel's file anew, so that the text that is fused is the one checked.
anydsl_status_t writer_add_stage(struct writer *writer, const struct launch *launch,
                                 const struct code *source);

/// Writes `writer->text`, once all stages are added.
anydsl_status_t writer_write(struct writer *writer);
void writer_free(struct writer *writer);

// ---- For dialects -------------------------------------------------------------------------------

/// Whether the token starts an `#include` that is to stay one.
bool writer_keeps_include(const struct token *token);

/// Between the two, `#define` and `#undef` of the name do not reach the text that follows.
void writer_push_macro(struct writer *writer, const char *name);
void writer_pop_macro(struct writer *writer, const char *name);

/// Calls one of those two for each macro of the file.
void writer_for_macros(struct writer *writer, const struct outline *file,
                       void (*write)(struct writer *writer, const char *name));

/// Appends `count` parameters in brackets. Without `with_types`, as arguments. The dialect defines
/// `anydsl_type_N` as the type of parameter N.
void writer_list(struct writer *writer, uint32_t first, uint32_t count, bool with_types);

/// Appends the fused kernel from its name on. The dialect defines `anydsl_stage_N` as the function
/// of stage N. `before_stages` is NULL, or has for each stage NULL or code to run before it.
void writer_kernel(struct writer *writer, const char *const *before_stages);
