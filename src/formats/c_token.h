// Splitting C-like source into tokens, without preprocessing it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum c_token_kind {
    C_TOKEN_END,
    C_TOKEN_WORD, // An identifier, keyword or number.
    C_TOKEN_LITERAL,
    C_TOKEN_SYMBOL, // Any other single character.
};

struct c_token {
    enum c_token_kind kind;
    const char *start, *end;
    bool starts_line; // Only white space and comments lie between it and the line before.
};

/// The first token at or after `at`, in NUL-terminated text. Skips comments.
struct c_token c_token_at(const char *at);

static inline struct c_token c_token_next(struct c_token token)
{
    return c_token_at(token.end);
}

bool c_token_is(struct c_token token, const char *text);

/// The token that closes the bracket `open`, or the end.
struct c_token c_token_close(struct c_token open);

/// The next line, if `at` is a backslash that joins it to this one, and else NULL. GCC and clang
/// let blanks follow the backslash.
const char *c_skip_splice(const char *at);
