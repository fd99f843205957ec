// Compiling an artifact: a binary that a program makes ahead of time, keeps, and loads later.
#pragma once

#include <anydsl_runtime.h>

/// Who wants to know what a build depends on, as in `anydsl_observe_compile`.
struct input_observer {
    void (*observe)(void *user, const char *path);
    void *user;
    uint64_t *compiler;
};

/// `options` and `inputs` may be NULL. With `single_kernel`, any other number of kernels is
/// refused.
anydsl_status_t artifact_compile(int32_t id, const char *file,
                                 const anydsl_compile_options_t *options, bool single_kernel,
                                 const struct input_observer *inputs, anydsl_artifact_t **artifact);
