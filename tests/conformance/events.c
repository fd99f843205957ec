// Events of one device: handles, completion and durations.
#include "conformance/conformance.h"

START_TEST(handles_are_distinct_and_never_zero)
{
    enum { EVENTS = 3000 };
    int32_t dev = device_at(_i);
    static anydsl_event_t events[EVENTS];
    for (int i = 0; i < EVENTS; i++) {
        events[i] = anydsl_create_event(dev);
        ck_assert_uint_ne(events[i], 0);
    }
    // A handle given out twice would fail its second destroy.
    for (int i = 0; i < EVENTS; i++)
        anydsl_destroy_event(dev, events[i]);
}
END_TEST

static void assert_dead(int32_t dev, anydsl_event_t dead, anydsl_event_t live)
{
    uint64_t time_ns;
    assert_reports(anydsl_record_event(dev, dead), ANYDSL_INVALID_HANDLE, "event");
    assert_reports(anydsl_sync_event(dev, dead), ANYDSL_INVALID_HANDLE, "event");
    assert_reports(anydsl_destroy_event(dev, dead), ANYDSL_INVALID_HANDLE, "event");
    ck_assert(!anydsl_check_event(dev, dead));
    ck_assert_int_eq(take_error(), ANYDSL_INVALID_HANDLE);
    ck_assert_uint_eq(anydsl_query_us_event(dev, dead, live), UINT64_MAX);
    ck_assert_int_eq(take_error(), ANYDSL_INVALID_HANDLE);
    ck_assert_uint_eq(anydsl_query_ns_event(dev, live, dead), UINT64_MAX);
    ck_assert_int_eq(take_error(), ANYDSL_INVALID_HANDLE);
    assert_fails(anydsl_wait_event(dead, 0), ANYDSL_INVALID_HANDLE, "event");
    assert_fails(anydsl_enqueue_wait(dev, dead), ANYDSL_INVALID_HANDLE, "event");
    assert_fails(anydsl_get_event_time(dead, &time_ns, NULL), ANYDSL_INVALID_HANDLE, "event");
}

START_TEST(dead_handle_never_reaches_a_newer_event)
{
    // More than a 16-bit generation can count.
    enum { REUSES = 70000 };
    int32_t dev = device_at(_i);
    anydsl_event_t dead = new_record(dev);
    anydsl_destroy_event(dev, dead);
    for (int i = 0; i < REUSES; i++) {
        anydsl_event_t event = anydsl_create_event(dev);
        if (event == dead)
            ck_abort_msg("the handle came back after %d events", i);
        anydsl_destroy_event(dev, event);
    }
    anydsl_event_t live = new_record(dev);
    capture_errors();
    assert_dead(dev, dead, live);
    assert_dead(dev, 0, live);
    assert_dead(dev, UINT64_MAX, live);
    assert_dead(dev, (uintptr_t)&live, live);
    assert_ok(anydsl_wait_event(live, UINT64_MAX));
}
END_TEST

START_TEST(event_belongs_to_its_device_and_that_ones_streams)
{
    struct pair pair = pair_at(_i);
    int32_t stream = new_stream(pair.to);
    anydsl_event_t event = new_record(pair.from);
    capture_errors();
    bool foreign = pair.from != pair.to;
    anydsl_record_event(stream, event);
    ck_assert_int_eq(take_error() != ANYDSL_OK, foreign);
    anydsl_sync_event(stream, event);
    ck_assert_int_eq(take_error() != ANYDSL_OK, foreign);
    ck_assert_int_eq(anydsl_check_event(stream, event), !foreign);
    ck_assert_int_eq(take_error() != ANYDSL_OK, foreign);
    ck_assert_uint_eq(anydsl_query_us_event(stream, event, event), foreign ? UINT64_MAX : 0);
    ck_assert_int_eq(take_error() != ANYDSL_OK, foreign);
    anydsl_destroy_event(stream, event);
    ck_assert_int_eq(take_error() != ANYDSL_OK, foreign);
    ck_assert_int_eq(anydsl_wait_event(event, UINT64_MAX) == ANYDSL_OK, foreign);
}
END_TEST

