#include "sched/cgroup.h"

#include "base/file.h"
#include "base/numbers.h"

#include <string.h>

#define FILE_LIMIT (16 * MIB)

/// One line of /proc/self/mountinfo.
struct mount {
    char *group; // The group that appears at `point`.
    char *point, *type, *options;
};

/// Leaves `contents` empty where the file cannot be read.
static void read_in(const char *folder, const char *name, struct text *contents)
{
    struct text path = {0};
    text_printf(&path, "%s/%s", folder, name);
    if (path.failed || file_read(path.data, FILE_LIMIT, contents) != ANYDSL_OK)
        text_free(contents);
    text_free(&path);
}

/// Word number `index` of a file, or 0 unless it is a positive number, as "max" and -1 are not.
static uint64_t read_number(const char *folder, const char *name, int index)
{
    struct text contents = {0};
    read_in(folder, name, &contents);
    char *rest = contents.data;
    const char *word = strsep(&rest, " ");
    for (int i = 0; i < index; i++)
        word = strsep(&rest, " ");
    long long number = word ? strtoll(word, NULL, 10) : 0;
    text_free(&contents);
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t folder_quota(const char *folder, bool v2)
{
    uint64_t quota = read_number(folder, v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == 0)
        return NO_CPU_QUOTA;
    uint64_t period =
        v2 ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);
    return period == 0 ? NO_CPU_QUOTA : (quota + period - 1) / period;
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

/// Splits "id parent device group point options... - type source options" in place.
static bool parse_mount(char *line, struct mount *mount)
{
    enum { FIELDS_BEFORE_GROUP = 3 };
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");
    for (int i = 0; i < FIELDS_BEFORE_GROUP; i++)
        strsep(&line, " ");
    mount->group = strsep(&line, " ");
    mount->point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = tail;
    if (!mount->point || !mount->options)
        return false;
    unescape(mount->group);
    unescape(mount->point);
    return true;
}

static uint64_t mount_quota(const char *root, const struct mount *mount, const char *memberships)
{
    bool v2 = strcmp(mount->type, "cgroup2") == 0;
    if (!v2 && !(strcmp(mount->type, "cgroup") == 0 && lists_cpu(mount->options)))
        return NO_CPU_QUOTA;
    const char *group = find_group(memberships, v2);
    // A container sees only a subtree, whose path is a prefix of its group's.
    size_t prefix = strcmp(mount->group, "/") == 0 ? 0 : strlen(mount->group);
    if (!group || strncmp(group, mount->group, prefix) != 0 || !strchr("/\n", group[prefix]))
        return NO_CPU_QUOTA;

    struct text folder = {0};
    text_printf(&folder, "%s%s", root, mount->point);
    size_t top = folder.size;
    text_append(&folder, group + prefix, strcspn(group + prefix, "\n"));
    uint64_t quota = NO_CPU_QUOTA;
    while (!folder.failed) {
        quota = min_u64(quota, folder_quota(folder.data, v2));
        char *slash = strrchr(folder.data + top, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    text_free(&folder);
    return quota;
}

uint32_t cgroup_cpu_quota(const char *root)
{
    struct text memberships = {0};
    struct text mounts = {0};
    read_in(root, "proc/self/cgroup", &memberships);
    read_in(root, "proc/self/mountinfo", &mounts);
    uint64_t quota = NO_CPU_QUOTA;
    for (char *rest = mounts.data; rest;) {
        struct mount mount;
        if (parse_mount(strsep(&rest, "\n"), &mount))
            quota = min_u64(quota, mount_quota(root, &mount, text_string(&memberships)));
    }
    text_free(&memberships);
    text_free(&mounts);
    return (uint32_t)quota;
}
