#include "core/stream/busy.h"
#include "unit/growth/growth.h"

enum { STREAMS = 30 };

static int count_busy(void)
{
    int count = 0;
    for (const struct busy_entry *entry = busy_first(); entry; entry = busy_next(entry))
        count++;
    return count;
}

static void count_run(void *runs)
{
    ++*(atomic_int *)runs;
}

static void release_something(void)
{
    anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 1));
}

START_TEST(streams_that_take_turns_are_not_all_walked)
{
    int32_t streams[STREAMS];
    atomic_int runs = 0;
    for (int i = 0; i < STREAMS; i++)
        streams[i] = new_stream(ANYDSL_HOST);
    for (int i = 0; i < 3 * STREAMS; i++) {
        assert_ok(anydsl_enqueue_callback(streams[i % STREAMS], count_run, &runs));
        anydsl_synchronize(_i ? streams[i % STREAMS] : ANYDSL_HOST);
        if (_i)
            release_something();
        ck_assert_int_eq(runs, i + 1);
        ck_assert_int_lt(count_busy(), STREAMS / 2);
    }
}
END_TEST

START_TEST(stream_that_has_left_is_waited_for_again)
{
    const int32_t stream = new_stream(ANYDSL_HOST);
    atomic_int runs = 0;
    assert_ok(anydsl_enqueue_callback(stream, count_run, &runs));
    while (count_busy() > 0)
        anydsl_synchronize(ANYDSL_HOST);

    void *buffer = anydsl_alloc(ANYDSL_HOST, 1);
    struct gate *gate = gate_close(stream);
    assert_ok(anydsl_enqueue_callback(stream, count_run, &runs));
    anydsl_release(ANYDSL_HOST, buffer);
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_get_pool_stats(ANYDSL_HOST, &stats));
    ck_assert_uint_gt(stats.pending_bytes, 0);
    gate_open_soon(gate);
    anydsl_synchronize(ANYDSL_HOST);
    ck_assert_int_eq(runs, 2);
}
END_TEST

struct relay {
    int32_t streams[3];
    atomic_int runs;
};

/// Runs on each stream in turn, and late enough that a wait which misses it shows.
static void pass_on(void *user)
{
    struct relay *relay = user;
    sleep_ms(GRACE_MS);
    const int next = ++relay->runs;
    if (next < (int)COUNT_OF(relay->streams))
        assert_ok(anydsl_enqueue_callback(relay->streams[next], pass_on, relay));
}

START_TEST(device_waits_for_what_callbacks_queue_on_older_streams)
{
    static struct relay relay;
    for (size_t i = COUNT_OF(relay.streams); i > 0; i--)
        relay.streams[i - 1] = new_stream(ANYDSL_HOST);
    assert_ok(anydsl_enqueue_callback(relay.streams[0], pass_on, &relay));
    anydsl_synchronize(ANYDSL_HOST);
    ck_assert_int_eq(relay.runs, COUNT_OF(relay.streams));
}
END_TEST

START_TEST(stream_with_an_unreported_failure_stays)
{
    enum { MANY_LOOKS = 1000 };
    const int32_t stream = new_stream(ANYDSL_HOST);
    launch_failing(stream);
    const anydsl_event_t event = new_record(stream);
    while (!anydsl_check_event(stream, event))
        sleep_ms(1);
    for (int i = 0; i < MANY_LOOKS; i++)
        release_something();
    capture_errors();
    assert_reports(anydsl_synchronize(ANYDSL_HOST), ANYDSL_KERNEL_FAILED, "4711");
}
END_TEST

START_TEST(stream_that_nobody_waits_for_leaves)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    const int32_t stream = new_stream(ANYDSL_OPENCL);
    anydsl_copy_async(stream, anydsl_alloc(stream, 1), 0, stream, anydsl_alloc(stream, 1), 0, 1);
    ck_assert_int_eq(count_busy(), 1);
    while (count_busy() > 0)
        release_something();
}
END_TEST

void add_stream_tests(TCase *topic)
{
    tcase_add_loop_test(topic, streams_that_take_turns_are_not_all_walked, 0, 2);
    tcase_add_test(topic, stream_that_has_left_is_waited_for_again);
    tcase_add_test(topic, device_waits_for_what_callbacks_queue_on_older_streams);
    tcase_add_test(topic, stream_with_an_unreported_failure_stays);
    tcase_add_test(topic, stream_that_nobody_waits_for_leaves);
}
