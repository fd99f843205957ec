// The source is not preprocessed. A function that may or may not be a kernel is left alone, so that
// a doubt ends in a compiler's error and never in a changed helper function.
//
// A kernel's "head" is its text from the keyword `kernel` up to the parameters.
#include "formats/opencl_c.h"

#include "base/name_index.h"
#include "formats/c_token.h"

#include <stdlib.h>
#include <string.h>

/// What the file's definitions of a macro do to a kernel's head.
struct macro {
    bool is_defined;
    bool starts_head;                // True of every definition.
    bool ends_head, takes_arguments; // True of any.
    struct macro *next;
};

struct rewrite {
    struct text *result;
    const char *copied; // How far the source has been copied to `result`.
    struct macro *macros;
    struct name_index *macros_by_name;
    size_t depth; // Of `#if`.
};

/// The file's own text, or the body of a macro.
struct context {
    bool is_macro;
    bool in_head, ended_head;
    size_t head_depth; // Of `#if`, at the keyword.
};

/// Replaces a part of the source, but keeps its line breaks.
static void replace(struct rewrite *rewrite, const char *start, const char *end, const char *text)
{
    text_append(rewrite->result, rewrite->copied, (size_t)(start - rewrite->copied));
    text_append_string(rewrite->result, text);
    for (const char *at = start; at < end;) {
        const char *joined = c_skip_splice(at);
        if (joined || *at == '\n')
            text_append_string(rewrite->result, joined ? "\\\n" : "\n");
        at = joined ? joined : at + 1;
    }
    rewrite->copied = end;
}

// ---- Tokens -------------------------------------------------------------------------------------

/// Gives the end at the end of a macro's line, and again when it is asked again.
static struct c_token next(const struct context *context, struct c_token token)
{
    const struct c_token following = c_token_next(token);
    if (context->is_macro && following.starts_line)
        return (struct c_token){.kind = C_TOKEN_END, .start = token.end, .end = token.end};
    return following;
}

static bool starts_directive(struct c_token token)
{
    return token.starts_line && c_token_is(token, "#");
}

static bool is_attribute(struct c_token token)
{
    return c_token_is(token, "__attribute__") || c_token_is(token, "__attribute");
}

/// The parenthesis that closes the one after `name`, or the end, or `name` if none follows it.
static struct c_token skip_arguments(const struct context *context, struct c_token name)
{
    struct c_token token = next(context, name);
    if (!c_token_is(token, "("))
        return name;
    for (size_t depth = 1; depth > 0 && token.kind != C_TOKEN_END;) {
        token = next(context, token);
        depth += (size_t)c_token_is(token, "(") - (size_t)c_token_is(token, ")");
    }
    return token;
}

/// The first token after `token` that is no qualifier and no part of an attribute.
static struct c_token skip_qualifiers(const struct context *context, struct c_token token)
{
    for (token = next(context, token);; token = next(context, token)) {
        if (is_attribute(token))
            token = skip_arguments(context, token);
        else if (!c_token_is(token, "const") && !c_token_is(token, "volatile"))
            return token;
    }
}

// ---- The changes --------------------------------------------------------------------------------

/// Drops the attribute if one of its sizes is -1. Gives its last token.
static struct c_token drop_block_size(struct rewrite *rewrite, const struct context *context,
                                      struct c_token name)
{
    const struct c_token close = skip_arguments(context, name);
    bool has_minus_one = false;
    const struct c_token open = next(context, name);
    for (struct c_token token = open; token.end < close.start;) {
        const bool starts_size = c_token_is(token, ",") || token.start == open.start;
        token = next(context, token);
        const struct c_token digit = next(context, token);
        const struct c_token after = next(context, digit);
        has_minus_one |= starts_size && c_token_is(token, "-") && c_token_is(digit, "1") &&
                         (c_token_is(after, ",") || after.start == close.start);
    }
    if (has_minus_one && close.kind != C_TOKEN_END)
        replace(rewrite, name.start, close.end, "");
    return close;
}

static struct c_token legalize_attributes(struct rewrite *rewrite, const struct context *context,
                                          struct c_token keyword)
{
    const struct c_token close = skip_arguments(context, keyword);
    for (struct c_token token = keyword; token.end < close.start; token = next(context, token))
        if (c_token_is(token, "reqd_work_group_size"))
            token = drop_block_size(rewrite, context, token);
    return close;
}

/// Makes a `uchar` of the `bool` at `type`, unless more than a name follows it. With `variables`,
/// renames the parameter and appends a declaration of its name.
static void widen_bool(struct rewrite *rewrite, const struct context *context, struct c_token type,
                       struct text *variables)
{
    const struct c_token name = skip_qualifiers(context, type);
    const struct c_token end = name.kind == C_TOKEN_WORD ? skip_qualifiers(context, name) : name;
    if (!c_token_is(end, ",") && !c_token_is(end, ")") && !starts_directive(end))
        return;
    replace(rewrite, type.start, type.end, "uchar");
    if (variables && name.kind == C_TOKEN_WORD) {
        const int length = (int)(name.end - name.start);
        replace(rewrite, name.start, name.start, OPENCL_BOOL_PREFIX);
        text_printf(variables, " bool %.*s = " OPENCL_BOOL_PREFIX "%.*s;", length, name.start,
                    length, name.start);
    }
}

