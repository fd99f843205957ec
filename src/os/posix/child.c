// A child stays in the program's process group, so that Ctrl-C reaches it. What it has started, as
// gcc starts cc1, must then be found under /proc.
#include "os/posix/child.h"

#include "os/clock.h"
#include "os/libc.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHORTEST_NAP_NS (200 * NS_PER_US)
#define LONGEST_NAP_NS (50 * NS_PER_MS)
#define TIME_TO_CLEAN_UP_NS NS_PER_S

enum {
    NAPS_PER_TIME_WAITED = 128, // An end is noticed less than 1% late.
    MAX_GENERATIONS = 16,
};

/// Counts naps and not the clock, so that the time in which a job is suspended is left out.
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

struct lineage {
    pid_t process, parent;
};

/// Reads "PROCESS (NAME) STATE PARENT" from a folder of /proc. Zeros if that fails.
static struct lineage read_lineage(const char *folder)
{
    char path[PATH_MAX];
    char line[128] = "";
    snprintf(path, sizeof path, "/proc/%s/stat", folder);
    FILE *file = fopen(path, "re");
    const char *name_end =
        file && fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;
    if (file)
        fclose(file);
    if (!name_end || strlen(name_end) <= strlen(") S "))
        return (struct lineage){0};
    return (struct lineage){(pid_t)strtol(line, NULL, 10),
                            (pid_t)strtol(name_end + strlen(") S "), NULL, 10)};
}

static void signal_family(pid_t process, int number, int generations)
{
    // While it is stopped it starts no children and reaps none, so their ids stay theirs.
    kill(process, SIGSTOP);
    DIR *listing = generations > 0 ? opendir("/proc") : NULL;
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));) {
        const struct lineage other = read_lineage(item->d_name);
        if (other.parent == process && other.process > 0)
            signal_family(other.process, number, generations - 1);
    }
    if (listing)
        closedir(listing);
    kill(process, number);
    kill(process, SIGCONT);
}

bool child_wait(pid_t child, uint64_t limit_ns, int *status)
{
    if (reap_within(child, limit_ns, status))
        return true;
    // A container may have another's /proc, whose ids mean other processes.
    const int generations = read_lineage("self").process == getpid() ? MAX_GENERATIONS : 0;
    signal_family(child, SIGTERM, generations);
    if (!reap_within(child, TIME_TO_CLEAN_UP_NS, status)) {
        signal_family(child, SIGKILL, generations);
        reap_within(child, NO_DEADLINE, status);
    }
    return false;
}
