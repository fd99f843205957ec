#include "os/thread.h"

#include "os/windows/win32.h"

// The system reuses its ids, so ours have a serial number in their upper half.
enum { SYSTEM_ID_BITS = 32, STACK_BYTES = 8 << 20, MAX_ENDINGS = 8 };
#define NO_ID_YET UINT64_MAX

struct start {
    void *(*run)(void *);
    void *argument;
};

/// What to call when a thread ends. The callbacks of `FlsAlloc` would also run when a fiber does.
struct ending {
    const void *key;
    void (*run)(void *);
    void *value;
};

_Thread_local uint64_t known_thread_id = NO_ID_YET;
static _Thread_local struct ending endings[MAX_ENDINGS];
static DWORD loading_thread;

static void NTAPI on_event(void *module, DWORD event, void *reserved)
{
    (void)reserved;
    if (event == DLL_PROCESS_ATTACH) {
        loading_thread = GetCurrentThreadId();
        // Our threads and handlers outlive a `FreeLibrary`.
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           module, &(HMODULE){NULL});
    }
    for (size_t i = MAX_ENDINGS; event == DLL_THREAD_DETACH && i-- > 0;)
        if (endings[i].value)
            endings[i].run(endings[i].value);
}

// Windows calls these in the order of their sections. MinGW's, in XLD, frees the thread-locals.
__attribute__((used, section(".CRT$XLB"))) static const PIMAGE_TLS_CALLBACK callback = on_event;

uint64_t thread_id(void)
{
    static _Atomic uint64_t last_serial;
    if (known_thread_id == NO_ID_YET)
        known_thread_id = ++last_serial << SYSTEM_ID_BITS | thread_system_id();
    return known_thread_id;
}

bool thread_is_alive(uint64_t id)
{
    HANDLE thread = OpenThread(SYNCHRONIZE | THREAD_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)id);
    if (!thread)
        return GetLastError() != ERROR_INVALID_PARAMETER;
    const bool is_alive = GetProcessIdOfThread(thread) == GetCurrentProcessId() &&
                          WaitForSingleObject(thread, 0) == WAIT_TIMEOUT;
    CloseHandle(thread);
    return is_alive;
}

static DWORD WINAPI run_thread(void *context)
{
    const struct start start = *(struct start *)context;
    free(context);
    start.run(start.argument);
    return 0;
}

int os_thread_start(const char *name, void *(*run)(void *), void *argument)
{
    struct start *start = malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    *start = (struct start){run, argument};
    // As large as on Linux, since kernels run on it.
    HANDLE thread =
        CreateThread(NULL, STACK_BYTES, run_thread, start, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) {
        free(start);
        return EAGAIN;
    }
    HRESULT(WINAPI * describe)
    (HANDLE, const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleW(L"kernelbase.dll"), "SetThreadDescription");
    wchar_t wide[16];
    if (describe && widen(name, wide, ARRAYSIZE(wide)))
        describe(thread, wide);
    CloseHandle(thread);
    return 0;
}

uint32_t thread_system_id(void)
{
    return GetCurrentThreadId();
}

/// Windows has no main thread. In a program that links the library, this is the one of `main`.
bool thread_is_main(void)
{
    return GetCurrentThreadId() == loading_thread;
}

void thread_yield(void)
{
    SwitchToThread();
}

static int set_ending(struct ending ending)
{
    for (size_t i = 0; i < MAX_ENDINGS; i++) {
        if (!endings[i].key || endings[i].key == ending.key) {
            endings[i] = ending;
            return 0;
        }
    }
    return EAGAIN;
}

void thread_run_with_cleanup(void (*run)(void *), void (*clean_up)(void *), void *context)
{
    set_ending((struct ending){context, clean_up, context});
    run(context);
    set_ending((struct ending){.key = context});
    clean_up(context);
}

int thread_key_set(struct thread_key *key, void (*destroy)(void *), void *value)
{
    return set_ending((struct ending){key, destroy, value});
}

bool thread_at_exit(void (*run)(void *))
{
    (void)run;
    return false;
}
