#include "features/fusion/renaming.h"

#include <string.h>

bool renaming_applies(const struct writer *writer, uint32_t file, const struct word *word)
{
    if (!word || !word->is_declared || word->is_macro)
        return false;
    for (uint32_t other = 0; other < writer->file_count; other++)
        if (other != file && outline_find(writer->files[other], word->name, strlen(word->name)))
            return true;
    return false;
}

/// A macro that renames is seen by conditions, `#` and `##`, and takes a name's overloads along.
static anydsl_status_t check_unnoticed(const struct writer *writer, uint32_t index)
{
    const struct outline *file = writer->files[index];
    const struct word *renamed = file->words;
    while (renamed && !renaming_applies(writer, index, renamed))
        renamed = renamed->hh.next;
    for (const struct token *token = file->tokens; renamed && token < file->end; token++) {
        const bool is_tested =
            token->part->is_condition && renaming_applies(writer, index, token->word);
        const bool is_operator = token_is(token, "#") && !token->c.starts_line;
        if (token->part->is_needed && (is_tested || is_operator || token_is(token, "overloadable")))
            return fail(ANYDSL_UNSUPPORTED,
                        "'%s' shares the name '%s' with another file, and %s could notice that it "
                        "is renamed",
                        file->source->path, (is_tested ? token->word : renamed)->name,
                        is_tested     ? "a condition"
                        : is_operator ? "a macro with # or ##"
                                      : "an overloaded function");
    }
    return ANYDSL_OK;
}

/// As in `DEFINE(min)` at file scope, or in `#define HELPERS float min(`.
static bool may_be_declared_by_macro(const struct token *token)
{
    if (!token->word || token->word->is_macro || token->word->is_declared ||
        !token->part->is_needed)
        return false;
    if (!token->part->is_macro)
        return token->part->is_unclear && !token->is_nested && token_is_symbol(token + 1, "),");
    return token_is(token + 1, "(") && token[-1].word && !token[-1].declares &&
           !token_is_among(token - 1, WORDS("return", "else", "__*", "kernel")) &&
           !token_is_among(token, WORDS("if", "for", "while", "__*"));
}

/// What a macro declares is not renamed, and could stand in for a later file's built-in function.
static anydsl_status_t check_hidden_names(const struct outline *file, const struct outline *later)
{
    for (const struct token *token = file->tokens; token < file->end; token++) {
        if (!may_be_declared_by_macro(token))
            continue;
        const struct word *word = outline_find(later, token->word->name, strlen(token->word->name));
        if (word && !word->declarations && word->is_called)
            return fail(ANYDSL_UNSUPPORTED, "a macro of '%s' may declare '%s', which '%s' calls",
                        file->source->path, word->name, later->source->path);
    }
    return ANYDSL_OK;
}

anydsl_status_t renaming_check(const struct writer *writer, uint32_t file)
{
    TRY(check_unnoticed(writer, file));
    for (uint32_t later = file + 1; later < writer->file_count; later++)
        TRY(check_hidden_names(writer->files[file], writer->files[later]));
    return ANYDSL_OK;
}
