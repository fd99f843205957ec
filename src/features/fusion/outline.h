// What a kernel file declares at file scope, and which of that a kernel needs.
//
// This reads OpenCL C and CUDA C++ without preprocessing them. What it does not understand counts
// as needed, and stage_check.c refuses what could hide there. Other files only read these records,
// except that they may set a token's `replacement`.
#pragma once

#include "base/map.h"
#include "formats/c_token.h"
#include "platforms/platform.h"

/// An identifier, keyword or number. All tokens that spell it share one.
struct word {
    bool is_macro;              // The file defines or undefines it.
    bool is_declared;           // At file scope.
    bool has_semicolon;         // A macro that may be a whole declaration.
    bool is_needed, is_called;  // By a part that is needed.
    struct token *declarations; // Linked by `next_declaration`.
    UT_hash_handle hh;
    char name[];
};

/// One declaration at file scope, or one directive.
struct part {
    bool is_directive, is_macro, is_condition;
    bool has_name;     // Without one, every kernel needs the part.
    bool is_unclear;   // It may declare more than its names, so every kernel needs it too.
    bool is_state;     // A variable that is not constant.
    bool may_be_state; // Its macros decide that.
    bool is_needed;
    struct token *tokens;      // Linked by `next_of_part`, since directives may lie between them.
    struct part *next_to_scan; // The work list of `outline_need`.
};

/// A plain record.
struct token {
    struct c_token c;
    struct word *word; // NULL for symbols and literals.
    struct part *part;
    bool declares;           // It is a name that its part declares.
    bool is_nested;          // In braces.
    const char *replacement; // For `outline_write`; NULL keeps the token.
    struct token *next_of_part, *next_declaration;
};

/// Starts zeroed.
struct outline {
    const struct code *source;
    struct text text; // With the file's own headers pasted in.
    struct word *words;
    struct part *parts;         // Each has the index of its first token.
    struct token *tokens, *end; // `*end` is a `C_TOKEN_END`.
};

/// The caller frees the outline, also after a failure.
anydsl_status_t outline_read(const struct code *source, struct outline *outline);
void outline_free(struct outline *outline);

/// NULL unless the file has that word.
struct word *outline_find(const struct outline *outline, const char *name, size_t length);

/// Marks the parts that a function needs, beside those marked already. Marks all for NULL, and for
/// a word that the file does not declare.
void outline_need(struct outline *outline, struct word *function);
void outline_clear_needs(struct outline *outline);

/// Appends the text with its replacements. Lines stay where they are.
void outline_write(const struct outline *outline, struct text *text);

static inline bool token_is(const struct token *token, const char *text)
{
    return c_token_is(token->c, text);
}

/// Whether the token is one of the characters of `symbols`.
bool token_is_symbol(const struct token *token, const char *symbols);

/// Whether the token is one of the NULL-terminated `words`, in which a final `*` matches anything.
bool token_is_among(const struct token *token, const char *const *words);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/// Whether the token is a qualifier that makes a variable constant.
bool token_is_const(const struct token *token);

/// Whether the token is the `#` that starts a directive.
bool token_starts_directive(const struct token *token);

/// The token that closes the bracket `open`, or the end.
struct token *token_close(struct token *open);
