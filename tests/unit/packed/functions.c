// Packed functions in both conventions, with the imports of a module from TVM.
#include "functions.h"

#include <stdatomic.h>

struct group {
    void *sync_handle;
    int32_t count;
};

void *TVMBackendAllocWorkspace(int device_type, int device_id, uint64_t size, int code, int bits);
int TVMBackendFreeWorkspace(int device_type, int device_id, void *pointer);
int TVMBackendParallelLaunch(int (*task)(int, struct group *, void *), void *data, int count);
int TVMBackendParallelBarrier(int id, struct group *group);
void TVMAPISetLastError(const char *message);
void TVMFFIErrorSetRaisedFromCStr(const char *kind, const char *message);
void TVMFFIErrorSetRaisedFromCStrParts(const char *kind, const char **parts, int32_t count);

void *(*__TVMBackendAllocWorkspace)(int, int, uint64_t, int, int);
int (*__TVMBackendGetFuncFromEnv)(void *, const char *, void **);

#define SPARE __attribute__((unused))
#define PACKED(name)                                                                               \
    int32_t name(SPARE anydsl_value_t *args, SPARE int32_t *codes, SPARE int32_t n,                \
                 SPARE anydsl_value_t *ret, SPARE int32_t *ret_code, SPARE void *context)
#define FFI(name)                                                                                  \
    int32_t __tvm_ffi_##name(SPARE void *context, SPARE const struct ffi_cell *args,               \
                             SPARE int32_t n, SPARE struct ffi_cell *result)

PACKED(f)
{
    return n == 0 && *ret_code == ANYDSL_PACKED_NULL ? journal_add(context, "f") : 1;
}

PACKED(g)
{
    return journal_add(context, "the wrong g");
}

FFI(g)
{
    return n == 0 && result->type == 0 ? journal_add(context, "g") : 1;
}

int32_t kernel(void *const *args, const anydsl_block_t *block)
{
    (void)args;
    return block->id[0] == 0 && block->context ? journal_add(block->context, "kernel") : 0;
}

PACKED(get_context)
{
    ret->p = context;
    *ret_code = ANYDSL_PACKED_HANDLE;
    return 0;
}

PACKED(identity)
{
    *ret = args[0];
    *ret_code = codes[0];
    return 0;
}

FFI(identity_ffi)
{
    *result = args[0];
    return (int32_t)args[0].zero;
}

FFI(type_of)
{
    *result = (struct ffi_cell){.type = 1, .value.i = args[0].type};
    return 0;
}

PACKED(return_code)
{
    *ret_code = (int32_t)args[0].i;
    return 0;
}

FFI(return_type)
{
    result->type = (int32_t)args[0].value.i;
    return 0;
}

static int32_t describe_to(char *text, int64_t number, const char *string,
                           const anydsl_bytes_t *bytes, const DLTensor *tensor)
{
    const int capacity = 64;
    return snprintf(text, capacity, "%d %s %zu:%c %dx%d/%d %d", (int)number, string, bytes->size,
                    bytes->data[bytes->size - 1], (int)tensor->shape[0], (int)tensor->shape[1],
                    (int)tensor->strides[0], *(const int32_t *)tensor->data) < 0;
}

PACKED(describe)
{
    return describe_to(args[0].p, args[1].i, args[2].s, args[3].p, args[4].p);
}

FFI(describe_ffi)
{
    return describe_to(args[0].value.p, args[1].value.i, args[2].value.s, args[3].value.p,
                       args[4].value.p);
}

PACKED(raise_old)
{
    TVMAPISetLastError("the old way");
    return -1;
}

FFI(raise_new)
{
    TVMFFIErrorSetRaisedFromCStr("ValueError", "the new way");
    return -1;
}

FFI(raise_parts)
{
    TVMFFIErrorSetRaisedFromCStrParts("TypeError", (const char *[]){"in ", NULL, "parts"}, 3);
    return -1;
}

PACKED(call_by_name)
{
    return __TVMBackendGetFuncFromEnv(NULL, "other", &ret->p);
}

/// Takes a device type and a size, and leaves the address in `ret`.
PACKED(use_workspace)
{
    ret->p = __TVMBackendAllocWorkspace((int)args[0].i, 0, (uint64_t)args[1].i, kDLInt, 8);
    if (!ret->p)
        return -1;
    memset(ret->p, 1, (size_t)args[1].i);
    *ret_code = ANYDSL_PACKED_HANDLE;
    return TVMBackendFreeWorkspace(kDLCPU, 0, ret->p);
}

PACKED(free_workspace_twice)
{
    void *workspace = TVMBackendAllocWorkspace(kDLCPU, 0, 1, kDLInt, 8);
    return TVMBackendFreeWorkspace(kDLCPU, 0, workspace) == 0
               ? TVMBackendFreeWorkspace(kDLCPU, 0, workspace)
               : 0;
}

struct tasks {
    int64_t flags;
    atomic_int arrivals, id_sum;
};

static int task(int id, struct group *group, void *data)
{
    enum { ROUNDS = 3 };
    struct tasks *tasks = data;
    tasks->id_sum += id + 1;
    const bool is_last = id == group->count - 1;
    if (is_last && (tasks->flags & TASK_FAILS)) {
        TVMAPISetLastError("the last task gave up");
        return -1;
    }
    const int members = group->count - (tasks->flags & TASK_LEAVES_EARLY ? 1 : 0);
    for (int round = 1; round <= ROUNDS && id < members && (tasks->flags & TASK_USES_BARRIER);
         round++) {
        tasks->arrivals++;
        if (TVMBackendParallelBarrier(id, group) != 0 || tasks->arrivals < round * members)
            return -1;
    }
    return 0;
}

static int launch_again(int id, struct group *group, void *data)
{
    (void)id, (void)group;
    volatile char frame[16384]; // So that few levels fill the stack.
    frame[0] = 0;
    return TVMBackendParallelLaunch(launch_again, data, 1) + frame[0];
}

PACKED(nest_without_end)
{
    return launch_again(0, NULL, NULL);
}

/// Takes a number of tasks and their flags, and returns the sum of their ids counted from 1.
PACKED(run_tasks)
{
    struct tasks tasks = {.flags = args[1].i};
    int result = TVMBackendParallelLaunch(task, &tasks, (int)args[0].i);
    ret->i = tasks.id_sum;
    *ret_code = ANYDSL_PACKED_INT;
    return result;
}
