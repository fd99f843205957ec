#include "features/tvm/tvm_error.h"

#include "base/text.h"
#include "features/tvm/tvm_real.h"

#include <stdatomic.h>

_Thread_local struct tvm_call *tvm_current_call;

void tvm_raise(const char *kind, const char *const *parts, int32_t count)
{
    if (!tvm_current_call)
        return;
    struct text message = {0};
    if (kind)
        text_printf(&message, "%s: ", kind);
    for (int32_t i = 0; parts && i < count; i++)
        text_append_string(&message, parts[i] ? parts[i] : "");
    free(atomic_exchange(&tvm_current_call->message, message.data));
}

int tvm_raise_own(void)
{
    tvm_raise(NULL, (const char *[]){error_message()}, 1);
    return -1;
}

/// The start of tvm-ffi's error object.
struct ffi_error {
    uint64_t references;
    int32_t type, padding;
    void *deleter;
    anydsl_bytes_t kind, message;
};

/// Takes over the error that a real tvm-ffi holds for this thread. False if there is none.
static bool take_ffi_error(const void *address)
{
    void (*take)(struct ffi_error **) = tvm_find_real_for(address, "TVMFFIErrorMoveFromRaised");
    int (*release)(void *) = tvm_find_real_for(address, "TVMFFIObjectDecRef");
    struct ffi_error *error = NULL;
    if (take && release)
        take(&error);
    if (!error)
        return false;
    error_set("%.*s: %.*s", (int)error->kind.size, error->kind.data, (int)error->message.size,
              error->message.data);
    release(error);
    return true;
}

anydsl_status_t tvm_fail(const struct tvm_call *call, const void *address, int32_t result)
{
    // tvm-ffi's error is taken in any case, so that it cannot pass for a later call's.
    if (take_ffi_error(address) && !call->message)
        return ANYDSL_KERNEL_FAILED;
    const char *message = call->message;
    const char *(*last_error)(void) =
        message ? NULL : tvm_find_real_for(address, "TVMGetLastError");
    void (*set_last_error)(const char *) = tvm_find_real_for(address, "TVMAPISetLastError");
    if (last_error)
        message = last_error();
    if (message && *message)
        error_set("%s", message);
    else
        error_set("it failed with %d", result);
    if (set_last_error)
        set_last_error("");
    return ANYDSL_KERNEL_FAILED;
}
