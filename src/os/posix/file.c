#include "os/file.h"

#include "os/clock.h"
#include "os/temporary.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOR_ANYONE = 0666 }; // The umask takes from it.

static int error_of(int result)
{
    return result < 0 ? errno : 0;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec);
}

static enum file_kind kind_of(const struct stat *status)
{
    struct stat null;
    if (S_ISCHR(status->st_mode) &&
        (stat("/dev/null", &null) != 0 || null.st_rdev == status->st_rdev))
        return FILE_NULL_DEVICE;
    if (S_ISDIR(status->st_mode))
        return FILE_FOLDER;
    return S_ISREG(status->st_mode) ? FILE_REGULAR : FILE_OTHER;
}

int os_file_info(const char *path, struct file_info *info)
{
    struct stat status;
    *info = (struct file_info){0};
    if (stat(path, &status) != 0)
        return errno;
    *info = (struct file_info){.kind = kind_of(&status),
                               .size = (uint64_t)status.st_size,
                               .modified_ns = nanoseconds(status.st_mtim),
                               .changed_ns = nanoseconds(status.st_ctim),
                               .volume = status.st_dev,
                               .number = status.st_ino};
    return 0;
}

int os_file_access(const char *path, unsigned uses)
{
    _Static_assert(FILE_RUNNABLE == X_OK && FILE_WRITABLE == W_OK && FILE_READABLE == R_OK, "");
    return error_of(access(path, (int)uses));
}

static int read_all(int file, enum file_owner owner, size_t limit, os_sink *sink, void *context)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if (owner == FILE_OF_THIS_USER &&
        (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH)))
        return EPERM;
    // Files under /proc state no size, and any file may grow while it is read.
    for (size_t total = 0; total <= limit && (uint64_t)status.st_size <= limit;) {
        char piece[16384];
        const ssize_t size = read(file, piece, sizeof piece);
        if (size < 0 && errno == EINTR)
            continue;
        if (size <= 0)
            return error_of((int)size);
        sink(context, piece, (size_t)size);
        total += (size_t)size;
        if (total == (uint64_t)status.st_size && (size_t)size < sizeof piece)
            return 0;
    }
    return EFBIG;
}

int os_file_read(const char *path, enum file_owner owner, size_t limit, os_sink *sink,
                 void *context)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK |
                                    (owner == FILE_OF_THIS_USER ? O_NOFOLLOW : 0));
    if (file < 0)
        return errno;
    const int error = read_all(file, owner, limit, sink, context);
    close(file);
    return error;
}

static int write_all(int file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0)
            done += (size_t)written;
    }
    return 0;
}

/// Takes the result of a failed `open` too.
static int write_and_close(int file, const void *data, size_t size, bool sync)
{
    if (file < 0)
        return errno;
    int error = write_all(file, data, size);
    if (error == 0 && sync)
        error = error_of(fsync(file));
    return close(file) != 0 && error == 0 ? errno : error;
}

int os_file_write(const char *path, const void *data, size_t size)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FOR_ANYONE);
    return write_and_close(file, data, size, false);
}

int os_file_replace(const char *path, const void *data, size_t size, enum file_worth worth)
{
    char real[PATH_MAX];
    if (worth == FILE_PRECIOUS) {
        struct stat status;
        const bool exists = stat(path, &status) == 0;
        if (exists && !S_ISREG(status.st_mode))
            return os_file_write(path, data, size);
        if (exists && realpath(path, real))
            path = real;
        else if (os_is_shortage(errno))
            return errno; // It may be a link or a device, which must not be replaced.
    }
    char *temporary = temporary_name(path);
    if (!temporary)
        return ENOMEM;
    const int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          worth == FILE_PRECIOUS ? FOR_ANYONE : S_IRUSR | S_IWUSR);
    int error = write_and_close(file, data, size, worth == FILE_PRECIOUS);
    if (error == 0)
        error = error_of(rename(temporary, path));
    if (error != 0 && file >= 0)
        unlink(temporary);
    free(temporary);
    return error;
}

void os_file_touch(const char *path)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

static bool has_lost_name(int file, const char *path)
{
    struct stat own;
    struct stat named;
    if (stat(path, &named) != 0)
        return errno == ENOENT;
    return fstat(file, &own) == 0 && own.st_ino != named.st_ino;
}

int os_file_open_locked(const char *path, os_file_t *file)
{
    // Opening a pipe would wait for its reader.
    *file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, FOR_ANYONE);
    if (*file < 0)
        return errno == ENXIO ? EINVAL : errno;
    // Some file systems have no locks.
    if (flock(*file, LOCK_EX | LOCK_NB) == 0 ? !has_lost_name(*file, path) : errno != EWOULDBLOCK)
        return 0;
    close(*file);
    return EBUSY;
}

int os_file_write_at(os_file_t file, uint64_t offset, const void *data, size_t size)
{
    return lseek(file, (off_t)offset, SEEK_SET) < 0 ? errno : write_all(file, data, size);
}

int os_file_truncate(os_file_t file, uint64_t size)
{
    return error_of(ftruncate(file, (off_t)size));
}

int os_file_open_in_memory(const void *data, size_t size, char path[PATH_MAX], os_file_t *file)
{
    *file = memfd_create("anydsl", MFD_CLOEXEC);
    if (*file < 0)
        return errno;
    snprintf(path, PATH_MAX, "/proc/self/fd/%d", *file);
    const int error = write_all(*file, data, size);
    if (error != 0)
        close(*file);
    return error;
}

int os_file_open_alias(const char *folder, char alias[PATH_MAX], os_file_t *file)
{
    *file = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (*file < 0)
        return errno;
    snprintf(alias, PATH_MAX, "/proc/self/fd/%d", *file);
    return 0;
}

void os_file_close(os_file_t file)
{
    close(file);
}
