// Running the user's program.
#pragma once

#include <stdbool.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/// Runs `words`, which end with NULL, with ANYDSL_TRACE set to `trace`, and gives its exit status.
/// With `diverts_output`, its standard output goes to standard error.
int run_program(char **words, const char *trace, bool diverts_output);
