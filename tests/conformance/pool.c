// The pool of released blocks. Each test sets a limit, since sanitizers turn the pool off.
#include "conformance/conformance.h"

enum { BLOCK_BYTES = 1 << 16, BLOCKS = 8, AMPLE_BYTES = 1 << 24 };

static anydsl_pool_stats_t stats_of(int32_t dev)
{
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_get_pool_stats(dev, &stats));
    return stats;
}

static void allocate_and_release_blocks(int32_t dev)
{
    void *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = anydsl_alloc(dev, BLOCK_BYTES);
    for (int i = 0; i < BLOCKS; i++)
        anydsl_release(dev, blocks[i]);
}

START_TEST(released_block_is_reused_and_counted)
{
    int32_t dev = device_at(_i);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    void *block = anydsl_alloc(dev, BLOCK_BYTES);
    anydsl_pool_stats_t stats = stats_of(dev);
    ck_assert_uint_eq(stats.live_bytes, BLOCK_BYTES);
    ck_assert_uint_eq(stats.limit_bytes, AMPLE_BYTES);
    ck_assert(stats.hits == 0 && stats.misses == 1 && stats.cached_bytes == 0);

    anydsl_release(dev, block);
    stats = stats_of(dev);
    ck_assert(stats.live_bytes == 0 && stats.pending_bytes == 0);
    ck_assert(stats.cached_bytes == BLOCK_BYTES && stats.peak_bytes == BLOCK_BYTES);

    ck_assert_ptr_eq(anydsl_alloc(dev, BLOCK_BYTES), block);
    stats = stats_of(dev);
    ck_assert(stats.hits == 1 && stats.misses == 1 && stats.cached_bytes == 0);
    anydsl_release(dev, block);
}
END_TEST

START_TEST(reused_block_has_its_new_size)
{
    int32_t dev = device_at(_i);
    static char bytes[BLOCK_BYTES];
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    anydsl_release(dev, anydsl_alloc(dev, BLOCK_BYTES));
    void *smaller = anydsl_alloc(dev, BLOCK_BYTES - 1);
    capture_errors();
    assert_reports(anydsl_copy(ANYDSL_HOST, bytes, 0, dev, smaller, 0, BLOCK_BYTES),
                   ANYDSL_INVALID_ARGUMENT, "65535");
    anydsl_release(dev, smaller);
}
END_TEST

START_TEST(kinds_of_memory_do_not_mix)
{
    int32_t dev = device_at(_i);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    allocate_and_release_blocks(dev);
    char *pinned = anydsl_alloc_host(dev, BLOCK_BYTES);
    memset(pinned, 1, BLOCK_BYTES);
    ck_assert_uint_eq(stats_of(dev).hits, 0);
    anydsl_release_host(dev, pinned);
}
END_TEST

START_TEST(limit_caps_the_pool)
{
    int32_t dev = device_at(_i);
    uint64_t limit = (uint64_t)3 * BLOCK_BYTES;
    assert_ok(anydsl_set_pool_limit(dev, limit));
    allocate_and_release_blocks(dev);
    ck_assert_uint_eq(stats_of(dev).cached_bytes, limit);
    ck_assert_uint_eq(stats_of(dev).peak_bytes, (uint64_t)BLOCKS * BLOCK_BYTES);

    assert_ok(anydsl_set_pool_limit(dev, 0));
    ck_assert_uint_eq(stats_of(dev).cached_bytes, 0);
    allocate_and_release_blocks(dev);
    ck_assert(stats_of(dev).cached_bytes == 0 && stats_of(dev).hits == 0);
}
END_TEST

START_TEST(environment_sets_the_limit)
{
    setenv("ANYDSL_POOL_LIMIT", "3M", 1);
    ck_assert_uint_eq(stats_of(device_at(_i)).limit_bytes, 3 << 20);
}
END_TEST

START_TEST(trim_gives_blocks_back)
{
    int32_t dev = device_at(_i);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    allocate_and_release_blocks(dev);
    assert_ok(anydsl_trim_pool(dev, BLOCK_BYTES + 1));
    ck_assert_uint_eq(stats_of(dev).cached_bytes, BLOCK_BYTES);
    assert_ok(anydsl_trim_pool(dev, 0));
    ck_assert_uint_eq(stats_of(dev).cached_bytes, 0);
    ck_assert_uint_eq(stats_of(dev).limit_bytes, AMPLE_BYTES);
}
END_TEST

