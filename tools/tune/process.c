#include "tune/process.h"

#include "files.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 100 }; // How late a signal is noticed that comes just before a wait.

static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
    caught = number;
}

int interruption(void)
{
    return caught;
}

void catch_interruptions(void)
{
    const struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGCHLD, SIG_DFL);
    // Workers inherit this, and print to the terminal from outside its process group.
    signal(SIGTTOU, SIG_IGN);
}

/// The tuner's own, with its scratch folder as TMPDIR. Variants stay out of the kernel cache, where
/// they would displace what programs use. The caller frees the list and its first entry.
static char **worker_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **entries = allocate(count + 3, sizeof *entries);
    char **next = entries;
    *next++ = format_text("TMPDIR=%s", scratch_folder());
    *next++ = "ANYDSL_CACHE=0";
    for (size_t i = 0; i < count; i++)
        if (!text_starts_with(environ[i], "TMPDIR=") &&
            !text_starts_with(environ[i], "ANYDSL_CACHE="))
            *next++ = environ[i];
    return entries;
}

/// A fresh program, not a fork: MPI may have started drivers, which a forked child cannot use.
static void start(struct process *process, const struct tune_options *options)
{
    char **words = allocate((size_t)options->argc + 2, sizeof *words);
    words[0] = "anydsl";
    words[1] = "tune-worker";
    memcpy(words + 2, options->argv + 1, ((size_t)options->argc - 1) * sizeof *words);
    char **environment = worker_environment();
    int ends[2];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (errno = posix_spawn_file_actions_init(&actions)) ||
        (errno = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO)) ||
        (errno = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO)) ||
        (errno = posix_spawnattr_init(&attributes)) ||
        (errno = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP)) ||
        (errno = posix_spawn(&process->id, "/proc/self/exe", &actions, &attributes, words,
                             environment)))
        die("cannot start a worker process: %s", strerror(errno));
    close(ends[1]);
    process->socket = ends[0];
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(environment[0]);
    free(environment);
    free(words);
}

/// Gives the status of `waitpid`.
static int stop(struct process *process)
{
    int status = 0;
    kill(-process->id, SIGKILL);
    waitpid(process->id, &status, 0);
    close(process->socket);
    *process = (struct process){0};
    return status;
}

void process_stop(struct process *process)
{
    if (process->id > 0)
        stop(process);
}

/// Gives `result`, unless it is a failure that neither a signal nor the worker's end explains.
static ssize_t checked(ssize_t result)
{
    if (result < 0 && errno != EINTR && errno != EPIPE && errno != ECONNRESET)
        die("cannot talk to a worker process: %s", strerror(errno));
    return result;
}

void process_ask(struct process *process, const struct tune_options *options,
                 const struct request *request)
{
    if (process->id == 0)
        start(process, options);
    process->requests++;
    process->asked_ns = clock_ns();
    // If the worker is gone, waiting for it tells why.
    checked(send(process->socket, request, sizeof *request, MSG_NOSIGNAL));
}

enum outcome process_await(struct process *process, double seconds, struct reply *reply)
{
    struct pollfd socket = {.fd = process->socket, .events = POLLIN};

    // Counting the waits leaves out the time for which the tuner was suspended.
    const double limit_ms = seconds * NS_PER_S / NS_PER_MS;
    bool is_ready = false;
    for (uint64_t waited_ms = 0; !is_ready && !caught && (double)waited_ms < limit_ms;
         waited_ms += POLL_MS)
        is_ready = checked(poll(&socket, 1, POLL_MS)) > 0;
    if (is_ready && checked(recv(process->socket, reply, sizeof *reply, 0)) == sizeof *reply &&
        (unsigned)reply->verdict < VERDICT_COUNT && reply->run_count <= MAX_ITERATIONS) {
        reply->message[MESSAGE_BYTES - 1] = reply->symbol[NAME_BYTES - 1] = '\0';
        return ANSWERED;
    }

    *reply = (struct reply){.benchmark_ms = milliseconds_since(process->asked_ns)};
    const int status = stop(process);
    if (!is_ready)
        snprintf(reply->message, MESSAGE_BYTES, "it took longer than %g s", seconds);
    else if (WIFSIGNALED(status))
        snprintf(reply->message, MESSAGE_BYTES, "it crashed: %s", strsignal(WTERMSIG(status)));
    else
        snprintf(reply->message, MESSAGE_BYTES, "it exited with status %d", WEXITSTATUS(status));
    if (caught || !is_ready)
        return caught ? INTERRUPTED : TIMED_OUT;
    return WIFSIGNALED(status) ? CRASHED : EXITED;
}
