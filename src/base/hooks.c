#include "base/hooks.h"

anydsl_status_t hook_call(int32_t (*hook)(void *), const char *name, void *context)
{
    const int32_t result = hook ? hook(context) : 0;
    if (result == 0)
        return ANYDSL_OK;
    return fail(ANYDSL_KERNEL_FAILED, "the context's %s hook failed with %d", name, result);
}

int32_t hook_inactive(void *context)
{
    (void)context;
    return -1;
}

anydsl_status_t hooks_open(const anydsl_context_t *hooks)
{
    if (hooks->open == hook_inactive)
        return fail(ANYDSL_KERNEL_FAILED, "the context's activate hook has failed");
    return hook_call(hooks->open, "open", hooks->context);
}

anydsl_status_t hooks_close(const anydsl_context_t *hooks, anydsl_status_t status)
{
    if (status == ANYDSL_OK)
        return hook_call(hooks->close, "close", hooks->context);
    // The hook may call the runtime, which would replace the message.
    struct failure *first = failure_capture(status);
    hook_call(hooks->close, "close", hooks->context);
    status = failure_raise(first);
    failure_release(first);
    return status;
}
