#include "base/command_inputs.h"

#include "base/dry_run.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"

#define MAX_DRIVER_BYTES (16 * MIB)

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

/// `depth` counts the response files that the word is in.
static void add_word(struct inputs *inputs, const char *word, int depth);

static void add_line(struct inputs *inputs, const struct command_line *line, int depth)
{
    inputs_give_up_if(inputs, line->words.failed);
    const char *previous = "";
    FOR_EACH_STRING (word, &line->words) {
        if (strcmp(previous, "-o") != 0)
            add_word(inputs, word, depth);
        previous = word;
        // As in -Wl,--version-script=FILE.
        for (const char *part = word; (part = strpbrk(part, ",="));) {
            char path[PATH_MAX];
            part++;
            if (path_format(path, "%.*s", (int)strcspn(part, ","), part))
                add_word(inputs, path, depth);
        }
    }
}

static void add_text(struct inputs *inputs, const char *text, int depth)
{
    struct command_line line = {0};
    command_line_add_words(&line, text);
    add_line(inputs, &line, depth);
    command_line_free(&line);
}

/// Follows a response file, or checks that assembly reads no other file.
static void look_inside(struct inputs *inputs, const char *path, bool has_options, int depth)
{
    struct text file = {0};
    if (depth >= MAX_DEPTH || file_read(path, GIB, &file) != ANYDSL_OK)
        inputs_give_up_if(inputs, true);
    else if (has_options)
        add_text(inputs, file.data, depth + 1);
    else
        inputs_give_up_if(inputs, strstr(file.data, ".incbin") || strstr(file.data, ".include"));
    text_free(&file);
}

static void add_word(struct inputs *inputs, const char *word, int depth)
{
    const bool has_options = *word == '@';
    word += has_options;
    char program[PATH_MAX];
    if (*word == '\0' || *word == '-' || inputs->is_incomplete)
        return;
    const bool is_assembly = strcmp(path_extension(word), "s") == 0;
    if (!has_options && !is_assembly && program_find(word, program)) {
        inputs_add(inputs, INPUT_PROGRAM, word);
        if (path_last_separator(word)) // Else it may also mean a file in the current folder.
            return;
    }
    if (inputs_look_at(inputs, word).kind == FILE_REGULAR && inputs_add(inputs, INPUT_FILE, word) &&
        (has_options || is_assembly))
        look_inside(inputs, word, has_options, depth);
}

void command_add_input(struct inputs *inputs, const char *word)
{
    if (inputs)
        add_word(inputs, word, 0);
}

/// GCC reports whatever name it was started by, which may be a wrapper's. So it is known by the
/// variable in which it hands options to its parts. Clang is known by one of its own modes, which
/// saves starting it.
static bool is_compiler_itself(struct inputs *inputs, const char *program)
{
    static const char *const signs[] = {"COLLECT_GCC_OPTIONS", "-cc1gen-reproducer"};
    struct text file = {0};
    const anydsl_status_t status = file_read(program, MAX_DRIVER_BYTES, &file);
    inputs_give_up_if(inputs, status == ANYDSL_OUT_OF_MEMORY);
    const bool is_binary = status == ANYDSL_OK && text_starts_with(file.data, PROGRAM_MAGIC);
    bool found = false;
    for (size_t i = 0; is_binary && !found && i < COUNT_OF(signs); i++)
        found = memmem(file.data, file.size, signs[i], strlen(signs[i])) != NULL;
    text_free(&file);
    return found;
}

/// For a clang that is too large to read. Its answer starts with its own file, in quotes.
static bool is_clang(struct inputs *inputs, const char *program, const char *answer)
{
    const char *quote = strchr(answer, '"');
    char named[PATH_MAX];
    if (!quote || !path_format(named, "%.*s", (int)strcspn(quote + 1, "\""), quote + 1))
        return false;
    const struct file_info own = inputs_look_at(inputs, program);
    const struct file_info other = inputs_look_at(inputs, named);
    return file_is_same(&own, &other);
}

/// A wrapper may take options from anywhere. So what it would run counts, and the files named
/// there.
static void add_dry_run(struct inputs *inputs, const char *program, const struct text *words)
{
    struct text command = {0};
    FOR_EACH_STRING (word, words) {
        inputs_give_up_if(inputs, strstr(word, DRY_RUN_SEPARATOR) != NULL);
        text_printf(&command, "%s" DRY_RUN_SEPARATOR, word);
    }
    struct dry_run run = {0};
    if (inputs->is_incomplete || command.failed || !dry_run_ask(command.data, &run)) {
        inputs_give_up_if(inputs, true);
    } else if (!is_clang(inputs, program, run.answer.data)) {
        inputs_add_dry_run(inputs, command.data, run.hash);
        if (run.names_folder)
            inputs_add(inputs, INPUT_FOLDER, ".");
        for (char *rest = run.answer.data, *line; (line = strsep(&rest, "\n"));)
            add_text(inputs, line, 0);
    }
    text_free(&run.answer);
    text_free(&command);
}

void command_add_inputs(struct inputs *inputs, const struct command_line *line)
{
    if (!inputs)
        return;
    add_line(inputs, line, 0);
    char program[PATH_MAX];
    if (inputs->is_incomplete || !program_find(line->words.data, program))
        inputs_give_up_if(inputs, true);
    else if (!is_compiler_itself(inputs, program))
        add_dry_run(inputs, program, &line->words);
}
