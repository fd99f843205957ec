// Steps that reach the calls which devices and loops make only now and then.
#include "hardening/faults/census.h"
#include "hardening/faults/step.h"

#include "base/numbers.h"
#include "os/clock.h"

#include <dlfcn.h>

static void queue_job(int32_t dev, const char *file, void *data, void *job, uint32_t size)
{
    struct call call;
    call_init_single(&call, file, "add_job");
    call_add_pointer(&call, data);
    call_add_struct(&call, job, size, sizeof(uint32_t));
    CALL(anydsl_enqueue_launch(dev, &call.launch));
}

/// The pool would keep its blocks, and a stream's thread would close it, until the fault is lifted.
static anydsl_status_t settle(int32_t dev, uint64_t unused)
{
    (void)unused;
    census_take();
    return anydsl_trim_pool(dev, 0);
}

static void give_back(void)
{
    uint32_t job[2] = {0};
    step_hold(settle, device, 0);
    hold_memory(anydsl_alloc_host, device, BUFFER_BYTES);
    hold_memory(anydsl_alloc_unified, device, BUFFER_BYTES);
    void *data = hold_indices(device);
    const int32_t stream = hold_stream(device);
    CALL(anydsl_enqueue_wait(stream, hold_record(device)));
    queue_job(stream, kernel_file(device), data, job, sizeof job);
    expect_buffer(stream, data, 1, 0);
}

/// Pointers into one block of the host's, at offsets that a sub-buffer can and cannot have.
static void aliases(void)
{
    step_hold(settle, device, 0);
    uint32_t *block = hold_memory(anydsl_alloc_unified, device, 3 * (int64_t)BUFFER_BYTES);
    for (size_t offset = ITEMS; offset <= ITEMS + 1; offset++) {
        fill_with_indices(block);
        fill_with_indices(block + offset);
        struct call call;
        call_init(&call, kernel_file(device), "combine");
        call_add_pointer(&call, block + offset);
        call_add_pointer(&call, block);
        CALL(anydsl_enqueue_launch(device, &call.launch));
        WAIT(HANDLED(anydsl_synchronize(device)));
        expect_items(block + offset, 4, 0);
    }
}

/// More buffers than a stream remembers at first.
static void many_buffers(void)
{
    enum { BUFFERS = 33 };
    void *buffers[BUFFERS];
    const int32_t stream = hold_stream(device);
    faults_pause(true);
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = hold_indices(device);
    for (int i = 1; i < BUFFERS; i++)
        queue_affine(stream, kernel_file(device), buffers[i], 3, 1);
    WAIT(HANDLED(anydsl_synchronize(stream)));
    faults_pause(false);
    queue_affine(stream, kernel_file(device), buffers[0], 3, 1);
    expect_buffer(stream, buffers[0], 3, 1);
}

/// More events than CUDA's platform keeps for later.
static void many_events(void)
{
    enum { EVENTS = 1030 };
    static anydsl_event_t events[EVENTS];
    faults_pause(true);
    for (int i = 0; i < EVENTS; i++) {
        WAIT(HANDLED(events[i] = anydsl_create_event(device)));
        WAIT(HANDLED(anydsl_record_event(device, events[i])));
    }
    WAIT(HANDLED(anydsl_synchronize(device)));
    faults_pause(false);
    for (int i = 0; i < EVENTS; i++)
        EXPECT(HANDLED(anydsl_destroy_event(device, events[i])) == ANYDSL_OK);
}

static void reversed_events(void)
{
    const anydsl_event_t before = hold_record(device);
    // Within one stream, the order is known without asking the driver.
    const int32_t stream = hold_stream(device);
    CALL(anydsl_enqueue_wait(stream, before));
    queue_affine(stream, kernel_file(device), hold_indices(device), 3, 1);
    const anydsl_event_t after = hold_record(stream);
    WAIT(HANDLED(anydsl_synchronize(stream)));
    uint64_t ns = 0;
    CALL(HANDLED(ns = anydsl_query_ns_event(stream, after, before)));
    EXPECT(ns == UINT64_MAX);
}

