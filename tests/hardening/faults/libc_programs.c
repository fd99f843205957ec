// The calls into libc that the command and the JIT make, and the library does not.
#include "hardening/faults/wrap.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

// ---- Streams ------------------------------------------------------------------------------------

// The linker cannot reach the system calls inside libc's streams, so these are made of callbacks.

enum { MAX_DESCRIPTORS = 256 };

static FILE *streams[MAX_DESCRIPTORS]; // A stream's cookie is its place in here.

ssize_t __wrap_read(int file, void *data, size_t size);
ssize_t __wrap_write(int file, const void *data, size_t size);
off_t __wrap_lseek(int file, off_t offset, int origin);
int __wrap_close(int file);

static int descriptor_of(void *cookie)
{
    return (int)((FILE **)cookie - streams);
}

static ssize_t read_stream(void *cookie, char *data, size_t size)
{
    return __wrap_read(descriptor_of(cookie), data, size);
}

static ssize_t write_stream(void *cookie, const char *data, size_t size)
{
    const ssize_t written = __wrap_write(descriptor_of(cookie), data, size);
    return written < 0 ? 0 : written;
}

static int seek_stream(void *cookie, off64_t *offset, int origin)
{
    *offset = __wrap_lseek(descriptor_of(cookie), *offset, origin);
    return *offset < 0 ? -1 : 0;
}

static int close_stream(void *cookie)
{
    *(FILE **)cookie = NULL;
    return __wrap_close(descriptor_of(cookie));
}

FILE *stream_over(int file, const char *mode)
{
    const cookie_io_functions_t functions = {read_stream, write_stream, seek_stream, close_stream};
    if (file >= MAX_DESCRIPTORS)
        abort();
    return file < 0 ? NULL : (streams[file] = fopencookie(&streams[file], mode, functions));
}

WRAP(fopen, FILE *, const char *path, const char *mode)
{
    const int flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
    if (FAILS(FAULT_FILE, EMFILE))
        return NULL;
    return stream_over(open(path, flags | O_CLOEXEC, DEFFILEMODE), mode);
}

WRAP(fdopen, FILE *, int file, const char *mode)
{
    return FAILS(FAULT_MEMORY, ENOMEM) ? NULL : stream_over(file, mode);
}

WRAP(fileno, int, FILE *stream)
{
    for (int file = 0; file < MAX_DESCRIPTORS; file++)
        if (streams[file] == stream)
            return file;
    return fileno(stream);
}

// clang-format off
REFUSABLE(fopencookie, FILE *, (void *cookie, const char *mode, cookie_io_functions_t functions),
          (cookie, mode, functions), FAULT_MEMORY, ENOMEM, NULL)
// Without memory for the line, these leave the stream's error flag alone.
REFUSABLE(getline, ssize_t, (char **line, size_t *size, FILE *stream), (line, size, stream),
          FAULT_MEMORY, ENOMEM, -1)
REFUSABLE(__getdelim, ssize_t, (char **line, size_t *size, int end, FILE *stream),
          (line, size, end, stream), FAULT_MEMORY, ENOMEM, -1)

// ---- Files --------------------------------------------------------------------------------------

REFUSABLE(fchmod, int, (int file, mode_t mode), (file, mode), FAULT_FILE, EIO, -1)
REFUSABLE(lstat, int, (const char *path, struct stat *info), (path, info), FAULT_FILE, EIO, -1)
// clang-format on

// ---- Processes ----------------------------------------------------------------------------------

// clang-format off
REFUSABLE(at_quick_exit, int, (void (*run)(void)), (run), FAULT_MEMORY, ENOMEM, -1)
REFUSABLE(setenv, int, (const char *name, const char *value, int replace), (name, value, replace),
          FAULT_MEMORY, ENOMEM, -1)
REFUSABLE(posix_spawn, int,
          (pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
           const posix_spawnattr_t *attributes, char *const *words, char *const *environment),
          (child, program, actions, attributes, words, environment), FAULT_THREAD, EAGAIN, EAGAIN)
REFUSABLE(poll, int, (struct pollfd *files, nfds_t count, int ms), (files, count, ms),
          FAULT_MEMORY, ENOMEM, -1)
REFUSABLE(recv, ssize_t, (int file, void *data, size_t size, int flags), (file, data, size, flags),
          FAULT_MEMORY, ENOMEM, -1)
// clang-format on
