// The library's calls into libc, which the linker sends here.
#include "hardening/faults/compilers.h"
#include "hardening/faults/wrap.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

// ---- Memory -------------------------------------------------------------------------------------

static void *counted(void *block)
{
    resources_held[HEAP_BLOCKS] += block != NULL;
    return block;
}

#define ALLOCATE(call) (FAILS(FAULT_MEMORY, ENOMEM) ? NULL : counted(call))

WRAP(free, void, void *block)
{
    resources_held[HEAP_BLOCKS] -= block != NULL;
    free(block);
}

WRAP(malloc, void *, size_t size)
{
    return ALLOCATE(malloc(size));
}

WRAP(calloc, void *, size_t count, size_t size)
{
    return ALLOCATE(calloc(count, size));
}

WRAP(aligned_alloc, void *, size_t alignment, size_t size)
{
    return ALLOCATE(aligned_alloc(alignment, size));
}

WRAP(strdup, char *, const char *text)
{
    return ALLOCATE(strdup(text));
}

WRAP(strndup, char *, const char *text, size_t length)
{
    return ALLOCATE(strndup(text, length));
}

WRAP(realpath, char *, const char *path, char *buffer)
{
    if (buffer)
        return FAILS(FAULT_FILE, EIO) ? NULL : realpath(path, buffer);
    return ALLOCATE(realpath(path, NULL));
}

WRAP(getcwd, char *, char *buffer, size_t size)
{
    if (buffer)
        return FAILS(FAULT_FILE, ENOENT) ? NULL : getcwd(buffer, size);
    return ALLOCATE(getcwd(NULL, size));
}

WRAP(realloc, void *, void *block, size_t size)
{
    if (!block)
        return ALLOCATE(malloc(size));
    return FAILS(FAULT_MEMORY, ENOMEM) ? NULL : realloc(block, size);
}

WRAP(reallocarray, void *, void *block, size_t count, size_t size)
{
    if (!block)
        return ALLOCATE(reallocarray(NULL, count, size));
    return FAILS(FAULT_MEMORY, ENOMEM) ? NULL : reallocarray(block, count, size);
}

WRAP(posix_memalign, int, void **block, size_t alignment, size_t size)
{
    const int error = FAILS(FAULT_MEMORY, ENOMEM) ? ENOMEM : posix_memalign(block, alignment, size);
    resources_held[HEAP_BLOCKS] += error == 0;
    return error;
}

WRAP(vasprintf, int, char **text, const char *format, va_list arguments)
{
    const int length = FAILS(FAULT_MEMORY, ENOMEM) ? -1 : vasprintf(text, format, arguments);
    resources_held[HEAP_BLOCKS] += length >= 0;
    return length;
}

