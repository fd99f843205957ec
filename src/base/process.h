// Running compilers. No shell is involved.
#pragma once

#include "base/text.h"
#include "os/process.h"

/// A command line under construction. Starts zeroed; remembers a failed allocation as text does.
struct command_line {
    struct text words; // Each ends in a NUL.
    size_t count;
    const char *directory; // Where the program starts, or NULL for the current folder.
    const char *setting;   // "NAME=VALUE" for the program's environment, or NULL.
    bool *timed_out;       // Where `process_run` notes whether the time ran out, or NULL.
    struct os_input input;
};

/// Adds one argument, whatever characters it holds. Its parts must not point into the line.
PRINTF_LIKE(2) void command_line_add(struct command_line *line, const char *format, ...);

/// Adds the arguments in `words`, split at white space outside quotes. Takes NULL.
void command_line_add_words(struct command_line *line, const char *words);

/// A NULL-terminated array that points into the line, for the caller to free.
anydsl_status_t command_line_array(const struct command_line *line, char ***array);

void command_line_free(struct command_line *line);

/// Appends what changes whenever the program does, without running it.
void program_identify(const char *path, struct text *identity);

/// Translates the log of a compiler that failed. No compiler has another way to tell a full disk,
/// which gives `ANYDSL_IO_ERROR`, from a fault of the source.
anydsl_status_t compiler_failure_status(const char *log);

/// Runs a program to its end, and appends its standard output and error, up to 1 MiB, to `output`.
/// A program that cannot be started gives `ANYDSL_NOT_FOUND`, and one that fails
/// `compiler_failure_status` with its output as the message. One that runs out of time gives
/// `ANYDSL_COMPILE_FAILED`. Where the host program ignores or reaps SIGCHLD the exit status is lost
/// and counts as success, so check for the file it should make.
anydsl_status_t process_run(const struct command_line *line, struct text *output);
