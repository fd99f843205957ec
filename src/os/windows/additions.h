// What os/libc.h promises and Windows' C library lacks. The build includes this in every file.
#pragma once

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef PATH_MAX
#define PATH_MAX 4096
#define EDQUOT ENOSPC

void *reallocarray(void *memory, size_t count, size_t size);
void *memmem(const void *data, size_t size, const void *part, size_t part_size);
void *memrchr(const void *data, int byte, size_t size);
char *stpcpy(char *restrict to, const char *restrict from);
char *strcasestr(const char *text, const char *part);
char *strchrnul(const char *text, int character);
char *strndup(const char *text, size_t limit);
char *strsep(char **rest, const char *separators);

#define flockfile _lock_file
#define funlockfile _unlock_file

/// The C library's takes neither UTF-8 nor a folder.
int os_remove(const char *path);
#define remove(path) os_remove(path)

/// A DLL's own handlers run only after Windows has ended all other threads. These run in `exit`.
int os_at_exit(void (*run)(void));
#define atexit(run) os_at_exit(run)
