#include "toolchain.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "configured.h"

#define LIBRARY_FILE_LIMIT (256 * MIB)
enum { NEWEST_CLANG = 30, USUAL_CLANG = 19, OLDEST_CLANG = 14 };

// The program defines these if it was compiled with the macros of anydsl_jit.h.
extern __attribute__((weak, visibility("default"))) const char *anydsl_jit_artic, *anydsl_jit_clang,
    *anydsl_jit_platforms_dir;

/// Compilers start in another folder. Links stay, since a program may go by the name it is run as.
static void append_absolute(struct text *absolute, const char *path)
{
    char current[PATH_MAX];
    if (!path_is_absolute(path) && os_current_folder(current) == 0)
        text_printf(absolute, "%s/", current);
    text_append_string(absolute, path);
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
        return fail(
            ANYDSL_NOT_FOUND,
            "there is no Artic compiler: put AnyDSL's 'artic' on the "
            "PATH, or name it in ANYDSL_ARTIC. Without one, a program must be saved from exactly "
            "this source, in a folder of ANYDSL_JIT_PATH or in 'anydsl-jit' beside the executable");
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

/// Unless there are `files` already, adds the sources in `root`/`below`, in the order of their
/// names.
static anydsl_status_t list_library(const char *root, const char *below, struct text *files)
{
    if (!root || files->size > 0)
        return ANYDSL_OK;
    struct text folder = {0};
    struct text names = {0};
    append_absolute(&folder, root);
    text_printf(&folder, "/%s", below);
    const int error = folder.failed ? ENOMEM : os_folder_list(folder.data, text_sink, &names);
    for (const char *last = ""; last;) {
        const char *next = NULL;
        FOR_EACH_STRING (name, &names)
            if (strcmp(name, last) > 0 && (!next || strcmp(name, next) < 0))
                next = name;
        if (next && next[0] != '.' && strcmp(path_extension(next), "impala") == 0)
            text_printf(files, "%s/%s%c", folder.data, next, '\0');
        last = next;
    }
    files->failed |= names.failed;
    text_free(&names);
    text_free(&folder);
    return os_is_shortage(error) ? file_status(error, "list", root) : text_status(files);
}

/// `root` is a checkout, its folder `platforms`, or NULL.
static anydsl_status_t try_library(const char *root, struct text *files)
{
    TRY(list_library(root, "artic", files));
    return list_library(root, "platforms/artic", files);
}

static anydsl_status_t find_library(struct text *files)
{
    const char *chosen = environment_string(PLATFORMS_VARIABLE);
    if (!chosen) {
        TRY(try_library(&anydsl_jit_platforms_dir ? anydsl_jit_platforms_dir : NULL, files));
        return try_library(CONFIGURED_PLATFORMS_DIR, files);
    }
    if (strcasecmp(chosen, "OFF") == 0)
        return ANYDSL_OK;
    TRY(try_library(chosen, files));
    if (files->size == 0)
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
    FOR_EACH_STRING (clang, &toolchain->clangs.words)
        program_identify(clang, identity);
    FOR_EACH_STRING (file, &toolchain->library) {
        text_append(identity, "", 1);
        TRY(file_read(file, LIBRARY_FILE_LIMIT, identity));
    }
    return text_status(identity);
}

static bool is_script(const char *program)
{
    struct text file = {0};
    const bool found =
        file_read(program, MIB, &file) == ANYDSL_OK && text_starts_with(file.data, "#!");
    text_free(&file);
    return found;
}

/// Most of artic is in libartic and libthorin, which are rebuilt without it.
static void add_libraries(const char *program, struct inputs *inputs)
{
    if (is_script(program))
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

/// Whether a program is clang itself, which lies beside its own headers, and not a wrapper.
static bool is_plain_clang(const char *program)
{
    char real[PATH_MAX];
    char headers[PATH_MAX];
    if (os_path_real(program, real) != 0)
        return false;
    const char *name = strrchr(real, '/');
    return text_starts_with(name, "/clang") &&
           path_format(headers, "%.*s/../lib/clang", (int)(name - real), real) &&
           os_file_access(headers, FILE_EXISTS) == 0 && !is_script(real);
}

void toolchain_add_inputs(const struct toolchain *toolchain, struct inputs *inputs)
{
    command_add_input(inputs, toolchain->artic.data);
    // Asking what a wrapper would run takes as long as compiling a small program.
    if (!is_plain_clang(toolchain->clangs.words.data))
        command_add_inputs(inputs, &toolchain->clangs);
    FOR_EACH_STRING (clang, &toolchain->clangs.words)
        command_add_input(inputs, clang);
    add_libraries(toolchain->artic.data, inputs);
}

void toolchain_free(struct toolchain *toolchain)
{
    text_free(&toolchain->artic);
    command_line_free(&toolchain->clangs);
    text_free(&toolchain->library);
}
