// output.h on Windows, where a file that is open through the C library cannot be renamed. So the
// output is collected in the scratch folder, and then takes the old file's place.
#include "output.h"

#include "files.h"
#include "os/path.h"
#include "os/windows/win32.h"

static void check(int error, const char *path)
{
    if (error != 0)
        die("cannot write '%s': %s", path, strerror(error));
}

void check_output(const char *path)
{
    if (!path)
        return;
    struct file_info info;
    char *folder = path_beside(path, ".");
    check(os_file_access(look_at(path, &info) ? path : folder, FILE_WRITABLE), path);
    check(info.kind == FILE_FOLDER ? EISDIR : 0, path);
    free(folder);
}

/// In a folder of its own, since `trace` reads every file of the scratch folder.
static const char *collected_path(void)
{
    static char *path;
    if (!path) {
        char *folder = format_text("%s/output", scratch_folder());
        check(os_folder_create(folder, FOLDER_PRIVATE), folder);
        path = format_text("%s/file", folder);
        free(folder);
    }
    return path;
}

FILE *open_output(const char *path)
{
    wchar_t wide[PATH_MAX];
    check(error_unless(widen_path(collected_path(), wide)), path);
    FILE *file = _wfopen(wide, L"wb");
    check(file ? 0 : errno, path);
    return file;
}

void close_output(FILE *file, const char *path)
{
    check(ferror(file) || (file == stdout ? fflush(file) : fclose(file)) != 0 ? EIO : 0, path);
    if (file != stdout) {
        const struct text contents = read_file(collected_path(), SIZE_MAX);
        write_linked_output(path, contents.data, contents.size);
        free(contents.data);
    }
}

void write_file(const char *path, const void *data, size_t size)
{
    check(os_file_write(path, data, size), path);
}

void replace_file(const char *path, const void *data, size_t size)
{
    check(os_file_replace(path, data, size, FILE_PRECIOUS), path);
}

void write_linked_output(const char *path, const void *data, size_t size)
{
    replace_file(path, data, size);
}
