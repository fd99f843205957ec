#include "base/process.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_S = 3600 };

void command_line_add(struct command_line *line, const char *format, ...)
{
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&word, format, arguments);
    va_end(arguments);
    if (length < 0) {
        line->words.failed = true;
        return;
    }
    text_append(&line->words, word, (size_t)length + 1);
    line->count++;
    free(word);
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

static bool is_executable(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return path_format(path, "%s", name) && is_executable(path);
    const char *folders = secure_getenv("PATH");
    for (const char *at = folders ? folders : "/usr/local/bin:/usr/bin:/bin"; *at;) {
        size_t length = strcspn(at, ":");
        if (length > 0 && path_format(path, "%.*s/%s", (int)length, at, name) &&
            is_executable(path))
            return true;
        at += length + (at[length] == ':');
    }
    return false;
}

void program_identify(const char *path, struct text *identity)
{
    struct stat info;
    if (stat(path, &info) != 0)
        info = (struct stat){0};
    text_printf(identity, "%s %lld %lld.%ld;", path, (long long)info.st_size,
                (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
}

/// The process's variables and `setting`, in an array for the caller to free. NULL without memory.
static char **environment_with(const char *setting)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (!variables)
        return NULL;
    char **next = variables;
    for (size_t i = 0; i < count; i++)
        if (!setting || strncmp(environ[i], setting, strcspn(setting, "=") + 1) != 0)
            *next++ = environ[i];
    *next = (char *)setting;
    return variables;
}

/// Returns 0 or an error number.
static int spawn(char **arguments, char **variables, const char *directory, int output,
                 pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    error = posix_spawnattr_init(&attributes);
    if (error == 0) {
        // The child would inherit the mask of a runtime thread, and then ignore Ctrl-C.
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        if ((directory && posix_spawn_file_actions_addchdir_np(&actions, directory) != 0) ||
            posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
            posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) != 0 ||
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) != 0)
            error = ENOMEM;
        else
            error = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, variables);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static anydsl_status_t run_with_log(char **arguments, const struct command_line *line, int log,
                                    struct text *output)
{
    pid_t child = 0;
    char **variables = environment_with(line->setting);
    int error = variables ? spawn(arguments, variables, line->directory, log, &child) : ENOMEM;
    free(variables);
    if (error != 0)
        return fail(error == ENOMEM || error == EAGAIN ? ANYDSL_OUT_OF_MEMORY : ANYDSL_NOT_FOUND,
                    "cannot run '%s': %s", arguments[0], strerror(error));
    int result = 0;
    const uint64_t seconds = environment_number("ANYDSL_COMPILE_TIMEOUT", DEFAULT_TIMEOUT_S);
    const bool is_limited = seconds > 0 && seconds < NO_DEADLINE / NS_PER_S;
    if (!child_wait(child, is_limited ? seconds * NS_PER_S : NO_DEADLINE, &result))
        return fail(ANYDSL_COMPILE_FAILED,
                    "'%s' was ended after %" PRIu64 " s, the limit of ANYDSL_COMPILE_TIMEOUT",
                    arguments[0], seconds);

    char piece[4096];
    ssize_t size = 0;
    for (off_t at = 0; at < PROCESS_OUTPUT_LIMIT; at += size) {
        size = pread(log, piece, sizeof piece, at);
        if (size <= 0)
            break;
        text_append(output, piece, (size_t)size);
    }
    // Callers go by what a compiler says of its failure.
    TRY(text_status(output));
    if (size < 0 && result != 0)
        return fail(ANYDSL_IO_ERROR, "cannot read why '%s' failed: %s", arguments[0],
                    strerror(errno));
    if (WIFSIGNALED(result))
        return fail(ANYDSL_COMPILE_FAILED, "'%s' was ended by signal %d:\n%s", arguments[0],
                    WTERMSIG(result), text_string(output));
    if (WEXITSTATUS(result) != 0)
        return fail(ANYDSL_COMPILE_FAILED, "'%s' failed:\n%s", arguments[0], text_string(output));
    return ANYDSL_OK;
}

anydsl_status_t process_run(const struct command_line *line, struct text *output)
{
    char **arguments = NULL;
    TRY(command_line_array(line, &arguments));
    if (line->count == 0) {
        free(arguments);
        return fail(ANYDSL_NOT_FOUND, "the command is empty");
    }

    // A pipe would stay open, and its reader waiting, in any child that another thread forks.
    int log = memfd_create("anydsl-log", MFD_CLOEXEC);
    anydsl_status_t status =
        log < 0 ? fail(ANYDSL_IO_ERROR, "cannot run '%s': %s", arguments[0], strerror(errno))
                : run_with_log(arguments, line, log, output);
    if (log >= 0)
        close(log);
    free(arguments);
    return status;
}
