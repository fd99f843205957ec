#include "features/fusion/outline.h"

#include "features/fusion/flatten.h"
#include "formats/c_include.h"

#include <string.h>
#include <utlist.h>

/// What has been seen of the declaration that is being read.
struct declaration {
    struct part *part;
    int braces, brackets; // That are open.
    bool is_type, is_enum, is_alias, is_function, is_variable, is_scope;
    bool is_constant, in_constant_memory, has_initializer, in_initializer;
    bool has_macro, ends_with_brace;
};

static const char *const tags[] = {"struct", "union", "enum", "class", "namespace", NULL};
static const char *const attributes[] = {
    "__attribute*",     "__launch_bounds__", "__align__", "__declspec", "__maxnreg__",
    "__cluster_dims__", "alignas",           "decltype",  "typeof",     "__typeof*",
    "noexcept",         "_Pragma",           NULL};

bool token_is_among(const struct token *token, const char *const *words)
{
    for (; token->word && *words; words++) {
        const char *name = token->word->name;
        const char *word = *words;
        for (; *word && *word == *name; word++)
            name++;
        if (*word == '*' || *word == *name)
            return true;
    }
    return false;
}

bool token_is_const(const struct token *token)
{
    return token_is_among(token, WORDS("const", "constexpr", "__constant", "constant"));
}

bool token_starts_directive(const struct token *token)
{
    return token->c.starts_line && token_is(token, "#");
}

bool token_is_symbol(const struct token *token, const char *symbols)
{
    return token->c.kind == C_TOKEN_SYMBOL && strchr(symbols, *token->c.start);
}

struct token *token_close(struct token *open)
{
    const char *end = c_token_close(open->c).start;
    while (open->c.start < end)
        open++;
    return open;
}

struct word *outline_find(const struct outline *outline, const char *name, size_t length)
{
    struct word *word = NULL;
    HASH_FIND(hh, outline->words, name, length, word);
    return word;
}

static anydsl_status_t find_word(struct outline *outline, struct token *token)
{
    const size_t length = (size_t)(token->c.end - token->c.start);
    token->word = outline_find(outline, token->c.start, length);
    if (token->word)
        return ANYDSL_OK;
    char *name = strndup(token->c.start, length);
    if (name)
        MAP_ADD_NAMED(outline->words, token->word, name);
    free(name);
    return token->word ? ANYDSL_OK : fail_memory();
}

static anydsl_status_t split(struct outline *outline)
{
    const struct c_token first = c_include_start(outline->text.data);
    size_t count = 0;
    for (struct c_token next = first; next.kind != C_TOKEN_END; next = c_token_next(next))
        count++;
    outline->tokens = calloc(count + 1, sizeof *outline->tokens);
    outline->parts = calloc(count + 1, sizeof *outline->parts);
    if (!outline->tokens || !outline->parts)
        return fail_memory();
    outline->end = outline->tokens + count;
    struct c_token next = first;
    for (size_t i = 0; i <= count; i++, next = c_token_next(next)) {
        outline->tokens[i].c = next;
        if (next.kind == C_TOKEN_WORD)
            TRY(find_word(outline, &outline->tokens[i]));
    }
    return ANYDSL_OK;
}

static void read_directives(struct outline *outline)
{
    struct word *macro = NULL; // That is being defined.
    for (struct token *token = outline->tokens; token < outline->end; token++) {
        if (!token->c.starts_line && token > outline->tokens)
            token->part = token[-1].part;
        else
            macro = NULL;
        if (macro)
            macro->has_semicolon |=
                token_is_symbol(token, ";") || (token->word && token->word->has_semicolon);
        if (!token_starts_directive(token))
            continue;
        struct part *part = token->part = &outline->parts[token - outline->tokens];
        part->is_directive = true;
        part->is_condition = token_is_among(token + 1, WORDS("if*", "elif*"));
        if (token_is_among(token + 1, WORDS("define", "undef")) && token[2].word) {
            macro = token[2].word;
            part->is_macro = part->has_name = token[2].declares = macro->is_macro = true;
        }
    }
}

