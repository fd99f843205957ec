// What every floor may take from libc beyond ISO C11. A port defines those that its libc lacks:
//
//     PATH_MAX, EDQUOT, asprintf, vasprintf, reallocarray, flockfile, funlockfile, memmem, memrchr,
//     stpcpy, strcasecmp, strcasestr, strchrnul, strdup, strndup, strnlen, strsep, strtok_r
//
// A function of os/ that returns `int` gives 0, or an error number for `strerror`.
#pragma once

#include "os/system.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Receives bytes piece by piece, or the strings of a list one by one, each with its NUL.
typedef void os_sink(void *context, const void *data, size_t size);

/// Whether the machine has failed, for lack of memory, disk or descriptors or by an I/O error. Such
/// an error says nothing about the file that was asked for.
bool os_is_shortage(int error);

/// How much is waiting in the buffer of standard output. Takes no lock.
size_t os_output_pending(void);

/// Prints as "%g" does in the "C" locale, whatever the program's is.
int os_print_real(double value);