START_TEST(event_completes_with_the_work_before_it)
{
    int32_t dev = device_at(_i), reader = new_stream(dev);
    uint32_t items[ITEMS];
    void *buffer = new_buffer(dev);
    struct gate *before = gate_close(dev);
    launch_affine(dev, buffer, 2, 1);
    anydsl_copy_async(dev, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    anydsl_event_t event = new_record(dev);
    struct gate *after = gate_close(dev);
    ck_assert(!anydsl_check_event(dev, event));
    gate_open_soon(before);
    anydsl_sync_event(reader, event);
    ck_assert(anydsl_check_event(dev, event));
    assert_items(items, 2, 1);
    gate_open(after);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(latest_record_counts)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    anydsl_event_t event = new_record(dev);
    anydsl_sync_event(dev, event);
    struct gate *gate = gate_close(stream);
    anydsl_record_event(stream, event);
    ck_assert(!anydsl_check_event(dev, event));
    anydsl_record_event(dev, event);
    assert_ok(anydsl_wait_event(event, UINT64_MAX));
    gate_open(gate);
    anydsl_synchronize(dev);
}
END_TEST

START_TEST(polling_alone_makes_progress)
{
    int32_t dev = device_at(_i);
    uint32_t items[ITEMS];
    void *buffer = new_buffer(dev);
    for (uint32_t round = 1; round <= 2; round++) {
        launch_affine(dev, buffer, 1, 1);
        anydsl_copy_async(dev, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        anydsl_event_t event = new_record(dev);
        while (round == 1 ? !anydsl_check_event(dev, event)
                          : anydsl_wait_event(event, 0) == ANYDSL_TIMEOUT)
            sleep_ms(1);
        assert_items(items, 1, round);
    }
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(wait_times_out)
{
    int32_t dev = device_at(_i);
    struct gate *gate = gate_close(dev);
    anydsl_event_t event = new_record(dev);
    assert_fails(anydsl_wait_event(event, 0), ANYDSL_TIMEOUT, "anydsl_wait_event");
    uint64_t start_ns = anydsl_get_nano_time();
    ck_assert_int_eq(anydsl_wait_event(event, GRACE_NS), ANYDSL_TIMEOUT);
    ck_assert_uint_ge(anydsl_get_nano_time() - start_ns, GRACE_NS);
    gate_open_soon(gate);
    // A deadline computed from this overflows.
    assert_ok(anydsl_wait_event(event, UINT64_MAX - 1));
    assert_ok(anydsl_wait_event(event, 0));
}
END_TEST

START_TEST(query_needs_two_complete_events_in_order)
{
    int32_t dev = device_at(_i);
    anydsl_event_t start = new_record(dev), unrecorded = anydsl_create_event(dev);
    anydsl_sync_event(dev, start);
    struct gate *gate = gate_close(dev);
    anydsl_event_t end = new_record(dev);
    ck_assert_uint_eq(anydsl_query_us_event(dev, start, end), UINT64_MAX);
    ck_assert_uint_eq(anydsl_query_us_event(dev, end, end), UINT64_MAX);
    gate_open_soon(gate);
    anydsl_sync_event(dev, end);

    uint64_t elapsed_ns = anydsl_query_ns_event(dev, start, end);
    ck_assert_uint_ne(elapsed_ns, UINT64_MAX);
    ck_assert_uint_eq(anydsl_query_us_event(dev, start, end), elapsed_ns / 1000);
    ck_assert_uint_eq(anydsl_query_ns_event(dev, end, end), 0);
    ck_assert_uint_eq(anydsl_query_us_event(dev, end, start), UINT64_MAX);
    ck_assert_uint_eq(anydsl_query_ns_event(dev, end, start), UINT64_MAX);
    ck_assert_uint_eq(anydsl_query_us_event(dev, start, unrecorded), UINT64_MAX);
    ck_assert_uint_eq(anydsl_query_us_event(dev, unrecorded, end), UINT64_MAX);
}
END_TEST

START_TEST(times_never_fall_along_a_stream)
{
    enum { EVENTS = 50 };
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    anydsl_event_t events[EVENTS];
    for (int i = 0; i < EVENTS; i++) {
        if (i % 3 == 0)
            launch_affine(dev, buffer, 1, 1);
        events[i] = new_record(dev);
    }
    anydsl_sync_event(dev, events[EVENTS - 1]);
    for (int i = 1; i < EVENTS; i++)
        ck_assert_uint_ne(anydsl_query_ns_event(dev, events[i - 1], events[i]), UINT64_MAX);
    ck_assert_uint_gt(anydsl_query_ns_event(dev, events[0], events[EVENTS - 1]), 0);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(unrecorded_event_is_complete_except_on_the_host)
{
    int32_t dev = device_at(_i);
    anydsl_event_t event = anydsl_create_event(dev);
    ck_assert_int_eq(anydsl_check_event(dev, event), dev != ANYDSL_HOST);
    ck_assert_int_eq(anydsl_wait_event(event, GRACE_NS),
                     dev == ANYDSL_HOST ? ANYDSL_TIMEOUT : ANYDSL_OK);
    if (dev != ANYDSL_HOST)
        anydsl_sync_event(dev, event);
    uint64_t time_ns;
    ck_assert_int_ne(anydsl_get_event_time(event, &time_ns, NULL), ANYDSL_OK);
}
END_TEST

START_TEST(host_wait_is_woken_by_the_first_record)
{
    anydsl_event_t event = anydsl_create_event(ANYDSL_HOST);
    struct waiting_thread waiters[2];
    waiter_start(&waiters[0], event);
    waiter_start(&waiters[1], event);
    ck_assert(!waiters[0].returned && !waiters[1].returned);
    anydsl_record_event(ANYDSL_HOST, event);
    ck_assert_int_eq(waiter_join(&waiters[0]), ANYDSL_OK);
    ck_assert_int_eq(waiter_join(&waiters[1]), ANYDSL_OK);
}
END_TEST

START_TEST(destroying_an_event_in_flight_is_safe)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    for (int i = 0; i < 20; i++) {
        struct gate *gate = i % 2 ? gate_close(dev) : NULL;
        launch_affine(dev, buffer, 1, 1);
        anydsl_destroy_event(dev, new_record(dev));
        if (gate)
            gate_open(gate);
    }
    assert_buffer(dev, buffer, 1, 20);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(destroying_an_event_wakes_its_waiters)
{
    int32_t dev = device_at(_i);
    struct gate *gate = gate_close(dev);
    anydsl_event_t recorded = new_record(dev), unrecorded = anydsl_create_event(ANYDSL_HOST);
    struct waiting_thread waiters[3];
    waiter_start(&waiters[0], recorded);
    waiter_start(&waiters[1], recorded);
    waiter_start(&waiters[2], unrecorded);
    anydsl_destroy_event(dev, recorded);
    anydsl_destroy_event(ANYDSL_HOST, unrecorded);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(waiter_join(&waiters[i]), ANYDSL_INVALID_HANDLE);
    gate_open(gate);
    anydsl_synchronize(dev);
}
END_TEST

struct shared_event {
    int32_t dev;
    anydsl_event_t event;
};

static void *use_shared_event(void *user)
{
    const struct shared_event *shared = user;
    int32_t stream = new_stream(shared->dev);
    for (int i = 0; i < 200; i++) {
        anydsl_event_t own = new_record(stream);
        anydsl_record_event(stream, shared->event);
        anydsl_check_event(stream, shared->event);
        anydsl_query_ns_event(stream, own, shared->event);
        anydsl_sync_event(stream, shared->event);
        anydsl_destroy_event(stream, own);
    }
    assert_ok(anydsl_destroy_stream(stream));
    return NULL;
}

START_TEST(threads_share_an_event)
{
    struct shared_event shared = {device_at(_i), anydsl_create_event(device_at(_i))};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = start_thread(use_shared_event, &shared);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    ck_assert(anydsl_check_event(shared.dev, shared.event));
}
END_TEST

void add_event_tests(TCase *topic)
{
    add_device_test(topic, handles_are_distinct_and_never_zero);
    add_device_test(topic, dead_handle_never_reaches_a_newer_event);
    add_pair_test(topic, event_belongs_to_its_device_and_that_ones_streams);
    add_device_test(topic, event_completes_with_the_work_before_it);
    add_device_test(topic, latest_record_counts);
    add_device_test(topic, polling_alone_makes_progress);
    add_device_test(topic, wait_times_out);
    add_device_test(topic, query_needs_two_complete_events_in_order);
    add_device_test(topic, times_never_fall_along_a_stream);
    add_device_test(topic, unrecorded_event_is_complete_except_on_the_host);
    tcase_add_test(topic, host_wait_is_woken_by_the_first_record);
    add_device_test(topic, destroying_an_event_in_flight_is_safe);
    add_device_test(topic, destroying_an_event_wakes_its_waiters);
    add_device_test(topic, threads_share_an_event);
}
