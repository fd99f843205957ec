#include "base/dry_run.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/process.h"

#define TEMPORARY "(temporary)"
#define WORD_ENDS " \"'\n"
#define PATH_ENDS WORD_ENDS "=,:"

struct folders {
    char *scratch;
    char current[PATH_MAX];
};

static bool is_in(const char *path, const char *folder)
{
    return text_starts_with(path, folder) && strchr("/" PATH_ENDS, path[strlen(folder)]);
}

static void add_line(struct dry_run *run, const struct folders *folders, const char *line)
{
    bool is_in_path = false;
    for (const char *at = line; *at;) {
        if (text_starts_with(at, "-compilation-dir=")) {
            // Clang always names the current folder, for debuggers.
            at += strcspn(at, "\"");
        } else if (is_in(at, folders->scratch)) {
            at += strlen(folders->scratch);
            at += strcspn(at, WORD_ENDS);
            text_append_string(&run->answer, TEMPORARY);
        } else if (!is_in_path && is_in(at, folders->current)) {
            at += strlen(folders->current);
            text_append_string(&run->answer, ".");
            run->names_folder = is_in_path = true;
        } else {
            is_in_path = *at == '/' || (is_in_path && !strchr(PATH_ENDS, *at));
            text_append(&run->answer, at++, 1);
        }
    }
    text_append_string(&run->answer, "\n");
}

static bool ask(const char *command, const char *question, const struct folders *folders,
                struct dry_run *run)
{
    char setting[PATH_MAX];
    struct command_line line = {.setting = setting};
    for (const char *end; (end = strstr(command, DRY_RUN_SEPARATOR)); command = end + 1)
        command_line_add(&line, "%.*s", (int)(end - command), command);
    command_line_add_words(&line, question);
    struct text log = {0};
    const bool has_answer = path_format(setting, "TMPDIR=%s", folders->scratch) &&
                            process_run(&line, &log) == ANYDSL_OK && log.size > 0 &&
                            log.size < PROCESS_OUTPUT_LIMIT;
    bool has_command = false;
    // The other lines are in the user's language, or are the wrapper's own.
    for (char *rest = has_answer ? log.data : NULL, *at; (at = strsep(&rest, "\n"));) {
        has_command |= at[0] == ' ' && strstr(at, "/dev/null");
        if (at[0] == ' ' || text_starts_with(at, "COLLECT_GCC") ||
            text_starts_with(at, "COMPILER_PATH="))
            add_line(run, folders, at);
    }
    text_free(&log);
    command_line_free(&line);
    return has_command;
}

/// Goes by the words, since GCC quotes one only if it has to, as for a space in the current folder.
static uint64_t hash_answer(const char *answer)
{
    uint64_t hash = 0;
    while (*answer) {
        const bool is_quoted = *answer == '"';
        const char *word = answer + is_quoted;
        const char *end = word;
        for (; *end && !strchr(is_quoted ? "\"\n" : " \n", *end); end++)
            end += end[0] == '\\' && end[1];
        if (is_quoted || end > word)
            hash = XXH3_64bits_withSeed(word, (size_t)(end - word), hash);
        answer = end + (*end != '\0');
    }
    return hash;
}

bool dry_run_ask(const char *command, struct dry_run *run)
{
    struct folders folders = {0};
    bool is_whole = os_current_folder(folders.current) == 0 &&
                    scratch_create(&folders.scratch) == ANYDSL_OK &&
                    ask(command, "-### -xc /dev/null", &folders, run);
    // Only GCC's preprocessor knows of a CPATH that the wrapper sets.
    if (is_whole && strstr(text_string(&run->answer), "COLLECT_GCC="))
        is_whole = ask(command, "-E -dM -v -xc /dev/null -xnone", &folders, run);
    scratch_remove(folders.scratch);
    run->hash = hash_answer(text_string(&run->answer));
    // Given a response file, GCC hides the linker's options in one of its own.
    return is_whole && !run->answer.failed && !strstr(run->answer.data, "@" TEMPORARY);
}
