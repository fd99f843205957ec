#include "support/work.h"

#include <limits.h>
#include <semaphore.h>
#include <stdio.h>

static const char *const extensions[] = {
    [ANYDSL_HOST] = "c", [ANYDSL_CUDA] = "cu", [ANYDSL_OPENCL] = "cl", [ANYDSL_HSA] = "amdgpu"};
static char kernel_files[ANYDSL_HSA + 1][PATH_MAX];

int32_t platform_of(int32_t dev)
{
    return dev & 15;
}

int32_t driver_of(int32_t dev)
{
    return platform_of(dev) == ANYDSL_LEVELZERO ? ANYDSL_OPENCL : platform_of(dev);
}

const char *kernel_extension(int32_t dev)
{
    return extensions[driver_of(dev)];
}

// Before main, so that the names are absolute whatever folder a test changes to.
__attribute__((constructor)) static void name_kernel_files(void)
{
    const char *given = getenv("TEST_KERNEL_DIR");
    char *folder = given ? realpath(given, NULL) : NULL;
    const char *fallback = given ? given : DEFAULT_KERNEL_DIR;
    for (int32_t platform = 0; platform <= ANYDSL_HSA; platform++)
        snprintf(kernel_files[platform], PATH_MAX, "%s/kernels.%s", folder ? folder : fallback,
                 getenv("TEST_OPENCL_C") && platform != ANYDSL_HOST ? "cl" : extensions[platform]);
    free(folder);
}

const char *kernel_file(int32_t dev)
{
    return kernel_files[driver_of(dev)];
}

const char *storing_kernel(int32_t dev, const char *name, const char *value)
{
    static const char *const forms[][3] = {
        [ANYDSL_HOST] = {"int ",
                         "(void *const *args, const void *block)\n{ **(unsigned **)args[0] = ",
                         "; return 0; }"},
        [ANYDSL_CUDA] = {"extern \"C\" __global__ void ", "(unsigned *out)\n{ *out = ", "; }"},
        [ANYDSL_OPENCL] = {"__kernel void ", "(__global uint *out)\n{ *out = ", "; }"},
        [ANYDSL_HSA] = {"define amdgpu_kernel void @", "(ptr addrspace(1) %out) {\nstore i32 ",
                        ", ptr addrspace(1) %out\nret void }"},
    };
    static char text[512];
    const char *const *form = forms[driver_of(dev)];
    snprintf(text, sizeof text, "%s%s%s%s%s", form[0], name, form[1], value, form[2]);
    return text;
}

// ---- Launches -----------------------------------------------------------------------------------

void call_init(struct call *call, const char *file, const char *name)
{
    call->launch = (anydsl_launch_t){
        .file = file,
        .name = name,
        .grid = {ITEMS, 1, 1},
        .block = {BLOCK_ITEMS, 1, 1},
        .args = {call->data, call->sizes, call->aligns, call->alloc_sizes, call->kinds, 0},
    };
}

void call_init_single(struct call *call, const char *file, const char *name)
{
    call_init(call, file, name);
    call->launch.grid[0] = call->launch.block[0] = 1;
}

static void call_add(struct call *call, uint8_t kind, void *data, uint32_t size, uint32_t align)
{
    uint32_t index = call->launch.args.count++;
    call->kinds[index] = kind;
    call->data[index] = data;
    call->sizes[index] = size;
    call->aligns[index] = align;
    call->alloc_sizes[index] = align ? (size + align - 1) / align * align : size;
}

static void *call_keep(struct call *call, const void *value, uint32_t size)
{
    return memcpy(&call->values[call->launch.args.count], value, size);
}

void call_add_pointer(struct call *call, const void *pointer)
{
    uint32_t size = sizeof pointer;
    call_add(call, ANYDSL_ARG_POINTER, call_keep(call, &pointer, size), size, size);
}

void call_add_value(struct call *call, const void *value, uint32_t size)
{
    call_add(call, ANYDSL_ARG_VALUE, call_keep(call, value, size), size, size);
}

void call_add_u32(struct call *call, uint32_t value)
{
    call_add_value(call, &value, sizeof value);
}

void call_add_struct(struct call *call, void *data, uint32_t size, uint32_t align)
{
    call_add(call, ANYDSL_ARG_STRUCT, data, size, align);
}

void call_init_affine(struct call *call, const char *file, void *data, uint32_t factor,
                      uint32_t addend)
{
    call_init(call, file, "affine");
    call_add_pointer(call, data);
    call_add_u32(call, factor);
    call_add_u32(call, addend);
}

void call_launch(int32_t dev, const struct call *call)
{
    const anydsl_launch_t *launch = &call->launch;
    const anydsl_args_t *args = &launch->args;
    anydsl_launch_kernel(dev, launch->file, launch->name, launch->grid, launch->block, args->data,
                         args->sizes, args->aligns, args->alloc_sizes, args->kinds, args->count);
}

void launch_affine(int32_t dev, void *data, uint32_t factor, uint32_t addend)
{
    struct call call;
    call_init_affine(&call, kernel_file(dev), data, factor, addend);
    call_launch(dev, &call);
}

