#include "formats/includes.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/inputs.h"
#include "base/map.h"
#include "base/process.h"
#include "formats/c_include.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_INCLUDED_FILES = 4096 };

struct included {
    bool is_system;
    UT_hash_handle hh;
    char name[]; // Its path.
};

struct search {
    struct text folders, system_folders; // Each ends in a NUL.
    struct inputs *inputs;
    struct included *files; // In the order found.
    struct text *identity;
    bool complete;
    anydsl_status_t status;
};

static bool is_null_device(const struct stat *info)
{
    struct stat null;
    return S_ISCHR(info->st_mode) &&
           (stat("/dev/null", &null) != 0 || null.st_rdev == info->st_rdev);
}

static void consider(struct search *search, const char *folder, struct c_include directive,
                     bool is_system)
{
    struct text path = {0};
    text_printf(&path, "%s/%.*s", directive.name[0] == '/' ? "" : folder, directive.length,
                directive.name);
    struct stat info;
    if (path.failed || stat(path.data, &info) != 0) {
        search->complete &= !path.failed && errno != ENOMEM && errno != EIO;
    } else if (!S_ISDIR(info.st_mode)) {
        if (!S_ISREG(info.st_mode) && !is_null_device(&info))
            search->status =
                fail(ANYDSL_INVALID_ARGUMENT, "the header '%s' is not a regular file", path.data);
        // The real folder keeps "../a/../a" from being new each time.
        char *parent = path_directory(path.data);
        char *real = parent ? realpath(parent, NULL) : NULL;
        struct text key = {0};
        text_printf(&key, "%s%s", real ? real : "", strrchr(path.data, '/'));
        struct included *file = NULL;
        if (real && !key.failed) {
            HASH_FIND_STR(search->files, key.data, file);
            if (!file && HASH_COUNT(search->files) < MAX_INCLUDED_FILES) {
                MAP_ADD_NAMED(search->files, file, key.data);
                if (file)
                    file->is_system = is_system;
            }
        }
        search->complete &= file != NULL;
        text_free(&key);
        free(real);
        free(parent);
    }
    text_free(&path);
}

static void consider_in_all(struct search *search, const struct text *folders,
                            struct c_include directive, bool is_system)
{
    for (size_t at = 0; at < folders->size; at += strlen(folders->data + at) + 1)
        consider(search, folders->data + at, directive, is_system);
}

static void scan(struct search *search, const char *source, const char *folder, bool is_system)
{
    struct c_include directive;
    for (struct c_token token = c_include_start(source); c_include_next(&token, &directive);) {
        search->complete &= directive.name || is_system;
        if (!directive.name)
            continue;
        if (directive.quoted)
            consider(search, folder, directive, is_system);
        consider_in_all(search, &search->folders, directive, false);
        consider_in_all(search, &search->system_folders, directive, true);
    }
    search->complete &= is_system || !c_has_hidden_inputs(source);
}

static void scan_file(struct search *search, const struct included *file)
{
    struct text contents = {0};
    char *folder = path_directory(file->name);
    const char *text = folder ? c_read_header(file->name, &contents) : NULL;
    if (text) {
        XXH128_hash_t hash = XXH3_128bits(contents.data, contents.size);
        text_printf(search->identity, "%s %" PRIx64 " %" PRIx64 "\n", file->name, hash.high64,
                    hash.low64);
        if (!file->is_system)
            inputs_add(search->inputs, INPUT_FILE, file->name);
        scan(search, text, folder, file->is_system);
    } else {
        search->complete = false;
    }
    free(folder);
    text_free(&contents);
}

static void add_folder(struct text *folders, const char *folder, size_t length)
{
    text_append(folders, length > 0 ? folder : ".", length > 0 ? length : 1);
    text_append(folders, "", 1);
}

static void add_from_environment(struct search *search, const char *variable)
{
    for (const char *at = environment_string(variable); at;) {
        size_t length = strcspn(at, ":");
        add_folder(&search->folders, at, length);
        at = at[length] ? at + length + 1 : NULL;
    }
}

