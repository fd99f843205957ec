#include "hardening/stress/usage.h"

#include <dlfcn.h>
#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KIB = 1024, LOOKS = 600, LOOK_INTERVAL_US = 50000 };

/// The lines that start with `prefix`, in all files that match the pattern.
static long count_lines(const char *pattern, const char *prefix)
{
    glob_t paths = {0};
    long count = 0;
    char *line = NULL;
    size_t capacity = 0;
    glob(pattern, 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = fopen(paths.gl_pathv[i], "r");
        while (file && getline(&line, &capacity, file) > 0)
            count += strncmp(line, prefix, strlen(prefix)) == 0;
        if (file)
            fclose(file);
    }
    free(line);
    globfree(&paths);
    return count;
}

static long heap_kib(void)
{
    size_t (*sanitizer_bytes)(void) =
        dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
    if (sanitizer_bytes)
        return (long)(sanitizer_bytes() / KIB);
    const struct mallinfo2 heap = mallinfo2();
    return (long)((heap.uordblks + heap.hblkhd) / KIB);
}

static long resident_kib(void)
{
    // The allocator keeps what was freed, and that says nothing about the program.
    malloc_trim(0);
    char pages[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(pages, sizeof pages, file))
        abort();
    fclose(file);
    return strtol(strchr(pages, ' '), NULL, 10) * (sysconf(_SC_PAGESIZE) / KIB);
}

struct usage usage_now(void)
{
    return (struct usage){
        .heap_kib = heap_kib(),
        .resident_kib = resident_kib(),
        .mappings = count_lines("/proc/self/maps", ""),
        .descriptors = count_lines("/proc/self/fdinfo/*", "pos:"),
        .threads = count_lines("/proc/self/task/*/comm", ""),
    };
}

struct usage usage_at_rest(long threads)
{
    for (int i = 0; i < LOOKS; i++) {
        if (count_lines("/proc/self/task/*/comm", "anydsl-spawn") == 0 &&
            count_lines("/proc/self/task/*/comm", "") <= threads)
            break;
        usleep(LOOK_INTERVAL_US);
    }
    return usage_now();
}
