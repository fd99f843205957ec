#include "features/fusion/writer.h"

#include <string.h>

anydsl_status_t writer_add_stage(struct writer *writer, const struct launch *launch,
                                 const struct code *source)
{
    struct writer_stage stage = {.launch = launch, .first_parameter = writer->parameter_count};
    TRY(stage_check(&writer->checked, writer->dialect, source, launch->name, &stage.function));
    while (stage.file < writer->file_count && writer->files[stage.file] != stage.function.outline)
        stage.file++;
    if (stage.file == writer->file_count)
        writer->files[writer->file_count++] = stage.function.outline;
    writer->stages[writer->stage_count++] = stage;
    writer->parameter_count += launch->count;
    return ANYDSL_OK;
}

bool writer_keeps_include(const struct token *token)
{
    return token_starts_directive(token) && token_is(token + 1, "include") && !token[1].replacement;
}

static bool is_known_header(const struct dialect *dialect, const struct token *opening)
{
    const char *name = opening->c.start + 1;
    for (const char *const *known = dialect->headers; *known; known++)
        if (opening->c.kind != C_TOKEN_END && strcspn(name, "\">") == strlen(*known) &&
            strncmp(name, *known, strlen(*known)) == 0)
            return true;
    return false;
}

/// A header that was not pasted in could hold anything. Only the compiler can tell whether a
/// condition skips it, so its `#include` becomes an `#error`.
static void forbid_other_headers(const struct dialect *dialect, struct outline *file)
{
    for (struct token *token = file->tokens; token < file->end; token++)
        if (writer_keeps_include(token) && !is_known_header(dialect, token + 2))
            token[1].replacement = "error fusion cannot check a header from another folder: ";
}

anydsl_status_t writer_write(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->stage_count; i++)
        outline_need(writer->stages[i].function.outline, writer->stages[i].function.word);
    for (uint32_t i = 0; i < writer->file_count; i++)
        forbid_other_headers(writer->dialect, writer->files[i]);
    TRY(writer->dialect->write(writer));
    return text_status(&writer->text);
}

void writer_free(struct writer *writer)
{
    checked_files_free(writer->checked);
    text_free(&writer->text);
}

void writer_push_macro(struct writer *writer, const char *name)
{
    text_printf(&writer->text, "#pragma push_macro(\"%s\")\n", name);
}

void writer_pop_macro(struct writer *writer, const char *name)
{
    text_printf(&writer->text, "#undef %s\n#pragma pop_macro(\"%s\")\n", name, name);
}

void writer_for_macros(struct writer *writer, const struct outline *file,
                       void (*write)(struct writer *writer, const char *name))
{
    for (const struct word *word = file->words; word; word = word->hh.next)
        if (word->is_macro)
            write(writer, word->name);
}

void writer_list(struct writer *writer, uint32_t first, uint32_t count, bool with_types)
{
    struct text *text = &writer->text;
    text_append_string(text, count == 0 && with_types ? "(void" : "(");
    for (uint32_t number = first; number < first + count; number++) {
        text_append_string(text, number > first ? ", " : "");
        if (with_types)
            text_printf(text, "anydsl_type_%u ", number);
        text_printf(text, "anydsl_%u", number);
    }
    text_append_string(text, ")");
}

void writer_kernel(struct writer *writer, const char *const *before_stages)
{
    struct text *text = &writer->text;
    text_append_string(text, FUSED_KERNEL_NAME);
    writer_list(writer, 0, writer->parameter_count, true);
    text_append_string(text, "\n{\n");
    for (uint32_t i = 0; i < writer->stage_count; i++) {
        if (before_stages && before_stages[i])
            text_append_string(text, before_stages[i]);
        text_printf(text, "    anydsl_stage_%u", i);
        writer_list(writer, writer->stages[i].first_parameter, writer->stages[i].launch->count,
                    false);
        text_append_string(text, ";\n");
    }
    text_append_string(text, "}\n");
}
