// The part of a worker that runs variants, and checks what they do.
#pragma once

#include "tune/buffer.h"
#include "tune/protocol.h"

/// The worker fills the first group of members, and zeroes the rest.
struct runner {
    const struct spec *spec;
    const char *folder;
    const struct request *request;
    struct reply *reply;

    struct buffer *buffers; // One for each vector.
    size_t buffer_count;
    anydsl_args_t args;
    anydsl_module_t module; // The requested variant, from its first run on.
    anydsl_function_t function;
    struct kept_variant {
        configuration_t configuration;
        anydsl_function_t function;
    } * kept; // Loaded until the process ends.
    size_t kept_count;
};

// The actions of these names.
void runner_prepare(struct runner *runner);
void runner_reference(struct runner *runner);
void runner_measure(struct runner *runner);

/// Puts what a measured variant has left in each writable vector into a file.
void runner_write_outputs(const struct runner *runner);

/// Ends an action.
void runner_unload(struct runner *runner);

/// What happens around each run of the requested variant. A non-zero result ends the runs.
struct run_options {
    uint32_t iterations; // Runs after the first.
    int32_t (*prepare)(void *user, uint32_t run), (*observe)(void *user, uint32_t run, uint64_t ns);
    void *user;
};

/// Starts from each buffer's `initial`. False, with the verdict in the reply, if a run fails.
bool runner_run(struct runner *runner, struct run_options how);

/// Runs once, and reads each buffer's `actual`.
bool runner_run_once(struct runner *runner);

/// Whether each output's `actual` is right. If not, the reply says why.
bool runner_check_outputs(struct runner *runner);

/// What the default configuration has shown is kept in files, where it outlives a crash.
enum finding { EXPECTED_VALUES, EXPECTED_ERRORS, INITIAL_VALUES };
void runner_keep(const struct runner *runner, const struct buffer *buffer, enum finding finding);
