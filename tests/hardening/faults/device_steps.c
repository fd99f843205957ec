// Steps on devices, memory, events and streams.
#include "hardening/faults/step.h"

#include "base/numbers.h"

#include <semaphore.h>

static void start(void)
{
    const int32_t count = anydsl_device_count(platform_of(device));
    EXPECT(count > 0 || anydsl_last_error()[0]);
    EXPECT(anydsl_platform_name(platform_of(device)) && anydsl_platform_extensions(0)[0]);
    const char *name = NULL;
    uint64_t items = 0;
    CALL(HANDLED(name = anydsl_device_name(device)));
    CALL(anydsl_get_device_limit(device, ANYDSL_LIMIT_BLOCK_ITEMS, &items));
    int nodes = 0, threads = 0;
    CALL(HANDLED(nodes = anydsl_device_nodes(device)));
    CALL(HANDLED(threads = anydsl_device_threads(device)));
    EXPECT(nodes > 0 && threads >= nodes);
    EXPECT(name[0] && items >= BLOCK_ITEMS);
    EXPECT(anydsl_device_check_feature_support(device, "fp64"));
    hold_record(device);
}

static anydsl_status_t release_pinned(int32_t dev, uint64_t pointer)
{
    return HANDLED(anydsl_release_host(dev, (void *)(uintptr_t)pointer));
}

static void memory(void)
{
    CALL(anydsl_set_pool_limit(device, MIB));
    uint32_t *pinned = NULL;
    CALL(HANDLED(pinned = anydsl_alloc_host(device, BUFFER_BYTES)));
    step_hold(release_pinned, device, (uintptr_t)pinned);
    uint32_t *unified = hold_memory(anydsl_alloc_unified, device, BUFFER_BYTES);
    void *mapped = NULL;
    CALL(HANDLED(mapped = anydsl_get_device_ptr(device, pinned)));
    fill_with_indices(pinned);
    fill_with_indices(unified);
    queue_affine(device, kernel_file(device), mapped, 3, 1);
    queue_affine(device, kernel_file(device), unified, 5, 2);
    WAIT(HANDLED(anydsl_synchronize(device)));
    CALL(anydsl_get_buffer_status(pinned));
    expect_items(pinned, 3, 1);
    expect_items(unified, 5, 2);

    anydsl_pool_stats_t stats;
    CALL(anydsl_get_pool_stats(device, &stats));
    EXPECT(stats.live_bytes == 2 * (uint64_t)BUFFER_BYTES);
    CALL(anydsl_trim_pool(device, 0));
}

/// Two pointers into one block, at a distance that drivers can align to and at one that they
/// cannot.
static void mirrors(void)
{
    uint32_t *block = hold_memory(anydsl_alloc_unified, device, 3 * (int64_t)BUFFER_BYTES);
    fill_with_indices(block);
    for (uint32_t *to = block + ITEMS; to <= block + ITEMS + 1; to++) {
        fill_with_indices(to);
        struct call call;
        call_init(&call, kernel_file(device), "combine");
        call_add_pointer(&call, to);
        call_add_pointer(&call, block);
        CALL(anydsl_enqueue_launch(device, &call.launch));
        WAIT(HANDLED(anydsl_synchronize(device)));
        expect_items(to, 4, 0);
    }
}

static void copies(void)
{
    static uint32_t items[ITEMS];
    void *first = hold_indices(device);
    void *second = hold_memory(anydsl_alloc, device, 2 * (int64_t)BUFFER_BYTES);
    void *remote = hold_memory(anydsl_alloc, peer, BUFFER_BYTES);
    void *pinned = hold_memory(anydsl_alloc_host, device, BUFFER_BYTES);
    const int64_t overlap = BUFFER_BYTES / 2;
    WAIT(HANDLED(anydsl_copy(device, first, 0, device, second, 0, BUFFER_BYTES)));
    WAIT(HANDLED(anydsl_copy(device, second, 0, device, second, overlap, BUFFER_BYTES)));
    WAIT(HANDLED(anydsl_copy(device, second, overlap, peer, remote, 0, BUFFER_BYTES)));

    memset(items, 0, sizeof items);
    CALL(HANDLED(anydsl_copy_async(peer, remote, 0, device, second, 0, BUFFER_BYTES)));
    CALL(HANDLED(anydsl_copy_async(device, second, 0, ANYDSL_HOST, pinned, 0, BUFFER_BYTES)));
    CALL(HANDLED(anydsl_copy_async(device, second, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES)));
    WAIT(HANDLED(anydsl_synchronize(device)));
    expect_items(items, 1, 0);
    expect_items(pinned, 1, 0);
}

