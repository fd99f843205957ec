// A child stays in the program's process group: in one of its own, Ctrl-C at a terminal would not
// reach it. So what it has started, as gcc starts cc1, must be found under /proc.
#include "os/posix/child.h"

#include "os/clock.h"
#include "os/libc.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHORTEST_NAP_NS (200 * NS_PER_US)
#define LONGEST_NAP_NS (50 * NS_PER_MS)
#define TIME_TO_CLEAN_UP_NS NS_PER_S

enum { NAPS_PER_TIME_WAITED = 128 }; // An end is noticed less than 1% late.

/// Adds up its sleeps instead of reading the clock, so that time under Ctrl-Z does not count.
static bool reap_within(pid_t child, uint64_t limit_ns, int *status)
{
    for (uint64_t waited_ns = 0; waitpid(child, status, WNOHANG) == 0;) {
        if (waited_ns >= limit_ns)
            return false;
        const uint64_t nap_ns = SHORTEST_NAP_NS + waited_ns / NAPS_PER_TIME_WAITED;
        waited_ns += sleep_ns(nap_ns < LONGEST_NAP_NS ? nap_ns : LONGEST_NAP_NS);
    }
    return true;
}

/// Reads "PROCESS (NAME) STATE PARENT" from a folder of /proc. Gives the process, or 0.
static pid_t read_process(const char *folder, char *state, pid_t *parent)
{
    char path[PATH_MAX];
    char line[128] = "";
    snprintf(path, sizeof path, "/proc/%s/stat", folder);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *name_end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    close(file);
    if (!name_end || strlen(name_end) <= strlen(") S "))
        return 0;
    *state = name_end[strlen(") ")];
    *parent = (pid_t)strtol(name_end + strlen(") S "), NULL, 10);
    return (pid_t)strtol(line, NULL, 10);
}

bool process_is_stopped(pid_t process)
{
    char folder[16];
    char state = 0;
    snprintf(folder, sizeof folder, "%d", process);
    return read_process(folder, &state, &(pid_t){0}) > 0 && (state == 'T' || state == 't');
}

/// Sends a signal to a process and, down to `generations`, to its descendants.
static void signal_tree(pid_t process, int number, int generations)
{
    // While it is stopped it starts no children and reaps none, so their ids stay theirs.
    kill(process, SIGSTOP);
    DIR *listing = generations > 0 ? opendir("/proc") : NULL;
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));) {
        pid_t parent = 0;
        const pid_t other = read_process(item->d_name, &(char){0}, &parent);
        if (other > 0 && parent == process)
            signal_tree(other, number, generations - 1);
    }
    if (listing)
        closedir(listing);
    kill(process, number);
    kill(process, SIGCONT);
}

bool child_wait(pid_t child, uint64_t limit_ns, int *status)
{
    enum { MAX_GENERATIONS = 16 };
    if (reap_within(child, limit_ns, status))
        return true;
    // A container may have another's /proc, whose ids mean other processes.
    const int generations =
        read_process("self", &(char){0}, &(pid_t){0}) == getpid() ? MAX_GENERATIONS : 0;
    signal_tree(child, SIGTERM, generations);
    if (!reap_within(child, TIME_TO_CLEAN_UP_NS, status)) {
        signal_tree(child, SIGKILL, generations);
        reap_within(child, NO_DEADLINE, status);
    }
    return false;
}
