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

void ptx_variables(const char *ptx, bool with_constants, struct text *names)
{
    for (struct token token = {ptx, 0}, last = token; advance(&token); last = token) {
        // Elsewhere these words are joined to an instruction, or describe a pointer parameter.
        const bool is_joined = token.text == last.text + last.length && last.length > 0 &&
                               !strchr(";{}", last.text[0]) && !is(&last, ".visible");
        if (is_joined || is(&last, ".ptr") ||
            !(is(&token, ".global") || (with_constants && is(&token, ".const"))))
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

/// Compilers use the other types for more than one of C's, or for pointers.
static anydsl_type_t number_type(const struct token *token)
{
    if (is(token, ".u32") || is(token, ".s32"))
        return ANYDSL_TYPE_INT32;
    if (is(token, ".f32"))
        return ANYDSL_TYPE_FLOAT32;
    return is(token, ".f64") ? ANYDSL_TYPE_FLOAT64 : ANYDSL_TYPE_UNKNOWN;
}

/// Reads `.param [.align N] TYPE [.ptr ...] NAME[COUNT]`, up to the token after it.
static bool read_parameter(struct token *token, struct text *parameters)
{
    anydsl_parameter_t parameter = {.kind = ANYDSL_PARAMETER_ANY, .size = 0};
    anydsl_type_t type = ANYDSL_TYPE_UNKNOWN;
    uint32_t count = 1;
    while (advance(token) && !is(token, ",") && !is(token, ")")) {
        if (is(token, "[") && advance(token))
            count *= (uint32_t)strtoul(token->text, NULL, 0);
        else if (is(token, ".v2") || is(token, ".v4"))
            count *= (uint32_t)(token->text[2] - '0');
        else if (parameter.size == 0 && (parameter.size = type_size(token)) != 0)
            type = number_type(token);
    }
    if (count == 1 && type != ANYDSL_TYPE_UNKNOWN)
        parameter = (anydsl_parameter_t){.kind = ANYDSL_PARAMETER_VALUE,
                                         .size = parameter.size,
                                         .type = type,
                                         .lanes = 1,
                                         .element_size = parameter.size};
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
