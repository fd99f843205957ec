#include "core/module/source.h"

#include "base/file.h"
#include "core/module/includes.h"
#include "core/module/registry.h"
#include "formats/c_include.h"

/// Appends the path of `file` in the first `length` characters of `folder`, if it is there.
static bool find_in(const char *folder, size_t length, const char *file, struct text *path)
{
    text_printf(path, "%.*s/%s", length > 1 ? (int)length : 0, folder, file);
    if (path->failed || os_file_access(path->data, FILE_EXISTS) == 0)
        return true;
    text_free(path);
    return false;
}

anydsl_status_t source_locate(const char *file, struct text *path)
{
    char base[PATH_MAX];
    const bool is_absolute = path_is_absolute(file);
    if (!is_absolute && os_current_folder(base) == 0 && find_in(base, strlen(base), file, path))
        return text_status(path);
    const char *known = is_absolute ? file : registry_last_path(file);
    if (known)
        text_append_string(path, known);
    else if (os_executable_path(base) != 0 ||
             !find_in(base, (size_t)(strrchr(base, '/') - base), file, path))
        return fail(ANYDSL_NOT_FOUND,
                    "file '%s' was not found in the current directory or beside the executable",
                    file);
    return text_status(path);
}

const struct format *source_format(const struct platform *platform, const char *extension)
{
    for (const struct format *format = platform->formats; format->extension; format++)
        if (strcasecmp(extension, format->extension) == 0)
            return format;
    return NULL;
}

static anydsl_status_t find_format(const struct platform *platform, const char *path,
                                   const struct format **result)
{
    *result = source_format(platform, path_extension(path));
    if (*result)
        return ANYDSL_OK;
    struct text known = {0};
    for (const struct format *format = platform->formats; format->extension; format++)
        text_printf(&known, " .%s", format->extension);
    error_set("the extension of '%s' is not one that this device takes:%s", path,
              text_string(&known));
    text_free(&known);
    return ANYDSL_UNSUPPORTED;
}

static anydsl_status_t fail_empty(struct source *source)
{
    source->is_empty = true;
    return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is empty", source->code.path);
}

/// Makes text the same for every compiler, however an editor saved it.
static anydsl_status_t normalize_text(struct source *source)
{
    const struct code *code = &source->code;
    struct text *contents = &source->contents;
    // Tools that embed a file often count its terminator.
    while (contents->size > 0 && contents->data[contents->size - 1] == '\0')
        contents->size--;
    if (text_starts_with(contents->data, "\xFF\xFE") ||
        text_starts_with(contents->data, "\xFE\xFF") ||
        memchr(contents->data, '\0', contents->size))
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is UTF-16 or binary: save it as UTF-8",
                    code->path);
    c_normalize(contents);
    if (contents->size == 0)
        return fail_empty(source);

    struct text normal = {0};
    if (code->format->kind == FORMAT_C_SOURCE) {
        text_append_string(&normal, "#line 1 ");
        text_append_c_literal(&normal, code->path);
        text_append_string(&normal, "\n");
    }
    text_append(&normal, contents->data, contents->size);
    if (contents->data[contents->size - 1] != '\n')
        text_append_string(&normal, "\n");
    text_free(contents);
    *contents = normal;
    return text_status(contents);
}

/// The file's own folder. For a link, that of its target if more of its includes are there.
static anydsl_status_t choose_directory(struct source *source)
{
    struct code *code = &source->code;
    code->directory = source->directory = path_directory(code->path);
    if (!source->directory)
        return fail_memory();
    char real[PATH_MAX];
    const int error =
        code->format->kind == FORMAT_C_SOURCE ? os_path_real(code->path, real) : ENOENT;
    if (error != 0)
        return error == ENOMEM ? fail_memory() : ANYDSL_OK;
    *strrchr(real, '/') = '\0';
    if (strcmp(real, code->directory) == 0 ||
        includes_count_in(code->data, real) <= includes_count_in(code->data, code->directory))
        return ANYDSL_OK;
    free(source->directory);
    code->directory = source->directory = strdup(*real ? real : "/");
    code->is_file = false;
    return source->directory ? ANYDSL_OK : fail_memory();
}

static anydsl_status_t read_source(const struct platform *platform, struct source *source)
{
    struct code *code = &source->code;
    bool registered = registry_find_file(code->path, &source->contents) != 0;
    if (!registered)
        TRY(file_read(code->path, MAX_FILE_BYTES, &source->contents));
    TRY(text_status(&source->contents));
    if (source->contents.size == 0)
        return fail_empty(source);
    source->is_saved = container_recognize(&source->contents);
    if (source->is_saved) {
        anydsl_status_t status = container_read(&source->contents, &source->saved);
        return status == ANYDSL_OK
                   ? status
                   : fail(status, "cannot load '%s': %s", code->path, error_message());
    }
    TRY(find_format(platform, code->path, &code->format));
    if (code->format->kind != FORMAT_BINARY)
        TRY(normalize_text(source));
    code->data = source->contents.data;
    code->size = source->contents.size;
    code->is_file = !registered;
    return choose_directory(source);
}

anydsl_status_t source_read(const struct platform *platform, const char *path,
                            struct source *source)
{
    *source = (struct source){.code = {.path = path, .flags = ""}};
    anydsl_status_t status = read_source(platform, source);
    if (status != ANYDSL_OK)
        source_free(source);
    return status;
}

void source_free(struct source *source)
{
    text_free(&source->contents);
    free(source->directory);
    free(source->inputs);
    source->directory = source->inputs = NULL;
}
