#include "os/posix/cgroup.h"

#include "os/file.h"

/// A file's contents, NUL-terminated.
struct contents {
    char *data;
    size_t size;
    bool failed;
};

static void append(void *context, const void *data, size_t size)
{
    struct contents *file = context;
    char *larger = file->failed ? NULL : realloc(file->data, file->size + size + 1);
    file->failed = !larger;
    if (!larger)
        return;
    memcpy(larger + file->size, data, size);
    *file = (struct contents){.data = larger, .size = file->size + size};
    larger[file->size] = '\0';
}

/// The text for the caller to free, or NULL if it is empty or cannot be read.
static char *read_in(const char *folder, const char *name)
{
    const size_t limit = 16 << 20;
    char path[PATH_MAX];
    struct contents file = {0};
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
        os_file_read(path, FILE_OF_ANYONE, limit, append, &file) == 0 && !file.failed)
        return file.data;
    free(file.data);
    return NULL;
}

/// Word number `index` of a file, or 0 unless it is a positive number, as "max" and -1 are not.
static uint64_t read_number(const char *folder, const char *name, int index)
{
    char *text = read_in(folder, name);
    const char *word = text && index > 0 ? strchr(text, ' ') : text;
    const long long number = word ? strtoll(word, NULL, 10) : 0;
    free(text);
    return number > 0 ? (uint64_t)number : 0;
}

static void lower_to_folder_quota(const char *folder, bool v2, uint32_t *cpus)
{
    const uint64_t quota = read_number(folder, v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const uint64_t period =
        quota == 0 ? 0 : read_number(folder, v2 ? "cpu.max" : "cpu.cfs_period_us", v2);
    if (period != 0 && (quota + period - 1) / period < *cpus)
        *cpus = (uint32_t)((quota + period - 1) / period);
}

/// Whether the comma-separated list that ends at a colon or a NUL holds "cpu".
static bool lists_cpu(const char *list)
{
    for (;; list++) {
        size_t length = strcspn(list, ",:");
        if (length == strlen("cpu") && strncmp(list, "cpu", length) == 0)
            return true;
        list += length;
        if (*list != ',')
            return false;
    }
}

/// The process's group, up to the end of its line, from lines of the form "id:controllers:group".
static const char *find_group(const char *memberships, bool v2)
{
    for (const char *line = memberships; *line;) {
        const char *end = strchrnul(line, '\n');
        const char *first = memchr(line, ':', (size_t)(end - line));
        const char *second = first ? memchr(first + 1, ':', (size_t)(end - first - 1)) : NULL;
        if (second && (v2 ? second == first + 1 : lists_cpu(first + 1)))
            return second + 1;
        line = *end ? end + 1 : end;
    }
    return NULL;
}

/// The kernel writes white space and backslashes in a path as a backslash and three octal digits.
static void unescape(char *path)
{
    char *out = path;
    for (const char *in = path; *in; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
}

/// Takes a line of mountinfo apart: "id parent device group point options... - type source
/// options", where `group` is the one that appears at `point`.
static void lower_to_mount_quota(const char *root, char *line, const char *memberships,
                                 uint32_t *cpus)
{
    const char *tail = strstr(line, " - cgroup");
    const bool v2 = tail && strncmp(tail, " - cgroup2 ", strlen(" - cgroup2 ")) == 0;
    if (!tail || !(v2 || lists_cpu(strrchr(tail, ' ') + 1)))
        return;
    enum { FIELDS_BEFORE_GROUP = 3 };
    for (int i = 0; i < FIELDS_BEFORE_GROUP; i++)
        strsep(&line, " ");
    char *mounted = strsep(&line, " ");
    char *point = strsep(&line, " ");
    const char *group = find_group(memberships, v2);
    if (!point || !group)
        return;
    unescape(mounted);
    unescape(point);

    // A container sees only a subtree, whose path is a prefix of its group's.
    const size_t prefix = strcmp(mounted, "/") == 0 ? 0 : strlen(mounted);
    char folder[PATH_MAX];
    if (strncmp(group, mounted, prefix) != 0 || !strchr("/\n", group[prefix]) ||
        snprintf(folder, sizeof folder, "%s%s%.*s", root, point, (int)strcspn(group + prefix, "\n"),
                 group + prefix) >= PATH_MAX)
        return;
    const char *below_point = folder + strlen(root) + strlen(point);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(below_point, '/')) {
        *end = '\0';
        lower_to_folder_quota(folder, v2, cpus);
    }
}

uint32_t cgroup_quota(const char *root)
{
    char *memberships = read_in(root, "proc/self/cgroup");
    char *mounts = memberships ? read_in(root, "proc/self/mountinfo") : NULL;
    uint32_t cpus = NO_CPU_QUOTA;
    for (char *rest = mounts; rest;)
        lower_to_mount_quota(root, strsep(&rest, "\n"), memberships, &cpus);
    free(memberships);
    free(mounts);
    return cpus;
}
