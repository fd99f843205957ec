// A list has a line "KIND STATE PATH" for each input, with the state in hexadecimal.
#include "base/inputs.h"

#include "base/dry_run.h"
#include "base/file.h"
#include "base/map.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/process.h"

#include <inttypes.h>

// Larger files are known by their size and times, since reading them would slow a warm start.
#define MAX_HASHED_BYTES (MIB / 4)

struct input_entry {
    uint64_t state;
    UT_hash_handle hh;
    char name[]; // The kind, and then the path.
};

static bool hash_file(const char *path, const struct file_info *info, uint64_t *state)
{
    if (info->size > MAX_HASHED_BYTES || os_file_access(path, FILE_READABLE) != 0) {
        // Tools restore a time of modification, but not that of change. The latter differs between
        // the nodes of a cluster, though, for the same installed file.
        const bool is_installed = text_starts_with(path, "/usr/") ||
                                  text_starts_with(path, "/lib") || text_starts_with(path, "/bin/");
        const int64_t numbers[] = {(int64_t)info->size, info->modified_ns,
                                   is_installed ? 0 : info->changed_ns};
        *state = XXH3_64bits(numbers, sizeof numbers);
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
    const bool is_known = dry_run_ask(command, &run);
    *state = run.hash;
    text_free(&run.answer);
    return is_known;
}

/// False if it cannot be told, or if a regular file has changed after `since_ns`.
static bool read_state(enum input_kind kind, const char *name, int64_t since_ns, uint64_t *state)
{
    *state = 0;
    char found[PATH_MAX];
    if (kind == INPUT_DRY_RUN)
        return hash_dry_run(name, state);
    if (kind == INPUT_FOLDER) {
        *state = os_path_real(name, found) == 0 ? XXH3_64bits(found, strlen(found)) : 0;
        return *state != 0;
    }
    if (kind == INPUT_PROGRAM && !program_find(name, found))
        return true;
    const char *path = kind == INPUT_PROGRAM ? found : name;
    struct file_info info;
    const int error = os_file_info(path, &info);
    if (error != 0)
        return error == ENOENT || error == ENOTDIR || error == EACCES || error == ENAMETOOLONG;
    *state = info.kind; // Unless its contents count.
    return info.kind != FILE_REGULAR || (info.changed_ns <= since_ns &&
                                         (kind == INPUT_PRESENCE || hash_file(path, &info, state)));
}

struct inputs inputs_begin(void)
{
    return (struct inputs){.start_ns = calendar_ns()};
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
    inputs->is_incomplete = !read_state(kind, path, inputs->start_ns, &entry->state);
    return !inputs->is_incomplete;
}

struct file_info inputs_look_at(struct inputs *inputs, const char *path)
{
    struct file_info info;
    inputs->is_incomplete |= os_is_shortage(os_file_info(path, &info));
    return info;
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
        // Only asking again shows that the answer stayed the same during the build.
        if (entry->name[0] == INPUT_DRY_RUN)
            inputs->is_incomplete = !hash_dry_run(path, &state) || state != entry->state;
        text_printf(&list, "%c %" PRIx64 " %s\n", entry->name[0], entry->state, path);
    }
    MAP_FREE(inputs->entries, free);
    if (inputs->is_incomplete || list.failed)
        text_free(&list);
    return list.data;
}

struct input_line {
    enum input_kind kind;
    uint64_t state; // 0 for a missing file.
    char path[PATH_MAX];
};

/// Reads the line at `*list`, and moves on. False at the end.
static bool read_line(const char **list, struct input_line *line)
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
    while (list && read_line(&list, &line)) {
        uint64_t state = 0;
        if (!read_state(line.kind, line.path, INT64_MAX, &state) || state != line.state)
            return false;
    }
    return list && *list == '\0';
}

void inputs_report(const char *list, void (*observe)(void *user, const char *path), void *user,
                   struct text *compiler)
{
    // The current folder is left out, since a project may move.
    for (struct input_line line; read_line(&list, &line);) {
        if (line.kind == INPUT_FILE && line.state > FILE_OTHER)
            observe(user, line.path);
        else if ((line.kind == INPUT_PROGRAM || line.kind == INPUT_DRY_RUN) && line.state != 0)
            text_printf(compiler, " %" PRIx64, line.state);
    }
}
