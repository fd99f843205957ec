// What a source declares of its kernels and a binary does not keep. It follows the binary as lines
// of comments, which PTX allows and ELF loaders never reach, and so passes through the cache and
// artifacts.
#pragma once

#include "base/name_index.h"
#include "base/text.h"

/// A plain record.
struct signature {
    uint32_t required_block[3]; // Zeros if any will do.
    bool is_opencl_c;           // So a pointer parameter also takes a struct, and points to it.
    uint32_t count;
    const anydsl_parameter_t *parameters;
};

// ---- Writing ------------------------------------------------------------------------------------

/// A kernel's parameters follow it. Names have no line breaks.
void signatures_add_kernel(struct text *lines, const char *name, const uint32_t required_block[3],
                           bool is_opencl_c);
void signatures_add_parameter(struct text *lines, const anydsl_parameter_t *parameter);

/// Notes the symbol that the compiler chose for a name, such as a template instance.
void signatures_add_alias(struct text *lines, const char *name, const char *symbol);

anydsl_status_t signatures_append(const struct text *lines, struct text *binary);

// ---- Reading ------------------------------------------------------------------------------------

/// Starts zeroed.
struct signatures {
    char *lines;
    struct signature *kernels;
    anydsl_parameter_t *parameters;
    struct name_index *by_name;
    struct text aliases; // A list of strings: each symbol, and then its name.
};

/// Finds none in a binary from elsewhere. `all` does not point into `data`, and needs freeing also
/// after a failure.
anydsl_status_t signatures_read(const char *data, size_t size, struct signatures *all);
void signatures_free(struct signatures *all);

/// NULL if there is none for that kernel.
const struct signature *signatures_find(const struct signatures *all, const char *name);

/// Checks that a kernel whose binary lists the parameters `own` takes arguments of the signature's
/// sizes, which an edit of the binary may have changed.
anydsl_status_t signature_check(const struct signature *signature, const anydsl_parameter_t *own,
                                uint32_t count);
