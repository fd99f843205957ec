// Stand-ins that save the time of compiling one source thousands of times. The real compiler runs
// once for each input, and its output is kept in the folder `compiled`.
#pragma once

#include <spawn.h>
#include <stdbool.h>

/// Tells the stand-ins where the library puts a compiler's files. Returns `folder`.
char *compilers_note_scratch(char *folder);

/// Whether the step sets a time limit, which its compiler is then taken to reach.
bool compilers_never_end(void);

/// As `posix_spawnp`, for a compiler whose files are in that folder.
int compilers_spawn(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                    const posix_spawnattr_t *attributes, char *const *words,
                    char *const *environment);

/// The stand-in for a function of NVRTC, libnvvm or OpenCL, or else `real`.
void *compilers_replace(void *library, const char *name, void *real);
