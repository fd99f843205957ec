#include "output.h"

#include "files.h"
#include "os/temporary.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/// The replacement that is being written.
static struct {
    FILE *file;
    char *temporary, *target;
} pending;

static _Noreturn void die_writing(const char *path)
{
    die("cannot write '%s': %s", path, strerror(errno));
}

/// As `look_at`, for the permissions, the owner and the links.
static bool status_of(const char *path, struct stat *info)
{
    const bool exists = stat(path, info) == 0;
    if (!exists && os_is_shortage(errno))
        die_writing(path);
    return exists;
}

void check_output(const char *path)
{
    if (!path)
        return;
    struct file_info info;
    const bool exists = look_at(path, &info);
    if (info.kind == FILE_FOLDER)
        die("cannot write '%s': %s", path, strerror(EISDIR));
    char *folder = path_beside(path, ".");
    if ((errno = os_file_access(exists ? path : folder, FILE_WRITABLE)))
        die_writing(path);
    free(folder);
}

static void drop_pending(void)
{
    if (pending.temporary)
        unlink(pending.temporary);
    free(pending.temporary);
    free(pending.target);
    memset(&pending, 0, sizeof pending);
}

/// Creates a file that `finish_replacement` renames to `path`, with that one's permissions, and
/// that is removed if the command dies before. The caller closes it. Both set `errno` if they fail.
static FILE *open_replacement(const char *path)
{
    static bool clears_up;
    if (!clears_up)
        at_death(drop_pending);
    clears_up = true;
    drop_pending();
    struct stat old;
    const bool exists = status_of(path, &old);
    pending.target = format_text("%s", path);
    if (!(pending.temporary = temporary_name(path)))
        die("out of memory");
    const int descriptor = open(pending.temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (descriptor < 0)
        return NULL;
    // Some file systems have no permissions.
    if ((exists && fchmod(descriptor, old.st_mode & ACCESSPERMS) != 0 && os_is_shortage(errno)) ||
        !(pending.file = fdopen(descriptor, "w")))
        die_writing(path);
    return pending.file;
}

static void flush(FILE *file, const char *path)
{
    if (ferror(file) || fflush(file) != 0 || (file == pending.file && fsync(fileno(file)) != 0))
        die_writing(path);
}

static bool finish_replacement(void)
{
    flush(pending.file, pending.target);
    if (rename(pending.temporary, pending.target) != 0)
        return false;
    free(pending.temporary);
    pending.temporary = NULL;
    drop_pending();
    return true;
}

/// The file that a new one may take the place of, for the caller to free. NULL for what must be
/// written in place: a pipe or a device, another's file, or an open file such as /dev/stdout.
static char *find_target(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0) {
        if (os_is_shortage(errno))
            die_writing(path);
        return format_text("%s", path);
    }
    const bool names_descriptor = S_ISLNK(info.st_mode) && (text_starts_with(path, "/dev/") ||
                                                            text_starts_with(path, "/proc/"));
    if (names_descriptor || !status_of(path, &info) || !S_ISREG(info.st_mode) ||
        info.st_uid != geteuid())
        return NULL;
    char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    if (!target && os_is_shortage(errno))
        die_writing(path);
    return target;
}

FILE *open_output(const char *path)
{
    char *target = find_target(path);
    FILE *file = target ? open_replacement(target) : NULL;
    // Writing in place is for a folder that takes no new file. A full disk would tear the old one.
    if (!file && (!target || !os_is_shortage(errno)))
        file = fopen(path, "we");
    if (!file)
        die_writing(path);
    free(target);
    return file;
}

void close_output(FILE *file, const char *path)
{
    if (file != pending.file) {
        flush(file, path);
    } else if (!finish_replacement()) {
        if (os_is_shortage(errno))
            die_writing(path);
        // A file that is mounted by itself, as into a container, cannot be replaced.
        const struct text contents = read_file(pending.temporary, SIZE_MAX);
        drop_pending();
        write_file(path, contents.data, contents.size);
        free(contents.data);
    }
    if (file != stdout && fclose(file) != 0)
        die_writing(path);
}

void replace_file(const char *path, const void *data, size_t size)
{
    char *target = realpath(path, NULL);
    FILE *file = target ? open_replacement(target) : NULL;
    if (!file || fwrite(data, 1, size, file) != size || !finish_replacement() || fclose(file) != 0)
        die_writing(path);
    free(target);
}

void write_file(const char *path, const void *data, size_t size)
{
    if ((errno = os_file_write(path, data, size)))
        die_writing(path);
}

void write_linked_output(const char *path, const void *data, size_t size)
{
    struct stat info;
    if (status_of(path, &info) && info.st_nlink > 1) {
        write_file(path, data, size);
        return;
    }
    FILE *file = open_output(path);
    fwrite(data, 1, size, file);
    close_output(file, path);
}
