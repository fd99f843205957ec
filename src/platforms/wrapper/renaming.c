#include "platforms/wrapper/renaming.h"

bool word_is_renamed(const struct word *word)
{
    return word && word->is_declared && !word->is_macro && word->is_in_other_file;
}

/// A macro that renames is seen by conditions, `#` and `##`, and takes a name's overloads along.
static anydsl_status_t check_unnoticed(const struct outline *outline)
{
    const struct word *renamed = outline->words;
    while (renamed && !word_is_renamed(renamed))
        renamed = renamed->hh.next;
    for (size_t i = 0; renamed && i < outline->count; i++) {
        const struct piece *piece = &outline->pieces[i];
        const bool is_tested = piece->part->is_condition && word_is_renamed(piece->word);
        const bool is_operator = c_token_is(piece->token, "#") && !piece->token.starts_line;
        if (piece->part->is_needed &&
            (is_tested || is_operator || c_token_is(piece->token, "overloadable")))
            return fail(ANYDSL_UNSUPPORTED,
                        "'%s' shares the name '%s' with another file, and %s could notice that it "
                        "is renamed",
                        outline->source->path, (is_tested ? piece->word : renamed)->name,
                        is_tested     ? "a condition"
                        : is_operator ? "a macro with # or ##"
                                      : "an overloaded function");
    }
    return ANYDSL_OK;
}

/// As in `DEFINE(min)` at file scope, or in `#define HELPERS float min(`.
static bool may_be_declared_by_macro(const struct piece *piece)
{
    if (!piece->word || piece->word->is_macro || piece->word->is_declared ||
        !piece->part->is_needed)
        return false;
    if (!piece->part->is_macro)
        return piece->part->is_unclear && !piece->is_nested &&
               (c_token_is(piece[1].token, ")") || c_token_is(piece[1].token, ","));
    return c_token_is(piece[1].token, "(") && piece[-1].word && !piece[-1].declares &&
           !piece_is_among(piece - 1, (const char *[]){"return", "else", "__*", "kernel", NULL}) &&
           !piece_is_among(piece, (const char *[]){"if", "for", "while", "__*", NULL});
}

/// What a macro declares is not renamed, and could stand in for a later file's built-in function.
static anydsl_status_t check_hidden_names(const struct stage_files *files, uint32_t file)
{
    const struct outline *outline = &files->outlines[file];
    for (const struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        for (uint32_t later = file + 1; later < files->count && may_be_declared_by_macro(piece);
             later++) {
            const struct word *word = outline_find(&files->outlines[later], piece->word->name);
            const struct piece *use = word && !word->declarations ? word->uses : NULL;
            while (use && !(use->part->is_needed && c_token_is(use[1].token, "(")))
                use = use->next_use;
            if (use)
                return fail(ANYDSL_UNSUPPORTED,
                            "a macro of '%s' may declare '%s', which '%s' calls",
                            outline->source->path, word->name, files->outlines[later].source->path);
        }
    }
    return ANYDSL_OK;
}

anydsl_status_t renaming_check(const struct stage_files *files, uint32_t file)
{
    TRY(check_unnoticed(&files->outlines[file]));
    return check_hidden_names(files, file);
}
