// A list has a line "KIND STATE PATH" for each input, with the state in hexadecimal.
#include "base/inputs.h"

#include "base/dry_run.h"
#include "base/file.h"
#include "base/map.h"
#include "base/numbers.h"
#include "base/process.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Larger files are known by their size and times, since reading them would slow a warm start.
#define MAX_HASHED_BYTES (MIB / 4)

struct input_entry {
    uint64_t state;
    UT_hash_handle hh;
    char name[]; // The kind, and then the path.
};

static bool is_installed(const char *path)
{
    return strncmp(path, "/usr/", strlen("/usr/")) == 0 ||
           strncmp(path, "/lib", strlen("/lib")) == 0 ||
           strncmp(path, "/bin/", strlen("/bin/")) == 0;
}

static uint64_t hash_times(const char *path, const struct stat *info)
{
    // Tools restore a time of modification, but not that of change. The latter differs between the
    // nodes of a cluster, though, for the same installed file.
    const struct timespec changed = is_installed(path) ? info->st_mtim : info->st_ctim;
    const int64_t numbers[] = {info->st_size, info->st_mtim.tv_sec, info->st_mtim.tv_nsec,
                               changed.tv_sec, changed.tv_nsec};
    return XXH3_64bits(numbers, sizeof numbers);
}

static bool hash_file(const char *path, const struct stat *info, uint64_t *state)
{
    if ((uint64_t)info->st_size > MAX_HASHED_BYTES || access(path, R_OK) != 0) {
        *state = hash_times(path, info);
        return true;
    }
    struct text file = {0};
    const bool is_read = file_read(path, MAX_HASHED_BYTES, &file) == ANYDSL_OK;
    if (is_read)
        *state = XXH3_64bits(file.data, file.size);
    text_free(&file);
    return is_read;
}

static bool hash_dry_run(const char *command, uint64_t *state)
{
    struct dry_run run = {0};
    const bool is_told = dry_run_ask(command, &run);
    *state = run.hash;
    text_free(&run.plan);
    return is_told;
}

/// False if it cannot be told. `changed` is zero unless there is a regular file.
static bool read_state(enum input_kind kind, const char *name, uint64_t *state,
                       struct timespec *changed)
{
    *state = 0;
    *changed = (struct timespec){0};
    char found[PATH_MAX];
    if (kind == INPUT_DRY_RUN)
        return hash_dry_run(name, state);
    if (kind == INPUT_FOLDER) {
        *state = realpath(name, found) ? XXH3_64bits(found, strlen(found)) : 0;
        return *state != 0;
    }
    if (kind == INPUT_PROGRAM && !program_find(name, found))
        return true;
    const char *path = kind == INPUT_PROGRAM ? found : name;
    struct stat info;
    if (stat(path, &info) != 0)
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ENAMETOOLONG;
    *state = info.st_mode & S_IFMT;
    if (!S_ISREG(info.st_mode))
        return true;
    *changed = info.st_ctim;
    return kind == INPUT_PRESENCE || hash_file(path, &info, state);
}

struct inputs inputs_begin(void)
{
    struct inputs inputs = {0};
    clock_gettime(CLOCK_REALTIME, &inputs.start);
    return inputs;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/// NULL if it is there already, or cannot be recorded.
static struct input_entry *add_entry(struct inputs *inputs, enum input_kind kind, const char *path)
{
    if (!inputs || inputs->is_incomplete)
        return NULL;
    char name[PATH_MAX];
    struct input_entry *entry = NULL;
    if (path_format(name, "%c%s", kind, path) && !strchr(path, '\n')) {
        HASH_FIND_STR(inputs->entries, name, entry);
        if (entry)
            return NULL;
        MAP_ADD_NAMED(inputs->entries, entry, name);
    }
    inputs->is_incomplete = !entry;
    return entry;
}

bool inputs_add(struct inputs *inputs, enum input_kind kind, const char *path)
{
    struct input_entry *entry = add_entry(inputs, kind, path);
    if (!entry)
        return false;
    struct timespec changed;
    inputs->is_incomplete =
        !read_state(kind, path, &entry->state, &changed) || is_later(changed, inputs->start);
    return !inputs->is_incomplete;
}

void inputs_add_dry_run(struct inputs *inputs, const char *command, uint64_t hash)
{
    struct input_entry *entry = add_entry(inputs, INPUT_DRY_RUN, command);
    if (entry)
        entry->state = hash;
}

char *inputs_finish(struct inputs *inputs)
{
    struct text list = {0};
    text_append_string(&list, "");
    for (const struct input_entry *entry = inputs->entries; entry && !inputs->is_incomplete;
         entry = entry->hh.next) {
        const char *path = entry->name + 1;
        uint64_t state = 0;
        // A plan has no time of change, so only asking again shows that it held during the build.
        if (entry->name[0] == INPUT_DRY_RUN)
            inputs->is_incomplete = !hash_dry_run(path, &state) || state != entry->state;
        text_printf(&list, "%c %" PRIx64 " %s\n", entry->name[0], entry->state, path);
    }
    MAP_FREE(inputs->entries, free);
    if (inputs->is_incomplete || list.failed)
        text_free(&list);
    return list.data;
}

bool inputs_next(const char **list, struct input_line *line)
{
    const char *end = strchr(*list, '\n');
    char *path = NULL;
    if (!end || end == *list)
        return false;
    line->kind = (enum input_kind)(*list)[0];
    line->state = strtoull(*list + 1, &path, 16);
    if (path >= end || !path_format(line->path, "%.*s", (int)(end - path - 1), path + 1))
        return false;
    *list = end + 1;
    return true;
}

bool inputs_are_current(const char *list)
{
    struct input_line line;
    while (list && inputs_next(&list, &line)) {
        uint64_t state = 0;
        struct timespec changed;
        if (!read_state(line.kind, line.path, &state, &changed) || state != line.state)
            return false;
    }
    return list && *list == '\0';
}