static void regions(void)
{
    enum { WORD = sizeof(uint32_t), PAIR = 2 * WORD };
    static uint32_t items[ITEMS];
    const uint32_t pattern[] = {7, 8};
    void *near = hold_indices(device);
    void *remote = hold_memory(anydsl_alloc, peer, BUFFER_BYTES);
    const anydsl_region_t even = {device, near, 0, PAIR, 0};
    const anydsl_region_t odd = {device, near, WORD, PAIR, 0};
    const anydsl_region_t remote_odd = {peer, remote, WORD, PAIR, 0};
    const anydsl_region_t packed = {ANYDSL_HOST, items, 0, WORD, 0};
    const int64_t column[3] = {WORD, ITEMS / 2, 1};
    memset(items, 0, sizeof items);
    CALL(anydsl_enqueue_fill(peer, remote, 0, BUFFER_BYTES, pattern, PAIR));
    CALL(anydsl_enqueue_fill(device, near, 0, PAIR, pattern, WORD));
    CALL(anydsl_enqueue_copy_3d(&even, &odd, column));
    CALL(anydsl_enqueue_copy_3d(&odd, &remote_odd, column));
    CALL(anydsl_enqueue_copy_3d(&remote_odd, &packed, column));
    WAIT(HANDLED(anydsl_synchronize(peer)));
    for (uint32_t i = 0; i < ITEMS / 2; i++)
        EXPECT(items[i] == (i == 0 ? 7 : 2 * i));
    WAIT(HANDLED(anydsl_copy(peer, remote, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES)));
    EXPECT(items[2] == 7 && items[3] == 2);
}

/// Long enough to be staged in several pieces.
static void long_copies(void)
{
    enum { BYTES = 2 * MIB + BUFFER_BYTES, TAIL = BYTES - BUFFER_BYTES };
    static uint32_t items[BYTES / sizeof(uint32_t)];
    fill_with_indices(items + TAIL / sizeof *items);
    void *near = hold_memory(anydsl_alloc, device, BYTES + BUFFER_BYTES);
    WAIT(HANDLED(anydsl_copy(ANYDSL_HOST, items, 0, device, near, BUFFER_BYTES, BYTES)));
    WAIT(HANDLED(anydsl_copy(device, near, BUFFER_BYTES, device, near, 0, BYTES)));
    WAIT(HANDLED(anydsl_copy(device, near, TAIL, ANYDSL_HOST, items, 0, BUFFER_BYTES)));
    expect_items(items, 1, 0);
}

static void events(void)
{
    void *data = hold_indices(device);
    // From the second of these waits on, OpenCL needs no mark.
    for (int i = 0; i < 2; i++) {
        queue_affine(device, kernel_file(device), data, 1, 0);
        WAIT(anydsl_wait_stream(device, UINT64_MAX / 2));
    }
    const anydsl_event_t on_host = hold_record(ANYDSL_HOST);
    const anydsl_event_t before = hold_record(device);
    queue_affine(device, kernel_file(device), data, 3, 1);
    const anydsl_event_t after = hold_record(device);
    anydsl_check_event(device, after);
    WAIT(take_error());
    WAIT(anydsl_wait_event(after, UINT64_MAX));
    WAIT(HANDLED(anydsl_sync_event(device, before)));
    EXPECT(anydsl_check_event(device, after));

    uint64_t us = 0;
    uint64_t ns = 0;
    CALL(HANDLED(us = anydsl_query_us_event(device, before, after)));
    CALL(HANDLED(ns = anydsl_query_ns_event(device, before, after)));
    EXPECT(ns != UINT64_MAX && us <= ns);
    CALL(HANDLED(anydsl_query_ns_event(ANYDSL_HOST, on_host, after)));
    CALL(anydsl_get_event_time(before, &ns, NULL));
    EXPECT(ns > 0);
    expect_buffer(device, data, 3, 1);
}

static sem_t gate;
static atomic_bool gate_is_closed, callback_ran;

static void stand_at_gate(void *unused)
{
    (void)unused;
    while (sem_wait(&gate) != 0)
        continue;
    callback_ran = true;
}

static anydsl_status_t open_gate(int32_t dev, uint64_t unused)
{
    (void)dev, (void)unused;
    if (atomic_exchange(&gate_is_closed, false))
        sem_post(&gate);
    return ANYDSL_OK;
}

/// Until `open_gate`, the stream's later work goes to its own thread.
static void close_gate(int32_t stream)
{
    static bool has_gate;
    if (!has_gate)
        has_gate = sem_init(&gate, 0, 0) == 0;
    callback_ran = false;
    CALL(anydsl_enqueue_callback(stream, stand_at_gate, NULL));
    gate_is_closed = true;
    step_hold(open_gate, stream, 0);
}

static void streams(void)
{
    void *data = hold_indices(device);
    const int32_t first = hold_stream(device);
    const int32_t second = hold_stream(device);
    queue_affine(first, kernel_file(device), data, 2, 1);
    const anydsl_event_t done = hold_record(first);
    CALL(anydsl_enqueue_wait(second, done));
    queue_affine(second, kernel_file(device), data, 3, 0);
    expect_buffer(second, data, 6, 3);
}

