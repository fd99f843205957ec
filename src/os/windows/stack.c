#include "os/stack.h"

#include "os/float_mode.h"
#include "os/windows/win32.h"

enum { GUARD_BYTES = 64 * 1024 }; // Windows keeps some pages at the end for itself.

struct call {
    void (*run)(void *);
    void *context, *caller;
    float_mode_t mode; // A fiber has its own.
};

size_t thread_stack(uintptr_t *lowest)
{
    ULONG_PTR low = 0;
    ULONG_PTR high = 0;
    GetCurrentThreadStackLimits(&low, &high);
    *lowest = low;
    return high - low;
}

static void CALLBACK start_call(void *context)
{
    struct call *call = context;
    float_mode_enter(&call->mode);
    call->run(call->context);
    SwitchToFiber(call->caller);
}

int os_run_on_stack(size_t bytes, void (*run)(void *), void *context)
{
    struct call call = {.run = run, .context = context};
    float_mode_read(&call.mode);
    void *fiber = CreateFiberEx(0, bytes + GUARD_BYTES, FIBER_FLAG_FLOAT_SWITCH, start_call, &call);
    if (!fiber)
        return last_error();
    const bool was_fiber = IsThreadAFiber();
    // GCC 12 takes the read of the thread's block in `GetCurrentFiber` for one of a null pointer.
#pragma GCC diagnostic ignored "-Warray-bounds"
    call.caller =
        was_fiber ? GetCurrentFiber() : ConvertThreadToFiberEx(NULL, FIBER_FLAG_FLOAT_SWITCH);
    const int error = error_unless(call.caller != NULL);
    if (error == 0)
        SwitchToFiber(fiber);
    DeleteFiber(fiber);
    if (error == 0 && !was_fiber)
        ConvertFiberToThread();
    return error;
}
