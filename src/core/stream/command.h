// Commands: the one form that queued work takes, whether it runs at once or from the backlog.
#pragma once

#include "base/float_mode.h"
#include "core/work/transfer.h"

struct command;
struct kernel;
struct mark;
struct stream;

enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_COPY,     // By the stream's own queue.
    COMMAND_TRANSFER, // Any other copy, driven by the host.
    COMMAND_MARK,
    COMMAND_WAIT,
    COMMAND_CALLBACK,
    COMMAND_HOST, // Work of the runtime's own on the host, which can fail.
    COMMAND_CLOSE,
    COMMAND_GRAPH, // Never in the backlog, and never traced.
};

/// What it needs follows its command.
struct host_work {
    anydsl_status_t (*run)(struct stream *stream, const struct command *command);
    const char *name; // Lives until the process ends.
    bool is_kernel;   // Timed as one, and skipped after a failure. Else it always runs.
};

struct command {
    struct command *next;
    uint64_t ticket;
    uint64_t thread;     // That queued it.
    femode_t float_mode; // Of that thread. Set in the backlog only.
    enum command_kind kind;
    bool outlives_issue; // The driver reads its storage until it has completed.
    union {
        struct {
            struct launch launch;
            const struct kernel *kernel;
        };
        struct transfer transfer;
        struct mark *mark;
        void *graph;
        struct host_work host;
        struct {
            void (*function)(void *);
            void *user;
        } callback;
    };
};

/// The mark that a command refers to, or NULL.
static inline struct mark *command_mark(const struct command *command)
{
    return command->kind == COMMAND_MARK || command->kind == COMMAND_WAIT ? command->mark : NULL;
}

static inline bool command_is_copy(const struct command *command)
{
    return command->kind == COMMAND_COPY || command->kind == COMMAND_TRANSFER;
}

/// Whether the host runs the command on whatever stream it is, once the queue has caught up.
static inline bool command_runs_on_host(const struct command *command)
{
    return command->kind == COMMAND_CALLBACK || command->kind == COMMAND_TRANSFER ||
           command->kind == COMMAND_HOST;
}

/// Whether the stream's driver takes the command without the caller having to wait for anything.
bool command_is_direct(const struct stream *stream, const struct command *command);

/// Runs a command, or hands it to the driver. One thread at a time does so for each stream: the
/// submitter while the backlog is empty, else the stream's own.
anydsl_status_t command_run(struct stream *stream, const struct command *command);
