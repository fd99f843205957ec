// A script such as mpicc does not tell what it reads, so any word in it that names a program, a
// file or a variable counts.
#include "base/command_inputs.h"

#include "base/c_include.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SCRIPT_BYTES (MIB / 4)
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define SCRIPT_SEPARATORS " \t\r\n\"'`$(){}[]<>;|&=,:"

enum { MAX_DEPTH = 16 };

// Each is the start of a name.
static const char *const variables[] = {
    // GCC, clang and the linker
    "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
    "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG", "LD_RUN_PATH",
    // Wrappers
    "OMPI_CC", "OMPI_MPICC", "OMPI_CFLAGS", "OMPI_CPPFLAGS", "OMPI_LDFLAGS", "OMPI_LIBS",
    "MPICH_CC", "I_MPI_CC", "CCACHE_CC", "CCACHE_COMPILER", "CCACHE_PATH", "CCACHE_PREFIX",
    "NIX_CFLAGS", "NIX_LDFLAGS", "PE_ENV", "CRAY_CPU_TARGET", NULL};

void command_identify_environment(struct text *identity)
{
    environment_describe(variables, identity);
}

struct place {
    struct inputs *inputs;
    enum input_kind kind; // Of the files that are named here.
    int depth;
};

static void add_word(struct place place, const char *word);

static void add_line(struct place place, const struct command_line *line)
{
    place.inputs->is_incomplete |= line->words.failed;
    const struct text *words = &line->words;
    for (size_t at = 0; !words->failed && at < words->size; at += strlen(words->data + at) + 1) {
        const char *word = words->data + at;
        add_word(place, word);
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

/// What follows a variable or a command, as in "$(dirname "$0")/cc", is sought under the value of
/// the last variable, and beside the script.
static void add_script_line(struct place place, const char *script, const char *line)
{
    const char *slash = strrchr(script, '/');
    const char *value = NULL;
    char word[PATH_MAX];
    add_text(place, line);
    for (const char *at = line; *(at += strspn(at, SCRIPT_SEPARATORS));) {
        at += at > line && at[-1] == ':' && *at == '-'; // ${CC:-gcc}
        const int length = (int)strcspn(at, SCRIPT_SEPARATORS);
        const int name = (int)strspn(at, NAME_LETTERS);
        if (path_format(word, "%.*s", length, at))
            add_word(place, word);
        if (name > (*at == '_') && path_format(word, "%.*s", name, at) && environment_string(word))
            add_text(place, value = environment_string(word));
        if (at[name] == '/' && value &&
            path_format(word, "%s%.*s", value, length - name, at + name))
            add_word(place, word);
        if (at[name] == '/' && slash &&
            path_format(word, "%.*s%.*s", (int)(slash - script), script, length - name, at + name))
            add_word(place, word);
        at += length;
    }
}

static void add_script(struct place place, const char *path, char *text)
{
    place.kind = INPUT_GUESS;
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (line[strspn(line, " \t")] != '#')
            add_script_line(place, path, line);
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

/// Follows a script, a response file, or a file that a script reads its options from.
static void look_inside(struct place place, const char *path, bool has_options)
{
    struct text file = {0};
    const bool is_assembly = strcmp(path_extension(path), "s") == 0;
    if (!has_options && !is_assembly && size_of(place.inputs, path) > (off_t)MAX_SCRIPT_BYTES)
        return;
    if (++place.depth > MAX_DEPTH || file_read(path, GIB, &file) != ANYDSL_OK)
        place.inputs->is_incomplete = true;
    else if (is_assembly)
        place.inputs->is_incomplete |= c_has_hidden_inputs(file.data);
    else if (has_options)
        add_text(place, file.data);
    else if (strncmp(file.data, "#!", 2) == 0 || strcmp(path_extension(path), "sh") == 0)
        add_script(place, path, file.data);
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
        inputs_add(place.inputs, has_options ? INPUT_FILE : place.kind, word))
        look_inside(place, word, has_options);
}

void command_add_input(struct inputs *inputs, const char *word)
{
    if (inputs)
        add_word((struct place){inputs, INPUT_FILE, 0}, word);
}

void command_add_inputs(struct inputs *inputs, const struct command_line *line)
{
    if (!inputs)
        return;
    const struct place place = {inputs, INPUT_FILE, 0};
    struct text environment = {0};
    command_identify_environment(&environment);
    inputs->is_incomplete |= environment.failed;
    add_line(place, line);
    add_text(place, text_string(&environment));
    text_free(&environment);
}
