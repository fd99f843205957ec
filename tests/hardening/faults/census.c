#include "hardening/faults/census.h"

#include "os/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_PAUSE_NS (100 * NS_PER_US)

#define RESOURCE_TEXT(name) #name,
const char *const resource_names[] = {RESOURCES(RESOURCE_TEXT)};

static DIR *open_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        abort();
    return folder;
}

long count_entries(const char *path, const char *ignored)
{
    DIR *folder = open_folder(path);
    long count = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        count += entry->d_name[0] != '.' &&
                 !(ignored && fnmatch(ignored, entry->d_name, FNM_EXTMATCH) == 0);
    closedir(folder);
    return count;
}

static bool is_awake(DIR *tasks, long thread)
{
    char line[256];
    snprintf(line, sizeof line, "%ld/stat", thread);
    const int file = openat(dirfd(tasks), line, O_RDONLY);
    if (file < 0)
        return false;
    const ssize_t size = read(file, line, sizeof line - 1);
    close(file);
    line[size > 0 ? size : 0] = '\0';
    return !strstr(line, ") S ");
}

static bool others_are_asleep(void)
{
    DIR *tasks = open_folder("/proc/self/task");
    bool asleep = true;
    for (const struct dirent *entry = NULL; asleep && (entry = readdir(tasks));) {
        const long thread = strtol(entry->d_name, NULL, 10);
        asleep = thread == 0 || thread == gettid() || !is_awake(tasks, thread);
    }
    closedir(tasks);
    return asleep;
}

struct census census_take(void)
{
    for (long pause_ns = FIRST_PAUSE_NS; !others_are_asleep();) {
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
        pause_ns += pause_ns / 2 * (pause_ns < (long)NS_PER_S / 2);
    }
    struct census census;
    for (int i = 0; i < RESOURCE_COUNT; i++)
        census.counts[i] = resources_held[i];
    census.counts[DESCRIPTORS] += count_entries("/proc/self/fd", NULL);
    // The cache's entries, and its copies of loaded libraries, are meant to stay.
    census.counts[TEMPORARY_FILES] = count_entries("scratch", "*.anydsl?(.+([0-9]).so)");
    return census;
}

unsigned census_excess(const struct census *now, const struct census *before)
{
    unsigned excess = 0;
    for (int i = 0; i < RESOURCE_COUNT; i++)
        excess |= (unsigned)(now->counts[i] > before->counts[i]) << i;
    return excess;
}
