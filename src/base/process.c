#include "base/process.h"

#include "base/environment.h"
#include "os/clock.h"
#include "os/file.h"

#include <ctype.h>
#include <inttypes.h>

enum { DEFAULT_TIMEOUT_S = 3600 };

void command_line_add(struct command_line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line->words, format, arguments);
    va_end(arguments);
    text_append(&line->words, "", 1);
    line->count++;
}

void command_line_add_words(struct command_line *line, const char *words)
{
    for (const char *at = words; at && *at;) {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        for (char quote = '\0'; *at && (quote || !isspace((unsigned char)*at)); at++) {
            if (*at == quote)
                quote = '\0';
            else if (!quote && (*at == '"' || *at == '\''))
                quote = *at;
            else
                text_append(&line->words, at, 1);
        }
        text_append(&line->words, "", 1);
        line->count++;
    }
}

anydsl_status_t command_line_array(const struct command_line *line, char ***array)
{
    TRY(text_status(&line->words));
    char **words = calloc(line->count + 1, sizeof *words);
    if (!words)
        return fail_memory();
    for (size_t i = 0; i < line->count; i++)
        words[i] = i == 0 ? line->words.data : strchr(words[i - 1], '\0') + 1;
    *array = words;
    return ANYDSL_OK;
}

void command_line_free(struct command_line *line)
{
    text_free(&line->words);
    line->count = 0;
}

void program_identify(const char *path, struct text *identity)
{
    struct file_info info;
    os_file_info(path, &info);
    text_printf(identity, "%s %" PRIu64 " %" PRId64 ";", path, info.size, info.modified_ns);
}

anydsl_status_t compiler_failure_status(const char *log)
{
    return strstr(log, strerror(ENOSPC)) || strstr(log, strerror(EDQUOT)) ? ANYDSL_IO_ERROR
                                                                          : ANYDSL_COMPILE_FAILED;
}

static anydsl_status_t explain(const char *program, struct os_outcome outcome, uint64_t seconds,
                               const struct text *output)
{
    const int error = outcome.start_error;
    if (error != 0)
        return fail(error == ENOMEM || error == EAGAIN ? ANYDSL_OUT_OF_MEMORY : ANYDSL_NOT_FOUND,
                    "cannot run '%s': %s", program, strerror(error));
    if (outcome.timed_out)
        return fail(ANYDSL_COMPILE_FAILED,
                    "'%s' was ended after %" PRIu64 " s, the limit of ANYDSL_COMPILE_TIMEOUT",
                    program, seconds);
    if (outcome.input_error != 0)
        return fail(ANYDSL_IO_ERROR, "cannot give '%s' its input: %s", program,
                    strerror(outcome.input_error));
    // Callers read why a compiler failed, so a failure without its output is not a compile error.
    TRY(text_status(output));
    if (outcome.log_error != 0)
        return fail(ANYDSL_IO_ERROR, "cannot collect the output of '%s': %s", program,
                    strerror(outcome.log_error));
    const char *log = text_string(output);
    if (outcome.signal != 0)
        return fail(compiler_failure_status(log), "'%s' was ended by signal %d:\n%s", program,
                    outcome.signal, log);
    return outcome.failed ? fail(compiler_failure_status(log), "'%s' failed:\n%s", program, log)
                          : ANYDSL_OK;
}

anydsl_status_t process_run(const struct command_line *line, struct text *output)
{
    TRY(text_status(&line->words));
    if (line->count == 0)
        return fail(ANYDSL_NOT_FOUND, "the command is empty");
    char **arguments = NULL;
    TRY(command_line_array(line, &arguments));
    const uint64_t seconds = environment_number("ANYDSL_COMPILE_TIMEOUT", DEFAULT_TIMEOUT_S);
    const bool is_limited = seconds > 0 && seconds < NO_DEADLINE / NS_PER_S;
    const struct os_outcome outcome = os_process_run(&(struct os_command){
        .arguments = arguments,
        .folder = line->directory,
        .setting = line->setting,
        .limit_ns = is_limited ? seconds * NS_PER_S : NO_DEADLINE,
        .sink = text_sink,
        .context = output,
        .input = line->input,
    });
    free(arguments);
    if (line->timed_out)
        *line->timed_out = outcome.timed_out;
    return explain(line->words.data, outcome, seconds, output);
}
