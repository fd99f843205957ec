// Reading and scanning kernel files.
#include "core/module/includes.h"
#include "core/module/registry.h"
#include "core/module/source.h"
#include "features/fusion/flatten.h"
#include "features/fusion/outline.h"
#include "formats/c_include.h"
#include "hardening/fuzz/library.h"
#include "platforms/cuda/headers.h"

/// Gives the text as a compiler gets it, or nothing if it is refused.
static void read_as_text(const char *data, size_t size, struct text *text)
{
    static const struct format formats[] = {{"txt", FORMAT_TEXT, true, LANGUAGE_NONE}, {0}};
    static const struct platform platform = {.formats = formats};
    struct source source;
    HOLDS(registry_add_file("kernel.txt", data, size) == ANYDSL_OK);
    if (source_read(&platform, "kernel.txt", &source) != ANYDSL_OK)
        return;
    if (!source.is_saved)
        text_append(text, source.code.data, source.code.size);
    source_free(&source);
}

/// The tokens are in order and not empty, and but for line comments, blanks that end lines change
/// none.
static void check_tokens(const char *text)
{
    struct text padded = {0};
    const char *line_end = strstr(text, "//") ? "\n" : " \t\n";
    for (const char *at = text; *at; at++)
        text_append(&padded, *at == '\n' ? line_end : at, *at == '\n' ? strlen(line_end) : 1);
    const char *end = text;
    struct c_token token = c_token_at(text);
    struct c_token other = c_token_at(padded.data);
    for (; token.kind != C_TOKEN_END; token = c_token_next(token), other = c_token_next(other)) {
        HOLDS(token.start >= end && token.end > token.start);
        HOLDS(other.kind == token.kind && other.starts_line == token.starts_line);
        end = token.end;
    }
    HOLDS(token.start == text + strlen(text) && other.kind == C_TOKEN_END);
    text_free(&padded);
}

/// Saving a file as Windows does changes nothing.
void fuzz_source(struct input input)
{
    struct text text = {0};
    struct text windows = {0};
    struct text again = {0};
    read_as_text(input.data, input.size, &text);
    if (text.size == 0)
        return;
    HOLDS(strlen(text.data) == text.size && !strchr(text.data, '\r'));
    text_append_string(&windows, "\xEF\xBB\xBF");
    for (const char *at = text.data; *at; at++)
        text_append(&windows, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
    read_as_text(windows.data, windows.size, &again);
    HOLDS(strcmp(text.data, text_string(&again)) == 0);
    check_tokens(text.data);
    text_free(&text);
    text_free(&windows);
    text_free(&again);
}

/// Fields: a kernel, the headers a.h and b.h, and compiler options. If flattening copies a header,
/// the cache's key covers that header too.
void fuzz_includes(struct input input)
{
    static const char marker[] = "marker_of_b";
    if (may_name_other_files(input) || memmem(input.data, input.size, marker, strlen(marker)))
        return;
    const char *kernel = next_field(&input);
    const char *first = next_field(&input);
    struct text second = {0};
    text_printf(&second, "%s\n%s", next_field(&input), marker);
    put_file("a.h", first, strlen(first));
    put_file("b.h", second.data, second.size);
    const char *options = next_field(&input);

    const struct code code = code_of(kernel, strlen(kernel));
    struct text identity = {0};
    struct text flat = {0};
    bool known = false;
    known = includes_identify(&code, strchr(options, '/') ? "" : options, &identity, &known) ==
                ANYDSL_OK &&
            known;
    if (flatten_source(&code, &flat) == ANYDSL_OK && known && strstr(flat.data, marker))
        HOLDS(strstr(text_string(&identity), "/b.h "));
    HOLDS(includes_count_in(kernel, ".") <= count_of_byte(kernel, code.size, '"'));
#ifdef HAVE_CUDA
    struct own_headers headers;
    own_headers_read(&code, &headers);
    own_headers_free(&headers);
#endif
    text_free(&second);
    text_free(&identity);
    text_free(&flat);
}

/// Which parts a kernel needs, by going over all tokens until nothing changes.
static void mark_slowly(struct outline *outline, const char *kernel)
{
    struct word *root = outline_find(outline, kernel, strlen(kernel));
    bool needs_all = !root || !root->is_declared;
    if (root)
        root->is_needed = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (struct token *token = outline->tokens; token->c.kind != C_TOKEN_END; token++) {
            struct part *part = token->part;
            if (!part->is_needed && (needs_all || !part->has_name || part->is_unclear ||
                                     (token->declares && token->word->is_needed)))
                part->is_needed = grew = true;
            if (part->is_needed && token->word && !token->word->is_needed)
                token->word->is_needed = grew = true;
            if (part->is_needed && !needs_all && strncmp(token->c.start, "##", 2) == 0)
                needs_all = grew = true;
        }
    }
}

/// An outline without replacements writes its text, and the kernels k and j need what they should.
void fuzz_outline(struct input input)
{
    if (may_name_other_files(input))
        return;
    const struct code code = code_of(input.data, strlen(input.data));
    struct outline outline = {0};
    struct outline expected = {0};
    struct text text = {0};
    if (outline_read(&code, &outline) == ANYDSL_OK && outline_read(&code, &expected) == ANYDSL_OK) {
        outline_write(&outline, &text);
        HOLDS(text.size == code.size + 1 && memcmp(text.data, code.data, code.size) == 0);
        for (const char *const *kernel = (const char *[]){"k", "j", NULL}; *kernel; kernel++) {
            outline_need(&outline, outline_find(&outline, *kernel, 1));
            mark_slowly(&expected, *kernel);
            for (ptrdiff_t i = 0; i < outline.end - outline.tokens; i++)
                HOLDS(outline.tokens[i].part->is_needed == expected.tokens[i].part->is_needed);
        }
    }
    outline_free(&outline);
    outline_free(&expected);
    text_free(&text);
}
