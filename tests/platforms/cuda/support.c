#include "platforms/cuda/support.h"

CUcontext push_context(int device)
{
    CUcontext context = NULL;
    assert_success(cuInit(0));
    assert_success(cuDevicePrimaryCtxRetain(&context, device));
    assert_success(cuCtxPushCurrent(context));
    return context;
}

CUfunction plain_function(const char *name)
{
    char *ptx = read_whole_file(PLAIN_PTX, NULL);
    CUmodule module = NULL;
    CUfunction function = NULL;
    assert_success(cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL));
    assert_success(cuModuleGetFunction(&function, module, name));
    free(ptx);
    return function;
}

CUresult raw_add(CUfunction add, CUstream stream, CUdeviceptr data, unsigned addend)
{
    return cuLaunchKernel(add, 1, 1, 1, ITEMS, 1, 1, 0, stream, (void *[]){&data, &addend}, NULL);
}

int *raw_spin(CUstream stream)
{
    void *flag = NULL;
    assert_success(cuMemHostAlloc(&flag, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP));
    *(int *)flag = 0;
    assert_success(cuLaunchKernel(plain_function("spin"), 1, 1, 1, 1, 1, 1, 0, stream,
                                  (void *[]){&flag}, NULL));
    return flag;
}

void release_spin(int *flag) // NOLINT(readability-non-const-parameter): the builtin writes it.
{
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
}

anydsl_status_t try_launch(int32_t dev, const char *file, const char *name, uint32_t count,
                           const void *data, uint32_t number)
{
    struct call call;
    call_init(&call, file, name);
    call.launch.block[0] = ITEMS;
    call_add_pointer(&call, data);
    if (count > 1)
        call_add_u32(&call, number);
    return anydsl_enqueue_launch(dev, &call.launch);
}

anydsl_status_t try_load(const char *text, const char *flags, anydsl_module_t *module)
{
    const anydsl_source_t source = {"k.cu", text, strlen(text), flags, NULL};
    return anydsl_load_module(GPU, &source, module);
}

anydsl_module_t load_text(const char *text, const char *flags)
{
    anydsl_module_t module = 0;
    assert_ok(try_load(text, flags, &module));
    return module;
}

uint32_t stored_by(anydsl_module_t module, const char *name)
{
    static const uint32_t one[] = {1, 1, 1};
    anydsl_function_t function = 0;
    assert_ok(anydsl_get_function(module, name, &function));
    void *buffer = new_buffer(GPU);
    const anydsl_args_t args = {.data = (void *[]){&buffer}, .count = 1};
    assert_ok(anydsl_enqueue_function(GPU, function, one, one, 0, &args));
    uint32_t value = 0;
    anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    anydsl_release(GPU, buffer);
    return value;
}
