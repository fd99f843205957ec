// Streams as device ids, and their lifetime.
#include "conformance/conformance.h"

START_TEST(stream_is_a_device_id)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    ck_assert_int_gt(stream, 0);
    ck_assert_int_ne(stream, dev);
    ck_assert_int_eq(ANYDSL_DEVICE(platform_of(dev), stream >> 4), stream);
    ck_assert_str_eq(anydsl_device_name(stream), anydsl_device_name(dev));
    ck_assert(anydsl_device_check_feature_support(stream, "stream"));
    assert_device_works(stream);

    int32_t sibling = new_stream(stream);
    assert_ok(anydsl_destroy_stream(stream));
    void *buffer = new_buffer(dev);
    launch_affine(sibling, buffer, 2, 1);
    assert_buffer(sibling, buffer, 2, 1);
    anydsl_release(sibling, buffer);
}
END_TEST

START_TEST(streams_do_not_hold_each_other_back)
{
    enum { HELD_STREAMS = 12 };
    int32_t dev = device_at(_i), free_stream = new_stream(dev);
    struct gate *gates[HELD_STREAMS];
    for (int i = 0; i < HELD_STREAMS; i++) {
        gates[i] = gate_close(new_stream(dev));
        gate_await_arrival(gates[i]);
    }
    assert_device_works(dev);
    assert_device_works(free_stream);
    anydsl_synchronize(free_stream);
    for (int i = 0; i < HELD_STREAMS; i++)
        gate_open(gates[i]);
    anydsl_synchronize(dev);
}
END_TEST

START_TEST(wait_with_a_limit_is_for_one_stream)
{
    const uint64_t patience_ns = UINT64_MAX / 2;
    int32_t dev = device_at(_i), held = new_stream(dev);
    struct gate *gate = gate_close(held);
    assert_fails(anydsl_wait_stream(held, 0), ANYDSL_TIMEOUT, "timed out");
    const uint64_t start_ns = anydsl_get_nano_time();
    ck_assert_int_eq(anydsl_wait_stream(held, GRACE_NS), ANYDSL_TIMEOUT);
    ck_assert_uint_ge(anydsl_get_nano_time() - start_ns, GRACE_NS);

    uint32_t *items = anydsl_alloc_host(dev, BUFFER_BYTES), copied[ITEMS] = {0}, launches = 0;
    for (uint32_t i = 0; i < ITEMS; i++)
        items[i] = i;
    // One launch may stand for the mark, but not once anything has followed it.
    for (int round = 0; round < 9; round++) {
        for (int i = 0; i < (round % 3 == 1 ? 50 : 1); i++, launches++)
            launch_affine(dev, anydsl_get_device_ptr(dev, items), 1, 1);
        if (round % 3 == 2)
            anydsl_copy_async(dev, items, 0, ANYDSL_HOST, copied, 0, BUFFER_BYTES);
        assert_ok(anydsl_wait_stream(dev, patience_ns));
        assert_items(round % 3 == 2 ? copied : items, 1, launches);
    }
    anydsl_release_host(dev, items);

    gate_open_soon(gate);
    assert_ok(anydsl_wait_stream(held, UINT64_MAX));
    assert_ok(anydsl_destroy_stream(held));
    assert_fails(anydsl_wait_stream(held, 0), ANYDSL_INVALID_HANDLE, "destroyed");
}
END_TEST

START_TEST(synchronizing_the_device_waits_for_all_its_streams)
{
    int32_t dev = device_at(_i);
    for (int destroyed = 0; destroyed < 2; destroyed++) {
        int32_t stream = new_stream(dev);
        uint32_t items[ITEMS] = {0};
        void *buffer = new_buffer(dev);
        struct gate *gate = gate_close(stream);
        launch_affine(stream, buffer, 2, 1);
        anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        if (destroyed)
            assert_ok(anydsl_destroy_stream(stream));
        gate_open_soon(gate);
        anydsl_synchronize(dev);
        assert_items(items, 2, 1);
        anydsl_release(dev, buffer);
    }
}
END_TEST

START_TEST(memory_and_events_outlive_their_stream)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    void *buffer = new_buffer(stream), *pinned = anydsl_alloc_host(stream, BUFFER_BYTES);
    launch_affine(stream, buffer, 2, 1);
    anydsl_event_t event = new_record(stream);
    assert_ok(anydsl_destroy_stream(stream));
    anydsl_sync_event(dev, event);
    assert_buffer(dev, buffer, 2, 1);
    ck_assert_uint_eq(anydsl_query_ns_event(dev, event, event), 0);
    anydsl_destroy_event(stream, event);
    anydsl_release(stream, buffer);
    anydsl_release_host(stream, pinned);
}
END_TEST

static void must_not_run(void *user)
{
    (void)user;
    abort();
}

