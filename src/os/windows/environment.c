// The variables come from Windows, since the program's C library may be another than ours.
#include "os/mutex.h"
#include "os/path.h"
#include "os/process.h"
#include "os/windows/win32.h"

#include <wchar.h>

/// The variables in UTF-8. Callers keep pointers into it, so an outdated one stays.
struct snapshot {
    wchar_t *block; // Strings, and then an empty one.
    size_t length;
    char *variables[];
};

static struct snapshot *take_snapshot(wchar_t *block, size_t length, size_t count)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, block, (int)length, NULL, 0, NULL, NULL);
    struct snapshot *made = calloc(1, sizeof *made + (count + 1) * sizeof(char *) + (size_t)size);
    if (!made)
        return NULL;
    *made = (struct snapshot){block, length};
    char *text = (char *)&made->variables[count + 1];
    WideCharToMultiByte(CP_UTF8, 0, block, (int)length, text, size, NULL, NULL);
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        made->variables[i] = text;
    return made;
}

char **os_environment_all(void)
{
    static struct mutex mutex;
    static struct snapshot *latest;
    wchar_t *block = GetEnvironmentStringsW();
    size_t length = 0;
    size_t count = 0;
    for (; block && block[length]; count++)
        length += wcslen(block + length) + 1;
    mutex_lock(&mutex);
    if (block && !(latest && latest->length == length && !wmemcmp(latest->block, block, length))) {
        struct snapshot *made = take_snapshot(block, length, count);
        if (made) {
            block = latest ? latest->block : NULL;
            latest = made;
        }
    }
    char **variables = latest ? latest->variables : NULL;
    mutex_unlock(&mutex);
    if (block)
        FreeEnvironmentStringsW(block);
    return variables;
}

const char *os_environment(const char *name)
{
    wchar_t wide[MAX_PATH];
    if (!widen(name, wide, MAX_PATH) || GetEnvironmentVariableW(wide, NULL, 0) == 0)
        return NULL;
    const size_t length = strlen(name);
    for (char **variable = os_environment_all(); variable && *variable; variable++)
        if (strncasecmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}

uint32_t os_process_id(void)
{
    return GetCurrentProcessId();
}

const char *os_program_name(void)
{
    static struct mutex mutex;
    static char path[PATH_MAX];
    mutex_lock(&mutex);
    const bool is_known = path[0] || os_executable_path(path) == 0;
    mutex_unlock(&mutex);
    return is_known ? strrchr(path, '/') + 1 : "";
}
