#include "program.h"

#include "support.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t child;

/// The terminal's signals reach the program by themselves, and its trace is still worth showing.
static void pass_on(int number)
{
    if (number == SIGTERM && child > 0)
        kill(child, number);
}

int run_program(char **words, const char *trace, bool diverts_output)
{
    posix_spawn_file_actions_t actions;
    if (setenv("ANYDSL_TRACE", trace, 1) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        (diverts_output &&
         posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) != 0))
        die("out of memory");
    const struct sigaction action = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    pid_t started = 0;
    const int error = posix_spawnp(&started, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        note("cannot run '%s': %s", words[0], strerror(error));
        quick_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    }
    child = started;
    int status = 0;
    if (waitpid(started, &status, 0) < 0)
        die("cannot wait for '%s': %s", words[0], strerror(errno));
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    note("'%s' was ended by a signal: %s", words[0], strsignal(WTERMSIG(status)));
    return EXIT_SIGNAL_BASE + WTERMSIG(status);
}
