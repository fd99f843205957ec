#include "files.h"

#include "os/path.h"
#include "os/process.h"
#include "os/temporary.h"

enum { PIECE_BYTES = 65536 };

bool look_at(const char *path, struct file_info *info)
{
    const int error = os_file_info(path, info);
    if (os_is_shortage(error))
        die("cannot look at '%s': %s", path, strerror(error));
    return error == 0;
}

bool file_exists(const char *path)
{
    return look_at(path, &(struct file_info){0});
}

/// Text is read only up to a NUL, so that an endless device is soon refused.
static struct text read_bytes(const char *path, size_t limit, bool is_text)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        die("cannot read '%s': %s", path, strerror(errno));
    struct file_info info;
    const bool is_too_large =
        look_at(path, &info) && info.kind == FILE_REGULAR && info.size > limit;
    struct text contents = {0};
    for (bool is_over = false; !is_over;) {
        char piece[PIECE_BYTES];
        const size_t size = fread(piece, 1, sizeof piece, file);
        if (ferror(file))
            die("cannot read '%s': %s", path, strerror(errno));
        if (is_too_large || contents.size + size > limit)
            die("'%s' is larger than the limit of %zu bytes", path, limit);
        text_append(&contents, piece, size);
        if (contents.failed)
            die("out of memory for '%s'", path);
        is_over = size < sizeof piece || (is_text && memchr(piece, '\0', size));
    }
    fclose(file);
    return contents;
}

struct text read_file(const char *path, size_t limit)
{
    return read_bytes(path, limit, false);
}

struct text read_text_file(const char *path, size_t limit)
{
    struct text text = read_bytes(path, limit, true);
    const char *start = text_skip_byte_order_mark(text.data);
    text.size -= (size_t)(start - text.data);
    memmove(text.data, start, text.size + 1);
    if (text_starts_with(text.data, "\x1F\x8B"))
        die("'%s' is compressed: unpack it with gunzip", path);
    if (strlen(text.data) != text.size)
        die("'%s' has NUL bytes, as UTF-16 does: save it as UTF-8 text", path);
    return text;
}

static bool exist_as_one(const char *left, const char *right)
{
    struct file_info a;
    struct file_info b;
    return look_at(left, &a) && look_at(right, &b) && file_is_same(&a, &b);
}

bool is_same_file(const char *left, const char *right)
{
    if (strcmp(left, right) == 0 || exist_as_one(left, right))
        return true;
    char *left_folder = path_beside(left, ".");
    char *right_folder = path_beside(right, ".");
    const bool is_same =
        strcmp(basename(left), basename(right)) == 0 && exist_as_one(left_folder, right_folder);
    free(left_folder);
    free(right_folder);
    return is_same;
}

char *path_beside(const char *anchor, const char *name)
{
    const char *slash = path_is_absolute(name) ? NULL : path_last_separator(anchor);
    return format_text("%.*s%s", slash ? (int)(slash - anchor + 1) : 0, anchor, name);
}

static char *scratch;

static void remove_scratch(void)
{
    if (scratch)
        temporary_folder_remove(scratch);
}

const char *scratch_folder(void)
{
    if (scratch)
        return scratch;
    const char *parent = os_environment("TMPDIR");
    if (atexit(remove_scratch) != 0)
        die("out of memory");
    at_death(remove_scratch);
    char absolute[PATH_MAX];
    const bool is_chosen = parent && parent[0];
    if ((is_chosen && (errno = os_path_real(parent, absolute))) ||
        !(scratch = temporary_folder(is_chosen ? absolute : NULL)))
        die("cannot make a folder in '%s': %s", is_chosen ? parent : TEMPORARY_PLACES,
            strerror(errno));
    return scratch;
}
