#include "platforms/opencl/options.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/process.h"
#include "formats/c_include.h"
#include "os/file.h"
#include "os/path.h"

#define NEEDS_QUOTES " \t\n\v\f\r\"'\\"

struct opencl_folder {
    struct opencl_folder *next;
    bool has_alias;
    os_file_t alias;
    char name[PATH_MAX]; // For the driver.
    char given[];
};

bool opencl_wants_fast_math(void)
{
    return environment_flag("ANYDSL_FAST_MATH", false);
}

static bool may_include(const struct code *code, const char *source)
{
    return strstr(source, "include") || strstr(code->flags, "include") ||
           c_has_hidden_inputs(source);
}

/// An unusual folder gets an alias. Drivers would seek a relative one beside their own copy of the
/// source first.
static anydsl_status_t add_folder(struct opencl_options *options, const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-";
    struct opencl_folder *folder = calloc(1, sizeof *folder + strlen(path) + 1);
    if (!folder)
        return fail_memory();
    memcpy(folder->given, path, strlen(path) + 1);
    folder->next = options->folders;
    options->folders = folder;

    char absolute[PATH_MAX];
    const int error = path_is_absolute(path) ? -1 : os_path_real(path, absolute);
    if (error == ENOMEM)
        return fail_memory();
    path = error == 0 ? absolute : path;
    const bool is_plain = path[0] && path[strspn(path, plain)] == '\0';
    folder->has_alias = !is_plain && os_file_open_alias(path, folder->name, &folder->alias) == 0;
    if (!folder->has_alias)
        text_copy(folder->name, sizeof folder->name, is_plain ? path : ".");
    text_printf(&options->words, " -I %s", folder->name);
    return ANYDSL_OK;
}

static void add_definition(struct opencl_options *options, const char *definition)
{
    if (!strpbrk(definition, NEEDS_QUOTES)) {
        text_printf(&options->words, " -D %s", definition);
        return;
    }
    // As for a compiler, it ends with its first line. The comment keeps a backslash from the end.
    const size_t name = strcspn(definition, "=\r\n");
    const char *value = definition[name] == '=' ? definition + name + 1 : "1";
    text_printf(&options->definitions, "#define %.*s %.*s /**/\n", (int)name, definition,
                (int)strcspn(value, "\r\n"), value);
}

static anydsl_status_t add_flags(struct opencl_options *options, const struct text *flags)
{
    char option = '\0'; // 'D' or 'I', while its value is still to come.
    FOR_EACH_STRING (word, flags) {
        const char *value = word;
        if (!option && (text_starts_with(word, "-D") || text_starts_with(word, "-I"))) {
            option = word[1];
            value += 2;
            if (!value[0])
                continue;
        }
        if (option == 'I')
            TRY(add_folder(options, value));
        else if (option == 'D' && value[0])
            add_definition(options, value);
        else if (option)
            break;
        else
            text_printf(&options->words, strchr(word, ' ') ? " \"%s\"" : " %s", word);
        option = '\0';
    }
    // PoCL would crash.
    return option ? fail(ANYDSL_COMPILE_FAILED, "the flag -%c has no value", option) : ANYDSL_OK;
}

anydsl_status_t opencl_make_options(const struct code *code, const char *source,
                                    struct opencl_options *options)
{
    const struct opencl_device *device = code->device;
    text_append_string(&options->words, "-cl-kernel-arg-info");
    // Unless it is told otherwise, OpenCL lets float division and square roots be off by some bits.
    if (opencl_wants_fast_math())
        text_append_string(&options->words, " -cl-fast-relaxed-math");
    else if (device->rounds_correctly)
        text_append_string(&options->words, " -cl-fp32-correctly-rounded-divide-sqrt");
    if (source && !strstr(code->flags, "-cl-std="))
        text_printf(&options->words, " %s", device->language_option);
    // Only where it is needed, since drivers keep caches too, whose keys have the options in them.
    if (source && may_include(code, source)) {
        TRY(add_folder(options, code->directory));
        options->folder = options->folders->name;
    }
    struct command_line flags = {0};
    command_line_add_words(&flags, code->flags);
    const anydsl_status_t status =
        flags.words.failed ? fail_memory() : add_flags(options, &flags.words);
    command_line_free(&flags);
    TRY(status);
    TRY(text_status(&options->definitions));
    return text_status(&options->words);
}

void opencl_free_options(struct opencl_options *options)
{
    for (struct opencl_folder *next = NULL; options->folders; options->folders = next) {
        next = options->folders->next;
        if (options->folders->has_alias)
            os_file_close(options->folders->alias);
        free(options->folders);
    }
    text_free(&options->words);
    text_free(&options->definitions);
}

static const struct opencl_folder *find_alias(const struct opencl_options *options, const char *at)
{
    for (const struct opencl_folder *folder = options->folders; folder; folder = folder->next)
        if (strcmp(folder->name, ".") != 0 && text_starts_with(at, folder->name) &&
            at[strlen(folder->name)] == '/')
            return folder;
    return NULL;
}

void opencl_translate_log(const struct opencl_options *options, const struct code *code,
                          const char *log, struct text *translated)
{
    // What Oclgrind and rusticl call the source. They ignore the `#line` at the top.
    static const char unnamed[] = "input.cl:";
    long added_lines = 1;
    for (const char *at = text_string(&options->definitions); *at; at++)
        added_lines += *at == '\n';
    for (const char *at = log; *at;) {
        const struct opencl_folder *folder = find_alias(options, at);
        if (folder) {
            text_append_string(translated, folder->given);
            at += strlen(folder->name);
        } else if ((at == log || at[-1] == '\n' || at[-1] == ' ') &&
                   text_starts_with(at, unnamed)) {
            char *end = NULL;
            const long line = strtol(at + strlen(unnamed), &end, 10);
            text_printf(translated, "%s:%ld", code->path,
                        line > added_lines ? line - added_lines : 0);
            at = end;
        } else {
            text_append(translated, at++, 1);
        }
    }
}