/// The next token that belongs to neither a directive nor an attribute.
static struct token *next_plain(struct token *token)
{
    for (token++; token->c.kind != C_TOKEN_END; token++) {
        if (token_is_among(token, attributes) && token_is_symbol(token + 1, "("))
            token = token_close(token + 1);
        else if (!token->part || !token->part->is_directive)
            break;
        if (token->c.kind == C_TOKEN_END)
            break;
    }
    return token;
}

static void declare(struct token *token)
{
    token->declares = token->word->is_declared = token->part->has_name = true;
}

/// For a word outside all brackets.
static void read_outer_word(struct declaration *seen, struct token *token,
                            const struct token *previous)
{
    struct token *next = next_plain(token);
    const bool is_called = token_is_symbol(next, "(") && !token_is_symbol(next + 1, "*");
    if (token->word->is_macro) {
        seen->part->is_unclear |=
            is_called || token_is_symbol(next, "[=;,{") || token->word->has_semicolon;
        seen->ends_with_brace |= is_called && !seen->is_type;
        seen->has_macro = true;
    } else if (token_is_among(token, tags)) {
        seen->is_type = true;
        seen->is_enum |= token_is(token, "enum");
        seen->is_scope |= token_is(token, "namespace");
    } else if (token_is_among(token, WORDS("typedef", "using", "template"))) {
        seen->is_alias = true;
        seen->part->is_unclear |= token_is(token, "using");
    } else if (token_is(token, "operator")) {
        seen->is_function = seen->ends_with_brace = seen->part->is_unclear = true;
    } else if (token_is_const(token)) {
        seen->is_constant = true;
    } else if (token_is(token, "__constant__")) {
        seen->in_constant_memory = true;
    } else if (is_called) {
        declare(token);
        seen->is_function = seen->ends_with_brace = true;
    } else if (token_is_symbol(next, "[=;,{") && !seen->is_function) {
        declare(token);
        seen->is_variable |=
            !token_is_symbol(next, "{") && !(previous && token_is_among(previous, tags));
    }
}

static void read_word(struct declaration *seen, struct token *token, const struct token *previous)
{
    if (seen->brackets > 0 || seen->in_initializer || token_is_among(token, attributes))
        return;
    if (seen->braces == 0) {
        read_outer_word(seen, token, previous);
    } else if (!seen->is_function && !token->word->is_macro && previous) {
        // In C, enumerators and tags belong to the file even from inside a struct.
        seen->is_enum |= token_is(token, "enum");
        if ((seen->is_enum && token_is_symbol(previous, "{,") &&
             token_is_symbol(token + 1, "=,}")) ||
            (token_is_among(previous, tags) && token_is_symbol(token + 1, "{")))
            declare(token);
    }
}

/// True at the end of the declaration.
static bool read_symbol(struct declaration *seen, const struct token *token,
                        const struct token *previous)
{
    const bool is_outer = seen->braces == 0 && seen->brackets == 0;
    switch (*token->c.start) {
    case '{':
        // What `extern "C"` or a namespace holds is at file scope too.
        if (is_outer && (seen->is_scope || (previous && previous->c.kind == C_TOKEN_LITERAL)))
            return true;
        seen->ends_with_brace |= is_outer && previous && token_is_symbol(previous, ")") &&
                                 !seen->is_type && !seen->in_initializer;
        seen->braces++;
        return false;
    case '}':
        return --seen->braces < 0 || (seen->braces == 0 && seen->ends_with_brace);
    case '(':
    case '[':
        seen->brackets++;
        return false;
    case ')':
    case ']':
        seen->brackets -= seen->brackets > 0;
        return false;
    case '*':
        seen->is_constant &= !is_outer || seen->in_initializer;
        return false;
    case '=':
        if (is_outer && !seen->is_alias && !seen->is_function)
            seen->has_initializer = seen->in_initializer = true;
        return false;
    case ',':
        seen->in_initializer &= !is_outer;
        return false;
    default:
        return is_outer && token_is_symbol(token, ";");
    }
}

