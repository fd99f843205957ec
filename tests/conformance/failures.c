// Queued work that fails. The failure starts in a CPU kernel, and reaches the device through a
// wait.
#include "conformance/conformance.h"

// An event that completes with a failure once `*gate` is opened.
static anydsl_event_t new_doomed_event(struct gate **gate)
{
    int32_t origin = new_stream(ANYDSL_HOST);
    *gate = gate_close(origin);
    launch_failing(origin);
    return new_record(origin);
}

static void count_call(void *user)
{
    ++*(int *)user;
}

START_TEST(failure_skips_later_work_until_it_is_reported)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    uint32_t items[ITEMS] = {0};
    int callbacks = 0;
    void *buffer = new_buffer(dev);
    struct gate *gate;
    launch_affine(stream, buffer, 2, 1);
    assert_ok(anydsl_enqueue_wait(stream, new_doomed_event(&gate)));
    launch_affine(stream, buffer, 0, 77);
    anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    assert_ok(anydsl_enqueue_callback(stream, count_call, &callbacks));
    gate_open(gate);

    capture_errors();
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "failing");
    assert_message("4711");
    ck_assert_int_eq(callbacks, 1);
    assert_items(items, 0, 0);
    assert_buffer(stream, buffer, 2, 1);
    assert_device_works(stream);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(events_carry_the_failure)
{
    int32_t stream = new_stream(device_at(_i));
    struct gate *gate;
    anydsl_event_t before = new_record(stream);
    assert_ok(anydsl_enqueue_wait(stream, new_doomed_event(&gate)));
    anydsl_event_t after = new_record(stream);
    gate_open(gate);
    while (!anydsl_check_event(stream, after))
        sleep_ms(1);
    assert_ok(anydsl_wait_event(before, UINT64_MAX));
    ck_assert_uint_eq(anydsl_query_us_event(stream, before, after), UINT64_MAX);

    capture_errors();
    assert_reports(anydsl_sync_event(stream, after), ANYDSL_KERNEL_FAILED, "failing");
    assert_fails(anydsl_wait_event(after, 0), ANYDSL_KERNEL_FAILED, "failing");
    anydsl_record_event(stream, after);
    assert_ok(anydsl_wait_event(after, UINT64_MAX));
}
END_TEST

START_TEST(failure_stands_while_work_follows_the_reported_event)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    void *buffer = new_buffer(dev);
    struct gate *gate;
    assert_ok(anydsl_enqueue_wait(stream, new_doomed_event(&gate)));
    anydsl_event_t middle = new_record(stream);
    struct gate *later = gate_close(stream);
    launch_affine(stream, buffer, 0, 77);
    gate_open(gate);
    ck_assert_int_eq(anydsl_wait_event(middle, UINT64_MAX), ANYDSL_KERNEL_FAILED);
    gate_open(later);
    capture_errors();
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "failing");
    assert_buffer(stream, buffer, 1, 0);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(failure_wakes_every_waiter_on_every_dependent_stream)
{
    enum { WAITERS = 4 };
    struct pair pair = pair_at(_i);
    int32_t first = new_stream(pair.from), second = new_stream(pair.to);
    int32_t unrelated = new_stream(pair.to);
    struct gate *gate;
    anydsl_event_t events[WAITERS] = {new_doomed_event(&gate)};
    assert_ok(anydsl_enqueue_wait(first, events[0]));
    events[1] = new_record(first);
    assert_ok(anydsl_enqueue_wait(second, events[1]));
    events[2] = events[3] = new_record(second);
    struct waiter waiters[WAITERS];
    for (int i = 0; i < WAITERS; i++)
        waiter_start(&waiters[i], events[i]);
    gate_open(gate);
    for (int i = 0; i < WAITERS; i++)
        ck_assert_int_eq(waiter_join(&waiters[i]), ANYDSL_KERNEL_FAILED);
    assert_device_works(unrelated);
    assert_device_works(second);
}
END_TEST

START_TEST(waiting_for_an_event_that_has_failed_fails_the_stream)
{
    int32_t stream = new_stream(device_at(_i));
    struct gate *gate;
    anydsl_event_t doomed = new_doomed_event(&gate);
    gate_open(gate);
    ck_assert_int_eq(anydsl_wait_event(doomed, UINT64_MAX), ANYDSL_KERNEL_FAILED);
    assert_ok(anydsl_enqueue_wait(stream, doomed));
    capture_errors();
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "failing");
    assert_device_works(stream);
}
END_TEST

START_TEST(copy_reports_a_failure_at_either_end_and_moves_nothing)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    void *source = new_buffer(from), *target = new_buffer(to);
    launch_affine(from, source, 0, 77);
    capture_errors();
    for (int variant = 0; variant < 3; variant++) {
        struct gate *gate;
        assert_ok(anydsl_enqueue_wait(variant == 0 ? to : from, new_doomed_event(&gate)));
        gate_open_soon(gate);
        if (variant < 2) {
            anydsl_copy(from, source, 0, to, target, 0, BUFFER_BYTES);
        } else {
            anydsl_copy_async(from, source, 0, to, target, 0, BUFFER_BYTES);
            assert_ok(take_error());
            anydsl_synchronize(to);
        }
        assert_fails(take_error(), ANYDSL_KERNEL_FAILED, "failing");
        assert_buffer(to, target, 1, 0);
        // A blocking copy has waited for all the work on both ids, and so has reported it.
        anydsl_synchronize(from);
        ck_assert_int_eq(take_error(), variant < 2 ? ANYDSL_OK : ANYDSL_KERNEL_FAILED);
    }
    anydsl_release(from, source);
    anydsl_release(to, target);
}
END_TEST

START_TEST(device_reports_the_failure_of_a_destroyed_stream_once)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    struct gate *gate;
    assert_ok(anydsl_enqueue_wait(stream, new_doomed_event(&gate)));
    anydsl_event_t last = new_record(stream);
    assert_ok(anydsl_destroy_stream(stream));
    gate_open(gate);
    while (!anydsl_check_event(dev, last))
        sleep_ms(1);
    sleep_ms(GRACE_MS);
    capture_errors();
    assert_reports(anydsl_synchronize(dev), ANYDSL_KERNEL_FAILED, "failing");
    anydsl_synchronize(dev);
    assert_ok(take_error());
    assert_device_works(dev);
}
END_TEST

void add_failure_tests(TCase *topic)
{
    add_device_test(topic, failure_skips_later_work_until_it_is_reported);
    add_device_test(topic, events_carry_the_failure);
    add_device_test(topic, failure_stands_while_work_follows_the_reported_event);
    add_pair_test(topic, failure_wakes_every_waiter_on_every_dependent_stream);
    add_device_test(topic, waiting_for_an_event_that_has_failed_fails_the_stream);
    add_pair_test(topic, copy_reports_a_failure_at_either_end_and_moves_nothing);
    add_device_test(topic, device_reports_the_failure_of_a_destroyed_stream_once);
}