START_TEST(dead_stream_takes_no_work)
{
    int32_t dev = device_at(_i), dead = new_stream(dev);
    assert_ok(anydsl_destroy_stream(dead));
    for (int i = 0; i < 100; i++)
        assert_ok(anydsl_destroy_stream(new_stream(dev)));
    ck_assert_int_ne(new_stream(dev), dead);

    uint32_t items[ITEMS] = {0};
    void *buffer = new_buffer(dev);
    anydsl_event_t event = new_record(dev);
    struct call call;
    call_init_affine(&call, kernel_file(dev), buffer, 0, 77);
    capture_errors();
    const anydsl_status_t gone = ANYDSL_INVALID_HANDLE;
    assert_fails(anydsl_enqueue_launch(dead, &call.launch), gone, "stream");
    assert_fails(anydsl_enqueue_wait(dead, event), gone, "stream");
    assert_fails(anydsl_enqueue_callback(dead, must_not_run, NULL), gone, "stream");
    assert_fails(anydsl_destroy_stream(dead), gone, "stream");
    assert_reports(anydsl_record_event(dead, event), gone, "stream");
    assert_reports(anydsl_copy(ANYDSL_HOST, items, 0, dead, buffer, 0, 4), gone, "stream");
    assert_reports(anydsl_copy_async(dead, buffer, 0, ANYDSL_HOST, items, 0, 4), gone, "stream");
    assert_buffer(dev, buffer, 1, 0);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(stream_calls_check_their_arguments)
{
    int32_t dev = device_at(_i);
    assert_fails(anydsl_create_stream(dev, NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_fails(anydsl_enqueue_callback(dev, NULL, NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
    ck_assert_int_ne(anydsl_destroy_stream(dev), ANYDSL_OK);
    assert_message("default stream");
    assert_device_works(dev);
}
END_TEST

enum { SHORT_LIVED_STREAMS = 30 };

static void *use_short_lived_streams(void *user)
{
    int32_t dev = *(int32_t *)user;
    void *buffer = new_buffer(dev);
    anydsl_event_t previous = new_record(dev);
    for (int i = 0; i < SHORT_LIVED_STREAMS; i++) {
        int32_t stream = new_stream(dev);
        assert_ok(anydsl_enqueue_wait(stream, previous));
        launch_affine(stream, buffer, 1, 1);
        anydsl_record_event(stream, previous);
        assert_ok(anydsl_destroy_stream(stream));
        if (i % 8 == 0)
            anydsl_synchronize(dev);
    }
    anydsl_synchronize(dev);
    assert_buffer(dev, buffer, 1, SHORT_LIVED_STREAMS);
    anydsl_release(dev, buffer);
    return NULL;
}

// The threads also race to open the device.
START_TEST(threads_create_and_destroy_streams)
{
    int32_t dev = device_at(_i);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = start_thread(use_short_lived_streams, &dev);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    assert_device_works(dev);
}
END_TEST

struct racer {
    int32_t stream;
    void *buffer;
    _Atomic uint32_t accepted;
};

static void *launch_until_refused(void *user)
{
    struct racer *racer = user;
    struct call call;
    call_init_affine(&call, kernel_file(racer->stream), racer->buffer, 1, 1);
    while (racer->accepted < 300 && anydsl_enqueue_launch(racer->stream, &call.launch) == ANYDSL_OK)
        racer->accepted++;
    return NULL;
}

START_TEST(launch_that_races_with_destroy_runs_or_is_refused)
{
    int32_t dev = device_at(_i);
    for (int round = 0; round < 10; round++) {
        struct racer racer = {new_stream(dev), new_buffer(dev), 0};
        pthread_t thread = start_thread(launch_until_refused, &racer);
        while (racer.accepted == 0)
            sched_yield();
        assert_ok(anydsl_destroy_stream(racer.stream));
        pthread_join(thread, NULL);
        anydsl_synchronize(dev);
        assert_buffer(dev, racer.buffer, 1, racer.accepted);
        anydsl_release(dev, racer.buffer);
    }
}
END_TEST

void add_stream_tests(TCase *topic)
{
    add_device_test(topic, stream_is_a_device_id);
    add_device_test(topic, streams_do_not_hold_each_other_back);
    add_device_test(topic, wait_with_a_limit_is_for_one_stream);
    add_device_test(topic, synchronizing_the_device_waits_for_all_its_streams);
    add_device_test(topic, memory_and_events_outlive_their_stream);
    add_device_test(topic, dead_stream_takes_no_work);
    add_device_test(topic, stream_calls_check_their_arguments);
    add_device_test(topic, threads_create_and_destroy_streams);
    add_device_test(topic, launch_that_races_with_destroy_runs_or_is_refused);
}
