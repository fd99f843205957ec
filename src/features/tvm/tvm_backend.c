// A TVM that is loaded after the companion has its own uses of these names bound to ours. So
// outside a packed call each function passes on to the real one, and errors always go to both.
#include "features/tvm/tvm_backend.h"

#include "core/life/open.h"
#include "core/memory/allocation.h"
#include "core/work/memory.h"
#include "features/tvm/tvm_error.h"
#include "features/tvm/tvm_parallel.h"
#include "features/tvm/tvm_real.h"

enum { TVM_DEVICE_CPU = 1 };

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

static void set_error(const char *message)
{
    void (*real)(const char *) = tvm_find_real("TVMAPISetLastError");
    if (real)
        real(message);
    tvm_raise(NULL, &message, 1);
}

static void raise_one(const char *kind, const char *message)
{
    void (*real)(const char *, const char *) = tvm_find_real("TVMFFIErrorSetRaisedFromCStr");
    if (real)
        real(kind, message);
    tvm_raise(kind, &message, 1);
}

static void raise_parts(const char *kind, const char **parts, int32_t count)
{
    void (*real)(const char *, const char **, int32_t) =
        tvm_find_real("TVMFFIErrorSetRaisedFromCStrParts");
    if (real)
        real(kind, parts, count);
    tvm_raise(kind, parts, count);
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
    return !pointer || release_workspace(pointer) == ANYDSL_OK ? 0 : tvm_raise_own();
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
