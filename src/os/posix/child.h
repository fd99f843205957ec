// Waiting for a child process, with a limit on its time.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/// Reaps the child and stores its wait status, unless the program has done so itself. If that takes
/// longer than `limit_ns`, ends the child with all that it started, and gives false.
bool child_wait(pid_t child, uint64_t limit_ns, int *status);

/// Whether a signal or a debugger has stopped a process. False if that cannot be told.
bool process_is_stopped(pid_t process);
