#include "core/stream/backlog.h"

#include "base/thread.h"
#include "core/trace/trace.h"

// Each look at the backlog costs its submitter a cache miss. This pause lets a burst gather, and is
// over before a thread that waited for the last batch can have queued the next.
enum { PAUSES_BETWEEN_BATCHES = 12 };

_Atomic uint64_t backlog_follow_ups;

void backlog_init(struct backlog *backlog, struct runner *runner, struct waiter *waiter)
{
    *backlog = (struct backlog){.runner = runner, .waiter = waiter};
}

/// Waits for commands and takes them all, oldest first.
static struct command *take_batch(struct backlog *backlog)
{
    for (int i = 0; i < PAUSES_BETWEEN_BATCHES; i++)
        cpu_relax();
    if (trace_is_worth_flushing() && !backlog->newest)
        trace_flush();
    struct spin spin = {0};
    while (!backlog->newest && spin_again(&spin))
        continue;
    while (!backlog->newest) {
        const uint32_t token = event_count_prepare(&backlog->grew);
        if (!backlog->newest)
            event_count_wait(&backlog->grew, token, NO_DEADLINE);
    }
    struct command *oldest = NULL;
    for (struct command *command = atomic_exchange(&backlog->newest, NULL); command;) {
        struct command *older = command->next;
        command->next = oldest;
        oldest = command;
        command = older;
    }
    atomic_store_explicit(&backlog->taken, oldest, memory_order_release);
    return oldest;
}

static void *serve(void *argument)
{
    struct backlog *backlog = argument;
    thread_waiter = backlog->waiter;
    for (struct command *next = NULL;;) {
        struct command *command = next ? next : take_batch(backlog);
        next = command->next;
        if (command->ticket == 0) {
            atomic_store_explicit(&backlog->taken, next, memory_order_release);
            command->callback.function(command->callback.user);
            continue;
        }
        float_mode_enter(&command->float_mode);
        runner_run_deferred(backlog->runner, command);
        if (command_mark(command))
            mark_release(command->mark);
        atomic_store_explicit(&backlog->taken, next, memory_order_release);
        if (command->kind == COMMAND_CLOSE) {
            command->callback.function(command->callback.user);
            // The program's thread-local destructors run next, while the stream may be reused.
            thread_waiter = NULL;
            return NULL;
        }
        // This gives up the command's storage and, if it was the last, the runner.
        atomic_store_explicit(&backlog->last_run, command->ticket, memory_order_release);
    }
}

anydsl_status_t backlog_start(struct backlog *backlog)
{
    if (!backlog->has_thread) {
        TRY(thread_start("anydsl-stream", serve, backlog));
        backlog->has_thread = true;
    }
    return ANYDSL_OK;
}

static inline void push(struct backlog *backlog, struct command *command)
{
    struct command *newest = atomic_load_explicit(&backlog->newest, memory_order_relaxed);
    do
        command->next = newest;
    while (!atomic_compare_exchange_weak(&backlog->newest, &newest, command));
    event_count_notify(&backlog->grew);
}

anydsl_status_t backlog_add(struct backlog *backlog, struct command *command)
{
    TRY(backlog_start(backlog));
    if (command_mark(command))
        mark_retain(command->mark);
    float_mode_read(&command->float_mode);
    // Only exit reads it without the lock, and only for work that was queued before.
    atomic_store_explicit(&backlog->last_added, command->ticket, memory_order_relaxed);
    if (thread_waiter && thread_waiter->stream)
        backlog_follow_ups++;
    push(backlog, command);
    return ANYDSL_OK;
}

void backlog_add_errand(struct backlog *backlog, struct command *errand)
{
    push(backlog, errand);
}

void backlog_spoil(const struct backlog *backlog, uint64_t passed, struct failure *failure)
{
    // A batch that was just being taken is in neither list. The child's waits still report it.
    const struct command *const lists[] = {backlog->taken, backlog->newest};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct command *command = lists[i]; command; command = command->next)
            if (command->ticket > passed)
                command_note_outcome(command, failure);
}

void backlog_reset(struct backlog *backlog)
{
    backlog->newest = NULL;
    backlog->taken = NULL;
    backlog->has_thread = false;
    backlog->last_run = backlog->last_added;
}

void backlog_begin_exit(struct backlog *backlog)
{
    backlog->exit_ticket = backlog->waiter == thread_waiter ? 0 : backlog->last_added;
}

enum backlog_state backlog_exit_state(const struct backlog *backlog, uint64_t *position)
{
    const uint64_t ticket = backlog->last_run;
    *position += min_u64(ticket, backlog->exit_ticket);
    if (ticket >= backlog->exit_ticket)
        return BACKLOG_DONE;
    return runner_is_blocked(backlog->runner) ? BACKLOG_BLOCKED : BACKLOG_WORKING;
}
