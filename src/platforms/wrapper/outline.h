// What a kernel file declares at file scope, and which of that a kernel needs.
//
// This reads OpenCL C and CUDA C++ without preprocessing them. What it does not understand counts
// as needed, and stage_check.c refuses what could hide there.
#pragma once

#include "base/map.h"
#include "formats/c_token.h"
#include "platforms/platform.h"

struct word {
    bool is_macro;      // The file defines or undefines it.
    bool is_declared;   // At file scope.
    bool has_semicolon; // A macro that may be a whole declaration.
    bool is_needed;
    bool is_in_other_file;        // Of the same wrapper.
    struct piece *declarations;   // Linked by `next_declaration`.
    struct piece *uses;           // All its pieces, linked by `next_use`.
    const struct piece *obstacle; // The first that it needs, for stage_check.c.
    UT_hash_handle hh;
    char name[];
};

/// One declaration at file scope, or one directive.
struct part {
    bool is_directive, is_macro, is_condition;
    bool has_name;     // Else nothing tells whether it is needed.
    bool is_unclear;   // It may declare more than its names.
    bool is_state;     // A variable that is not constant.
    bool may_be_state; // Its macros decide that.
    bool is_needed;
    struct piece *pieces;      // Linked by `next_of_part`, since directives may lie between them.
    struct part *next_waiting; // Among marked parts whose words have yet to be.
    const struct piece *obstacle; // As a word's.
};

struct piece {
    struct c_token token;
    struct word *word; // NULL for other tokens.
    struct part *part;
    bool declares;           // It is a name of its part.
    bool is_nested;          // In braces.
    const char *replacement; // For `outline_write`; NULL keeps the token.
    struct piece *next_of_part, *next_declaration, *next_use;
};

/// Starts zeroed.
struct outline {
    const struct code *source;
    struct text text; // With the file's own headers.
    struct word *words;
    struct part *parts;
    struct piece *pieces; // The last is `C_TOKEN_END`, and is not counted.
    size_t count;
    bool needs_common, needs_all; // Which parts `outline_need` has marked as a whole.
};

/// The caller frees the outline, also after a failure.
anydsl_status_t outline_read(const struct code *source, struct outline *outline);
void outline_free(struct outline *outline);

/// NULL unless the file has that word.
struct word *outline_find(const struct outline *outline, const char *name);

/// Marks the parts that the kernel needs, beside those marked already.
void outline_need(struct outline *outline, const char *kernel);

/// Whether every kernel needs the part.
static inline bool part_is_common(const struct part *part)
{
    return !part->has_name || part->is_unclear;
}

/// Whether the token starts a `##`. That can make any name, so what needs it needs all.
bool piece_pastes(const struct piece *piece);

/// Whether the token is one of the NULL-terminated `words`, in which a final `*` matches anything.
bool piece_is_among(const struct piece *piece, const char *const *words);

/// Whether the token is a qualifier that makes a variable constant.
bool piece_is_const(const struct piece *piece);

/// The piece that closes the bracket `open`, or the end.
struct piece *piece_close(struct piece *open);

/// Appends the text with its replacements. Lines stay where they are.
void outline_write(const struct outline *outline, struct text *text);
