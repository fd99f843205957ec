#include "tune/process.h"

#include "files.h"

enum { POLL_MS = 100 }; // How late a signal is noticed that comes just before a wait.

static struct child *start(const struct tune_options *options)
{
    char **words = allocate((size_t)options->argc + 2, sizeof *words);
    words[0] = "anydsl";
    words[1] = "tune-worker";
    memcpy(words + 2, options->argv + 1, ((size_t)options->argc - 1) * sizeof *words);
    struct child *child = child_start(words, scratch_folder());
    free(words);
    return child;
}

void process_stop(struct process *process)
{
    if (process->child)
        child_stop(process->child, NULL, 0);
    *process = (struct process){0};
}

void process_ask(struct process *process, const struct tune_options *options,
                 const struct request *request)
{
    if (!process->child)
        process->child = start(options);
    process->requests++;
    process->asked_ns = clock_ns();
    child_send(process->child, request, sizeof *request);
}

enum outcome process_await(struct process *process, double seconds, struct reply *reply)
{
    // Counting the waits leaves out the time for which the tuner was suspended.
    const double limit_ms = seconds * NS_PER_S / NS_PER_MS;
    enum reception reception = NOTHING_YET;
    for (uint64_t waited_ms = 0;
         reception == NOTHING_YET && !interruption() && (double)waited_ms < limit_ms;
         waited_ms += POLL_MS)
        reception = child_receive(process->child, reply, sizeof *reply, POLL_MS);
    if (reception == RECEIVED && (unsigned)reply->verdict < VERDICT_COUNT &&
        reply->run_count <= MAX_ITERATIONS) {
        reply->message[MESSAGE_BYTES - 1] = reply->symbol[NAME_BYTES - 1] = '\0';
        return ANSWERED;
    }

    *reply = (struct reply){.benchmark_ms = milliseconds_since(process->asked_ns)};
    const bool has_crashed = child_stop(process->child, reply->message, MESSAGE_BYTES);
    *process = (struct process){0};
    if (reception == NOTHING_YET)
        snprintf(reply->message, MESSAGE_BYTES, "it took longer than %g s", seconds);
    if (interruption() || reception == NOTHING_YET)
        return interruption() ? INTERRUPTED : TIMED_OUT;
    return has_crashed ? CRASHED : EXITED;
}
