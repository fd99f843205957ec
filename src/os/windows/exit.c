// `exit` runs the handlers of the program's C library, then Windows ends all other threads, and
// only then do DLLs hear of it. Queued work needs those threads, so handlers go to the C library.
#include "os/mutex.h"
#include "os/windows/win32.h"

enum { MAX_HANDLERS = 64 };

static struct mutex mutex;
static void (*handlers[MAX_HANDLERS])(void);
static size_t count;

__declspec(dllimport) BOOLEAN NTAPI RtlDllShutdownInProgress(void);

static int run_latest(void)
{
    // A C library that is not the program's runs its handlers as it is unloaded. The ended threads
    // may then hold any lock.
    if (RtlDllShutdownInProgress())
        return 0;
    mutex_lock(&mutex);
    void (*run)(void) = count > 0 ? handlers[--count] : NULL;
    mutex_unlock(&mutex);
    if (run)
        run();
    return 0;
}

static void register_with(const wchar_t *library, const char *name)
{
    HMODULE module = GetModuleHandleW(library);
    void (*add)(int (*)(void)) = module ? (void *)GetProcAddress(module, name) : NULL;
    if (add)
        add(run_latest);
}

int os_at_exit(void (*run)(void))
{
    mutex_lock(&mutex);
    const bool has_room = count < MAX_HANDLERS;
    if (has_room)
        handlers[count++] = run;
    mutex_unlock(&mutex);
    if (!has_room)
        return ENOMEM;
    register_with(L"ucrtbase.dll", "_crt_atexit");
    register_with(L"ucrtbased.dll", "_crt_atexit");
    register_with(L"msvcrt.dll", "_onexit");
    return 0;
}
