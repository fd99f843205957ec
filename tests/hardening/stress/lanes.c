// Actions on memory, launches, copies, events and streams.
#include "hardening/stress/load.h"

enum { ITEM_BYTES = sizeof(uint32_t) };

static void *allocate_any_kind(struct actor *actor, int32_t dev, int64_t size)
{
    const uint32_t kind = pick(actor, 4);
    void *buffer = NULL;
    if (kind == 0)
        buffer = anydsl_alloc_host(dev, size);
    else if (kind == 1 && anydsl_device_check_feature_support(dev, "unified"))
        buffer = anydsl_alloc_unified(dev, size);
    else
        buffer = anydsl_alloc(dev, size);
    expect(buffer && (kind != 0 || anydsl_get_device_ptr(dev, buffer) == buffer));
    return buffer;
}

void lane_open(struct actor *actor, struct lane *lane, int32_t dev)
{
    lane->dev = lane->stream = dev;
    if (pick(actor, 4) != 0)
        expect_ok(anydsl_create_stream(dev, &lane->stream));
    lane->buffer = allocate_any_kind(actor, lane->stream, BUFFER_BYTES);
    for (int i = 0; i < ITEMS; i++)
        lane->expected[i] = pick(actor, UINT32_MAX);
    anydsl_copy(ANYDSL_HOST, lane->expected, 0, lane->stream, lane->buffer, 0, BUFFER_BYTES);
}

/// Work may still be queued. If the buffer were reused too early, that would spoil another lane.
void lane_close(struct lane *lane)
{
    if (lane->stream != lane->dev)
        expect_ok(anydsl_destroy_stream(lane->stream));
    anydsl_release(lane->stream, lane->buffer);
}

void reopen_lane(struct actor *actor, struct lane *lane)
{
    launch_one(actor, lane);
    lane_close(lane);
    lane_open(actor, lane, pick_device(actor));
}

