#include "platforms/wrapper/stages.h"

#include "base/numbers.h"

#include <string.h>

/// The name of the variable, if this `static` in a function starts one that is not constant.
static const struct piece *find_static_state(const struct piece *piece)
{
    if (!piece->is_nested || !c_token_is(piece->token, "static"))
        return NULL;
    for (; piece->token.kind != C_TOKEN_END && !piece_is_const(piece); piece++) {
        if (c_token_is(piece->token, "("))
            break;
        if (piece->token.kind == C_TOKEN_SYMBOL && strchr("[=;", *piece->token.start))
            return piece[-1].word ? piece - 1 : NULL;
    }
    return NULL;
}

static anydsl_status_t check_piece(const struct dialect *dialect, const struct piece *piece,
                                   const char *kernel)
{
    if (piece_is_among(piece, dialect->shared_memory))
        return fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses local (shared) memory: '%s'", kernel,
                    piece->word->name);
    if (piece_is_among(piece, dialect->barriers) && !piece->word->is_declared)
        return fail(ANYDSL_UNSUPPORTED,
                    "kernel '%s' uses a barrier or works with other items: '%s'", kernel,
                    piece->word->name);
    // A wrapper is a module of its own, and would have a second copy of the variable.
    const struct piece *state =
        piece->part->is_state && piece->declares ? piece : find_static_state(piece);
    if (state)
        return fail(ANYDSL_UNSUPPORTED, "kernel '%s' uses '%s', a variable that outlasts a launch",
                    kernel, state->word->name);
    // Nothing neutralises a barrier or a cached load in inline assembly.
    const size_t length = (size_t)(piece->token.end - piece->token.start);
    static const char *const instructions[] = {"bar.", "barrier.", "shfl.", ".nc."};
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        if (piece->token.kind == C_TOKEN_LITERAL &&
            memmem(piece->token.start, length, instructions[i], strlen(instructions[i])))
            return fail(ANYDSL_UNSUPPORTED, "kernel '%s' has '%s' in inline assembly", kernel,
                        instructions[i]);
    return ANYDSL_OK;
}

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

anydsl_status_t stage_check(const struct dialect *dialect, const struct code *source,
                            const char *kernel)
{
    struct outline outline = {0};
    anydsl_status_t status = outline_read(source, &outline);
    if (status == ANYDSL_OK)
        status = need_kernel(dialect, &outline, kernel);
    for (size_t i = 0; i < outline.count && status == ANYDSL_OK; i++) {
        const struct part *part = outline.pieces[i].part;
        if (part->is_needed && (part->is_macro || !part->is_directive))
            status = check_piece(dialect, &outline.pieces[i], kernel);
    }
    outline_free(&outline);
    return status;
}

uint32_t stage_file(const struct stage_files *files, const struct fused_stage *stage)
{
    uint32_t index = 0;
    while (index < files->count && files->outlines[index].source != stage->source)
        index++;
    return index;
}

anydsl_status_t stage_files_read(const struct dialect *dialect, const struct fused_stage *stages,
                                 uint32_t count, struct stage_files *files)
{
    files->outlines = calloc(count, sizeof *files->outlines);
    if (!files->outlines)
        return fail_memory();
    for (const struct fused_stage *stage = stages; stage < stages + count; stage++) {
        const uint32_t index = stage_file(files, stage);
        if (index == files->count)
            TRY(outline_read(stage->source, &files->outlines[files->count++]));
        TRY(need_kernel(dialect, &files->outlines[index], stage->launch->name));
    }
    return ANYDSL_OK;
}

void stage_files_free(struct stage_files *files)
{
    for (uint32_t i = 0; i < files->count; i++)
        outline_free(&files->outlines[i]);
    free(files->outlines);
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

bool stage_earlier_use(const struct fused_stage *stages, struct stage_argument argument,
                       struct stage_argument *earlier)
{
    const uint32_t parameter = stages[argument.stage].parameters[argument.index];
    for (uint32_t stage = argument.stage + 1; stage-- > 0;) {
        for (uint32_t i = stage == argument.stage ? argument.index : stages[stage].launch->count;
             i-- > 0;) {
            *earlier = (struct stage_argument){stage, i};
            if (stages[stage].parameters[i] == parameter)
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