static void backlog(void)
{
    static uint32_t items[ITEMS];
    memset(items, 0, sizeof items);
    void *data = hold_indices(device);
    const int32_t first = hold_stream(device);
    const int32_t second = hold_stream(device);
    const int32_t remote = hold_stream(peer);
    close_gate(first);
    queue_affine(first, kernel_file(device), data, 2, 1);
    anydsl_event_t done = hold_record(first);
    CALL(anydsl_enqueue_wait(second, done));
    queue_affine(second, kernel_file(device), data, 3, 0);
    CALL(HANDLED(anydsl_copy_async(second, data, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES)));
    done = hold_record(second);
    CALL(anydsl_enqueue_wait(remote, done));
    open_gate(first, 0);
    WAIT(HANDLED(anydsl_synchronize(remote)));
    EXPECT(callback_ran);
    expect_items(items, 6, 3);
}

/// All is released while the work that uses it is still queued.
static void abandon(void)
{
    const int32_t stream = hold_stream(device);
    const int32_t other = hold_stream(device);
    void *data = hold_indices(device);
    void *spare = NULL;
    CALL(HANDLED(spare = anydsl_alloc(device, BUFFER_BYTES)));
    step_hold(release_pinned, device, (uintptr_t)spare);
    queue_affine(stream, kernel_file(device), data, 2, 1);
    queue_affine(other, kernel_file(device), spare, 2, 1);
    hold_record(stream);
}

/// Enough commands to end a window of back-pressure, and enough events for a second batch of marks.
static void burst(void)
{
    enum { LAUNCHES = 3, RECORDS = 40, CALLBACKS = 1100 };
    void *data = hold_indices(device);
    const int32_t stream = hold_stream(device);
    const anydsl_event_t event = hold_record(stream);
    close_gate(stream);
    for (int i = 0; i < RECORDS; i++)
        CALL(HANDLED(anydsl_record_event(stream, event)));
    for (int i = 0; i < CALLBACKS; i++)
        CALL(anydsl_enqueue_callback(stream, free, NULL));
    for (int i = 0; i < LAUNCHES; i++)
        queue_affine(stream, kernel_file(device), data, 1, 1);
    open_gate(stream, 0);
    expect_buffer(stream, data, 1, LAUNCHES);
}

static void native(void)
{
    void *data = hold_indices(device);
    const int32_t owner = hold_stream(device);
    anydsl_native_t handles;
    int32_t wrapped = 0;
    CALL(anydsl_get_native_handles(owner, &handles));
    CALL(anydsl_wrap_stream(device, handles.queue, &wrapped));
    step_hold(release_stream, wrapped, 0);
    queue_affine(wrapped, kernel_file(device), data, 3, 1);
    expect_buffer(wrapped, data, 3, 1);
}

static void traced_in_part(void)
{
    (void)anydsl_end_trace(); // That of a try that failed.
    CALL(anydsl_begin_trace("part-%p.json"));
    CALL(anydsl_begin_range(device, "left open"));
    WAIT(HANDLED(anydsl_synchronize(device)));
    WAIT(anydsl_end_trace());
}

static void traced(void)
{
    // On a stream that ends with the step, so that failed tries leave no ranges open.
    const int32_t stream = hold_stream(device);
    CALL(anydsl_begin_range(stream, "streams"));
    streams();
    CALL(anydsl_end_range(stream));
    WAIT(HANDLED(anydsl_synchronize(device)));
    anydsl_get_kernel_time();
}

/// Ends the process with work in flight.
static void leave(void)
{
    queue_affine(device, kernel_file(device), hold_indices(device), 3, 1);
    exit(EXIT_SUCCESS);
}

#define TRACING "ANYDSL_TRACE=trace-%p.json"

const struct step device_steps[] = {
    {"start", start, ON_ALL, FROM_NOTHING, {0}, NULL},
    {"memory", memory, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"mirrors", mirrors, ON_OPENCL | THOROUGH, FROM_KERNELS, {0}, NULL},
    {"copies", copies, ON_ALL | WITH_PEER, FROM_DEVICES, {0}, NULL},
    {"regions", regions, ON_ALL | WITH_PEER, FROM_DEVICES, {0}, NULL},
    {"pieces", long_copies, ON_ALL, FROM_DEVICES, {0}, NULL},
    {"events", events, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"streams", streams, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"backlog", backlog, ON_ALL | WITH_PEER, FROM_KERNELS, {0}, NULL},
    {"abandon", abandon, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"burst", burst, ON_ALL, FROM_KERNELS, {0}, NULL},
    {"native", native, ON_ALL & ~ON_HOST, FROM_KERNELS, {0}, NULL},
    {"profile", traced, ON_ALL, FROM_KERNELS, {"ANYDSL_PROFILE=full"}, NULL},
    {"trace", traced, ON_HOST, FROM_NOTHING, {TRACING}, NULL},
    {"trace", traced, (ON_ALL & ~ON_HOST) | THOROUGH, FROM_KERNELS, {TRACING}, NULL},
    {"part", traced_in_part, ON_HOST, FROM_DEVICES, {0}, NULL},
    {"exit", leave, ON_ALL, FROM_KERNELS, {0}, NULL},
    {0},
};
