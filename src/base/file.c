#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static anydsl_status_t read_open_file(int descriptor, const char *path, size_t limit,
                                      struct text *contents)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return fail(ANYDSL_IO_ERROR, "cannot read '%s': %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is %s", path,
                    S_ISDIR(info.st_mode) ? "a folder (directory), not a file"
                                          : "not a regular file");

    // Files under /proc state no size, and any file may grow while it is read.
    for (size_t total = 0; total <= limit && (uint64_t)info.st_size <= limit;) {
        char piece[16384];
        ssize_t size = read(descriptor, piece, sizeof piece);
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return fail(ANYDSL_IO_ERROR, "cannot read '%s': %s", path, strerror(errno));
        text_append(contents, piece, (size_t)size);
        if (size == 0 || contents->failed)
            return text_status(contents);
        total += (size_t)size;
    }
    return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is too large: the limit is %zu bytes", path, limit);
}

anydsl_status_t file_read(const char *path, size_t limit, struct text *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        int error = errno;
        return fail(error == ENOENT || error == ENOTDIR ? ANYDSL_NOT_FOUND : ANYDSL_IO_ERROR,
                    "cannot open '%s': %s", path, strerror(error));
    }
    anydsl_status_t status = read_open_file(descriptor, path, limit, contents);
    close(descriptor);
    return status;
}

bool file_write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

anydsl_status_t file_write(const char *path, const void *data, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int error = descriptor >= 0 && file_write_all(descriptor, data, size) ? 0 : errno;
    if (descriptor >= 0 && close(descriptor) != 0 && error == 0)
        error = errno;
    if (error != 0)
        return fail(ANYDSL_IO_ERROR, "cannot write '%s': %s", path, strerror(error));
    return ANYDSL_OK;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

char *path_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return strdup(".");
    return strndup(path, slash == path ? 1 : (size_t)(slash - path));
}

anydsl_status_t scratch_create(char **directory)
{
    const char *parents[] = {secure_getenv("TMPDIR"), "/tmp"};
    int error = 0;
    for (size_t i = parents[0] && parents[0][0] == '/' ? 0 : 1; i < 2; i++) {
        char *path = NULL;
        if (asprintf(&path, "%s/anydsl-XXXXXX", parents[i]) < 0)
            return fail_memory();
        if (mkdtemp(path)) {
            *directory = path;
            return ANYDSL_OK;
        }
        error = errno;
        free(path);
    }
    return fail(ANYDSL_IO_ERROR, "cannot create a folder in $TMPDIR or /tmp: %s", strerror(error));
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

void scratch_remove(char *directory)
{
    enum { OPEN_FOLDERS = 4 };
    if (directory)
        nftw(directory, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(directory);
}
