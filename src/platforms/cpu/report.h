// Asking a C compiler and its linker what they read.
#pragma once

#include "base/inputs.h"
#include "platforms/platform.h"

/// With these, GCC and clang print the programs that they run, their search paths, the headers of
/// each source as a rule for make, and the linker's files.
#define REPORT_RULE "anydsl-inputs"
#define REPORT_OPTIONS "-v -MD -MF - -MT " REPORT_RULE " -Wl,-t,-t"

/// Adds to `source->inputs` all that the log names outside `scratch`, and each place where a new
/// file would be found first. Changes the log, which must be in English. Tells whether one of the
/// headers uses OpenMP.
bool cpu_read_report(const struct code *source, const char *scratch, char *log);

/// Appends the lines of such a log that are warnings, or belong to one.
void cpu_find_warnings(const char *log, struct text *warnings);
