// Goes once its callers use os/file.h.
#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

anydsl_status_t file_read_open(int descriptor, const char *path, size_t limit,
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
