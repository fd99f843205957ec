// The calls of libc through which ROCr reaches the kernel driver. Other files are not touched.
#undef _FORTIFY_SOURCE // It defines `open` inline.
#include "platforms/simulators/kfd/kfd.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define SYSFS "/sys/devices/virtual/kfd/kfd"
#define RENDER_NODE "/dev/dri/renderD"
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static atomic_int kfd_file = -1;

/// Compilers that the process starts need neither this library nor those beside ROCr.
__attribute__((constructor)) static void spare_children(void)
{
    unsetenv("LD_PRELOAD");
    unsetenv("LD_LIBRARY_PATH");
}

static const char *redirect(const char *path, char buffer[PATH_MAX])
{
    if (strncmp(path, SYSFS, strlen(SYSFS)) != 0)
        return path;
    snprintf(buffer, PATH_MAX, "%s%s", KFD_DIR, path + strlen(SYSFS));
    return buffer;
}

int open_device_file(void)
{
    return NEXT(open)("/dev/zero", O_RDWR | O_CLOEXEC);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED FILE *fopen(const char *path, const char *mode)
{
    char buffer[PATH_MAX];
    return NEXT(fopen)(redirect(path, buffer), mode);
}

EXPORTED DIR *opendir(const char *path)
{
    char buffer[PATH_MAX];
    return NEXT(opendir)(redirect(path, buffer));
}

EXPORTED int open(const char *path, int flags, ...)
{
    if (strcmp(path, "/dev/kfd") == 0) {
        const int file = open_device_file();
        kfd_file = file;
        return file;
    }
    if (strncmp(path, RENDER_NODE, strlen(RENDER_NODE)) == 0)
        return open_render_node((int)strtol(path + strlen(RENDER_NODE), NULL, 10));
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return NEXT(open)(path, flags, mode);
}

EXPORTED int ioctl(int file, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *arguments = va_arg(rest, void *);
    va_end(rest);
    if (file != kfd_file || _IOC_TYPE(request) != AMDKFD_IOCTL_BASE)
        return NEXT(ioctl)(file, request, arguments);
    sim_lock();
    int error = answer_request(_IOC_NR(request), arguments);
    sim_unlock();
    if (error)
        errno = error;
    return error ? -1 : 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