WRAP(asprintf, int, char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

// These two are what _FORTIFY_SOURCE makes of the two above.
WRAP(__vasprintf_chk, int, char **text, int level, const char *format, va_list arguments)
{
    (void)level;
    return __wrap_vasprintf(text, format, arguments);
}

WRAP(__asprintf_chk, int, char **text, int level, const char *format, ...)
{
    (void)level;
    va_list arguments;
    va_start(arguments, format);
    const int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WRAP(mmap, void *, void *address, size_t size, int access, int flags, int file, off_t offset)
{
    void *mapped =
        FAILS(FAULT_MEMORY, ENOMEM) ? MAP_FAILED : mmap(address, size, access, flags, file, offset);
    resources_held[MAPPINGS] += mapped != MAP_FAILED;
    return mapped;
}

WRAP(munmap, int, void *address, size_t size)
{
    resources_held[MAPPINGS]--;
    return munmap(address, size);
}

REFUSABLE(mprotect, int, (void *address, size_t size, int access), (address, size, access),
          FAULT_MEMORY, ENOMEM, -1)
REFUSABLE(pthread_getattr_np, int, (pthread_t thread, pthread_attr_t *attributes),
          (thread, attributes), FAULT_MEMORY, ENOMEM, ENOMEM)

// The handlers are left out, so that a forked child goes on with its parent's devices.
WRAP(pthread_atfork, int, void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
    return FAILS(FAULT_MEMORY, ENOMEM) ? ENOMEM : 0;
}

// clang-format off
REFUSABLE(atexit, int, (void (*run)(void)), (run), FAULT_MEMORY, ENOMEM, -1)
REFUSABLE(newlocale, locale_t, (int mask, const char *name, locale_t base), (mask, name, base),
          FAULT_MEMORY, ENOMEM, (locale_t)0)
REFUSABLE(pthread_setspecific, int, (pthread_key_t key, const void *value), (key, value),
          FAULT_MEMORY, ENOMEM, ENOMEM)

// ---- Threads ------------------------------------------------------------------------------------

REFUSABLE(pthread_key_create, int, (pthread_key_t *key, void (*destroy)(void *)), (key, destroy),
          FAULT_THREAD, EAGAIN, EAGAIN)
REFUSABLE(sched_getaffinity, int, (pid_t id, size_t size, cpu_set_t *cpus), (id, size, cpus),
          FAULT_THREAD, EPERM, -1)
REFUSABLE(sched_setaffinity, int, (pid_t id, size_t size, const cpu_set_t *cpus), (id, size, cpus),
          FAULT_THREAD, EPERM, -1)
// clang-format on

struct start {
    void *(*run)(void *);
    void *argument;
};

static void *run_counted(void *allocated)
{
    const struct start start = *(struct start *)allocated;
    free(allocated);
    void *result = start.run(start.argument);
    resources_held[THREADS]--;
    return result;
}

WRAP(pthread_create, int, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *argument)
{
    if (FAILS(FAULT_THREAD, EAGAIN))
        return EAGAIN;
    struct start *start = malloc(sizeof *start);
    if (!start)
        abort();
    *start = (struct start){run, argument};
    resources_held[THREADS]++;
    if (pthread_create(thread, attributes, run_counted, start) != 0)
        abort();
    return 0;
}

// ---- Files --------------------------------------------------------------------------------------

typedef int (*visitor)(const char *, const struct stat *, int, struct FTW *);

// clang-format off
REFUSABLE(access, int, (const char *path, int mode), (path, mode), FAULT_FILE, EIO, -1)
REFUSABLE(fcntl, int, (int file, int command, struct flock *lock), (file, command, lock),
          FAULT_FILE, ENOLCK, -1)
REFUSABLE(flock, int, (int file, int operation), (file, operation), FAULT_FILE, ENOLCK, -1)
REFUSABLE(fstat, int, (int file, struct stat *info), (file, info), FAULT_FILE, EIO, -1)
REFUSABLE(fstatat, int, (int folder, const char *path, struct stat *info, int flags),
          (folder, path, info, flags), FAULT_FILE, EIO, -1)
REFUSABLE(fsync, int, (int file), (file), FAULT_FILE, EIO, -1)
REFUSABLE(ftruncate, int, (int file, off_t size), (file, size), FAULT_FILE, EIO, -1)
REFUSABLE(lseek, off_t, (int file, off_t offset, int origin), (file, offset, origin),
          FAULT_FILE, EIO, -1)
REFUSABLE(memfd_create, int, (const char *name, unsigned flags), (name, flags),
          FAULT_FILE, EMFILE, -1)
REFUSABLE(mkdir, int, (const char *path, mode_t mode), (path, mode), FAULT_FILE, ENOSPC, -1)
REFUSABLE(nftw, int, (const char *path, visitor visit, int depth, int flags),
          (path, visit, depth, flags), FAULT_FILE, EMFILE, -1)
REFUSABLE(opendir, DIR *, (const char *path), (path), FAULT_FILE, EMFILE, NULL)
REFUSABLE(pread, ssize_t, (int file, void *data, size_t size, off_t at), (file, data, size, at),
          FAULT_FILE, EIO, -1)
REFUSABLE(pwrite, ssize_t, (int file, const void *data, size_t size, off_t at),
          (file, data, size, at), FAULT_FILE, ENOSPC, -1)
REFUSABLE(read, ssize_t, (int file, void *data, size_t size), (file, data, size),
          FAULT_FILE, EIO, -1)
REFUSABLE(readlink, ssize_t, (const char *path, char *buffer, size_t size), (path, buffer, size),
          FAULT_FILE, EIO, -1)
REFUSABLE(rename, int, (const char *from, const char *to), (from, to), FAULT_FILE, ENOSPC, -1)
REFUSABLE(stat, int, (const char *path, struct stat *info), (path, info), FAULT_FILE, EIO, -1)
REFUSABLE(statfs, int, (const char *path, struct statfs *info), (path, info), FAULT_FILE, EIO, -1)
REFUSABLE(utimensat, int, (int folder, const char *path, const struct timespec *times, int flags),
          (folder, path, times, flags), FAULT_FILE, EIO, -1)
// clang-format on

WRAP(open, int, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return FAILS(FAULT_FILE, EMFILE) ? -1 : open(path, flags, mode);
}

// A disk that fills up takes a part of the data.
WRAP(write, ssize_t, int file, const void *data, size_t size)
{
    if (!FAILS(FAULT_FILE, ENOSPC))
        return write(file, data, size);
    if (write(file, data, size / 2) >= 0)
        errno = ENOSPC;
    return -1;
}

WRAP(glob, int, const char *pattern, int flags, int (*complain)(const char *, int), glob_t *found)
{
    if (!FAILS(FAULT_MEMORY, ENOMEM))
        return glob(pattern, flags, complain, found);
    *found = (glob_t){0};
    return GLOB_NOSPACE;
}

WRAP(mkdtemp, char *, char *pattern)
{
    return FAILS(FAULT_FILE, ENOSPC) ? NULL : compilers_note_scratch(mkdtemp(pattern));
}

WRAP(readdir, struct dirent *, DIR *folder)
{
    if (!fault_strikes_alone(FAULT_FILE, "readdir"))
        return readdir(folder);
    errno = EIO;
    return NULL;
}

// A call that gives something back does so even as it fails, since no caller could make up for it.
#define GIVE_BACK(call) ((call) != 0 || FAILS(FAULT_FILE, EIO) ? -1 : 0)

WRAP(close, int, int file)
{
    return GIVE_BACK(close(file));
}

WRAP(closedir, int, DIR *folder)
{
    return GIVE_BACK(closedir(folder));
}

WRAP(remove, int, const char *path)
{
    return GIVE_BACK(remove(path));
}

WRAP(unlink, int, const char *path)
{
    return GIVE_BACK(unlink(path));
}

WRAP(unlinkat, int, int folder, const char *path, int flags)
{
    return GIVE_BACK(unlinkat(folder, path, flags));
}

// ---- Processes and libraries --------------------------------------------------------------------

typedef posix_spawn_file_actions_t actions_t;

// clang-format off
REFUSABLE(posix_spawn_file_actions_init, int, (actions_t *actions), (actions),
          FAULT_MEMORY, ENOMEM, ENOMEM)
REFUSABLE(posix_spawn_file_actions_adddup2, int, (actions_t *actions, int from, int to),
          (actions, from, to), FAULT_MEMORY, ENOMEM, ENOMEM)
REFUSABLE(posix_spawn_file_actions_addopen, int,
          (actions_t *actions, int file, const char *path, int flags, mode_t mode),
          (actions, file, path, flags, mode), FAULT_MEMORY, ENOMEM, ENOMEM)
REFUSABLE(posix_spawn_file_actions_addchdir_np, int, (actions_t *actions, const char *path),
          (actions, path), FAULT_MEMORY, ENOMEM, ENOMEM)
REFUSABLE(posix_spawnattr_init, int, (posix_spawnattr_t *attributes), (attributes),
          FAULT_MEMORY, ENOMEM, ENOMEM)
REFUSABLE(socketpair, int, (int domain, int type, int protocol, int ends[2]),
          (domain, type, protocol, ends), FAULT_FILE, EMFILE, -1)
REFUSABLE(setsockopt, int, (int file, int level, int name, const void *value, socklen_t size),
          (file, level, name, value, size), FAULT_FILE, ENOBUFS, -1)
REFUSABLE(send, ssize_t, (int file, const void *data, size_t size, int flags),
          (file, data, size, flags), FAULT_FILE, ENOBUFS, -1)
// clang-format on

WRAP(posix_spawnp, int, pid_t *child, const char *program, const actions_t *actions,
     const posix_spawnattr_t *attributes, char *const *words, char *const *environment)
{
    return FAILS(FAULT_FILE, EAGAIN)
               ? EAGAIN
               : compilers_spawn(child, program, actions, attributes, words, environment);
}

// Fails as in a program that reaps its children itself. It blocks, so that the number of calls does
// not depend on time.
WRAP(waitpid, pid_t, pid_t child, int *status, int options)
{
    if (compilers_never_end())
        return waitpid(child, status, options);
    options &= ~WNOHANG;
    if (!FAILS(FAULT_FILE, ECHILD))
        return waitpid(child, status, options);
    waitpid(child, NULL, options);
    errno = ECHILD;
    return -1;
}

// The wait for a compiler counts its naps, and so reaches its limit at once.
WRAP(nanosleep, int, const struct timespec *time, struct timespec *left)
{
    return compilers_never_end() ? sched_yield() : nanosleep(time, left);
}

// Asking for what does not exist gives `dlerror` something to say.
WRAP(dlopen, void *, const char *path, int flags)
{
    if (FAILS(FAULT_FILE, EMFILE))
        return dlopen("/injected fault", RTLD_NOW);
    return dlopen(path, flags);
}

// A lookup fails only where the symbol is missing, which that of a driver may be.
WRAP(dlsym, void *, void *library, const char *name)
{
    void *real = dlsym(library, name);
    void *address = real && library != RTLD_DEFAULT ? driver_intercept(library, name, real) : real;
    if (address != real && FAILS(FAULT_FILE, ENOENT))
        return dlsym(library, "injected fault");
    return address;
}