static void foreign_pointers(void)
{
    static uint32_t items[ITEMS];
    void *data = hold_indices(device);
    REFUSED(HANDLED(anydsl_get_device_ptr(device, items)), ANYDSL_INVALID_ARGUMENT);
    REFUSED(HANDLED(anydsl_copy(device, items, 0, device, data, 0, BUFFER_BYTES)),
            ANYDSL_INVALID_ARGUMENT);
}

static void most_shared_memory(void)
{
    uint64_t bytes = 0;
    CALL(anydsl_get_device_limit(device, ANYDSL_LIMIT_SHARED_BYTES, &bytes));
    void *data = hold_indices(device);
    struct call call;
    call_init(&call, kernel_file(device), "reverse");
    call_add_pointer(&call, data);
    call.launch.shared_bytes = (uint32_t)bytes;
    for (int i = 0; i < 2; i++)
        CALL(anydsl_enqueue_launch(device, &call.launch));
    expect_buffer(device, data, 1, 0);
}

/// A struct outgrows the room that an earlier launch has left.
static void growing_struct(void)
{
    static const char source[] =
        "target triple = \"amdgcn-amd-amdhsa\"\n"
        "define amdgpu_kernel void @add_job(ptr addrspace(1) %slots,\n"
        "    ptr addrspace(4) byref([20000 x i32]) %job) {\n  ret void\n}\n";
    static uint32_t job[20000];
    const bool is_hsa = platform_of(device) == ANYDSL_HSA;
    if (is_hsa)
        CALL(anydsl_register_file("large.amdgpu", source, strlen(source)));
    void *data = hold_indices(device);
    const int32_t stream = hold_stream(device);
    queue_job(stream, kernel_file(device), data, job, 2 * sizeof *job);
    for (int i = 0; i < 2; i++) {
        WAIT(HANDLED(anydsl_synchronize(stream)));
        queue_job(stream, is_hsa ? "large.amdgpu" : kernel_file(device), data, job, sizeof job);
    }
    expect_buffer(stream, data, 1, 0);
}

static void *opencl_function(const char *name)
{
    return dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name);
}

static anydsl_status_t release_queue(int32_t dev, uint64_t queue)
{
    (void)dev;
    int (*release)(void *) = opencl_function("clReleaseCommandQueue");
    EXPECT(release((void *)(uintptr_t)queue) == 0);
    return ANYDSL_OK;
}

/// An OpenCL queue of the program's own, which takes no times.
static void plain_queue(void)
{
    void *(*create)(void *, void *, uint64_t, int *) = opencl_function("clCreateCommandQueue");
    anydsl_native_t handles;
    CALL(anydsl_get_native_handles(device, &handles));
    void *queue = create(handles.context, handles.device, 0, NULL);
    step_hold(release_queue, device, (uintptr_t)queue);
    int32_t stream = 0;
    CALL(anydsl_wrap_stream(device, queue, &stream));
    step_hold(release_stream, stream, 0);
    WAIT(anydsl_wait_event(hold_record(stream), UINT64_MAX));
}

static void *user_event;

static anydsl_status_t complete_user_event(int32_t dev, uint64_t unused)
{
    (void)dev, (void)unused;
    int (*set_status)(void *, int) = opencl_function("clSetUserEventStatus");
    int (*release)(void *) = opencl_function("clReleaseEvent");
    EXPECT(!user_event || (set_status(user_event, 0) == 0 && release(user_event) == 0));
    user_event = NULL;
    return ANYDSL_OK;
}

/// A wait for what the driver has not finished, behind a command of the program's own.
static void unfinished_wait(void)
{
    // A device without threads would wait in the call that flushes.
    const char *devices = getenv("POCL_DEVICES");
    if (devices && strstr(devices, "basic"))
        return;
    void *(*create)(void *, int *) = opencl_function("clCreateUserEvent");
    int (*wait_for)(void *, unsigned, void **, void *) =
        opencl_function("clEnqueueBarrierWithWaitList");
    const int32_t stream = hold_stream(device);
    anydsl_native_t handles;
    CALL(anydsl_get_native_handles(stream, &handles));
    const anydsl_event_t event = hold_record(stream);
    user_event = create(handles.context, NULL);
    step_hold(complete_user_event, device, 0);
    EXPECT(wait_for(handles.queue, 1, &user_event, NULL) == 0);
    // A record that the driver refuses would wait for the queue instead.
    faults_pause(true);
    WAIT(HANDLED(anydsl_record_event(stream, event)));
    faults_pause(false);
    REFUSED(anydsl_wait_event(event, NS_PER_MS), ANYDSL_TIMEOUT);
    complete_user_event(device, 0);
    WAIT(anydsl_wait_event(event, UINT64_MAX));
}