/// In the kernel's body, each name stays a `bool`, to which assigning 256 gives `true`.
/// Gives the last token before the body.
static struct c_token legalize_parameters(struct rewrite *rewrite, const struct context *context,
                                          struct c_token open, struct c_token close)
{
    struct c_token body = next(context, close);
    while (is_attribute(body))
        body = next(context, skip_arguments(context, body));
    bool declares = c_token_is(body, "{");
    for (struct c_token token = open; token.end < close.start; token = next(context, token))
        declares &= !starts_directive(token);
    struct text variables = {0};
    for (struct c_token token = next(context, open); token.start < close.start;) {
        if (c_token_is(token, "bool"))
            widen_bool(rewrite, context, token, declares ? &variables : NULL);
        token = next(context, skip_arguments(context, token));
    }
    while (is_attribute(next(context, close)))
        close = legalize_attributes(rewrite, context, next(context, close));
    if (variables.size > 0)
        replace(rewrite, body.end, body.end, variables.data);
    rewrite->result->failed |= variables.failed;
    text_free(&variables);
    return close;
}

// ---- Finding kernels ----------------------------------------------------------------------------

static struct macro *find_macro(const struct rewrite *rewrite, struct c_token name)
{
    return name_index_find(rewrite->macros_by_name, name.start, (size_t)(name.end - name.start));
}

/// Reads from `token` on, and gives the last token that it has consumed.
static struct c_token read_token(struct rewrite *rewrite, struct context *context,
                                 struct c_token token)
{
    const struct macro *macro = token.kind == C_TOKEN_WORD ? find_macro(rewrite, token) : NULL;
    if (is_attribute(token))
        return legalize_attributes(rewrite, context, token);
    if (context->is_macro && c_token_is(token, "reqd_work_group_size"))
        return drop_block_size(rewrite, context, token);
    if (c_token_is(token, "__kernel") || c_token_is(token, "kernel") ||
        (macro && macro->starts_head)) {
        context->in_head = true;
        context->head_depth = rewrite->depth;
    } else if (token.kind != C_TOKEN_WORD || (macro && macro->ends_head)) {
        // In a head, `#` is half of a `##` that makes the name.
        context->in_head &= c_token_is(token, "#");
        context->ended_head |= macro || c_token_is(token, "{") || c_token_is(token, ";");
    }
    if (!context->in_head)
        return token;

    if (macro && macro->takes_arguments)
        token = skip_arguments(context, token);
    for (struct c_token close; (close = skip_arguments(context, token)).end != token.end;) {
        // If one of these follows, the brackets were the arguments of a header's macro.
        const struct c_token after = next(context, close);
        if (!c_token_is(after, "(") && !c_token_is(after, "void")) {
            context->in_head = false;
            context->ended_head = true;
            return legalize_parameters(rewrite, context, next(context, token), close);
        }
        token = close;
    }
    return token;
}

static struct macro *add_macro(struct rewrite *rewrite, struct c_token name)
{
    struct macro *macro = calloc(1, sizeof *macro);
    if (macro && name_index_add(&rewrite->macros_by_name, name.start,
                                (size_t)(name.end - name.start), macro) == ANYDSL_OK) {
        macro->next = rewrite->macros;
        return rewrite->macros = macro;
    }
    free(macro);
    rewrite->result->failed = true;
    return NULL;
}

static void read_definition(struct rewrite *rewrite, struct c_token name)
{
    struct context body = {.is_macro = true};
    const bool takes_arguments = *name.end == '(';
    struct c_token token = takes_arguments ? skip_arguments(&body, name) : name;
    while ((token = next(&body, token)).kind != C_TOKEN_END)
        token = read_token(rewrite, &body, token);
    struct macro *macro = find_macro(rewrite, name);
    macro = macro ? macro : add_macro(rewrite, name);
    if (!macro)
        return;
    macro->starts_head = body.in_head && (macro->starts_head || !macro->is_defined);
    macro->ends_head |= body.ended_head;
    macro->takes_arguments |= takes_arguments;
    macro->is_defined = true;
}

/// Gives the directive's last token.
static struct c_token read_directive(struct rewrite *rewrite, struct context *file,
                                     struct c_token hash)
{
    const struct context line = {.is_macro = true};
    const struct c_token verb = next(&line, hash);
    const struct c_token name = next(&line, verb);
    struct macro *macro = find_macro(rewrite, name);
    if (c_token_is(verb, "define") && name.kind == C_TOKEN_WORD) {
        read_definition(rewrite, name);
    } else if (c_token_is(verb, "undef") && macro && rewrite->depth == 0) {
        *macro = (struct macro){.next = macro->next};
    } else if (strncmp(verb.start, "if", 2) == 0) {
        rewrite->depth++;
    } else if (strncmp(verb.start, "el", 2) == 0 || c_token_is(verb, "endif")) {
        // The branch that has the keyword may not be taken.
        file->in_head &= file->head_depth < rewrite->depth;
        rewrite->depth -= c_token_is(verb, "endif") && rewrite->depth > 0;
    }
    while (hash.kind != C_TOKEN_END)
        hash = next(&line, hash);
    return hash;
}

void opencl_legalize_source(const char *source, struct text *legal)
{
    struct rewrite rewrite = {.result = legal, .copied = source};
    struct context file = {0};
    struct c_token token = c_token_at(source);
    for (token.starts_line = true; token.kind != C_TOKEN_END; token = c_token_next(token))
        token = starts_directive(token) ? read_directive(&rewrite, &file, token)
                                        : read_token(&rewrite, &file, token);
    text_append_string(legal, rewrite.copied);
    name_index_free(rewrite.macros_by_name);
    for (struct macro *following = NULL; rewrite.macros; rewrite.macros = following) {
        following = rewrite.macros->next;
        free(rewrite.macros);
    }
}
