#include "core/module/source.h"

#include "base/file.h"
#include "base/fork.h"
#include "base/map.h"
#include "core/module/includes.h"
#include "core/module/registry.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/// Where a relative name was last loaded from.
struct origin {
    char *path;
    UT_hash_handle hh;
    char name[];
};

static struct leaf_lock origins_lock;
static struct origin *origins;

void source_remember(const char *file, const char *path)
{
    leaf_lock(&origins_lock);
    struct origin *origin = NULL;
    HASH_FIND_STR(origins, file, origin);
    if (!origin)
        MAP_ADD_NAMED(origins, origin, file);
    char *copy = origin ? strdup(path) : NULL;
    if (copy) {
        free(origin->path);
        origin->path = copy;
    }
    leaf_unlock(&origins_lock);
}

static bool recall(const char *file, struct text *path)
{
    leaf_lock(&origins_lock);
    struct origin *origin = NULL;
    HASH_FIND_STR(origins, file, origin);
    bool found = origin && origin->path;
    if (found)
        text_append_string(path, origin->path);
    leaf_unlock(&origins_lock);
    return found;
}

static bool find_in(const char *directory, const char *file, struct text *path)
{
    text_printf(path, "%s/%s", strcmp(directory, "/") == 0 ? "" : directory, file);
    if (path->failed || access(path->data, F_OK) == 0)
        return true;
    text_free(path);
    return false;
}

static bool find_beside_executable(const char *file, struct text *path)
{
    char executable[PATH_MAX] = "";
    ssize_t length = readlink("/proc/self/exe", executable, sizeof executable - 1);
    char *slash = length > 0 ? strrchr(executable, '/') : NULL;
    if (!slash)
        return false;
    *slash = '\0';
    return find_in(executable, file, path);
}

anydsl_status_t source_locate(const char *file, struct text *path)
{
    char directory[PATH_MAX];
    if (file[0] == '/')
        text_append_string(path, file);
    else if (!(getcwd(directory, sizeof directory) && find_in(directory, file, path)) &&
             !recall(file, path) && !find_beside_executable(file, path))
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

static bool starts_with(const struct text *text, const char *prefix)
{
    return text->size >= strlen(prefix) && memcmp(text->data, prefix, strlen(prefix)) == 0;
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
    if (starts_with(contents, "\xFF\xFE") || starts_with(contents, "\xFE\xFF") ||
        memchr(contents->data, '\0', contents->size))
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is UTF-16 or binary: save it as UTF-8",
                    code->path);
    const char *start = text_skip_byte_order_mark(contents->data);
    if (*start == '\0')
        return fail_empty(source);

    struct text normal = {0};
    if (code->format->kind == FORMAT_C_SOURCE) {
        text_append_string(&normal, "#line 1 ");
        text_append_c_literal(&normal, code->path);
        text_append_string(&normal, "\n");
    }
    for (const char *at = start; *at;) {
        size_t length = strcspn(at, "\r\n");
        text_append(&normal, at, length);
        text_append_string(&normal, "\n");
        at += length;
        at += *at == '\r';
        at += *at == '\n';
    }
    text_free(contents);
    *contents = normal;
    return text_status(contents);
}

/// The file's own folder. For a link, that of its target if more of its includes are there. NULL
/// without memory.
static char *include_directory(const struct source *source, bool *is_own)
{
    char *own = path_directory(source->code.path);
    *is_own = true;
    if (!own || source->code.format->kind != FORMAT_C_SOURCE)
        return own;
    char *real = realpath(source->code.path, NULL);
    if (!real && errno != ENOMEM)
        return own;
    char *other = real ? path_directory(real) : NULL;
    const char *text = source->contents.data;
    const bool keeps_own = other && (strcmp(own, other) == 0 || includes_count_in(text, other) <=
                                                                    includes_count_in(text, own));
    *is_own = keeps_own;
    free(real);
    free(keeps_own ? other : own);
    return keeps_own ? own : other;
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

    bool is_own = false;
    source->directory = include_directory(source, &is_own);
    if (!source->directory)
        return fail_memory();
    code->directory = source->directory;
    code->data = source->contents.data;
    code->size = source->contents.size;
    code->is_file = !registered && is_own;
    return ANYDSL_OK;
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
