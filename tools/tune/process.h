// The tuner's end of a worker process.
#pragma once

#include "tune/child.h"
#include "tune/protocol.h"

/// Starts zeroed, which is stopped.
struct process {
    struct child *child;
    unsigned requests; // Since it started.
    uint64_t asked_ns;
};

/// Sends a request, starting the process if need be.
void process_ask(struct process *process, const struct tune_options *options,
                 const struct request *request);

enum outcome { ANSWERED, CRASHED, EXITED, TIMED_OUT, INTERRUPTED };

/// Waits for up to `seconds`. With any outcome but an answer, the process is stopped
/// and the reply holds only a message.
enum outcome process_await(struct process *process, double seconds, struct reply *reply);

/// Also ends the compilers that it has started.
void process_stop(struct process *process);
