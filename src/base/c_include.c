#include "base/c_include.h"

#include <string.h>

static bool is_include_keyword(struct c_token token)
{
    return c_token_is(token, "include") || c_token_is(token, "include_next") ||
           c_token_is(token, "import") || c_token_is(token, "embed");
}

bool c_include_next(struct c_token *token, struct c_include *include)
{
    for (; token->kind != C_TOKEN_END; *token = c_token_next(*token)) {
        const bool is_test = c_token_is(*token, "__has_include");
        if (!is_test && !(c_token_is(*token, "#") && token->starts_line))
            continue;
        const struct c_token second = c_token_next(*token);
        if (is_test ? !c_token_is(second, "(") : !is_include_keyword(second))
            continue;
        *token = c_token_next(second);
        *include = (struct c_include){.quoted = *token->start == '"'};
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
