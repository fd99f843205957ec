#include "os/library.h"

#include "os/float_mode.h"
#include "os/mutex.h"
#include "os/path.h"
#include "os/windows/win32.h"

#include <psapi.h>

enum { MAX_LIBRARIES = 1024 };

/// Never freed, so that callers may keep and compare them.
struct known_path {
    struct known_path *next;
    char path[];
};

static _Thread_local DWORD failure;

static HMODULE open_module(const char *name, unsigned flags)
{
    const bool is_path = path_last_separator(name) != NULL;
    wchar_t wide[PATH_MAX];
    if (is_path ? !widen_path(name, wide) : !widen(name, wide, PATH_MAX))
        return NULL;
    HMODULE module = NULL;
    // A bare name is sought beside the program and in the system, and never in the current folder.
    if (*name && !(flags & LIBRARY_IF_LOADED))
        module = LoadLibraryExW(
            wide, NULL, is_path ? LOAD_WITH_ALTERED_SEARCH_PATH : LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    else
        GetModuleHandleExW(0, *name ? wide : NULL, &module);
    if (module && flags & LIBRARY_FOR_GOOD)
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (void *)module, &(HMODULE){NULL});
    return module;
}

void *os_library_open(const char *name, unsigned flags)
{
    float_mode_t mode;
    float_mode_read(&mode);
    DWORD dialogs = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &dialogs);
    HMODULE module = open_module(name, flags);
    failure = GetLastError();
    SetThreadErrorMode(dialogs, NULL);
    float_mode_enter(&mode);
    return module;
}

void os_library_close(void *library)
{
    FreeLibrary(library);
}

const char *os_library_error(void)
{
    static _Thread_local char reason[64];
    if (failure == ERROR_MOD_NOT_FOUND)
        return "it, or a DLL that it needs, was not found";
    if (failure == ERROR_PROC_NOT_FOUND)
        return "a function that it needs was not found";
    if (failure == ERROR_BAD_EXE_FORMAT)
        return "it, or a DLL that it needs, is not for 64-bit Windows";
    snprintf(reason, sizeof reason, "Windows gives error %lu", failure);
    return reason;
}

void *os_library_symbol(void *library, const char *name)
{
    // No symbol belongs to the whole process. The nearest to that are the program's and our own.
    if (!library) {
        void *address = os_library_symbol(GetModuleHandleW(NULL), name);
        HMODULE runtime = GetModuleHandleA(LIBRARY_FILE("runtime"));
        return address || !runtime ? address : os_library_symbol(runtime, name);
    }
    void *address = (void *)GetProcAddress(library, name);
    failure = GetLastError();
    return address;
}

static int read_path(HMODULE module, char path[PATH_MAX])
{
    wchar_t wide[PATH_MAX];
    return narrow_path(wide, GetModuleFileNameW(module, wide, PATH_MAX), path);
}

const char *os_library_path(void *library)
{
    static struct mutex mutex;
    static struct known_path *paths;
    char path[PATH_MAX] = "";
    if (library != GetModuleHandleW(NULL) && read_path(library, path) != 0)
        return NULL;
    mutex_lock(&mutex);
    struct known_path *known = paths;
    while (known && strcmp(known->path, path) != 0)
        known = known->next;
    if (!known && (known = malloc(sizeof *known + strlen(path) + 1))) {
        memcpy(known->path, path, strlen(path) + 1);
        known->next = paths;
        paths = known;
    }
    mutex_unlock(&mutex);
    return known ? known->path : NULL;
}

static MEMORY_BASIC_INFORMATION image_at(const void *address)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.Type == MEM_IMAGE
               ? region
               : (MEMORY_BASIC_INFORMATION){0};
}

const char *os_library_at(const void *address)
{
    void *library = image_at(address).AllocationBase;
    return library ? os_library_path(library) : NULL;
}

bool os_library_is_read_only(const void *address)
{
    return image_at(address).Protect & (PAGE_READONLY | PAGE_EXECUTE_READ);
}

bool os_library_own_folder(char folder[PATH_MAX])
{
    static const char in_this_library;
    const char *path = os_library_at(&in_this_library);
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash && snprintf(folder, PATH_MAX, "%.*s", (int)(slash - path), path) > 0;
}

void os_library_list(os_sink *sink, void *context)
{
    HMODULE modules[MAX_LIBRARIES];
    DWORD bytes = 0;
    if (!EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes))
        return;
    char path[PATH_MAX];
    for (size_t i = 0; i < bytes / sizeof *modules && i < MAX_LIBRARIES; i++)
        if (read_path(modules[i], path) == 0)
            sink(context, path, strlen(path) + 1);
}
