// Options and their values. A mistake ends the command with `EXIT_USAGE`.
#pragma once

#include "support.h"

#include <getopt.h>

/// As `getopt_long`, but answers 'h' with `help`, and exits on a mistake. `letters` starts with
/// ':', or with "+:" to stop at the first operand.
int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help);

PRINTF_LIKE(1) _Noreturn void die_of_usage(const char *format, ...);

uint64_t parse_count(const char *option, const char *text, uint64_t least, uint64_t most);
double parse_seconds(const char *option, const char *text);

/// Takes a number of bytes, with K, M or G for powers of 1024.
uint64_t parse_size(const char *option, const char *text);
