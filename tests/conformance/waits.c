// Streams that wait for events, of every device.
#include "conformance/conformance.h"

START_TEST(wait_holds_the_stream_but_not_the_caller)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    uint32_t relay[ITEMS] = {0};
    void *source = new_buffer(from), *target = new_buffer(to);
    struct gate *gate = gate_close(from);
    launch_affine(from, source, 2, 1);
    anydsl_copy_async(from, source, 0, ANYDSL_HOST, relay, 0, BUFFER_BYTES);
    assert_ok(anydsl_enqueue_wait(to, new_record(from)));
    anydsl_copy_async(ANYDSL_HOST, relay, 0, to, target, 0, BUFFER_BYTES);
    launch_affine(to, target, 3, 0);
    ck_assert_int_eq(anydsl_wait_event(new_record(to), GRACE_NS), ANYDSL_TIMEOUT);
    gate_open(gate);
    assert_buffer(to, target, 6, 3);
    anydsl_release(from, source);
    anydsl_release(to, target);
}
END_TEST

// With no gate, the drivers have the work when the wait is made.
START_TEST(streams_take_turns)
{
    enum { TURNS = 25 };
    struct pair pair = pair_at(_i);
    int32_t streams[2] = {new_stream(pair.from), new_stream(pair.to)};
    void *buffers[2] = {new_buffer(pair.from), new_buffer(pair.to)};
    anydsl_event_t events[2] = {new_record(streams[0]), new_record(streams[1])};
    uint32_t *relay = anydsl_alloc_host(pair.from, BUFFER_BYTES), factor = 1, addend = 0;
    fill_with_indices(relay);
    for (uint32_t turn = 0; turn < 2 * TURNS; turn++) {
        uint32_t side = turn % 2;
        assert_ok(anydsl_enqueue_wait(streams[side], events[!side]));
        anydsl_copy_async(ANYDSL_HOST, relay, 0, streams[side], buffers[side], 0, BUFFER_BYTES);
        launch_affine(streams[side], buffers[side], 3, turn);
        anydsl_copy_async(streams[side], buffers[side], 0, ANYDSL_HOST, relay, 0, BUFFER_BYTES);
        anydsl_record_event(streams[side], events[side]);
        factor *= 3;
        addend = addend * 3 + turn;
    }
    anydsl_synchronize(streams[1]);
    assert_items(relay, factor, addend);
    anydsl_release(pair.from, buffers[0]);
    anydsl_release(pair.to, buffers[1]);
    anydsl_release_host(pair.from, relay);
}
END_TEST

START_TEST(wait_keeps_the_record_that_it_saw)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    struct gate *first = gate_close(from);
    anydsl_event_t event = new_record(from);
    assert_ok(anydsl_enqueue_wait(to, event));
    anydsl_event_t passed = new_record(to);

    // Neither a record that completes nor destroying the event ends the wait.
    anydsl_record_event(pair.from, event);
    anydsl_sync_event(pair.from, event);
    struct gate *second = gate_close(from);
    anydsl_record_event(from, event);
    anydsl_destroy_event(from, event);
    ck_assert_int_eq(anydsl_wait_event(passed, GRACE_NS), ANYDSL_TIMEOUT);

    gate_open(first);
    assert_ok(anydsl_wait_event(passed, UINT64_MAX));
    gate_open(second);
    anydsl_synchronize(from);
}
END_TEST

START_TEST(wait_outlives_the_stream_of_its_event)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    struct gate *gate = gate_close(from);
    anydsl_event_t event = new_record(from);
    assert_ok(anydsl_destroy_stream(from));
    assert_ok(anydsl_enqueue_wait(to, event));
    gate_open_soon(gate);
    anydsl_synchronize(to);
    ck_assert(anydsl_check_event(pair.from, event));
    assert_ok(anydsl_enqueue_wait(to, event));
    anydsl_synchronize(to);
}
END_TEST

START_TEST(stream_may_wait_for_its_own_event)
{
    int32_t dev = device_at(_i);
    struct gate *gate = gate_close(dev);
    assert_ok(anydsl_enqueue_wait(dev, new_record(dev)));
    gate_open(gate);
    assert_device_works(dev);
}
END_TEST

START_TEST(waiting_for_an_unrecorded_event_is_an_error)
{
    struct pair pair = pair_at(_i);
    assert_fails(anydsl_enqueue_wait(pair.to, anydsl_create_event(pair.from)),
                 ANYDSL_INVALID_ARGUMENT, "recorded");
    anydsl_synchronize(pair.to);
}
END_TEST

START_TEST(one_event_releases_streams_of_every_device)
{
    enum { FOLLOWERS = 12 };
    int32_t leader = new_stream(device_at(_i)), joiner = new_stream(ANYDSL_HOST);
    struct gate *gate = gate_close(leader);
    anydsl_event_t go = new_record(leader);
    for (int i = 0; i < FOLLOWERS; i++) {
        int32_t follower = new_stream(device_at(i % device_total()));
        assert_ok(anydsl_enqueue_wait(follower, go));
        assert_ok(anydsl_enqueue_wait(joiner, new_record(follower)));
    }
    anydsl_event_t joined = new_record(joiner);
    ck_assert_int_eq(anydsl_wait_event(joined, GRACE_NS), ANYDSL_TIMEOUT);
    gate_open(gate);
    assert_ok(anydsl_wait_event(joined, UINT64_MAX));
}
END_TEST

void add_wait_tests(TCase *topic)
{
    add_pair_test(topic, wait_holds_the_stream_but_not_the_caller);
    add_pair_test(topic, streams_take_turns);
    add_pair_test(topic, wait_keeps_the_record_that_it_saw);
    add_pair_test(topic, wait_outlives_the_stream_of_its_event);
    add_device_test(topic, stream_may_wait_for_its_own_event);
    add_pair_test(topic, waiting_for_an_unrecorded_event_is_an_error);
    add_device_test(topic, one_event_releases_streams_of_every_device);
}
