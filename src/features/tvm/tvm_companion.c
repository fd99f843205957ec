// The companion library, which the runtime loads with RTLD_GLOBAL before the first packed call. It
// comes after any TVM that is there already; `tvm_backend.c` gives way to one that comes later.
#include "features/tvm/tvm_companion.h"

static _Atomic(const struct tvm_backend *) backend;

void anydsl_tvm_attach(const struct tvm_backend *functions)
{
    backend = functions;
}

void *TVMBackendAllocWorkspace(int device_type, int device_id, uint64_t size, int type_code,
                               int type_bits)
{
    return backend->allocate(device_type, device_id, size, type_code, type_bits);
}

int TVMBackendFreeWorkspace(int device_type, int device_id, void *pointer)
{
    return backend->release(device_type, device_id, pointer);
}

int TVMBackendParallelLaunch(tvm_task task, void *data, int task_count)
{
    return backend->launch(task, data, task_count);
}

int TVMBackendParallelBarrier(int task_id, struct tvm_group *group)
{
    return backend->barrier(task_id, group);
}

void TVMAPISetLastError(const char *message)
{
    backend->set_error(message);
}

void TVMFFIErrorSetRaisedFromCStr(const char *kind, const char *message)
{
    backend->raise(kind, message);
}

void TVMFFIErrorSetRaisedFromCStrParts(const char *kind, const char **parts, int32_t count)
{
    backend->raise_parts(kind, parts, count);
}
