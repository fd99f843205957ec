#include "platforms/wrapper/stages.h"

#include "base/name_index.h"

#include <string.h>

static anydsl_status_t need_kernel(const struct dialect *dialect, struct outline *outline,
                                   const char *kernel)
{
    char *name = dialect->function_name(kernel);
    if (!name)
        return fail_memory();
    outline_need(outline, name);
    free(name);
    return ANYDSL_OK;
}

static uint32_t find_file(const struct stage_files *files, const struct fused_stage *stage)
{
    uint32_t index = 0;
    while (index < files->count && files->outlines[index].source != stage->source)
        index++;
    return index;
}

static anydsl_status_t mark_shared_words(struct stage_files *files)
{
    struct name_index *all = NULL;
    anydsl_status_t status = ANYDSL_OK;
    for (uint32_t file = 0; file < files->count && files->count > 1; file++) {
        struct word *word = files->outlines[file].words;
        for (; word && status == ANYDSL_OK; word = word->hh.next) {
            struct word *first = name_index_find(all, word->name, strlen(word->name));
            if (first)
                first->is_in_other_file = word->is_in_other_file = true;
            else
                status = name_index_add(&all, word->name, strlen(word->name), word);
        }
    }
    name_index_free(all);
    return status;
}

bool stage_is_include(const struct piece *piece)
{
    return piece->part->is_directive && piece->token.starts_line &&
           c_token_is(piece[1].token, "include") && !piece[1].replacement;
}

static bool is_known_header(const struct dialect *dialect, const struct piece *piece)
{
    const char *name = piece[2].token.start + 1;
    for (const char *const *known = dialect->headers; *known; known++)
        if (piece[2].token.kind != C_TOKEN_END && strcspn(name, "\">") == strlen(*known) &&
            strncmp(name, *known, strlen(*known)) == 0)
            return true;
    return false;
}

/// A header that was not copied could hold anything. Only the compiler can tell whether a
/// condition skips it.
static void forbid_other_headers(const struct dialect *dialect, struct outline *outline)
{
    for (struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++)
        if (stage_is_include(piece) && !is_known_header(dialect, piece))
            piece[1].replacement = "error fusion cannot check a header from another folder: ";
}

anydsl_status_t stage_files_read(const struct dialect *dialect, const struct fused_stage *stages,
                                 uint32_t count, struct stage_files *files)
{
    files->outlines = calloc(count, sizeof *files->outlines);
    files->file_of = calloc(count, sizeof *files->file_of);
    if (!files->outlines || !files->file_of)
        return fail_memory();
    for (const struct fused_stage *stage = stages; stage < stages + count; stage++) {
        const uint32_t index = files->file_of[stage - stages] = find_file(files, stage);
        if (index == files->count) {
            TRY(outline_read(stage->source, &files->outlines[files->count++]));
            forbid_other_headers(dialect, &files->outlines[index]);
        }
        TRY(need_kernel(dialect, &files->outlines[index], stage->launch->name));
    }
    return mark_shared_words(files);
}

void stage_files_free(struct stage_files *files)
{
    for (uint32_t i = 0; i < files->count; i++)
        outline_free(&files->outlines[i]);
    free(files->outlines);
    free(files->file_of);
}

/// As in `(float *)`, `(float *const)`, `<float *>`, `<float &>` and `void *`.
static bool is_in_pointer_cast(const struct piece *piece)
{
    if (c_token_is(piece->token, "void"))
        return c_token_is(piece[1].token, "*");
    const bool in_code = piece->is_nested || piece->part->is_macro; // Else in a prototype.
    if (!in_code || (!c_token_is(piece->token, "*") && !c_token_is(piece->token, "&")))
        return false;
    static const char *const qualifiers[] = {"const", "volatile", "restrict", "__restrict*", NULL};
    do
        piece++;
    while (piece_is_among(piece, qualifiers));
    return c_token_is(piece->token, ")") || c_token_is(piece->token, ">");
}

/// A name for a pointer type hides the casts to it.
static bool names_pointer_type(const struct piece *piece)
{
    if (!c_token_is(piece->token, "typedef") && !c_token_is(piece->token, "using"))
        return false;
    while (piece->token.kind != C_TOKEN_END && !c_token_is(piece->token, ";") &&
           !c_token_is(piece->token, "{") && !c_token_is(piece->token, "*"))
        piece++;
    return c_token_is(piece->token, "*");
}

bool stage_files_cast_pointers(const struct stage_files *files)
{
    for (uint32_t file = 0; file < files->count; file++) {
        const struct outline *outline = &files->outlines[file];
        for (size_t i = 0; i < outline->count; i++) {
            const struct piece *piece = &outline->pieces[i];
            if (piece->part->is_needed && (is_in_pointer_cast(piece) || names_pointer_type(piece)))
                return true;
        }
    }
    return false;
}

void stage_replace(struct outline *outline, const char *const *words, const char *replacement)
{
    for (struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        const struct part *part = piece->part;
        if (!piece->replacement && piece_is_among(piece, words) &&
            (!part->is_directive || (part->is_macro && !piece->declares)))
            piece->replacement = replacement;
    }
}

void stage_save_macros(const struct outline *outline, struct text *text)
{
    for (const struct word *word = outline->words; word; word = word->hh.next)
        if (word->is_macro)
            text_printf(text, "#pragma push_macro(\"%s\")\n", word->name);
}

void stage_restore_macros(const struct outline *outline, struct text *text)
{
    for (const struct word *word = outline->words; word; word = word->hh.next)
        if (word->is_macro)
            text_printf(text, "#undef %s\n#pragma pop_macro(\"%s\")\n", word->name, word->name);
}
