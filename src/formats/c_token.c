#include "formats/c_token.h"

#include <string.h>

static bool is_word_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_' || character == '$' ||
           (unsigned char)character > '~';
}

const char *c_skip_splice(const char *at)
{
    if (*at != '\\')
        return NULL;
    at += 1 + strspn(at + 1, " \t");
    return *at == '\n' ? at + 1 : NULL;
}

static const char *skip_blanks(const char *at, bool *starts_line)
{
    for (;;) {
        if (c_skip_splice(at)) {
            at = c_skip_splice(at);
        } else if (at[0] == '/' && at[1] == '/') {
            // NVRTC ends a comment at a backslash with blanks after it, so what follows is read.
            while (*at && (*at != '\n' || at[-1] == '\\'))
                at++;
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/');)
                at++;
            at += *at ? 2 : 0;
        } else if (*at && (unsigned char)*at <= ' ') {
            *starts_line |= *at++ == '\n';
        } else {
            return at;
        }
    }
}

/// A quote that is never closed, as in an `#error` line, ends with its line.
static const char *skip_literal(const char *at)
{
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at = c_skip_splice(at) ? c_skip_splice(at) : at + (at[0] == '\\' && at[1] ? 2 : 1);
    return at + (*at == quote);
}

/// The end of R"TAG(...)TAG", if the word from `start` to `quote` begins one. Else NULL.
static const char *skip_raw_string(const char *start, const char *quote)
{
    enum { MAX_TAG = 16 };
    if (*quote != '"' || quote[-1] != 'R' || start + strspn(start, "uU8L") != quote - 1)
        return NULL;
    const char *tag = quote + 1;
    const size_t length = strcspn(tag, "() \\\t\n");
    if (length > MAX_TAG || tag[length] != '(')
        return NULL;
    for (const char *at = tag + length; (at = strchr(at, ')')); at++)
        if (strncmp(at + 1, tag, length) == 0 && at[length + 1] == '"')
            return at + length + 2;
    return NULL;
}

struct c_token c_token_at(const char *at)
{
    struct c_token token = {.kind = C_TOKEN_END};
    token.start = token.end = skip_blanks(at, &token.starts_line);
    if (*token.start == '"' || *token.start == '\'') {
        token.kind = C_TOKEN_LITERAL;
        token.end = skip_literal(token.start);
    } else if (is_word_character(*token.start)) {
        token.kind = C_TOKEN_WORD;
        while (is_word_character(*token.end))
            token.end++;
        const char *raw_end = skip_raw_string(token.start, token.end);
        if (raw_end) {
            token.kind = C_TOKEN_LITERAL;
            token.end = raw_end;
        }
    } else if (*token.start) {
        token.kind = C_TOKEN_SYMBOL;
        token.end++;
    }
    return token;
}

bool c_token_is(struct c_token token, const char *text)
{
    size_t length = (size_t)(token.end - token.start);
    return strncmp(token.start, text, length) == 0 && text[length] == '\0';
}

struct c_token c_token_close(struct c_token open)
{
    size_t depth = 0;
    for (struct c_token token = open;; token = c_token_next(token)) {
        if (token.kind == C_TOKEN_END)
            return token;
        if (token.kind == C_TOKEN_SYMBOL && strchr("([{", *token.start))
            depth++;
        else if (token.kind == C_TOKEN_SYMBOL && strchr(")]}", *token.start) && --depth == 0)
            return token;
    }
}
