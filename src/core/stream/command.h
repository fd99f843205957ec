// Commands: the one form that queued work takes, whether it runs at once or from the backlog.
#pragma once

#include "core/memory/spoiled.h"
#include "os/float_mode.h"

struct command;
struct mark;

/// No switch over these has a default, so a new one does not compile until all know of it.
enum command_kind {
    // For the driver.
    COMMAND_LAUNCH,
    COMMAND_GRAPH, // Never in the backlog.
    COMMAND_COPY,
    COMMAND_MARK,
    COMMAND_WAIT,
    COMMAND_RANGE, // Does nothing but get a time in the trace.
    // The host runs these, once the driver has finished all earlier ones.
    COMMAND_HOST_KERNEL,
    COMMAND_HOST_COPY,
    COMMAND_CALLBACK,
    COMMAND_CONTEXT,
    COMMAND_CLOSE,
};

/// Whoever begins a command fills in the union. Its arguments are stored right after it. A plain
/// record.
struct command {
    struct command *next;    // In the backlog.
    float_mode_t float_mode; // Of the thread that put it there.
    uint64_t ticket;
    uint64_t thread; // That queued it.
    enum command_kind kind;
    bool outlives_issue; // The driver reads its storage until it has completed.
    union {
        struct {
            struct launch launch;
            const char *diagnostic_id;
        };
        void *graph;
        struct {
            const struct copy *copy; // Or a fill.
            // Where the platform's `copy` does not make it.
            anydsl_status_t (*run_copy)(const struct command *command);
        };
        struct mark *mark; // To issue, or to wait for.
        // Ends the open ranges from `depth` on, and then begins one there unless `name` is NULL.
        struct {
            const char *name;
            uint32_t depth;
        } range;
        struct {
            /// `context` is the stream's, or NULL.
            anydsl_status_t (*run)(const struct command *command, const anydsl_context_t *context);
            const char *name; // Lives until the process ends.
        } host_kernel;
        // For `COMMAND_CLOSE`, the last act of the stream's thread.
        struct {
            void (*function)(void *);
            void *user;
        } callback;
        const anydsl_context_t *context; // To begin, or NULL to end the current one.
    };
};

/// The mark that a command refers to, or NULL.
static inline struct mark *command_mark(const struct command *command)
{
    return command->kind == COMMAND_MARK || command->kind == COMMAND_WAIT ? command->mark : NULL;
}

static inline bool command_is_copy(const struct command *command)
{
    return command->kind == COMMAND_COPY || command->kind == COMMAND_HOST_COPY;
}

static inline bool command_runs_on_host(const struct command *command)
{
    return command->kind >= COMMAND_HOST_KERNEL;
}

/// Notes that the command's outputs are spoiled by `failure`, or written if that is NULL.
static inline void command_note_outcome(const struct command *command, struct failure *failure)
{
    if (command->kind == COMMAND_LAUNCH)
        spoiled_note_launch(&command->launch, failure);
    else if (command_is_copy(command))
        spoiled_note_copy(command->copy, failure);
}
