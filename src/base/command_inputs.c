#include "base/command_inputs.h"

#include "base/dry_run.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "formats/c_include.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_GCC_BYTES (16 * MIB)

enum { MAX_DEPTH = 16 };

// Each is the start of a name.
static const char *const variables[] = {"CPATH",
                                        "C_INCLUDE_PATH",
                                        "CPLUS_INCLUDE_PATH",
                                        "LIBRARY_PATH",
                                        "COMPILER_PATH",
                                        "GCC_EXEC_PREFIX",
                                        "CCC_OVERRIDE_OPTIONS",
                                        "CLANG_NO_DEFAULT_CONFIG",
                                        "LD_RUN_PATH",
                                        "NIX_LDFLAGS",
                                        NULL};

void command_identify_environment(struct text *identity)
{
    environment_describe(variables, identity);
}

struct place {
    struct inputs *inputs;
    int depth; // Of response files.
};

static void add_word(struct place place, const char *word);

static void add_line(struct place place, const struct command_line *line)
{
    place.inputs->is_incomplete |= line->words.failed;
    const struct text *words = &line->words;
    const char *previous = "";
    for (size_t at = 0; !words->failed && at < words->size; at += strlen(words->data + at) + 1) {
        const char *word = words->data + at;
        if (strcmp(previous, "-o") != 0)
            add_word(place, word);
        previous = word;
        // As in -Wl,--version-script=FILE.
        for (const char *part = word; (part = strpbrk(part, ",="));) {
            char path[PATH_MAX];
            part++;
            if (path_format(path, "%.*s", (int)strcspn(part, ","), part))
                add_word(place, path);
        }
    }
}

static void add_text(struct place place, const char *text)
{
    struct command_line line = {0};
    command_line_add_words(&line, text);
    add_line(place, &line);
    command_line_free(&line);
}

/// The size of a regular file, or else -1.
static off_t size_of(struct inputs *inputs, const char *path)
{
    struct stat info;
    if (stat(path, &info) == 0)
        return S_ISREG(info.st_mode) ? info.st_size : -1;
    inputs->is_incomplete |= errno == ENOMEM || errno == EIO;
    return -1;
}

/// Follows a response file, and checks that assembly reads no other file.
static void look_inside(struct place place, const char *path, bool has_options)
{
    if (!has_options && strcmp(path_extension(path), "s") != 0)
        return;
    struct text file = {0};
    if (++place.depth > MAX_DEPTH || file_read(path, GIB, &file) != ANYDSL_OK)
        place.inputs->is_incomplete = true;
    else if (has_options)
        add_text(place, file.data);
    else
        place.inputs->is_incomplete |= c_has_hidden_inputs(file.data);
    text_free(&file);
}

static void add_word(struct place place, const char *word)
{
    const bool has_options = *word == '@';
    word += has_options;
    char program[PATH_MAX];
    if (*word == '\0' || *word == '-' || place.inputs->is_incomplete)
        return;
    const bool is_program = !has_options && program_find(word, program);
    if (is_program && inputs_add(place.inputs, INPUT_PROGRAM, word))
        look_inside(place, program, false);
    if ((!is_program || !strchr(word, '/')) && size_of(place.inputs, word) >= 0 &&
        inputs_add(place.inputs, INPUT_FILE, word))
        look_inside(place, word, has_options);
}

void command_add_input(struct inputs *inputs, const char *word)
{
    if (inputs)
        add_word((struct place){inputs, 0}, word);
}

/// GCC's report gives whatever name it was started by, which may be a wrapper's. So it is known by
/// the variable in which it hands options to its parts.
static bool is_gcc(struct inputs *inputs, const char *program)
{
    static const char mark[] = "COLLECT_GCC_OPTIONS";
    if (size_of(inputs, program) > (off_t)MAX_GCC_BYTES)
        return false;
    struct text file = {0};
    const anydsl_status_t status = file_read(program, MAX_GCC_BYTES, &file);
    inputs->is_incomplete |= status == ANYDSL_OUT_OF_MEMORY;
    const bool found = status == ANYDSL_OK && strncmp(text_string(&file), ELFMAG, SELFMAG) == 0 &&
                       memmem(file.data, file.size, mark, strlen(mark));
    text_free(&file);
    return found;
}

/// Clang's plan starts with its own file, in quotes.
static bool is_clang(struct inputs *inputs, const char *program, const char *plan)
{
    const char *quote = strchr(plan, '"');
    char named[PATH_MAX];
    struct stat own;
    struct stat other;
    if (!quote || !path_format(named, "%.*s", (int)strcspn(quote + 1, "\""), quote + 1))
        return false;
    if (stat(program, &own) == 0 && stat(named, &other) == 0)
        return own.st_dev == other.st_dev && own.st_ino == other.st_ino;
    inputs->is_incomplete |= errno == ENOMEM || errno == EIO;
    return false;
}

/// A wrapper may take options from anywhere, so its plan counts, with the files that this names.
static void add_plan(struct inputs *inputs, const char *program, const struct text *words)
{
    struct text command = {0};
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1) {
        inputs->is_incomplete |= strstr(words->data + at, DRY_RUN_SEPARATOR) != NULL;
        text_printf(&command, "%s" DRY_RUN_SEPARATOR, words->data + at);
    }
    struct dry_run run = {0};
    if (inputs->is_incomplete || command.failed || !dry_run_ask(command.data, &run)) {
        inputs->is_incomplete = true;
    } else if (!is_clang(inputs, program, run.plan.data)) {
        inputs_add_dry_run(inputs, command.data, run.hash);
        if (run.names_folder)
            inputs_add(inputs, INPUT_FOLDER, ".");
        for (char *rest = run.plan.data, *line; (line = strsep(&rest, "\n"));)
            add_text((struct place){inputs, 0}, line);
    }
    text_free(&run.plan);
    text_free(&command);
}

void command_add_inputs(struct inputs *inputs, const struct command_line *line)
{
    if (!inputs)
        return;
    add_line((struct place){inputs, 0}, line);
    char program[PATH_MAX];
    if (inputs->is_incomplete || !program_find(line->words.data, program))
        inputs->is_incomplete = true;
    else if (!is_gcc(inputs, program))
        add_plan(inputs, program, &line->words);
}
