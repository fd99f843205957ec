#include "os/process.h"

#include "os/clock.h"
#include "os/posix/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED_STATUS = 127 };

uint32_t os_process_id(void)
{
    return (uint32_t)getpid();
}

const char *os_program_name(void)
{
    return program_invocation_short_name;
}

const char *os_environment(const char *name)
{
    return secure_getenv(name);
}

char **os_environment_all(void)
{
    return environ;
}

/// Whether the path that `snprintf` wrote, with this result, is whole and names a program.
static bool is_program(const char *path, int length)
{
    struct stat info;
    return length >= 0 && length < PATH_MAX && stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
           access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return is_program(path, snprintf(path, PATH_MAX, "%s", name));
    const char *folders = secure_getenv("PATH");
    for (const char *at = folders ? folders : "/usr/local/bin:/usr/bin:/bin"; *at;) {
        const int length = (int)strcspn(at, ":");
        if (length > 0 && is_program(path, snprintf(path, PATH_MAX, "%.*s/%s", length, at, name)))
            return true;
        at += length + (at[length] == ':');
    }
    return false;
}

/// The process's variables and `setting`, in an array for the caller to free. NULL without memory.
static char **environment_with(const char *setting)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (!variables)
        return NULL;
    char **next = variables;
    for (size_t i = 0; i < count; i++)
        if (!setting || strncmp(environ[i], setting, strcspn(setting, "=") + 1) != 0)
            *next++ = environ[i];
    *next = (char *)setting;
    return variables;
}

/// `input` is -1 for none.
static int spawn(char **arguments, char **variables, const char *directory, int input, int output,
                 pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    error = posix_spawnattr_init(&attributes);
    if (error == 0) {
        // The child would inherit the mask of a runtime thread, and then ignore Ctrl-C.
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        if ((directory && posix_spawn_file_actions_addchdir_np(&actions, directory) != 0) ||
            (input >= 0 && posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) != 0) ||
            posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
            posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) != 0 ||
            (input < 0 && posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                                           O_RDONLY, 0) != 0))
            error = ENOMEM;
        else
            error = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, variables);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int read_log(int log, const struct os_command *command)
{
    char piece[4096];
    ssize_t size = 0;
    for (off_t at = 0; at < PROCESS_OUTPUT_LIMIT; at += size) {
        size = pread(log, piece, sizeof piece, at);
        if (size <= 0)
            break;
        command->sink(command->context, piece, (size_t)size);
    }
    return size < 0 ? errno : 0;
}

/// A socket raises no SIGPIPE, and can be ended while a forked child has it open too.
static int send_input(int socket, const struct os_command *command)
{
    size_t size = 0;
    const char *data = command->input.make(command->input.context, &size);
    const struct timeval limit = {.tv_sec = (time_t)(command->limit_ns / NS_PER_S % INT32_MAX)};
    int error = setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 ? 0 : errno;
    for (size_t done = 0; done < size && error == 0;) {
        const ssize_t sent = send(socket, data + done, size - done, MSG_NOSIGNAL);
        error = sent < 0 && errno != EINTR ? errno : 0;
        done += sent > 0 ? (size_t)sent : 0;
    }
    shutdown(socket, SHUT_WR);
    // A program that has stopped reading tells why itself.
    return error == EPIPE || error == ECONNRESET ? 0 : error;
}

/// Starts the program, and gives it its input.
static struct os_outcome start(const struct os_command *command, int log, pid_t *child)
{
    int ends[2] = {-1, -1};
    if (command->input.make && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct os_outcome){.input_error = errno};
    char **variables = environment_with(command->setting);
    struct os_outcome outcome = {.start_error = variables
                                                    ? spawn(command->arguments, variables,
                                                            command->folder, ends[0], log, child)
                                                    : ENOMEM};
    free(variables);
    if (command->input.make) {
        close(ends[0]);
        outcome.input_error = outcome.start_error == 0 ? send_input(ends[1], command) : 0;
        close(ends[1]);
    }
    return outcome;
}

struct os_outcome os_process_run(const struct os_command *command)
{
    // A pipe would stay open, and its reader waiting, in any child that another thread forks.
    const int log = memfd_create("anydsl-log", MFD_CLOEXEC);
    if (log < 0)
        return (struct os_outcome){.log_error = errno};
    pid_t child = 0;
    struct os_outcome outcome = start(command, log, &child);
    if (outcome.start_error == 0 && child != 0) {
        int status = 0;
        outcome.timed_out = !child_wait(child, command->limit_ns, &status);
        outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        outcome.failed = status != 0;
        // Under qemu and Valgrind, `posix_spawnp` tells of a missing program only by this status.
        char path[PATH_MAX];
        if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED_STATUS &&
            !program_find(command->arguments[0], path))
            outcome.start_error = ENOENT;
        const int error = read_log(log, command);
        outcome.log_error = outcome.failed ? error : 0;
    }
    close(log);
    return outcome;
}
