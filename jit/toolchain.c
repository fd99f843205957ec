#include "toolchain.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "configured.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define LIBRARY_FILE_LIMIT (256 * MIB)
enum { NEWEST_CLANG = 30, USUAL_CLANG = 19, OLDEST_CLANG = 14 };

// The program defines these if it was compiled with the macros of anydsl_jit.h.
extern __attribute__((weak, visibility("default"))) const char *anydsl_jit_artic, *anydsl_jit_clang,
    *anydsl_jit_platforms_dir;

const char *next_word(const struct command_line *list, const char *word)
{
    if (list->count == 0 || list->words.failed)
        return NULL;
    word = word ? strchr(word, '\0') + 1 : list->words.data;
    return word < list->words.data + list->words.size ? word : NULL;
}

/// Compilers start in another folder. Links stay, since a program may go by the name it is run as.
static void append_absolute(struct text *absolute, const char *path)
{
    char *current = path[0] == '/' ? NULL : getcwd(NULL, 0);
    absolute->failed |= path[0] != '/' && !current && errno == ENOMEM;
    text_printf(absolute, "%s%s%s", current ? current : "", current ? "/" : "", path);
    free(current);
}

/// Takes NULL for `name`.
static bool find_program(const char *name, struct text *path)
{
    char found[PATH_MAX];
    if (!name || !program_find(name, found))
        return false;
    append_absolute(path, found);
    return true;
}

static anydsl_status_t find_artic(struct text *path)
{
    const char *chosen = environment_string("ANYDSL_ARTIC");
    if (chosen && !find_program(chosen, path))
        return fail(ANYDSL_NOT_FOUND, "ANYDSL_ARTIC is '%s', which is not a program", chosen);
    if (!chosen && !find_program(&anydsl_jit_artic ? anydsl_jit_artic : NULL, path) &&
        !find_program(CONFIGURED_ARTIC, path) && !find_program("artic", path))
        return fail(ANYDSL_NOT_FOUND, "there is no Artic compiler: put AnyDSL's 'artic' on the "
                                      "PATH, or name it in ANYDSL_ARTIC");
    return text_status(path);
}

static void add_clang(struct command_line *clangs, const char *name)
{
    struct text path = {0};
    if (find_program(name, &path))
        command_line_add(clangs, "%s", text_string(&path));
    clangs->words.failed |= path.failed;
    text_free(&path);
}

static anydsl_status_t find_clangs(struct command_line *clangs)
{
    const char *chosen = environment_string("ANYDSL_CLANG");
    if (chosen) {
        add_clang(clangs, chosen);
        TRY(text_status(&clangs->words));
        return clangs->count > 0
                   ? ANYDSL_OK
                   : fail(ANYDSL_NOT_FOUND, "ANYDSL_CLANG is '%s', which is not a program", chosen);
    }
    add_clang(clangs, &anydsl_jit_clang ? anydsl_jit_clang : NULL);
    add_clang(clangs, CONFIGURED_CLANG);
    // No clang reads the IR of a later LLVM, and a system's plain `clang` is often an old one.
    for (int version = NEWEST_CLANG; version >= OLDEST_CLANG; version--) {
        char name[sizeof "clang--2147483648"];
        snprintf(name, sizeof name, "clang-%d", version);
        add_clang(clangs, name);
        if (version == USUAL_CLANG)
            add_clang(clangs, "clang");
    }
    TRY(text_status(&clangs->words));
    return clangs->count > 0 ? ANYDSL_OK
                             : fail(ANYDSL_NOT_FOUND, "there is no clang: " CLANG_ADVICE);
}

static int is_library_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(path_extension(entry->d_name), "impala") == 0;
}

/// Unlike `alphasort`, the same in every locale.
static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

