// A TVM that is loaded after the companion has its own uses of these names bound to ours. So
// outside a packed call each function passes on to the real one, and errors always go to both.
#include "features/tvm/tvm_backend.h"

#include "core/life/open.h"
#include "core/memory/allocation.h"
#include "core/work/memory.h"

#include <string.h>

enum { TVM_DEVICE_CPU = 1 };

_Thread_local struct tvm_call *tvm_current_call;

/// The real function to use in place of ours, or NULL. `*known` keeps it once it has been found.
static void *outside_call(_Atomic(void *) *known, const char *name)
{
    if (tvm_current_call)
        return NULL;
    if (!*known)
        *known = tvm_find_real(name);
    return *known;
}

// ---- Errors -------------------------------------------------------------------------------------

static void keep_message(const char *kind, const char *const *parts, int32_t count)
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

void tvm_raise_own(void)
{
    keep_message(NULL, (const char *[]){error_message()}, 1);
}

static void set_error(const char *message)
{
    void (*real)(const char *) = tvm_find_real("TVMAPISetLastError");
    if (real)
        real(message);
    keep_message(NULL, &message, 1);
}

static void raise_one(const char *kind, const char *message)
{
    void (*real)(const char *, const char *) = tvm_find_real("TVMFFIErrorSetRaisedFromCStr");
    if (real)
        real(kind, message);
    keep_message(kind, &message, 1);
}

static void raise_parts(const char *kind, const char **parts, int32_t count)
{
    void (*real)(const char *, const char **, int32_t) =
        tvm_find_real("TVMFFIErrorSetRaisedFromCStrParts");
    if (real)
        real(kind, parts, count);
    keep_message(kind, parts, count);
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
    // The real one is taken in any case, so that it cannot pass for a later call's.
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

// ---- Workspace ----------------------------------------------------------------------------------

static anydsl_status_t allocate_workspace(int device_type, uint64_t size, void **pointer)
{
    if (device_type != TVM_DEVICE_CPU)
        return fail(ANYDSL_UNSUPPORTED, "workspace on device type %d needs TVM's own runtime",
                    device_type);
    struct device *host = NULL;
    TRY(device_get(ANYDSL_HOST, &host));
    return memory_allocate(host, MEMORY_DEVICE, max_u64(size, 1), HOST_ALIGNMENT, pointer);
}

static void *allocate(int device_type, int device_id, uint64_t size, int type_code, int type_bits)
{
    static _Atomic(void *) known;
    void *(*real)(int, int, uint64_t, int, int) = outside_call(&known, "TVMBackendAllocWorkspace");
    if (real)
        return real(device_type, device_id, size, type_code, type_bits);
    void *pointer = NULL;
    if (allocate_workspace(device_type, size, &pointer) != ANYDSL_OK)
        tvm_raise_own();
    return pointer;
}

static anydsl_status_t release_workspace(void *pointer)
{
    struct location location;
    TRY(location_find(pointer, &location));
    if (!location.allocation || location.offset != 0 ||
        !location.device->platform->uses_host_memory)
        return fail(ANYDSL_INVALID_HANDLE, "pointer %p is no workspace", pointer);
    memory_release_unused(location.device, pointer);
    return ANYDSL_OK;
}

static int release(int device_type, int device_id, void *pointer)
{
    static _Atomic(void *) known;
    int (*real)(int, int, void *) = outside_call(&known, "TVMBackendFreeWorkspace");
    if (real)
        return real(device_type, device_id, pointer);
    if (!pointer || release_workspace(pointer) == ANYDSL_OK)
        return 0;
    tvm_raise_own();
    return -1;
}

// ---- Parallel tasks -----------------------------------------------------------------------------

static int launch(tvm_task task, void *data, int task_count)
{
    static _Atomic(void *) known;
    int (*real)(tvm_task, void *, int) = outside_call(&known, "TVMBackendParallelLaunch");
    return (real ? real : tvm_parallel_launch)(task, data, task_count);
}

static int barrier(int task_id, struct tvm_group *group)
{
    static _Atomic(void *) known;
    int (*real)(int, struct tvm_group *) = outside_call(&known, "TVMBackendParallelBarrier");
    return (real ? real : tvm_parallel_barrier)(task_id, group);
}

const struct tvm_backend tvm_backend = {
    .allocate = allocate,
    .release = release,
    .launch = launch,
    .barrier = barrier,
    .set_error = set_error,
    .raise = raise_one,
    .raise_parts = raise_parts,
};
