// A list has a line "KIND HASH:STAMP PATH" for each input, with the numbers in hexadecimal.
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

struct state {
    uint64_t hash;  // 0 for a missing file.
    uint64_t stamp; // Unless it is 0, the file need not be read while this stays the same.
};

struct input_entry {
    struct state state;
    UT_hash_handle hh;
    char name[]; // The kind, and then the path.
};

/// Updates `state`, which is zeroed or from an earlier call.
static bool hash_file(const char *path, const struct file_info *info, struct state *state)
{
    // Tools restore a time of modification, but not that of change. The latter differs between
    // the nodes of a cluster, though, for the same installed file. Images may have only the first.
    const bool is_installed = text_starts_with(path, "/usr/") || text_starts_with(path, "/lib") ||
                              text_starts_with(path, "/bin/");
    int64_t numbers[] = {(int64_t)info->size, info->modified_ns, info->changed_ns};
    if (is_installed && info->changed_ns > info->modified_ns) {
        const uint64_t stamp = XXH3_64bits_withSeed(numbers, sizeof numbers, info->number);
        if (stamp == state->stamp)
            return true;
        state->stamp = stamp;
    }
    if (info->size <= MAX_HASHED_BYTES) {
        struct text file = {0};
        const bool is_read = file_read(path, MAX_HASHED_BYTES, &file) == ANYDSL_OK;
        state->hash = XXH3_64bits(text_string(&file), file.size);
        text_free(&file);
        if (is_read || os_file_access(path, FILE_READABLE) == 0)
            return is_read;
    }
    if (is_installed)
        numbers[2] = 0;
    state->hash = XXH3_64bits(numbers, sizeof numbers);
    return true;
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
static bool read_state(enum input_kind kind, const char *name, int64_t since_ns,
                       struct state *state)
{
    char found[PATH_MAX];
    if (kind == INPUT_DRY_RUN)
        return hash_dry_run(name, &state->hash);
    if (kind == INPUT_FOLDER) {
        state->hash = os_path_real(name, found) == 0 ? XXH3_64bits(found, strlen(found)) : 0;
        return state->hash != 0;
    }
    const char *path = kind == INPUT_PROGRAM ? found : name;
    struct file_info info = {0};
    const int error =
        kind == INPUT_PROGRAM && !program_find(name, found) ? ENOENT : os_file_info(path, &info);
    if (info.kind == FILE_REGULAR && info.changed_ns > since_ns)
        return false;
    if (info.kind == FILE_REGULAR && kind != INPUT_PRESENCE)
        return hash_file(path, &info, state);
    state->hash = info.kind;
    return error == 0 || error == ENOENT || error == ENOTDIR || error == EACCES ||
           error == ENAMETOOLONG;
}

struct inputs inputs_begin(void)
{
    return (struct inputs){.start_ns = calendar_ns()};
}

bool inputs_have_file(const struct inputs *inputs, const char *path)
{
    char name[PATH_MAX];
    struct input_entry *entry = NULL;
    if (path_format(name, "%c%s", INPUT_FILE, path))
        HASH_FIND_STR(inputs->entries, name, entry);
    return entry != NULL;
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
        entry->state.hash = hash;
}

char *inputs_finish(struct inputs *inputs)
{
    struct text list = {0};
    text_append_string(&list, "");
    for (const struct input_entry *entry = inputs->entries; entry && !inputs->is_incomplete;
         entry = entry->hh.next) {
        const char *path = entry->name + 1;
        const struct state state = entry->state;
        uint64_t hash = 0;
        // Only asking again shows that the answer stayed the same during the build.
        if (entry->name[0] == INPUT_DRY_RUN)
            inputs->is_incomplete = !hash_dry_run(path, &hash) || hash != state.hash;
        if (entry->name[0] != INPUT_PRESENCE || !inputs_have_file(inputs, path))
            text_printf(&list, "%c %" PRIx64 ":%" PRIx64 " %s\n", entry->name[0], state.hash,
                        state.stamp, path);
    }
    MAP_FREE(inputs->entries, free);
    if (inputs->is_incomplete || list.failed)
        text_free(&list);
    return list.data;
}

struct input_line {
    enum input_kind kind;
    struct state state;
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
    line->state.hash = strtoull(*list + 1, &path, 16);
    line->state.stamp = *path == ':' ? strtoull(path + 1, &path, 16) : 0;
    if (path >= end || end - path > PATH_MAX)
        return false;
    memcpy(line->path, path + 1, (size_t)(end - path));
    line->path[end - path - 1] = '\0';
    *list = end + 1;
    return true;
}

bool inputs_are_current(const char *list)
{
    struct input_line line;
    while (list && read_line(&list, &line)) {
        struct state state = line.state;
        if (!read_state(line.kind, line.path, INT64_MAX, &state) || state.hash != line.state.hash)
            return false;
    }
    return list && *list == '\0';
}

void inputs_report(const char *list, void (*observe)(void *user, const char *path), void *user,
                   struct text *compiler)
{
    // The current folder is left out, since a project may move.
    for (struct input_line line; read_line(&list, &line);) {
        if (line.kind == INPUT_FILE && line.state.hash > FILE_OTHER)
            observe(user, line.path);
        else if ((line.kind == INPUT_PROGRAM || line.kind == INPUT_DRY_RUN) && line.state.hash != 0)
            text_printf(compiler, " %" PRIx64, line.state.hash);
    }
}