void verify(struct actor *actor, struct lane *lane)
{
    uint32_t items[ITEMS] = {0};
    if (pick(actor, 2)) {
        anydsl_copy(lane->stream, lane->buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    } else {
        anydsl_copy_async(lane->stream, lane->buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        if (lane->stream == lane->dev || pick(actor, 8) == 0)
            synchronize_device(lane->dev);
        else
            anydsl_synchronize(lane->stream);
    }
    expect_ok(take_error());
    expect(memcmp(items, lane->expected, BUFFER_BYTES) == 0);
}

void synchronize_device(int32_t dev)
{
    expect_ok(take_error());
    anydsl_synchronize(dev);
    const anydsl_status_t status = take_error();
    expect(status == ANYDSL_OK || (status == ANYDSL_KERNEL_FAILED && dev == ANYDSL_HOST));
}

void lane_prepare(struct actor *actor, const struct lane *lane, struct call *call)
{
    // An odd factor loses no bits, so an earlier mistake still shows.
    const uint32_t factor = pick(actor, UINT32_MAX) | 1;
    call_init_affine(call, kernel_file(lane->dev), lane->buffer, factor, pick(actor, UINT32_MAX));
}

void lane_apply(struct lane *lane, const struct call *call)
{
    uint32_t factor, addend;
    memcpy(&factor, call->data[1], sizeof factor);
    memcpy(&addend, call->data[2], sizeof addend);
    for (int i = 0; i < ITEMS; i++)
        lane->expected[i] = lane->expected[i] * factor + addend;
}

void launch_one(struct actor *actor, struct lane *lane)
{
    if (pick(actor, 4) == 0) {
        const uint32_t slot = pick(actor, ITEMS), value = pick(actor, UINT32_MAX);
        launch_add_job(lane->stream, lane->buffer, slot, value);
        lane->expected[slot] += value;
        return;
    }
    struct call call;
    lane_prepare(actor, lane, &call);
    expect_ok(anydsl_enqueue_launch(lane->stream, &call.launch));
    lane_apply(lane, &call);
}

/// Long enough to end a window of back-pressure, and to move on to another chunk of the arena.
void launch_burst(struct actor *actor, struct lane *lane)
{
    enum { LONGEST_BURST = 1500 };
    for (uint32_t left = pick(actor, LONGEST_BURST); left > 0; left--)
        launch_one(actor, lane);
}

void order_after(int32_t stream, int32_t earlier)
{
    const anydsl_event_t event = new_record(earlier);
    expect_ok(anydsl_enqueue_wait(stream, event));
    anydsl_destroy_event(earlier, event);
}

/// Has the lane that a copy was not queued on wait for it.
static void order_after_copy(const struct lane *from, const struct lane *to)
{
    if (to->stream == ANYDSL_HOST)
        order_after(to->stream, from->stream);
    else
        order_after(from->stream, to->stream);
}

/// `from` and `to` may be one lane, with ranges that overlap.
static void copy_items(struct actor *actor, const struct lane *from, struct lane *to)
{
    const int64_t count = 1 + pick(actor, ITEMS);
    const int64_t source = pick(actor, ITEMS - count + 1), target = pick(actor, ITEMS - count + 1);
    const bool blocks = pick(actor, 3) == 0;
    (blocks ? anydsl_copy : anydsl_copy_async)(from->stream, from->buffer, source * ITEM_BYTES,
                                               to->stream, to->buffer, target * ITEM_BYTES,
                                               count * ITEM_BYTES);
    if (!blocks)
        order_after_copy(from, to);
    memmove(to->expected + target, from->expected + source, count * ITEM_BYTES);
}

void copy_between(struct actor *actor, struct lane *lane)
{
    copy_items(actor, pick_lane(actor), lane);
}

void copy_within(struct actor *actor, struct lane *lane)
{
    copy_items(actor, lane, lane);
}

void fill_items(struct actor *actor, struct lane *lane)
{
    const uint32_t pair[2] = {pick(actor, UINT32_MAX), pick(actor, UINT32_MAX)};
    const int64_t period = 1 + pick(actor, 2), first = 2 * (int64_t)pick(actor, ITEMS / 2);
    const int64_t count = 2 * (int64_t)pick(actor, (ITEMS - first) / 2 + 1);
    expect_ok(anydsl_enqueue_fill(lane->stream, lane->buffer, first * ITEM_BYTES,
                                  count * ITEM_BYTES, pair, period * ITEM_BYTES));
    for (int64_t i = 0; i < count; i++)
        lane->expected[first + i] = pair[i % period];
}

/// The other lane may be this one, so the two columns differ.
void copy_column(struct actor *actor, struct lane *lane)
{
    const struct lane *from = pick_lane(actor);
    const int64_t width = 2 + pick(actor, 7), rows = 1 + pick(actor, ITEMS / width);
    const int64_t source = pick(actor, width),
                  target = (source + 1 + pick(actor, width - 1)) % width;
    expect_ok(anydsl_enqueue_copy_3d(
        &(anydsl_region_t){from->stream, from->buffer, source * ITEM_BYTES, width * ITEM_BYTES, 0},
        &(anydsl_region_t){lane->stream, lane->buffer, target * ITEM_BYTES, width * ITEM_BYTES, 0},
        (int64_t[]){ITEM_BYTES, rows, 1}));
    order_after_copy(from, lane);
    for (int64_t row = 0; row < rows; row++)
        lane->expected[row * width + target] = from->expected[row * width + source];
}

/// The items pass through pinned or plain host memory that is released while they do, and nothing
/// but a wait orders the two streams.
void wait_across(struct actor *actor, struct lane *lane)
{
    const struct lane *from = pick_lane(actor);
    const int32_t owner = pick(actor, 2) ? from->dev : ANYDSL_HOST;
    void *between = anydsl_alloc_host(owner, BUFFER_BYTES);
    anydsl_copy_async(from->stream, from->buffer, 0, ANYDSL_HOST, between, 0, BUFFER_BYTES);
    order_after(lane->stream, from->stream);
    anydsl_copy_async(ANYDSL_HOST, between, 0, lane->stream, lane->buffer, 0, BUFFER_BYTES);
    anydsl_release_host(owner, between);
    memmove(lane->expected, from->expected, BUFFER_BYTES);
}

void time_launch(struct actor *actor, struct lane *lane)
{
    const anydsl_event_t start = new_record(lane->stream);
    launch_one(actor, lane);
    const anydsl_event_t end = new_record(lane->stream);
    const uint32_t way = pick(actor, 3);
    if (way == 0)
        anydsl_sync_event(lane->stream, end);
    for (anydsl_status_t status = ANYDSL_TIMEOUT; way == 1 && status != ANYDSL_OK;) {
        expect(status == ANYDSL_TIMEOUT);
        status = anydsl_wait_event(end, GRACE_NS / 100);
    }
    while (way == 2 && !anydsl_check_event(lane->dev, end))
        sleep_ms(1);
    expect(anydsl_check_event(lane->dev, start) && anydsl_check_event(lane->dev, end));
    const uint64_t ns = anydsl_query_ns_event(lane->dev, start, end);
    expect(ns != UINT64_MAX && anydsl_query_us_event(lane->dev, start, end) == ns / 1000);
    uint64_t first = 0, again = 0;
    expect_ok(anydsl_get_event_time(end, &first, NULL));
    expect_ok(anydsl_get_event_time(end, &again, NULL));
    expect(first == again);
    anydsl_destroy_event(lane->dev, start);
    anydsl_destroy_event(lane->dev, end);
}

void use_pool(struct actor *actor, struct lane *lane)
{
    enum { SIZE_BITS = 18, LIMIT_BYTES = 1 << 20 };
    const int64_t size = BUFFER_BYTES + pick(actor, 1 << pick(actor, SIZE_BITS));
    void *block = allocate_any_kind(actor, lane->dev, size);
    launch_affine(lane->stream, block, 0, UINT32_MAX);
    anydsl_release(lane->dev, block);

    const size_t alignment = (size_t)1 << pick(actor, SIZE_BITS);
    void *aligned = anydsl_aligned_malloc(size, alignment);
    expect(aligned && (uintptr_t)aligned % alignment == 0);
    anydsl_aligned_free(aligned);

    const uint32_t chore = pick(actor, 16);
    if (chore == 0)
        expect_ok(anydsl_trim_pool(lane->dev, pick(actor, LIMIT_BYTES)));
    else if (chore == 1)
        expect_ok(anydsl_set_pool_limit(lane->dev, pick(actor, 2) ? LIMIT_BYTES : 0));
    anydsl_pool_stats_t stats;
    expect_ok(anydsl_get_pool_stats(lane->dev, &stats));
    expect(stats.live_bytes >= BUFFER_BYTES && stats.live_bytes <= stats.peak_bytes &&
           stats.cached_bytes <= stats.limit_bytes);
}

void use_native_queue(struct actor *actor, struct lane *lane)
{
    if (lane->dev == ANYDSL_HOST)
        return;
    struct lane borrowed = *lane;
    int32_t owner = 0;
    anydsl_native_t native;
    expect_ok(anydsl_create_stream(lane->dev, &owner));
    order_after(owner, lane->stream);
    expect_ok(anydsl_get_native_handles(owner, &native));
    // A queue of HSA's takes packets from one writer only.
    const bool wraps = platform_of(lane->dev) != ANYDSL_HSA;
    borrowed.stream = owner;
    if (wraps)
        expect_ok(anydsl_wrap_stream(lane->dev, native.queue, &borrowed.stream));
    launch_one(actor, &borrowed);
    order_after(lane->stream, borrowed.stream);
    if (wraps)
        expect_ok(anydsl_destroy_stream(borrowed.stream));
    expect_ok(anydsl_destroy_stream(owner));
    memcpy(lane->expected, borrowed.expected, BUFFER_BYTES);
}

void ask_questions(struct actor *actor, struct lane *lane)
{
    expect(anydsl_device_name(lane->stream) == anydsl_device_name(lane->dev));
    expect(anydsl_device_count(platform_of(lane->dev)) > 0);
    expect(anydsl_get_micro_time() > 0 && anydsl_get_kernel_time() < UINT64_MAX);
    anydsl_set_cache_directory(pick(actor, 2) ? anydsl_get_cache_directory() : NULL);
    capture_errors();

    const uint32_t seed = pick(actor, UINT32_MAX);
    anydsl_random_seed(seed);
    const uint64_t bits = anydsl_random_val_u64();
    expect(anydsl_isfinitef(anydsl_random_val_f32()));
    anydsl_random_seed(seed);
    expect(anydsl_random_val_u64() == bits);

    // Each thread catches its own errors, and reads its own message.
    anydsl_status_t caught = ANYDSL_OK;
    expect(!anydsl_catch_errors(&caught));
    anydsl_copy(lane->stream, lane->buffer, 1, lane->stream, lane->buffer, 0, BUFFER_BYTES);
    expect(anydsl_catch_errors(NULL) == &caught);
    expect(caught == ANYDSL_INVALID_ARGUMENT && strstr(anydsl_last_error(), "exceeds"));
}
