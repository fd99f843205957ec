// Files that the command writes for the user, whole or not at all.
#include "support.h"

#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/// The output that is open, if it goes to a temporary file first. There is one at a time.
static struct {
    FILE *file;
    char *temporary, *target;
} pending;

static _Noreturn void die_writing(const char *path)
{
    const int error = errno;
    if (pending.temporary)
        unlink(pending.temporary);
    die("cannot write '%s': %s", path, strerror(error));
}

FILE *open_replacement(const char *path, char **temporary)
{
    *temporary = temporary_name(path);
    if (!*temporary)
        die("out of memory");
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const int descriptor = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
}

/// The file that a new one may take the place of, for the caller to free. NULL for what must be
/// written in place: a pipe or a device, another's file, or an open file such as /dev/stdout.
static char *find_target(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return format_text("%s", path);
    const bool names_descriptor =
        S_ISLNK(info.st_mode) && (strncmp(path, "/dev/", strlen("/dev/")) == 0 ||
                                  strncmp(path, "/proc/", strlen("/proc/")) == 0);
    const bool is_own_file = stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
                             info.st_uid == geteuid() && access(path, W_OK) == 0;
    return is_own_file && !names_descriptor ? realpath(path, NULL) : NULL;
}

static void forget_pending(void)
{
    free(pending.temporary);
    free(pending.target);
    memset(&pending, 0, sizeof pending);
}

FILE *open_output(const char *path)
{
    pending.target = find_target(path);
    if (pending.target && (pending.file = open_replacement(pending.target, &pending.temporary)))
        return pending.file;
    forget_pending();
    FILE *file = fopen(path, "we");
    if (!file)
        die_writing(path);
    return file;
}

void close_output(FILE *file, const char *path)
{
    const bool replaces = file == pending.file;
    if (ferror(file) || fflush(file) != 0 || (replaces && fsync(fileno(file)) != 0) ||
        (file != stdout && fclose(file) != 0))
        die_writing(path);
    if (!replaces)
        return;
    // A file that is mounted by itself, as into a container, cannot be replaced.
    if (rename(pending.temporary, pending.target) != 0) {
        const struct bytes contents = read_file(pending.temporary, SIZE_MAX);
        unlink(pending.temporary);
        write_file(path, contents.data, contents.size);
        free(contents.data);
    }
    forget_pending();
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        die_writing(path);
}
