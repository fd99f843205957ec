#include "core/module/source.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "core/module/includes.h"
#include "core/module/registry.h"
#include "formats/c_include.h"

anydsl_status_t source_path_here(const char *file, struct text *path)
{
    char folder[PATH_MAX];
    if (path_is_absolute(file))
        text_append_string(path, file);
    else if (os_current_folder(folder) == 0)
        text_printf(path, "%s/%s", folder[1] ? folder : "", file);
    return text_status(path);
}

anydsl_status_t source_locate(const char *file, struct text *path)
{
    TRY(source_path_here(file, path));
    if (path_is_absolute(file) || (path->data && os_file_access(path->data, FILE_EXISTS) == 0))
        return ANYDSL_OK;
    text_free(path);
    char program[PATH_MAX];
    if (os_executable_path(program) == 0) {
        text_printf(path, "%.*s/%s", (int)(strrchr(program, '/') - program), program, file);
        if (path->failed || os_file_access(path->data, FILE_EXISTS) == 0)
            return text_status(path);
    }
    return fail(ANYDSL_NOT_FOUND,
                "file '%s' was not found in the current directory or beside the executable", file);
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

/// Makes `code` of the contents.
static anydsl_status_t interpret(const struct platform *platform, struct source *source)
{
    struct code *code = &source->code;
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
    return choose_directory(source);
}

static anydsl_status_t read_source(const struct platform *platform, struct source *source)
{
    struct code *code = &source->code;
    source->registered = registry_find_file(code->path, &source->contents).contents_version;
    source->is_from_disk = code->is_file = source->registered == 0;
    if (code->is_file)
        TRY(file_read(code->path, MAX_FILE_BYTES, &source->contents));
    return interpret(platform, source);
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

/// `names` has the path so far.
static anydsl_status_t set_names(struct source *source, const char *flags, const char *instance)
{
    struct text *names = &source->names;
    const size_t path_bytes = names->size + 1;
    text_printf(names, "%c%s", '\0', flags ? flags : "");
    if (instance)
        text_printf(names, " " INSTANCE_FLAG "\"%s\"", instance);
    TRY(text_status(names));
    source->code.path = names->data;
    source->code.flags = names->data + path_bytes;
    return ANYDSL_OK;
}

static anydsl_status_t open_request(const struct platform *platform, const anydsl_source_t *request,
                                    struct source *source)
{
    if (request->data || registry_find_file(request->name, NULL).version != 0)
        text_append_string(&source->names, request->name);
    else
        TRY(source_locate(request->name, &source->names));
    TRY(set_names(source, request->flags, NULL));
    if (!request->data)
        return read_source(platform, source);
    if (request->size > MAX_FILE_BYTES)
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is too large: the limit is %zu bytes",
                    request->name, (size_t)MAX_FILE_BYTES);
    text_append(&source->contents, request->data, request->size);
    return interpret(platform, source);
}

anydsl_status_t source_open(const struct platform *platform, const anydsl_source_t *request,
                            struct source *source)
{
    *source = (struct source){0};
    anydsl_status_t status = open_request(platform, request, source);
    const char *flags = source->code.flags;
    if (status == ANYDSL_OK && !source_needs_compile(source) && flags[strspn(flags, " \t\r\n")] &&
        (source->is_saved || source->code.format->kind == FORMAT_BINARY))
        status = fail(ANYDSL_INVALID_ARGUMENT, "'%s' is compiled already, and takes no flags",
                      request->name);
    if (status != ANYDSL_OK)
        source_free(source);
    return status;
}

anydsl_status_t source_add_instance(const struct source *original, const char *instance,
                                    struct source *source)
{
    if (strchr(instance, '"'))
        return fail(ANYDSL_NOT_FOUND, "the name of an instance cannot have quotation marks");
    *source = (struct source){.code = original->code, .directory = strdup(original->directory)};
    text_append(&source->contents, original->code.data, original->code.size);
    text_append_string(&source->names, original->code.path);
    source->code.data = source->contents.data;
    source->code.directory = source->directory;
    const anydsl_status_t status = source->contents.failed || !source->directory
                                       ? fail_memory()
                                       : set_names(source, original->code.flags, instance);
    if (status != ANYDSL_OK)
        source_free(source);
    return status;
}

void source_explain_failure(const struct source *source, anydsl_status_t status)
{
    error_set("cannot %s '%s': %s", source->is_saved ? "load" : "build", source->code.path,
              error_message());
    diagnostic_tag(status, source->saved.diagnostic_id);
}

void source_free(struct source *source)
{
    text_free(&source->contents);
    text_free(&source->names);
    text_free(&source->log);
    free(source->directory);
    free(source->inputs);
    source->directory = source->inputs = NULL;
}
