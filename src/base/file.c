#include "base/file.h"

#include "os/temporary.h"

#include <stdarg.h>

anydsl_status_t file_read(const char *path, size_t limit, struct text *contents)
{
    const int error = os_file_read(path, FILE_OF_ANYONE, limit, text_sink, contents);
    if (error == 0) {
        text_append(contents, "", 0);
        return text_status(contents);
    }
    if (error == EISDIR || error == EINVAL)
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is %s", path,
                    error == EISDIR ? "a folder (directory), not a file" : "not a regular file");
    if (error == EFBIG)
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is too large: the limit is %zu bytes", path,
                    limit);
    return fail(error == ENOENT || error == ENOTDIR ? ANYDSL_NOT_FOUND : ANYDSL_IO_ERROR,
                "cannot %s '%s': %s", error == EIO ? "read" : "open", path, strerror(error));
}

anydsl_status_t file_status(int error, const char *verb, const char *path)
{
    if (error == 0)
        return ANYDSL_OK;
    return fail(error == ENOMEM ? ANYDSL_OUT_OF_MEMORY : ANYDSL_IO_ERROR, "cannot %s '%s': %s",
                verb, path, strerror(error));
}

anydsl_status_t file_write(const char *path, const void *data, size_t size)
{
    return file_status(os_file_write(path, data, size), "write", path);
}

anydsl_status_t file_replace(const char *path, const void *data, size_t size, enum file_worth worth)
{
    return file_status(os_file_replace(path, data, size, worth), "write", path);
}

bool path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length >= 0 && length < PATH_MAX;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !path_last_separator(dot) ? dot + 1 : "";
}

char *path_directory(const char *path)
{
    const char *slash = path_last_separator(path);
    if (!slash)
        return strdup(".");
    const size_t length = (size_t)(slash - path);
    return strndup(path, length + (length < path_root_length(path)));
}

anydsl_status_t scratch_create(char **directory)
{
    char *made = temporary_folder(NULL);
    if (!made)
        return fail(errno == ENOMEM ? ANYDSL_OUT_OF_MEMORY : ANYDSL_IO_ERROR,
                    "cannot create a folder in %s: %s", TEMPORARY_PLACES, strerror(errno));
    *directory = made;
    return ANYDSL_OK;
}

void scratch_remove(char *directory)
{
    if (directory)
        temporary_folder_remove(directory);
}
