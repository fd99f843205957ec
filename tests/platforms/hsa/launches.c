// Launches of kernels.amdgpu.
#include "platforms/hsa/topics.h"

void call_init_pair(struct call *call, const char *file, const char *name, void *pointer,
                    uint32_t number)
{
    call_init_single(call, file, name);
    call_add_pointer(call, pointer);
    call_add_u32(call, number);
}

anydsl_status_t launch_put(int32_t dev, void *pointer, uint32_t value)
{
    struct call call;
    call_init_pair(&call, VERSION_4, "put", pointer, value);
    return anydsl_enqueue_launch(dev, &call.launch);
}

anydsl_status_t launch_trap(int32_t dev)
{
    struct call call;
    call_init_single(&call, VERSION_4, "trap");
    return anydsl_enqueue_launch(dev, &call.launch);
}

uint32_t *start_spinning(int32_t stream)
{
    uint32_t *flag = anydsl_alloc_host(GPU, sizeof *flag);
    *flag = 0;
    struct call call;
    call_init_single(&call, VERSION_4, "spin");
    call_add_pointer(&call, flag);
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
    return flag;
}

void stop_spinning(uint32_t *flag)
{
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}
