// The tiny kernel through the runtime.
#include "tiny.h"

#include "bench.h"

#include <unistd.h>

static const uint32_t one_item[3] = {1, 1, 1};

static struct {
    int32_t dev;
    const char *file;
    anydsl_function_t add;
    void *total;
    anydsl_event_t start, end;
} state;

void enter_kernel_folder(void)
{
    if (chdir(KERNEL_FOLDER) != 0)
        bench_fail("cannot enter %s", KERNEL_FOLDER);
}

void launch_add(int32_t dev, const char *file, void *total, uint32_t amount)
{
    static const uint32_t sizes[] = {sizeof total, sizeof amount, sizeof amount};
    static const uint8_t kinds[] = {ANYDSL_ARG_POINTER, ANYDSL_ARG_VALUE, ANYDSL_ARG_VALUE};
    uint32_t factor = TINY_FACTOR;
    void *args[] = {&total, &amount, &factor};
    anydsl_launch_kernel(dev, file, "add", one_item, one_item, args, sizes, sizes, sizes, kinds, 3);
}

int32_t add_on_host(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    **(uint32_t *const *)args[0] += *(const uint32_t *)args[1] * *(const uint32_t *)args[2];
    return 0;
}

static void launch(uint32_t amount)
{
    launch_add(state.dev, state.file, state.total, amount);
}

static void launch_by_handle(uint32_t amount)
{
    uint32_t factor = TINY_FACTOR;
    const anydsl_args_t args = {.data = (void *[]){&state.total, &amount, &factor}, .count = 3};
    REQUIRE_OK(anydsl_enqueue_function(state.dev, state.add, one_item, one_item, 0, &args));
}

static void launch_with_struct(uint32_t amount)
{
    static const uint32_t sizes[] = {sizeof(void *), sizeof(struct terms)};
    static const uint32_t aligns[] = {_Alignof(void *), _Alignof(struct terms)};
    static const uint8_t kinds[] = {ANYDSL_ARG_POINTER, ANYDSL_ARG_STRUCT};
    void *args[] = {&state.total, &(struct terms){amount, TINY_FACTOR, 0}};
    anydsl_launch_kernel(state.dev, state.file, "add_terms", one_item, one_item, args, sizes,
                         aligns, sizes, kinds, 2);
}

static void finish(void)
{
    anydsl_synchronize(state.dev);
}

static uint64_t launch_timed(uint32_t amount)
{
    anydsl_record_event(state.dev, state.start);
    launch(amount);
    anydsl_record_event(state.dev, state.end);
    anydsl_sync_event(state.dev, state.end);
    return anydsl_query_ns_event(state.dev, state.start, state.end);
}

static void call(void *function)
{
    ((void (*)(void))function)();
}

static void launch_and_hand_over(uint32_t amount, void (*then)(void))
{
    launch(amount);
    anydsl_record_event(state.dev, state.end);
    REQUIRE_OK(anydsl_enqueue_wait(ANYDSL_HOST, state.end));
    REQUIRE_OK(anydsl_enqueue_callback(ANYDSL_HOST, call, (void *)then));
    anydsl_synchronize(ANYDSL_HOST);
}

static uint32_t read_total(void)
{
    uint32_t total = 0;
    anydsl_copy(state.dev, state.total, 0, ANYDSL_HOST, &total, 0, sizeof total);
    return total;
}

static const struct launcher *open_device(int32_t dev, const char *file)
{
    static const struct launcher launcher = {launch,       launch_with_struct,   finish,
                                             launch_timed, launch_and_hand_over, read_total};
    const uint32_t zero = 0;
    enter_kernel_folder();
    state.dev = dev;
    state.file = file;
    state.total = anydsl_alloc(dev, sizeof zero);
    state.start = anydsl_create_event(dev);
    state.end = anydsl_create_event(dev);
    anydsl_copy(ANYDSL_HOST, &zero, 0, dev, state.total, 0, sizeof zero);
    return &launcher;
}

const struct launcher *open_our_cpu(void)
{
    return open_device(ANYDSL_HOST, "host.c");
}

static const struct launcher *open_opencl(const char *file)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        bench_skip("there is no OpenCL device");
    return open_device(ANYDSL_DEVICE(ANYDSL_OPENCL, 0), file);
}

const struct launcher *open_our_opencl(void)
{
    return open_opencl("tiny.cl");
}

const struct launcher *open_our_opencl_by_path(void)
{
    return open_opencl(KERNEL_FOLDER "/tiny.cl");
}

const struct launcher *open_our_opencl_by_handle(void)
{
    static struct launcher launcher;
    launcher = *open_our_opencl();
    launcher.launch = launch_by_handle;
    anydsl_module_t module = 0;
    REQUIRE_OK(anydsl_load_module(state.dev, &(anydsl_source_t){.name = state.file}, &module));
    REQUIRE_OK(anydsl_get_function(module, "add", &state.add));
    return &launcher;
}