/// Adds the sources in `root`/`below`, if there are any.
static anydsl_status_t list_library(const char *root, const char *below, struct command_line *files)
{
    struct text folder = {0};
    append_absolute(&folder, root);
    text_printf(&folder, "/%s", below);
    anydsl_status_t status = text_status(&folder);
    struct dirent **entries = NULL;
    const int count = folder.failed ? 0 : scandir(folder.data, &entries, is_library_file, by_name);
    if (count < 0 && (errno == ENOMEM || errno == EMFILE || errno == ENFILE || errno == EIO))
        status = fail(ANYDSL_IO_ERROR, "cannot list '%s': %s", folder.data, strerror(errno));
    for (int i = 0; i < count; i++) {
        command_line_add(files, "%s/%s", folder.data, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    text_free(&folder);
    return status == ANYDSL_OK ? text_status(&files->words) : status;
}

/// Looks in `root` unless there are `files` already. It is a checkout, its folder `platforms`, or
/// NULL.
static anydsl_status_t try_library(const char *root, struct command_line *files)
{
    if (root && files->count == 0)
        TRY(list_library(root, "artic", files));
    return root && files->count == 0 ? list_library(root, "platforms/artic", files) : ANYDSL_OK;
}

static anydsl_status_t find_library(struct command_line *files)
{
    const char *chosen = environment_string(PLATFORMS_VARIABLE);
    if (!chosen) {
        TRY(try_library(&anydsl_jit_platforms_dir ? anydsl_jit_platforms_dir : NULL, files));
        return try_library(CONFIGURED_PLATFORMS_DIR, files);
    }
    if (strcasecmp(chosen, "OFF") == 0)
        return ANYDSL_OK;
    TRY(try_library(chosen, files));
    if (files->count == 0)
        return fail(ANYDSL_NOT_FOUND, "'%s' has no artic/*.impala: " PLATFORMS_ADVICE ", or to OFF",
                    chosen);
    return ANYDSL_OK;
}

anydsl_status_t toolchain_find(struct toolchain *toolchain)
{
    *toolchain = (struct toolchain){0};
    TRY(find_artic(&toolchain->artic));
    TRY(find_clangs(&toolchain->clangs));
    return find_library(&toolchain->library);
}

anydsl_status_t toolchain_identify(const struct toolchain *toolchain, struct text *identity)
{
    program_identify(toolchain->artic.data, identity);
    command_identify_environment(identity);
    environment_describe((const char *[]){"LD_LIBRARY_PATH=", NULL}, identity);
    for (const char *clang = NULL; (clang = next_word(&toolchain->clangs, clang));)
        program_identify(clang, identity);
    for (const char *file = NULL; (file = next_word(&toolchain->library, file));) {
        text_append(identity, "", 1);
        TRY(file_read(file, LIBRARY_FILE_LIMIT, identity));
    }
    return text_status(identity);
}

/// Most of artic is in libartic and libthorin, which are rebuilt without it.
static void add_libraries(const char *program, struct inputs *inputs)
{
    struct text file = {0};
    const bool is_script =
        file_read(program, MIB, &file) == ANYDSL_OK && strncmp(file.data, "#!", 2) == 0;
    text_free(&file);
    if (is_script)
        return;
    struct command_line line = {.setting = "LD_TRACE_LOADED_OBJECTS=1"};
    command_line_add(&line, "%s", program);
    command_line_add(&line, "--version"); // For a static one, which runs.
    struct text log = {0};
    const anydsl_status_t status = process_run(&line, &log);
    inputs->is_incomplete |= status != ANYDSL_OK && status != ANYDSL_COMPILE_FAILED;
    // Each line is "NAME => PATH (ADDRESS)".
    for (const char *at = text_string(&log); (at = strstr(at, " => "));) {
        at += strlen(" => ");
        const char *end = memrchr(at, '(', strcspn(at, "\n"));
        char path[PATH_MAX];
        if (end && end > at && path_format(path, "%.*s", (int)(end - at - 1), at))
            inputs_add(inputs, INPUT_FILE, path);
    }
    text_free(&log);
    command_line_free(&line);
}

void toolchain_add_inputs(const struct toolchain *toolchain, struct inputs *inputs)
{
    command_add_input(inputs, toolchain->artic.data);
    command_add_inputs(inputs, &toolchain->clangs);
    add_libraries(toolchain->artic.data, inputs);
}

void toolchain_free(struct toolchain *toolchain)
{
    text_free(&toolchain->artic);
    command_line_free(&toolchain->clangs);
    command_line_free(&toolchain->library);
}
