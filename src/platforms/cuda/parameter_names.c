#include "platforms/cuda/parameter_names.h"

#include "base/numbers.h"
#include "formats/c_token.h"

static bool is_symbol(struct c_token token, const char *characters)
{
    return token.kind == C_TOKEN_SYMBOL && strchr(characters, *token.start);
}

static bool is_among(struct c_token token, const char *const *words)
{
    while (*words && !c_token_is(token, *words))
        words++;
    return *words != NULL;
}

/// The parenthesis that opens the kernel's parameters. The end if there is not exactly one.
static struct c_token find_definition(const char *source, const char *kernel)
{
    // Of "lib::fill<float>", the text has "fill".
    const char *end = kernel + strcspn(kernel, "<");
    const char *name = end;
    while (name > kernel && name[-1] != ':')
        name--;
    struct c_token found = c_token_at("");
    size_t count = 0;
    bool in_head = false;
    for (struct c_token at = c_token_at(source); at.kind != C_TOKEN_END; at = c_token_next(at)) {
        in_head = c_token_is(at, "__global__") || (in_head && !is_symbol(at, "{;"));
        if (!in_head || at.end - at.start != end - name ||
            memcmp(at.start, name, (size_t)(end - name)) != 0)
            continue;
        const struct c_token open = c_token_next(at);
        if (is_symbol(open, "(") && is_symbol(c_token_next(c_token_close(open)), ";"))
            continue;
        found = open;
        count++;
    }
    return count == 1 && is_symbol(found, "(") ? found : c_token_at("");
}

/// Reads the parameter after `*at`, and leaves that at the comma or parenthesis that ends it.
static void read_name(struct c_token *at, struct text *names)
{
    static const char *const qualifiers[] = {
        "const", "volatile", "struct",       "union",      "class",
        "enum",  "typename", "__restrict__", "__restrict", "__grid_constant__",
        NULL};
    static const char *const types[] = {"char",   "short",    "int",    "long",
                                        "double", "unsigned", "signed", NULL};
    struct c_token name = c_token_at("");
    bool has_type = false;
    bool is_over = false;
    for (int depth = 0; (*at = c_token_next(*at)).kind != C_TOKEN_END;) {
        if (is_symbol(*at, "#") || (depth == 0 && is_symbol(*at, ",)")))
            break;
        is_over |= depth == 0 && is_symbol(*at, "[=");
        depth += is_symbol(*at, "(<") - is_symbol(*at, ")>");
        if (is_over || is_among(*at, qualifiers))
            continue;
        const bool is_word = at->kind == C_TOKEN_WORD && depth == 0;
        name = is_word && has_type && !is_among(*at, types) ? *at : c_token_at("");
        has_type = is_word || (has_type && !is_symbol(*at, ":"));
    }
    text_printf(names, "%.*s%c", (int)(name.end - name.start), name.start, '\0');
}

void parameter_names_find(const char *source, const char *kernel, size_t count, struct text *names)
{
    struct c_token at = find_definition(source, kernel);
    size_t found = 0;
    for (; is_symbol(at, "(,"); found++)
        read_name(&at, names);
    if ((found != count || !is_symbol(at, ")")) && !names->failed)
        text_free(names);
}