static void end_declaration(const struct declaration *seen)
{
    const bool looks_like_state = seen->is_variable && !seen->is_alias && !seen->is_function &&
                                  !seen->is_constant &&
                                  !(seen->in_constant_memory && seen->has_initializer);
    seen->part->is_state = looks_like_state && !seen->has_macro;
    seen->part->may_be_state = (looks_like_state || seen->part->is_unclear) && seen->has_macro;
}

static void read_declarations(struct outline *outline)
{
    struct declaration seen = {0};
    bool is_open = false;
    const struct token *previous = NULL;
    for (struct token *token = outline->tokens; token < outline->end; token++) {
        if (token->part)
            continue;
        if (!is_open)
            seen = (struct declaration){.part = &outline->parts[token - outline->tokens]};
        is_open = true;
        token->part = seen.part;
        token->is_nested = seen.braces > 0;
        if (token->word) {
            read_word(&seen, token, previous);
        } else if (token->c.kind == C_TOKEN_SYMBOL && read_symbol(&seen, token, previous)) {
            end_declaration(&seen);
            is_open = false;
        }
        previous = token;
    }
    if (is_open) {
        seen.part->is_unclear = true;
        end_declaration(&seen);
    }
}

static void link_tokens(struct outline *outline)
{
    for (struct token *token = outline->tokens; token < outline->end; token++) {
        LL_PREPEND2(token->part->tokens, token, next_of_part);
        if (token->declares)
            LL_PREPEND2(token->word->declarations, token, next_declaration);
    }
}

anydsl_status_t outline_read(const struct code *source, struct outline *outline)
{
    outline->source = source;
    TRY(flatten_source(source, &outline->text));
    TRY(split(outline));
    read_directives(outline);
    read_declarations(outline);
    link_tokens(outline);
    return ANYDSL_OK;
}

void outline_free(struct outline *outline)
{
    MAP_FREE(outline->words, free);
    free(outline->tokens);
    free(outline->parts);
    text_free(&outline->text);
}

static void need_part(struct part *part, struct part **to_scan)
{
    if (!part->is_needed)
        LL_PREPEND2(*to_scan, part, next_to_scan);
    part->is_needed = true;
}

static void need_word(struct word *word, struct part **to_scan)
{
    if (word->is_needed)
        return;
    word->is_needed = true;
    for (const struct token *token = word->declarations; token; token = token->next_declaration)
        need_part(token->part, to_scan);
}

/// Marks what `root` needs, or all for NULL. True if a newly marked part has a `##`.
static bool need_from(struct outline *outline, struct word *root)
{
    struct part *to_scan = NULL;
    if (root)
        need_word(root, &to_scan);
    for (const struct token *token = outline->tokens; token < outline->end; token++)
        if (!root || !token->part->has_name || token->part->is_unclear)
            need_part(token->part, &to_scan);
    bool pastes = false;
    while (to_scan) {
        const struct token *token = to_scan->tokens;
        for (to_scan = to_scan->next_to_scan; token; token = token->next_of_part) {
            pastes |= strncmp(token->c.start, "##", 2) == 0;
            if (token->word) {
                token->word->is_called |= token_is(token + 1, "(");
                need_word(token->word, &to_scan);
            }
        }
    }
    return pastes;
}

void outline_need(struct outline *outline, struct word *function)
{
    // Pasting with `##` can make any name.
    if (!function || !function->is_declared || need_from(outline, function))
        need_from(outline, NULL);
}

void outline_clear_needs(struct outline *outline)
{
    for (const struct token *token = outline->tokens; token < outline->end; token++) {
        token->part->is_needed = false;
        if (token->word)
            token->word->is_needed = token->word->is_called = false;
    }
}

void outline_write(const struct outline *outline, struct text *text)
{
    const char *copied = outline->text.data;
    for (const struct token *token = outline->tokens; token < outline->end; token++) {
        if (!token->replacement)
            continue;
        text_append(text, copied, (size_t)(token->c.start - copied));
        text_append_string(text, token->replacement);
        copied = token->c.end;
    }
    text_printf(text, "%s\n", copied);
}
