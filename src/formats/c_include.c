#include "formats/c_include.h"

#include "base/file.h"

static bool is_include_keyword(struct c_token token)
{
    return c_token_is(token, "include") || c_token_is(token, "include_next") ||
           c_token_is(token, "import") || c_token_is(token, "embed");
}

static bool is_test_keyword(struct c_token token)
{
    return c_token_is(token, "__has_include") || c_token_is(token, "__has_include_next") ||
           c_token_is(token, "__has_embed");
}

/// A directive that starts with a digraph or a trigraph, or whose name is split over two lines.
static bool is_unclear_directive(struct c_token token)
{
    if (!token.starts_line)
        return false;
    if (c_token_is(token, "#")) {
        const struct c_token name = c_token_next(token);
        const size_t length = (size_t)(name.end - name.start);
        return name.kind == C_TOKEN_WORD && c_skip_splice(name.end) && length < strlen("include") &&
               strncmp(name.start, "include", length) == 0;
    }
    return strncmp(token.start, "%:", 2) == 0 || strncmp(token.start, "?\?=", 3) == 0;
}

bool c_include_next(struct c_token *token, struct c_include *include)
{
    for (; token->kind != C_TOKEN_END; *token = c_token_next(*token)) {
        if (is_unclear_directive(*token)) {
            *token = c_token_next(*token);
            *include = (struct c_include){0};
            return true;
        }
        const bool is_test = is_test_keyword(*token);
        if (!is_test && !(c_token_is(*token, "#") && token->starts_line))
            continue;
        const struct c_token second = c_token_next(*token);
        // A header may define `__has_include(x)` for compilers that lack it.
        if (!is_test && c_token_is(second, "define"))
            *token = c_token_next(second);
        if (is_test ? !c_token_is(second, "(") : !is_include_keyword(second))
            continue;
        *token = c_token_next(second);
        *include = (struct c_include){.quoted = *token->start == '"', .is_test = is_test};
        if (include->quoted || *token->start == '<') {
            include->name = token->start + 1;
            include->length = (int)strcspn(include->name, include->quoted ? "\"\n" : ">\n");
            const char *end = include->name + include->length;
            *token = c_token_at(*end == '"' || *end == '>' ? end + 1 : end);
        }
        return true;
    }
    return false;
}

struct c_token c_include_start(const char *source)
{
    struct c_token token = c_token_at(source);
    token.starts_line = true;
    return token;
}

bool c_include_path(const char *folder, struct c_include include, char path[PATH_MAX])
{
    return path_is_absolute(include.name)
               ? path_format(path, "%.*s", include.length, include.name)
               : path_format(path, "%s/%.*s", folder, include.length, include.name);
}

bool c_has_hidden_inputs(const char *source)
{
    if (strstr(source, ".incbin") || strstr(source, ".include \\\"") ||
        strstr(source, ".include \""))
        return true;
    if (!strstr(source, "__DATE__") && !strstr(source, "__TIME"))
        return false;
    for (struct c_token token = c_token_at(source); token.kind != C_TOKEN_END;
         token = c_token_next(token))
        if (c_token_is(token, "__DATE__") || c_token_is(token, "__TIME__") ||
            c_token_is(token, "__TIMESTAMP__"))
            return true;
    return false;
}

bool c_normalize(struct text *source)
{
    if (source->size == 0)
        return false;
    const char *at = text_skip_byte_order_mark(source->data);
    bool was_mended = at != source->data;
    char *to = source->data;
    for (; *at; at++) {
        if (at[0] == '\r' && at[1] == '\n')
            continue;
        was_mended |= *at == '\r';
        *to++ = *at == '\r' ? '\n' : *at;
    }
    *to = '\0';
    source->size = (size_t)(to - source->data);
    return was_mended;
}
