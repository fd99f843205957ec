// Running a program that turns one file into another, such as clang or ptxas.
#pragma once

#include "base/process.h"
#include "platforms/platform.h"

/// Adds "INPUT -o OUTPUT" to `line` and runs it, with `source` in a temporary INPUT of that
/// extension. Appends OUTPUT to `output`, and what the program printed to `log`. Errors, and the
/// warnings in the source's own log, name the source's own path.
anydsl_status_t tool_run(struct command_line *line, const struct code *source,
                         const char *extension, struct text *output, struct text *log);
