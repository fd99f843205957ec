// Faults in the `anydsl` command and its workers, which learn of theirs from the environment:
//
//   FAULT_CALLS     the path of a file to which each call is appended
//   FAULT           "FUNCTION HASH OCCURRENCE MODE", where the mode is once, onwards or full
//   FAULT_PROGRESS  the path of a file of zeros, whose first byte is set once the fault has struck
#include "hardening/faults/wrap.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void arm(const char *description, const char *progress_path)
{
    static struct site site;
    static struct fault fault = {.site = &site};
    char *rest = strchr(description, ' ');
    snprintf(site.function, sizeof site.function, "%.*s", (int)(rest - description), description);
    site.hash = strtoull(rest, &rest, 16);
    fault.occurrence = (uint32_t)strtoul(rest, &rest, 10);
    fault.mode = strstr(rest, "onwards") ? FAULT_ONWARDS : FAULT_ONCE;
    fault.fills_disk = strstr(rest, "full") != NULL;

    const int file = open(progress_path, O_RDWR);
    void *shared = mmap(NULL, sizeof(struct progress), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        abort();
    close(file);
    faults_share(shared);
    faults_arm(&fault);
}

__attribute__((constructor)) static void join_trial(void)
{
    const char *calls = getenv("FAULT_CALLS");
    const char *fault = getenv("FAULT");
    const char *progress = getenv("FAULT_PROGRESS");
    if (!progress)
        return;
    faults_prepare();
    stdout = stream_over(STDOUT_FILENO, "w");
    faults_log_calls(calls);
    if (fault)
        arm(fault, progress);
}
