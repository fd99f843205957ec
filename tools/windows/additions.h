// What the command takes from its C library, and Windows' lacks. The build includes this in every
// file.
#pragma once

#include "os/windows/additions.h"

/// For reading, with a path in UTF-8.
FILE *open_for_reading(const char *path);
#define fopen(path, mode) open_for_reading(path)

const char *basename(const char *path);
long long getline(char **line, size_t *capacity, FILE *file);

int at_early_exit(void (*run)(void));
_Noreturn void exit_early(int status);
#define at_quick_exit at_early_exit
#define quick_exit exit_early
