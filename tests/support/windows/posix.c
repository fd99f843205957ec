#include "support/scratch.h"

#include <errno.h>
#include <windows.h>

const wchar_t *wide(const char *text)
{
    static _Thread_local wchar_t buffers[4][PATH_MAX];
    static _Thread_local unsigned turn;
    wchar_t *buffer = buffers[turn++ % 4];
    MultiByteToWideChar(CP_UTF8, 0, text, -1, buffer, PATH_MAX);
    return buffer;
}

/// Drivers get a folder with an odd name by its short one. Wine's are Linux libraries, to which a
/// link must give that name.
int make_folder(const char *path)
{
    LONG(WINAPI * run_on_linux)
    (const char **, int) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    char *(*linux_path)(const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    if (_wmkdir(wide(path)) != 0)
        return -1;
    wchar_t brief[PATH_MAX];
    char link[PATH_MAX];
    if (run_on_linux && GetShortPathNameW(wide(path), brief, PATH_MAX) && wcschr(brief, '~') &&
        !strchr(path, '/')) {
        const char *folder = linux_path(brief);
        _wcslwr(wcschr(brief, '~'));
        snprintf(link, sizeof link, "%s/../%ls", folder, brief);
        run_on_linux((const char *[]){"ln", "-s", folder, link, NULL}, TRUE);
    }
    return 0;
}

int resize_file(const char *path, long long size)
{
    HANDLE file = CreateFileW(wide(path), GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    const bool is_done =
        SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = size}, NULL, FILE_BEGIN) &&
        SetEndOfFile(file);
    CloseHandle(file);
    return is_done ? 0 : -1;
}

int setenv(const char *name, const char *value, int overwrite)
{
    return overwrite || !getenv(name) ? _wputenv_s(wide(name), wide(value)) : 0;
}

int read_performance_counter(struct timespec *time)
{
    LARGE_INTEGER now, per_s;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&per_s);
    time->tv_sec = now.QuadPart / per_s.QuadPart;
    time->tv_nsec = (long)(now.QuadPart % per_s.QuadPart * 1000000000 / per_s.QuadPart);
    return 0;
}

char *strcasestr(const char *text, const char *part)
{
    for (; *text; text++)
        if (strncasecmp(text, part, strlen(part)) == 0)
            return (char *)text;
    return NULL;
}

void *memmem(const void *data, size_t size, const void *part, size_t part_size)
{
    for (size_t i = 0; i + part_size <= size; i++)
        if (memcmp((const char *)data + i, part, part_size) == 0)
            return (char *)data + i;
    return NULL;
}

/// The launcher removes it, since a process cannot remove the DLLs that it has loaded.
const char *enter_scratch_folder(void)
{
    static char folder[PATH_MAX];
    int error = EEXIST;
    for (int number = 0; error == EEXIST; number++) {
        snprintf(folder, sizeof folder, "%s/%d", getenv("TMP"), number);
        error = _wmkdir(wide(folder)) == 0 ? 0 : errno;
    }
    ck_assert_int_eq(chdir(folder), 0);
    return folder;
}

const char *own_folder(void)
{
    static char path[PATH_MAX];
    GetModuleFileNameA(NULL, path, sizeof path);
    *strrchr(path, '\\') = '\0';
    return path;
}

char *end_of_readable_page(void)
{
    char *pages = VirtualAlloc(NULL, (size_t)2 * 4096, MEM_RESERVE, PAGE_NOACCESS);
    ck_assert_ptr_nonnull(VirtualAlloc(pages, 4096, MEM_COMMIT, PAGE_READWRITE));
    return pages + 4096;
}
