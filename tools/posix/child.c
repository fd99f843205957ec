// The messages go through a socket, which is the worker's standard input.
#include "tune/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct child {
    pid_t id;
    int socket;
};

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

void survive_lost_reader(void)
{
    signal(SIGPIPE, SIG_IGN);
}

/// The caller frees the list and its first entry.
static char **child_environment(const char *folder)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **entries = allocate(count + 3, sizeof *entries);
    char **next = entries;
    *next++ = format_text("TMPDIR=%s", folder);
    *next++ = "ANYDSL_CACHE=0";
    for (size_t i = 0; i < count; i++)
        if (!text_starts_with(environ[i], "TMPDIR=") &&
            !text_starts_with(environ[i], "ANYDSL_CACHE="))
            *next++ = environ[i];
    return entries;
}

/// A fresh program, not a fork: MPI may have started drivers, which a forked child cannot use.
struct child *child_start(char **words, const char *folder)
{
    struct child *child = allocate(1, sizeof *child);
    char **environment = child_environment(folder);
    int ends[2];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (errno = posix_spawn_file_actions_init(&actions)) ||
        (errno = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO)) ||
        (errno = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO)) ||
        (errno = posix_spawnattr_init(&attributes)) ||
        (errno = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP)) ||
        (errno =
             posix_spawn(&child->id, "/proc/self/exe", &actions, &attributes, words, environment)))
        die("cannot start a worker process: %s", strerror(errno));
    close(ends[1]);
    child->socket = ends[0];
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(environment[0]);
    free(environment);
    return child;
}

/// Gives `result`, unless it is a failure that neither a signal nor the worker's end explains.
static ssize_t checked(ssize_t result)
{
    if (result < 0 && errno != EINTR && errno != EPIPE && errno != ECONNRESET)
        die("cannot talk to a worker process: %s", strerror(errno));
    return result;
}

void child_send(struct child *child, const void *message, size_t size)
{
    checked(send(child->socket, message, size, MSG_NOSIGNAL));
}

enum reception child_receive(struct child *child, void *message, size_t size, int milliseconds)
{
    if (checked(poll(&(struct pollfd){child->socket, .events = POLLIN}, 1, milliseconds)) <= 0)
        return NOTHING_YET;
    return checked(recv(child->socket, message, size, 0)) == (ssize_t)size ? RECEIVED : CHILD_GONE;
}

bool child_stop(struct child *child, char *cause, size_t size)
{
    int status = 0;
    kill(-child->id, SIGKILL);
    waitpid(child->id, &status, 0);
    close(child->socket);
    free(child);
    if (WIFSIGNALED(status))
        snprintf(cause, size, "it crashed: %s", strsignal(WTERMSIG(status)));
    else
        snprintf(cause, size, "it exited with status %d", WEXITSTATUS(status));
    return WIFSIGNALED(status);
}

void parent_attach(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

bool parent_receive(void *message, size_t size)
{
    const ssize_t received = recv(STDIN_FILENO, message, size, 0);
    if (received < 0)
        die("cannot hear the tuner: %s", strerror(errno));
    return received == (ssize_t)size;
}

void parent_send(const void *message, size_t size)
{
    if (send(STDIN_FILENO, message, size, MSG_NOSIGNAL) < 0)
        die("cannot answer the tuner: %s", strerror(errno));
}
