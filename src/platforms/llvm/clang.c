#include "platforms/llvm/clang.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/file.h"
#include "platforms/llvm/tool.h"

#define ADVICE                                                                                     \
    "install clang 19 or newer (on Debian and Ubuntu: clang-19 and lld-19), or name one in "       \
    "ANYDSL_CLANG"

static void note_version(void *newest, const void *name, size_t size)
{
    (void)size;
    const long version = strtol(name, NULL, 10);
    if (version > *(long *)newest)
        *(long *)newest = version;
}

/// The major version, from the name of the folder PREFIX/lib/clang/VERSION. 0 if there is none, as
/// for a wrapper script.
static long installed_version(const char *path)
{
    char program[PATH_MAX];
    char resources[PATH_MAX];
    long newest = 0;
    if (os_path_real(path, program) == 0 &&
        path_format(resources, "%.*s/../lib/clang", (int)(strrchr(program, '/') - program),
                    program))
        os_folder_list(resources, note_version, &newest);
    return newest;
}

anydsl_status_t clang_find_named(const char *name, char path[PATH_MAX])
{
    if (!program_find(name, path))
        return fail(ANYDSL_NOT_FOUND, "there is no program '%s' to compile the kernel: " ADVICE,
                    name);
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

/// Tells two faults of the installation from one of the source.
static anydsl_status_t translate_failure(const struct code *source, const char *log)
{
    if (strstr(log, "Executable \"ld.lld\""))
        return fail(
            ANYDSL_NOT_FOUND,
            "cannot link '%s': install the lld of this clang (on Debian and Ubuntu: lld-19)",
            source->path);
    // LLVM names both versions when it cannot read the bitcode of a later one.
    return strstr(log, "(Producer: '") ? ANYDSL_UNSUPPORTED : ANYDSL_COMPILE_FAILED;
}

anydsl_status_t clang_run(const char *clang, const char *language, const struct code *source,
                          const struct command_line *options, struct text *output)
{
    TRY(text_status(&options->words));
    struct command_line line = {0};
    command_line_add(&line, "%s", clang);
    // A crash on bad IR would leave a reproducer in the temporary folder.
    command_line_add_words(&line, "-fno-crash-diagnostics -Wno-override-module");
    text_append(&line.words, options->words.data, options->words.size);
    line.count += options->count;
    command_line_add_words(&line, source->flags);
    command_add_inputs(source->inputs, &line);
    command_line_add(&line, "-x%s", language);

    struct text log = {0};
    // No include means a file with this extension.
    anydsl_status_t status = tool_run(&line, source, "anydsl", output, &log);
    if (status == ANYDSL_COMPILE_FAILED)
        status = translate_failure(source, text_string(&log));
    text_free(&log);
    command_line_free(&line);
    return status;
}
