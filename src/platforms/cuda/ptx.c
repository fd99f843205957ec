#include "platforms/cuda/ptx.h"

#include "platforms/platform.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%"

/// A name, number, directive, string or single character. Empty at the end of the text.
struct token {
    const char *text;
    size_t length;
};

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

static bool advance(struct token *token)
{
    const char *at = skip_blanks(token->text + token->length);
    size_t length = 0;
    if (*at == '"') {
        length = 1 + strcspn(at + 1, "\"\n");
        length += at[length] == '"';
    } else if (*at == '.' || (*at && strchr(WORD_CHARACTERS, *at))) {
        length = 1 + strspn(at + 1, WORD_CHARACTERS);
    } else if (*at) {
        length = 1;
    }
    *token = (struct token){at, length};
    return length > 0;
}

static bool is(const struct token *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && text[token->length] == '\0';
}

/// Moves to the name of the next kernel.
static bool next_kernel(struct token *token)
{
    while (advance(token)) {
        if (is(token, ".entry"))
            return advance(token);
    }
    return false;
}

void ptx_kernels(const char *ptx, struct text *names)
{
    for (struct token token = {ptx, 0}; next_kernel(&token);) {
        text_append(names, token.text, token.length);
        text_append(names, "", 1);
    }
}

void ptx_variables(const char *ptx, struct text *names)
{
    int depth = 0;
    for (struct token token = {ptx, 0}; advance(&token);) {
        depth += (is(&token, "{") || is(&token, "(")) - (is(&token, "}") || is(&token, ")"));
        if (depth != 0 || !(is(&token, ".global") || is(&token, ".const")))
            continue;
        // Before the name come only directives, their numbers, and their lists of directives.
        while (advance(&token) && strchr(".(,)0123456789", token.text[0]))
            continue;
        text_append(names, token.text, token.length);
        text_append(names, "", 1);
    }
}

anydsl_status_t ptx_index(const char *ptx, struct name_index **index)
{
    for (struct token token = {ptx, 0}; advance(&token);) {
        const char *declaration = token.text;
        if (is(&token, ".entry") && advance(&token))
            TRY(name_index_add(index, token.text, token.length, declaration));
    }
    return ANYDSL_OK;
}

/// The size of a type such as .u32 or .f16x2, and 0 for any other token.
static uint32_t type_size(const struct token *token)
{
    if (token->length < 3 || token->text[0] != '.' || !strchr("busf", token->text[1]))
        return 0;
    char *rest = NULL;
    uint32_t size = (uint32_t)strtoul(token->text + 2, &rest, 10) / CHAR_BIT;
    return *rest == 'x' ? 2 * size : size;
}

/// Reads `.param [.align N] TYPE [.ptr ...] NAME[COUNT]`, up to the token after it.
static bool read_parameter(struct token *token, struct text *parameters)
{
    anydsl_parameter_t parameter = {.kind = ANYDSL_PARAMETER_ANY, .size = 0};
    uint32_t count = 1;
    while (advance(token) && !is(token, ",") && !is(token, ")")) {
        if (is(token, "[") && advance(token))
            count *= (uint32_t)strtoul(token->text, NULL, 0);
        else if (is(token, ".v2") || is(token, ".v4"))
            count *= (uint32_t)(token->text[2] - '0');
        else if (parameter.size == 0)
            parameter.size = type_size(token);
    }
    parameter.size *= count;
    text_append(parameters, &parameter, sizeof parameter);
    return token->length > 0;
}

bool ptx_parameters(const char *declaration, struct text *parameters)
{
    struct token token = {declaration, 0};
    next_kernel(&token);
    if (!advance(&token) || !is(&token, "("))
        return token.length > 0;
    while (!is(&token, ")") && advance(&token) && is(&token, ".param")) {
        if (!read_parameter(&token, parameters))
            return false;
    }
    return is(&token, ")");
}

bool ptx_has_variables(const char *ptx)
{
    static const char pointer[] = ".ptr ";
    const size_t length = strlen(pointer);
    // Elsewhere the word is joined to an instruction, or describes a pointer parameter.
    for (const char *at = ptx; (at = strstr(at, ".global")); at++)
        if ((at == ptx || strchr(" \t\r\n;{}/", at[-1])) &&
            ((size_t)(at - ptx) < length || strncmp(at - length, pointer, length) != 0))
            return true;
    return false;
}