enum { STACK_BYTES = 512 * KIB, LEVEL_BYTES = 8 * KIB };

static anydsl_status_t nest_status;
static bool has_reached_bottom;

/// Goes on into the last quarter of the stack, which the runtime leaves for a spare one.
static void nest(void *top, int32_t lower, int32_t upper)
{
    (void)lower, (void)upper;
    volatile char level[LEVEL_BYTES];
    level[0] = 0;
    if ((uintptr_t)top - (uintptr_t)__builtin_frame_address(0) > STACK_BYTES - STACK_BYTES / 8)
        has_reached_bottom = true;
    else
        anydsl_parallel_for(1, 0, 1, top, (void *)nest);
    (void)level[0];
}

static void *nest_from_top(void *unused)
{
    anydsl_catch_errors(&nest_status);
    nest(__builtin_frame_address(0), 0, 0);
    return unused;
}

static void deep_nest(void)
{
    nest_status = ANYDSL_OK;
    has_reached_bottom = false;
    pthread_attr_t attributes;
    pthread_t thread;
    EXPECT(pthread_attr_init(&attributes) == 0 &&
           pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
           pthread_create(&thread, &attributes, nest_from_top, NULL) == 0);
    pthread_attr_destroy(&attributes);
    pthread_join(thread, NULL);
    EXPECT(has_reached_bottom ? nest_status == ANYDSL_OK
                              : nest_status == ANYDSL_OUT_OF_MEMORY && fault_that_struck());
}

static void memory_limit(void)
{
    uint64_t bytes = 0;
    CALL(anydsl_get_device_limit(device, ANYDSL_LIMIT_MEMORY_BYTES, &bytes));
    EXPECT(bytes > 0);
}

static void launch_once(void)
{
    void *data = hold_indices(device);
    queue_affine(device, kernel_file(device), data, 3, 1);
    expect_buffer(device, data, 3, 1);
}

#define ON_DRIVERS (ON_ALL & ~ON_HOST)

const struct step rare_device_steps[] = {
    {"give_back", give_back, ON_DRIVERS | RARE, FROM_KERNELS, {0}, NULL},
    {"aliases", aliases, ON_OPENCL | RARE, FROM_KERNELS, {0}, NULL},
    {"many_buffers", many_buffers, ON_CUDA | RARE, FROM_KERNELS, {0}, NULL},
    {"many_marks", many_events, ON_CUDA | RARE, FROM_DEVICES, {0}, NULL},
    {"reversed", reversed_events, ON_CUDA | RARE, FROM_KERNELS, {"SIM_CUDA_SIGNED_TIME=0"}, NULL},
    {"foreign", foreign_pointers, ON_CUDA | RARE, FROM_DEVICES, {0}, NULL},
    {"most_shared", most_shared_memory, ON_CUDA | RARE, FROM_KERNELS, {0}, NULL},
    {"growing", growing_struct, ON_OPENCL | ON_HSA | RARE, FROM_KERNELS, {0}, NULL},
    {"plain_queue", plain_queue, ON_OPENCL | RARE, FROM_DEVICES, {0}, NULL},
    {"unfinished", unfinished_wait, ON_OPENCL | RARE, FROM_DEVICES, {0}, NULL},
    {"deep", deep_nest, ON_HOST | RARE, FROM_DEVICES, {0}, NULL},
    {"integrated", memory_limit, ON_HSA | RARE, FROM_NOTHING, {"SIM_HSA_AGENTS=cpu,gfx902"}, NULL},
    {"full_disk",
     launch_once,
     ON_HOST | RARE | FILLS_DISK,
     FROM_KERNELS,
     {"ANYDSL_TRACE=trace-%p.json"},
     NULL},
    {0},
};
