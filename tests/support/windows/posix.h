// The POSIX calls that tests use, for Windows. The build includes this in every test's source.
// Paths are UTF-8.
#pragma once

#include <direct.h>
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#undef PATH_MAX
#define PATH_MAX 4096

#define ON_WINDOWS 1
#define INHERITED __attribute__((section(".kept$m")))

/// Valid until the fourth next call.
const wchar_t *wide(const char *text);

#define fopen(path, mode) _wfopen(wide(path), wide(mode))
#define chdir(path) _wchdir(wide(path))
#define unlink(path) _wunlink(wide(path))
#define mkdir(path, mode) make_folder(path)
#define truncate(path, size) resize_file(path, size)
#define realpath(path, real) _fullpath(real, path, PATH_MAX)
#define explicit_bzero(data, size) memset(data, 0, size)
#define unsetenv(name) setenv(name, "", 1)
#define clock_gettime(clock, time) read_performance_counter(time)
#define rand_r(seed) ((int)((*(seed) = *(seed)*1103515245u + 12345u) >> 1))

// Tests do without these on Windows.
#define symlink(target, path) (-1)
#define mkfifo(path, mode) (-1)

int make_folder(const char *path);
int resize_file(const char *path, long long size);
int setenv(const char *name, const char *value, int overwrite);
int read_performance_counter(struct timespec *time);
char *strcasestr(const char *text, const char *part);
void *memmem(const void *data, size_t size, const void *part, size_t part_size);