void launch_combine(int32_t dev, void *to, const void *from)
{
    struct call call;
    call_init(&call, kernel_file(dev), "combine");
    call_add_pointer(&call, to);
    call_add_pointer(&call, from);
    call_launch(dev, &call);
}

void launch_churn(int32_t dev, void *data, uint32_t rounds)
{
    struct call call;
    call_init(&call, kernel_file(dev), "churn");
    call_add_pointer(&call, data);
    call_add_u32(&call, rounds);
    call_launch(dev, &call);
}

void launch_add_job(int32_t dev, void *slots, uint32_t slot, uint32_t value)
{
    uint32_t job[] = {slot, value};
    struct call call;
    call_init_single(&call, kernel_file(dev), "add_job");
    call_add_pointer(&call, slots);
    call_add_struct(&call, job, sizeof job, sizeof *job);
    call_launch(dev, &call);
    explicit_bzero(job, sizeof job);
}

static int32_t failing(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return FAILING_RESULT;
}

void launch_failing(int32_t stream)
{
    assert_ok(anydsl_register_kernel("built-in", "failing", failing));
    struct call call;
    call_init_single(&call, "built-in", "failing");
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
}

// ---- Buffers, streams and events ----------------------------------------------------------------

void fill_with_indices(uint32_t *items)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        items[i] = i;
}

void *new_buffer(int32_t dev)
{
    uint32_t items[ITEMS];
    fill_with_indices(items);
    void *buffer = anydsl_alloc(dev, BUFFER_BYTES);
    ck_assert_ptr_nonnull(buffer);
    anydsl_copy(ANYDSL_HOST, items, 0, dev, buffer, 0, BUFFER_BYTES);
    return buffer;
}

void check_items(const uint32_t *items, uint32_t factor, uint32_t addend, const char *file,
                 int line)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        if (items[i] != i * factor + addend)
            ck_abort_msg("%s:%d: item %u is %u, not %u", file, line, i, items[i],
                         i * factor + addend);
}

void check_buffer(int32_t dev, const void *buffer, uint32_t factor, uint32_t addend,
                  const char *file, int line)
{
    uint32_t items[ITEMS] = {0};
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    if (take_error() != ANYDSL_OK)
        ck_abort_msg("%s:%d: %s", file, line, anydsl_last_error());
    check_items(items, factor, addend, file, line);
}

void assert_device_works(int32_t dev)
{
    void *buffer = new_buffer(dev);
    launch_affine(dev, buffer, 3, 7);
    anydsl_event_t done = new_record(dev);
    assert_ok(anydsl_wait_event(done, UINT64_MAX));
    assert_buffer(dev, buffer, 3, 7);
    anydsl_destroy_event(dev, done);
    anydsl_release(dev, buffer);
    assert_ok(take_error());
}

int32_t new_stream(int32_t dev)
{
    int32_t stream = 0;
    assert_ok(anydsl_create_stream(dev, &stream));
    return stream;
}

anydsl_event_t new_record(int32_t dev)
{
    anydsl_event_t event = anydsl_create_event(dev);
    anydsl_record_event(dev, event);
    return event;
}

// ---- Gates --------------------------------------------------------------------------------------

struct gate {
    sem_t arrived, opened;
};

static void take(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void stand_at_gate(void *user)
{
    struct gate *gate = user;
    sem_post(&gate->arrived);
    take(&gate->opened);
    free(gate);
}

struct gate *gate_close(int32_t stream)
{
    struct gate *gate = malloc(sizeof *gate);
    ck_assert_ptr_nonnull(gate);
    sem_init(&gate->arrived, 0, 0);
    sem_init(&gate->opened, 0, 0);
    assert_ok(anydsl_enqueue_callback(stream, stand_at_gate, gate));
    return gate;
}

void gate_await_arrival(struct gate *gate)
{
    take(&gate->arrived);
}

void gate_open(struct gate *gate)
{
    sem_post(&gate->opened);
}

static void *open_after_grace(void *gate)
{
    sleep_ms(GRACE_MS);
    gate_open(gate);
    return NULL;
}

void gate_open_soon(struct gate *gate)
{
    pthread_detach(start_thread(open_after_grace, gate));
}

// ---- Threads ------------------------------------------------------------------------------------

pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, function, argument), 0);
    return thread;
}

static void *wait_for_event(void *user)
{
    struct waiting_thread *waiter = user;
    waiter->status = anydsl_wait_event(waiter->event, UINT64_MAX);
    waiter->returned = true;
    return NULL;
}

void waiter_start(struct waiting_thread *waiter, anydsl_event_t event)
{
    *waiter = (struct waiting_thread){.event = event};
    waiter->thread = start_thread(wait_for_event, waiter);
    sleep_ms(GRACE_MS);
}

anydsl_status_t waiter_join(struct waiting_thread *waiter)
{
    pthread_join(waiter->thread, NULL);
    return waiter->status;
}
