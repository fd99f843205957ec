#include "platforms/wrapper/outline.h"

#include "formats/c_include.h"
#include "platforms/wrapper/flatten.h"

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

bool piece_is_among(const struct piece *piece, const char *const *words)
{
    for (; piece->word && *words; words++) {
        const size_t length = strcspn(*words, "*");
        if (strncmp(piece->word->name, *words, length + ((*words)[length] == '\0')) == 0)
            return true;
    }
    return false;
}

bool piece_is_const(const struct piece *piece)
{
    static const char *const qualifiers[] = {"const", "constexpr", "__constant", "constant", NULL};
    return piece_is_among(piece, qualifiers);
}

bool piece_pastes(const struct piece *piece)
{
    return strncmp(piece->token.start, "##", 2) == 0;
}

static bool is_symbol(const struct piece *piece, const char *symbols)
{
    return piece->token.kind == C_TOKEN_SYMBOL && strchr(symbols, *piece->token.start);
}

struct piece *piece_close(struct piece *open)
{
    const char *end = c_token_close(open->token).start;
    while (open->token.start < end)
        open++;
    return open;
}

struct word *outline_find(const struct outline *outline, const char *name)
{
    struct word *word = NULL;
    HASH_FIND_STR(outline->words, name, word);
    return word;
}

static anydsl_status_t find_word(struct outline *outline, struct piece *piece)
{
    const size_t length = (size_t)(piece->token.end - piece->token.start);
    HASH_FIND(hh, outline->words, piece->token.start, length, piece->word);
    if (piece->word)
        return ANYDSL_OK;
    char *name = strndup(piece->token.start, length);
    if (name)
        MAP_ADD_NAMED(outline->words, piece->word, name);
    free(name);
    return piece->word ? ANYDSL_OK : fail_memory();
}

static anydsl_status_t split(struct outline *outline)
{
    const struct c_token first = c_include_start(outline->text.data);
    size_t count = 0;
    for (struct c_token token = first; token.kind != C_TOKEN_END; token = c_token_next(token))
        count++;
    outline->pieces = calloc(count + 1, sizeof *outline->pieces);
    outline->parts = calloc(count + 1, sizeof *outline->parts);
    if (!outline->pieces || !outline->parts)
        return fail_memory();
    outline->count = count;
    struct c_token token = first;
    for (size_t i = 0; i <= count; i++, token = c_token_next(token)) {
        outline->pieces[i].token = token;
        if (token.kind == C_TOKEN_WORD)
            TRY(find_word(outline, &outline->pieces[i]));
    }
    return ANYDSL_OK;
}

/// A part has the index of its first piece.
static void read_directives(struct outline *outline)
{
    struct word *macro = NULL; // That is being defined.
    for (size_t i = 0; i < outline->count; i++) {
        struct piece *piece = &outline->pieces[i];
        if (!piece->token.starts_line && i > 0)
            piece->part = piece[-1].part;
        else
            macro = NULL;
        if (macro)
            macro->has_semicolon |=
                is_symbol(piece, ";") || (piece->word && piece->word->has_semicolon);
        if (!piece->token.starts_line || !is_symbol(piece, "#"))
            continue;
        struct part *part = piece->part = &outline->parts[i];
        part->is_directive = true;
        part->is_condition = piece_is_among(piece + 1, (const char *[]){"if*", "elif*", NULL});
        if (piece_is_among(piece + 1, (const char *[]){"define", "undef", NULL}) && piece[2].word) {
            macro = piece[2].word;
            part->is_macro = part->has_name = piece[2].declares = macro->is_macro = true;
        }
    }
}

/// The next piece that belongs to neither a directive nor an attribute.
static struct piece *next_plain(struct piece *piece)
{
    for (piece++; piece->token.kind != C_TOKEN_END; piece++) {
        if (piece_is_among(piece, attributes) && is_symbol(piece + 1, "("))
            piece = piece_close(piece + 1);
        else if (!piece->part || !piece->part->is_directive)
            break;
        if (piece->token.kind == C_TOKEN_END)
            break;
    }
    return piece;
}

static void declare(struct piece *piece)
{
    piece->declares = piece->word->is_declared = piece->part->has_name = true;
}

/// For a word outside all brackets.
static void read_outer_word(struct declaration *seen, struct piece *piece,
                            const struct piece *previous)
{
    struct piece *next = next_plain(piece);
    const bool is_called = is_symbol(next, "(") && !is_symbol(next + 1, "*");
    if (piece->word->is_macro) {
        seen->part->is_unclear |=
            is_called || is_symbol(next, "[=;,{") || piece->word->has_semicolon;
        seen->ends_with_brace |= is_called && !seen->is_type;
        seen->has_macro = true;
    } else if (piece_is_among(piece, tags)) {
        seen->is_type = true;
        seen->is_enum |= c_token_is(piece->token, "enum");
        seen->is_scope |= c_token_is(piece->token, "namespace");
    } else if (piece_is_among(piece, (const char *[]){"typedef", "using", "template", NULL})) {
        seen->is_alias = true;
        seen->part->is_unclear |= c_token_is(piece->token, "using");
    } else if (c_token_is(piece->token, "operator")) {
        seen->is_function = seen->ends_with_brace = seen->part->is_unclear = true;
    } else if (piece_is_const(piece)) {
        seen->is_constant = true;
    } else if (c_token_is(piece->token, "__constant__")) {
        seen->in_constant_memory = true;
    } else if (is_called) {
        declare(piece);
        seen->is_function = seen->ends_with_brace = true;
    } else if (is_symbol(next, "[=;,{") && !seen->is_function) {
        declare(piece);
        seen->is_variable |= !is_symbol(next, "{") && !(previous && piece_is_among(previous, tags));
    }
}

