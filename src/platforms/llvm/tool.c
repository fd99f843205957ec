#include "platforms/llvm/tool.h"

#include "base/numbers.h"
#include "platforms/workspace.h"

#include <string.h>

#define OUTPUT_LIMIT GIB

/// Appends `log`, in which the user's file takes the place of our copy.
static void translate_log(const struct code *source, const char *copy, const char *log,
                          struct text *result)
{
    for (const char *at = strstr(log, copy); at; at = strstr(log, copy)) {
        text_append(result, log, (size_t)(at - log));
        text_append_string(result, source->path);
        log = at + strlen(copy);
    }
    text_append_string(result, log);
}

static anydsl_status_t fail_with_log(const struct code *source, const char *copy, const char *log)
{
    struct text message = {0};
    translate_log(source, copy, log, &message);
    error_set("%s", text_string(&message));
    text_free(&message);
    return ANYDSL_COMPILE_FAILED;
}

static anydsl_status_t run_in(const struct workspace *workspace, struct command_line *line,
                              const struct code *source, struct text *output, struct text *log)
{
    const char *input = workspace->input;
    char result[PATH_MAX];
    if (!path_format(result, "%s/kernel.out", workspace->folder))
        return fail(ANYDSL_IO_ERROR, "the path of '%s' is too long", workspace->folder);
    TRY(file_write(input, source->data, source->size));
    command_line_add(line, "%s", input);
    command_line_add(line, "-o");
    command_line_add(line, "%s", result);
    anydsl_status_t status = process_run(line, log);
    if (status != ANYDSL_OK)
        return status == ANYDSL_COMPILE_FAILED ? fail_with_log(source, input, error_message())
                                               : status;
    status = file_read(result, OUTPUT_LIMIT, output);
    if (status == ANYDSL_OK && source->log)
        translate_log(source, input, text_string(log), source->log);
    return status == ANYDSL_NOT_FOUND
               ? fail_with_log(source, input, log->size ? log->data : "the compiler made no output")
               : status;
}

anydsl_status_t tool_run(struct command_line *line, const struct code *source,
                         const char *extension, struct text *output, struct text *log)
{
    struct workspace workspace;
    TRY(workspace_create(source->directory ? source->data : NULL, "kernel", extension, &workspace));
    const anydsl_status_t status = run_in(&workspace, line, source, output, log);
    workspace_remove(&workspace);
    return status;
}