/// The value of `*word` if it is one of the NULL-terminated `options`; may move to the next word.
static const char *option_value(const char **word, const char *end, const char *const *options)
{
    for (; *options; options++) {
        if (strncmp(*word, *options, strlen(*options)) != 0)
            continue;
        const char *value = *word + strlen(*options);
        if (*value != '\0')
            return value + (*value == '=');
        return value + 1 < end ? (*word = value + 1) : NULL;
    }
    return NULL;
}

/// Adds the folders that options name, and writes the files that they include as directives.
static void read_options(struct search *search, const char *options, struct text *directives)
{
    static const char *const folder_options[] = {"--include-path", "-I",         "-isystem",
                                                 "-iquote",        "-idirafter", NULL};
    static const char *const file_options[] = {"--pre-include", "-include", "-imacros", NULL};
    struct command_line line = {0};
    command_line_add_words(&line, options);
    search->complete &= !line.words.failed;
    const char *end = text_string(&line.words) + line.words.size;
    for (const char *word = text_string(&line.words); word < end; word += strlen(word) + 1) {
        const char *folder = option_value(&word, end, folder_options);
        const char *file = folder ? NULL : option_value(&word, end, file_options);
        if (strncmp(word, TOOLKIT_FOLDER, strlen(TOOLKIT_FOLDER)) == 0)
            add_folder(&search->system_folders, word + strlen(TOOLKIT_FOLDER),
                       strlen(word + strlen(TOOLKIT_FOLDER)));
        else if (folder)
            add_folder(&search->folders, folder, strlen(folder));
        else if (file)
            text_printf(directives, "#include \"%s\"\n", file);
        else if (word[0] == '@' || strncmp(word, "-i", 2) == 0 || strncmp(word, "-Wp,", 4) == 0 ||
                 strncmp(word, "--include", 9) == 0 || strncmp(word, "--options-file", 14) == 0)
            search->complete = false; // They may name other folders.
    }
    search->complete &= !c_has_hidden_inputs(options);
    command_line_free(&line);
}

static void add_system_folders(struct text *folders)
{
    add_folder(folders, "/usr/local/include", strlen("/usr/local/include"));
    add_folder(folders, "/usr/include", strlen("/usr/include"));
    glob_t found = {0};
    const int result = glob("/usr/include/*-linux-*", GLOB_ONLYDIR, NULL, &found);
    folders->failed |= result == GLOB_NOSPACE;
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++)
        add_folder(folders, found.gl_pathv[i], strlen(found.gl_pathv[i]));
    globfree(&found);
}

anydsl_status_t includes_identify(const struct code *source, const char *options,
                                  struct text *identity, bool *complete)
{
    struct search search = {.inputs = source->inputs, .identity = identity, .complete = true};
    struct text directives = {0};
    add_folder(&search.folders, source->directory, strlen(source->directory));
    read_options(&search, options, &directives);
    read_options(&search, source->flags, &directives);
    add_from_environment(&search, "CPATH");
    add_from_environment(&search, "C_INCLUDE_PATH");
    if (complete) {
        // OpenCL compilers look in the current directory, for every include.
        add_folder(&search.folders, ".", 1);
        if (directives.size > 0 || strstr(source->data, "include"))
            add_system_folders(&search.system_folders);
    }
    const bool has_folders =
        !search.folders.failed && !search.system_folders.failed && !directives.failed;
    if (has_folders) {
        scan(&search, text_string(&directives), ".", false);
        scan(&search, source->data, source->directory, false);
    }
    for (struct included *file = search.files; file && search.status == ANYDSL_OK;
         file = file->hh.next)
        scan_file(&search, file);

    MAP_FREE(search.files, free);
    text_free(&search.folders);
    text_free(&search.system_folders);
    text_free(&directives);
    if (complete)
        *complete = search.complete && has_folders;
    return search.status;
}

size_t includes_count_in(const char *source, const char *directory)
{
    size_t count = 0;
    struct c_include directive;
    for (struct c_token token = c_include_start(source); c_include_next(&token, &directive);) {
        char path[PATH_MAX];
        count += directive.quoted &&
                 path_format(path, "%s/%.*s", directory, directive.length, directive.name) &&
                 access(path, F_OK) == 0;
    }
    return count;
}