static void read_word(struct declaration *seen, struct piece *piece, const struct piece *previous)
{
    if (seen->brackets > 0 || seen->in_initializer || piece_is_among(piece, attributes))
        return;
    if (seen->braces == 0) {
        read_outer_word(seen, piece, previous);
    } else if (!seen->is_function && !piece->word->is_macro && previous) {
        // In C, enumerators and tags belong to the file even from inside a struct.
        seen->is_enum |= c_token_is(piece->token, "enum");
        if ((seen->is_enum && is_symbol(previous, "{,") && is_symbol(piece + 1, "=,}")) ||
            (piece_is_among(previous, tags) && is_symbol(piece + 1, "{")))
            declare(piece);
    }
}

/// True at the end of the declaration.
static bool read_symbol(struct declaration *seen, const struct piece *piece,
                        const struct piece *previous)
{
    const bool is_outer = seen->braces == 0 && seen->brackets == 0;
    switch (*piece->token.start) {
    case '{':
        // What `extern "C"` or a namespace holds is at file scope too.
        if (is_outer && (seen->is_scope || (previous && previous->token.kind == C_TOKEN_LITERAL)))
            return true;
        seen->ends_with_brace |= is_outer && previous && is_symbol(previous, ")") &&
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
        return is_outer && is_symbol(piece, ";");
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
    const struct piece *previous = NULL;
    for (size_t i = 0; i < outline->count; i++) {
        struct piece *piece = &outline->pieces[i];
        if (piece->part)
            continue;
        if (!is_open)
            seen = (struct declaration){.part = &outline->parts[i]};
        is_open = true;
        piece->part = seen.part;
        piece->is_nested = seen.braces > 0;
        if (piece->word) {
            read_word(&seen, piece, previous);
        } else if (piece->token.kind == C_TOKEN_SYMBOL && read_symbol(&seen, piece, previous)) {
            end_declaration(&seen);
            is_open = false;
        }
        previous = piece;
    }
    if (is_open) {
        seen.part->is_unclear = true;
        end_declaration(&seen);
    }
}

static void link_pieces(struct outline *outline)
{
    for (struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        LL_PREPEND2(piece->part->pieces, piece, next_of_part);
        if (!piece->word)
            continue;
        LL_PREPEND2(piece->word->uses, piece, next_use);
        if (piece->declares)
            LL_PREPEND2(piece->word->declarations, piece, next_declaration);
    }
}

anydsl_status_t outline_read(const struct code *source, struct outline *outline)
{
    outline->source = source;
    TRY(flatten_source(source, &outline->text));
    TRY(split(outline));
    read_directives(outline);
    read_declarations(outline);
    link_pieces(outline);
    return ANYDSL_OK;
}

void outline_free(struct outline *outline)
{
    MAP_FREE(outline->words, free);
    free(outline->pieces);
    free(outline->parts);
    text_free(&outline->text);
}

static void need_part(struct part *part, struct part **waiting)
{
    if (!part->is_needed)
        LL_PREPEND2(*waiting, part, next_waiting);
    part->is_needed = true;
}

static void need_word(struct word *word, struct part **waiting)
{
    if (!word || word->is_needed)
        return;
    word->is_needed = true;
    for (const struct piece *piece = word->declarations; piece; piece = piece->next_declaration)
        need_part(piece->part, waiting);
}

void outline_need(struct outline *outline, const char *kernel)
{
    if (outline->needs_all)
        return;
    struct part *waiting = NULL;
    struct word *root = outline_find(outline, kernel);
    outline->needs_all = !root || !root->is_declared;
    need_word(root, &waiting);
    for (size_t i = 0; !outline->needs_common && i < outline->count; i++)
        if (part_is_common(outline->pieces[i].part))
            need_part(outline->pieces[i].part, &waiting);
    outline->needs_common = true;
    while (waiting) {
        const struct piece *piece = waiting->pieces;
        for (waiting = waiting->next_waiting; piece; piece = piece->next_of_part) {
            need_word(piece->word, &waiting);
            outline->needs_all |= piece_pastes(piece);
        }
    }
    for (size_t i = 0; outline->needs_all && i < outline->count; i++)
        outline->pieces[i].part->is_needed = true;
}

void outline_write(const struct outline *outline, struct text *text)
{
    const char *copied = outline->text.data;
    for (const struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        if (!piece->replacement)
            continue;
        text_append(text, copied, (size_t)(piece->token.start - copied));
        text_append_string(text, piece->replacement);
        copied = piece->token.end;
    }
    text_printf(text, "%s\n", copied);
}
