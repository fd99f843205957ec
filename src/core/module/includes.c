#include "core/module/includes.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/inputs.h"
#include "base/process.h"
#include "formats/headers.h"

#include <inttypes.h>

struct search {
    struct text folders, system_folders, forced_headers; // Each string ends in a NUL.
    struct headers headers;
    bool complete;
};

static anydsl_status_t look_in(struct search *search, const char *folder, struct c_include include,
                               bool is_own)
{
    struct header *header = NULL;
    const anydsl_status_t status = headers_find(&search->headers, folder, include, &header);
    if (header)
        header->is_own |= is_own;
    search->complete &= status == ANYDSL_OK;
    return status == ANYDSL_INVALID_ARGUMENT ? status : ANYDSL_OK;
}

/// Compilers differ in the order of their folders, so a file in any of them counts.
static anydsl_status_t look_everywhere(void *user, const struct header *from,
                                       struct c_include include)
{
    struct search *search = user;
    search->complete &= include.name || !from->is_own;
    if (include.quoted)
        TRY(look_in(search, from->folder, include, from->is_own));
    FOR_EACH_STRING (folder, &search->folders)
        TRY(look_in(search, folder, include, true));
    FOR_EACH_STRING (folder, &search->system_folders)
        TRY(look_in(search, folder, include, false));
    return ANYDSL_OK;
}

static void add(struct text *list, const char *string)
{
    text_append(list, string, strlen(string) + 1);
}

static void add_from_environment(struct search *search, const char *variable)
{
    for (const char *at = environment_string(variable); at;) {
        const int length = (int)strcspn(at, PATH_LIST_SEPARATOR);
        text_printf(&search->folders, "%.*s%s%c", length, at, length > 0 ? "" : ".", '\0');
        at = at[length] ? at + length + 1 : NULL;
    }
}

static void read_options(struct search *search, const char *options)
{
    const struct {
        const char *name;
        struct text *values;
    } known[] = {
        {"--include-path", &search->folders},
        {"-I", &search->folders},
        {"-isystem", &search->folders},
        {"-iquote", &search->folders},
        {"-idirafter", &search->folders},
        {"--pre-include", &search->forced_headers},
        {"-include", &search->forced_headers},
        {"-imacros", &search->forced_headers},
        {TOOLKIT_FOLDER, &search->system_folders},
    };
    struct command_line line = {0};
    command_line_add_words(&line, options);
    search->complete &= !line.words.failed && !c_has_hidden_inputs(options);
    struct text *waiting = NULL; // For the value in the next word.
    FOR_EACH_STRING (word, &line.words) {
        const char *value = word;
        for (size_t i = 0; i < COUNT_OF(known) && !waiting; i++) {
            if (text_starts_with(word, known[i].name)) {
                waiting = known[i].values;
                value += strlen(known[i].name);
                value += *value == '=';
            }
        }
        if (waiting && *value) {
            add(waiting, value);
            waiting = NULL;
        } else if (!waiting &&
                   (word[0] == '@' || text_starts_with(word, "-i") ||
                    text_starts_with(word, "-Wp,") || text_starts_with(word, "--include") ||
                    text_starts_with(word, "--options-file"))) {
            search->complete = false; // They may name other folders.
        }
    }
    command_line_free(&line);
}

/// For a compiler that does not report its headers.
static void add_usual_folders(struct search *search, const struct code *source)
{
    add(&search->folders, "."); // OpenCL compilers look here, for every include.
    if (search->forced_headers.size == 0 && !strstr(source->data, "include"))
        return;
    add(&search->system_folders, "/usr/local/include");
    add(&search->system_folders, "/usr/include");
    search->complete &=
        os_path_matches("/usr/include/*-linux-*", text_sink, &search->system_folders) == 0;
}

static anydsl_status_t find_all(struct search *search, const struct code *source)
{
    const struct header options = {.folder = ".", .is_own = true};
    FOR_EACH_STRING (name, &search->forced_headers)
        TRY(look_everywhere(search, &options,
                            (struct c_include){name, (int)strlen(name), .quoted = true}));
    const struct header kernel = {
        .text = source->data, .folder = source->directory, .is_own = true};
    return headers_walk(&search->headers, &kernel, look_everywhere, search);
}

anydsl_status_t includes_identify(const struct code *source, const char *options,
                                  struct text *identity, bool *complete)
{
    struct search search = {.complete = !c_has_hidden_inputs(source->data)};
    add(&search.folders, source->directory);
    read_options(&search, options);
    read_options(&search, source->flags);
    add_from_environment(&search, "CPATH");
    add_from_environment(&search, "C_INCLUDE_PATH");
    if (complete)
        add_usual_folders(&search, source);
    const anydsl_status_t status = find_all(&search, source);
    for (const struct header *header = NULL; (header = headers_next(&search.headers, header));) {
        text_printf(identity, "%s %" PRIx64 " %" PRIx64 "\n", header->path, header->hash[0],
                    header->hash[1]);
        if (header->is_own) {
            inputs_add(source->inputs, INPUT_FILE, header->path);
            search.complete &= !c_has_hidden_inputs(header->text);
        }
    }
    if (complete)
        *complete = search.complete && !search.folders.failed && !search.system_folders.failed &&
                    !search.forced_headers.failed;
    headers_free(&search.headers);
    text_free(&search.folders);
    text_free(&search.system_folders);
    text_free(&search.forced_headers);
    return status;
}

size_t includes_count_in(const char *source, const char *directory)
{
    size_t count = 0;
    struct c_include include;
    for (struct c_token token = c_include_start(source); c_include_next(&token, &include);) {
        char path[PATH_MAX];
        count += include.quoted && c_include_path(directory, include, path) &&
                 os_file_access(path, FILE_EXISTS) == 0;
    }
    return count;
}
