// This process and its environment, and running other programs.
#pragma once

#include "os/libc.h"

uint32_t os_process_id(void);

/// The name that the program was started by, without its folder.
const char *os_program_name(void);

/// A variable's value, or NULL. Always NULL in a program that runs with raised privileges.
const char *os_environment(const char *name);

/// Every "NAME=VALUE", and then NULL. May itself be NULL.
char **os_environment_all(void);

/// Whether there is an executable `name`, searched on `$PATH` unless it has a slash, and its path.
bool program_find(const char *name, char path[PATH_MAX]);

#define PROCESS_OUTPUT_LIMIT (1 << 20)

/// A program's standard input. `make` runs while the program starts, which for a compiler takes
/// long. It gives the bytes and their number.
struct os_input {
    const char *(*make)(void *context, size_t *size);
    void *context;
};

struct os_command {
    char **arguments;    // Ends in NULL. The first is searched on $PATH.
    const char *folder;  // Where the program starts, or NULL for the current folder.
    const char *setting; // "NAME=VALUE" for its environment, or NULL.
    uint64_t limit_ns;   // After this time it is ended, with all that it has started.
    os_sink *sink;       // Gets its standard output and error, up to the limit above.
    void *context;
    struct os_input input; // Zeros for none.
};

/// All zero after a success.
struct os_outcome {
    int start_error;
    int input_error; // It may have got only a part.
    int log_error;   // There was no file for the output, or that of a failed program is lost.
    bool timed_out, failed;
    int signal; // The one that ended it, or 0.
};

/// Runs a program to its end, without a shell.
struct os_outcome os_process_run(const struct os_command *command);