START_TEST(running_out_of_memory_trims)
{
    int32_t dev = device_at(_i);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    allocate_and_release_blocks(dev);
    capture_errors();
    assert_reports(anydsl_alloc(dev, (int64_t)3 << 46), ANYDSL_OUT_OF_MEMORY, "211106232532992");
    ck_assert_uint_eq(stats_of(dev).cached_bytes, 0);
    assert_device_works(dev);
}
END_TEST

// A kernel may reach a block through a pointer kept in other memory, so even work that does not
// name the block holds it.
START_TEST(block_is_pending_until_earlier_work_on_any_stream_passes)
{
    struct pair pair = pair_at(_i);
    int32_t dev = pair.from, stream = new_stream(pair.to);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    void *block = anydsl_alloc(dev, BLOCK_BYTES);
    struct gate *gate = gate_close(stream);
    anydsl_release(dev, block);
    assert_ok(anydsl_trim_pool(dev, 0));
    void *other = anydsl_alloc(dev, BLOCK_BYTES);
    ck_assert_ptr_ne(other, block);
    ck_assert_uint_eq(stats_of(dev).pending_bytes, BLOCK_BYTES);

    gate_open(gate);
    anydsl_synchronize(stream);
    ck_assert_ptr_eq(anydsl_alloc(dev, BLOCK_BYTES), block);
    ck_assert_uint_eq(stats_of(dev).pending_bytes, 0);
    anydsl_release(dev, block);
    anydsl_release(dev, other);
}
END_TEST

START_TEST(work_from_before_the_allocation_does_not_hold_a_block)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    struct gate *gate = gate_close(stream);
    allocate_and_release_blocks(dev);
    ck_assert_uint_eq(stats_of(dev).pending_bytes, 0);
    gate_open(gate);
    anydsl_synchronize(stream);
}
END_TEST

START_TEST(destroyed_stream_still_holds_a_block)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    void *block = anydsl_alloc(dev, BLOCK_BYTES);
    struct gate *gate = gate_close(stream);
    assert_ok(anydsl_destroy_stream(stream));
    anydsl_release(dev, block);
    ck_assert_uint_eq(stats_of(dev).pending_bytes, BLOCK_BYTES);
    gate_open(gate);
    anydsl_synchronize(dev);
    ck_assert_uint_eq(stats_of(dev).pending_bytes, 0);
}
END_TEST

// Releases stop looking at a stream that has long been idle.
START_TEST(stream_that_was_idle_holds_a_block_again)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    assert_ok(anydsl_set_pool_limit(dev, AMPLE_BYTES));
    for (int round = 0; round < 3; round++) {
        void *block = anydsl_alloc(dev, BLOCK_BYTES);
        struct gate *gate = gate_close(stream);
        anydsl_release(dev, block);
        ck_assert_uint_eq(stats_of(dev).pending_bytes, BLOCK_BYTES);
        gate_open(gate);
        anydsl_synchronize(stream);
        for (int i = 0; i < 200; i++)
            anydsl_release(dev, anydsl_alloc(dev, BLOCK_BYTES));
        ck_assert_uint_eq(stats_of(dev).pending_bytes, 0);
    }
}
END_TEST

START_TEST(statistics_need_a_place)
{
    assert_fails(anydsl_get_pool_stats(device_at(_i), NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
}
END_TEST

void add_pool_tests(TCase *topic)
{
    add_device_test(topic, released_block_is_reused_and_counted);
    add_device_test(topic, reused_block_has_its_new_size);
    add_device_test(topic, kinds_of_memory_do_not_mix);
    add_device_test(topic, limit_caps_the_pool);
    add_device_test(topic, environment_sets_the_limit);
    add_device_test(topic, trim_gives_blocks_back);
    add_device_test(topic, running_out_of_memory_trims);
    add_pair_test(topic, block_is_pending_until_earlier_work_on_any_stream_passes);
    add_device_test(topic, work_from_before_the_allocation_does_not_hold_a_block);
    add_device_test(topic, destroyed_stream_still_holds_a_block);
    add_device_test(topic, stream_that_was_idle_holds_a_block_again);
    add_device_test(topic, statistics_need_a_place);
}
