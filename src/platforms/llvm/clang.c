#include "platforms/llvm/clang.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OUTPUT_LIMIT GIB
#define ADVICE                                                                                     \
    "install clang 19 or newer (on Debian and Ubuntu: clang-19 and lld-19), or name one in "       \
    "ANYDSL_CLANG"

/// The major version, from the name of the folder PREFIX/lib/clang/VERSION. 0 if there is none, as
/// for a wrapper script.
static long installed_version(const char *path)
{
    char program[PATH_MAX];
    char resources[PATH_MAX];
    const bool named =
        realpath(path, program) && path_format(resources, "%.*s/../lib/clang",
                                               (int)(strrchr(program, '/') - program), program);
    DIR *versions = named ? opendir(resources) : NULL;
    long newest = 0;
    if (versions) {
        for (struct dirent *entry = readdir(versions); entry; entry = readdir(versions)) {
            long version = strtol(entry->d_name, NULL, 10);
            newest = version > newest ? version : newest;
        }
        closedir(versions);
    }
    return newest;
}

anydsl_status_t clang_find_named(const char *name, char path[PATH_MAX])
{
    if (!program_find(name, path))
        return fail(ANYDSL_NOT_FOUND, "there is no program '%s' to compile LLVM IR: " ADVICE, name);
    long version = installed_version(path);
    if (version != 0 && version < CLANG_OLDEST_VERSION)
        return fail(ANYDSL_NOT_FOUND, "'%s' is clang %ld, too old for AnyDSL's LLVM IR: " ADVICE,
                    path, version);
    return ANYDSL_OK;
}

bool clang_find_version(int version, char path[PATH_MAX])
{
    char name[sizeof "clang--2147483647"];
    snprintf(name, sizeof name, "clang-%d", version);
    return program_find(name, path);
}

anydsl_status_t clang_find(char path[PATH_MAX])
{
    const char *chosen = environment_string("ANYDSL_CLANG");
    if (chosen)
        return clang_find_named(chosen, path);
    for (int version = CLANG_OLDEST_VERSION; version <= CLANG_NEWEST_VERSION_SOUGHT; version++) {
        if (clang_find_version(version, path))
            return ANYDSL_OK;
    }
    return clang_find_named("clang", path);
}

void clang_add_library(struct command_line *options, const char *path)
{
    command_line_add_words(options, "-Xclang -mlink-builtin-bitcode -Xclang");
    command_line_add(options, "%s", path);
}

/// Fails with clang's log, in which the user's file takes the place of our copy.
static anydsl_status_t fail_with_log(const struct code *source, const char *copy, const char *log)
{
    struct text message = {0};
    for (const char *at = strstr(log, copy); at; at = strstr(log, copy)) {
        text_append(&message, log, (size_t)(at - log));
        text_append_string(&message, source->path);
        log = at + strlen(copy);
    }
    text_append_string(&message, log);
    error_set("%s", text_string(&message));
    text_free(&message);
    return ANYDSL_COMPILE_FAILED;
}

static anydsl_status_t run(const char *clang, const struct code *source,
                           const struct command_line *options, const char *input,
                           const char *result)
{
    struct command_line line = {0};
    command_line_add(&line, "%s", clang);
    // A crash on bad IR would leave a reproducer in the temporary folder.
    command_line_add_words(&line, "-fno-crash-diagnostics -Wno-override-module");
    if (options->count > 0)
        text_append(&line.words, options->words.data, options->words.size);
    line.count += options->count;
    command_line_add_words(&line, source->flags);
    command_add_inputs(source->inputs, &line);
    command_line_add_words(&line, "-x ir");
    command_line_add(&line, "%s", input);
    command_line_add(&line, "-o%s", result);

    struct text log = {0};
    anydsl_status_t status = process_run(&line, &log);
    if (status == ANYDSL_COMPILE_FAILED)
        status = fail_with_log(source, input, error_message());
    else if (status == ANYDSL_OK && access(result, F_OK) != 0)
        status = fail_with_log(source, input, log.size > 0 ? log.data : "clang made no output");
    text_free(&log);
    command_line_free(&line);
    return status;
}

static anydsl_status_t compile_in(const char *scratch, const char *clang, const struct code *source,
                                  const struct command_line *options, struct text *output)
{
    struct text input = {0};
    struct text result = {0};
    text_printf(&input, "%s/kernel.ll", scratch);
    text_printf(&result, "%s/kernel.out", scratch);
    anydsl_status_t status = input.failed || result.failed
                                 ? fail_memory()
                                 : file_write(input.data, source->data, source->size);
    if (status == ANYDSL_OK)
        status = run(clang, source, options, input.data, result.data);
    if (status == ANYDSL_OK)
        status = file_read(result.data, OUTPUT_LIMIT, output);
    text_free(&input);
    text_free(&result);
    return status;
}

anydsl_status_t clang_compile(const char *clang, const struct code *source,
                              const struct command_line *options, struct text *output)
{
    TRY(text_status(&options->words));
    char *scratch = NULL;
    anydsl_status_t status = scratch_create(&scratch);
    if (status == ANYDSL_OK)
        status = compile_in(scratch, clang, source, options, output);
    scratch_remove(scratch);
    return status;
}
