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
    struct waiting_thread waiters[WAITERS];
    for (int i = 0; i < WAITERS; i++)
        waiter_start(&waiters[i], events[i]);
    gate_open(gate);
    for (int i = 0; i < WAITERS; i++)
        ck_assert_int_eq(waiter_join(&waiters[i]), ANYDSL_KERNEL_FAILED);
    assert_device_works(unrelated);
    // This thread queued the wait, and has not been told yet.
    capture_errors();
    assert_reports(anydsl_synchronize(second), ANYDSL_KERNEL_FAILED, "failing");
    assert_device_works(second);
    assert_ok(take_error());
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

// ---- Who is told --------------------------------------------------------------------------------

/// A call on a thread of its own, which nothing has told of any failure.
struct outsider {
    int32_t dev;
    const void *buffer; // To copy from. With NULL, it synchronizes.
    anydsl_status_t first, second;
};

static void *call_twice(void *user)
{
    struct outsider *outsider = user;
    uint32_t items[ITEMS];
    for (int i = 0; i < 2; i++) {
        if (outsider->buffer)
            anydsl_copy(outsider->dev, outsider->buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        else
            anydsl_synchronize(outsider->dev);
        *(i == 0 ? &outsider->first : &outsider->second) = take_error();
    }
    return NULL;
}

/// What another thread is told, who is then told no more.
static anydsl_status_t on_other_thread(int32_t dev, const void *buffer)
{
    struct outsider outsider = {.dev = dev, .buffer = buffer};
    pthread_join(start_thread(call_twice, &outsider), NULL);
    ck_assert_int_eq(outsider.second, ANYDSL_OK);
    return outsider.first;
}

/// Makes the stream skip what is queued next.
static void doom(int32_t stream)
{
    struct gate *gate;
    anydsl_event_t doomed = new_doomed_event(&gate);
    assert_ok(anydsl_enqueue_wait(stream, doomed));
    gate_open(gate);
    capture_errors();
}

START_TEST(thread_is_told_of_its_skipped_work_after_another_was)
{
    enum { BY_STREAM, BY_DEVICE, BY_EVENT, BY_OTHER_STREAM, ONCE_DESTROYED, WAYS };
    const int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    for (int way = 0; way < WAYS; way++) {
        const int32_t stream = new_stream(dev), follower = new_stream(dev);
        doom(stream);
        launch_affine(stream, buffer, 0, 77);
        ck_assert_int_eq(on_other_thread(stream, NULL), ANYDSL_KERNEL_FAILED);
        ck_assert_int_eq(on_other_thread(stream, NULL), ANYDSL_OK);
        if (way == BY_OTHER_STREAM)
            assert_ok(anydsl_enqueue_wait(follower, new_record(stream)));
        if (way == ONCE_DESTROYED)
            assert_ok(anydsl_destroy_stream(stream));
        if (way == BY_EVENT)
            anydsl_sync_event(stream, new_record(stream));
        else
            anydsl_synchronize(way == BY_STREAM ? stream : way == BY_OTHER_STREAM ? follower : dev);
        assert_fails(take_error(), ANYDSL_KERNEL_FAILED, "failing");
        anydsl_synchronize(ANYDSL_HOST); // For the stream in which the failure began.
        anydsl_synchronize(dev);
        take_error();
        anydsl_synchronize(dev);
        assert_ok(take_error());
    }
    assert_buffer(dev, buffer, 1, 0);
}
END_TEST

START_TEST(owner_is_told_after_the_device_was_synchronized)
{
    const int32_t dev = device_at(_i), stream = new_stream(dev);
    doom(stream);
    assert_reports(anydsl_synchronize(dev), ANYDSL_KERNEL_FAILED, "failing");
    anydsl_synchronize(dev);
    assert_ok(take_error());
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "failing");
    assert_device_works(stream);

    // The owner need not be the thread that queued the work.
    doom(stream);
    assert_reports(anydsl_synchronize(dev), ANYDSL_KERNEL_FAILED, "failing");
    ck_assert_int_eq(on_other_thread(stream, NULL), ANYDSL_KERNEL_FAILED);
    assert_device_works(stream);
    assert_ok(take_error());
}
END_TEST

START_TEST(output_of_skipped_work_is_spoiled_for_every_thread_until_it_is_written)
{
    const int32_t dev = device_at(_i), stream = new_stream(dev);
    void *early = new_buffer(dev), *input = new_buffer(dev);
    void *outputs[] = {new_buffer(dev), new_buffer(dev), new_buffer(dev)};
    launch_affine(stream, early, 2, 1);
    doom(stream);
    launch_affine(stream, outputs[0], 0, 77);
    anydsl_copy_async(stream, input, 0, stream, outputs[1], 0, BUFFER_BYTES);
    struct call call;
    call_init(&call, kernel_file(dev), "combine");
    call_add_pointer(&call, outputs[2]);
    call_add_pointer(&call, input);
    call.kinds[1] = ANYDSL_ARG_CONST_POINTER;
    call_launch(stream, &call);
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "failing");

    for (size_t i = 0; i < 3; i++) {
        ck_assert_int_eq(on_other_thread(stream, outputs[i]), ANYDSL_KERNEL_FAILED);
        assert_fails(anydsl_get_buffer_status(outputs[i]), ANYDSL_KERNEL_FAILED, "failing");
    }
    ck_assert_int_eq(on_other_thread(stream, early), ANYDSL_OK);
    ck_assert_int_eq(on_other_thread(stream, input), ANYDSL_OK);

    anydsl_copy(stream, input, 0, stream, outputs[0], 0, BUFFER_BYTES / 2);
    ck_assert_int_eq(anydsl_get_buffer_status(outputs[0]), ANYDSL_KERNEL_FAILED);
    anydsl_copy(stream, input, 0, stream, outputs[0], 0, BUFFER_BYTES);
    anydsl_copy_async(stream, input, 0, stream, outputs[1], 0, BUFFER_BYTES);
    call_launch(stream, &call);
    anydsl_synchronize(stream);
    assert_ok(take_error());
    for (size_t i = 0; i < 3; i++)
        assert_ok(anydsl_get_buffer_status(outputs[i]));
    assert_buffer(stream, outputs[2], 4, 0);
}
END_TEST

START_TEST(launch_that_takes_a_spoiled_buffer_fails_until_its_thread_is_told)
{
    const int32_t dev = device_at(_i), producer = new_stream(dev), consumer = new_stream(dev);
    void *middle = new_buffer(dev), *result = new_buffer(dev);
    doom(producer);
    launch_affine(producer, middle, 0, 77);
    ck_assert_int_eq(on_other_thread(producer, NULL), ANYDSL_KERNEL_FAILED);
    launch_combine(consumer, result, middle);
    assert_reports(anydsl_synchronize(consumer), ANYDSL_KERNEL_FAILED, "failing");
    ck_assert_int_eq(anydsl_get_buffer_status(result), ANYDSL_KERNEL_FAILED);
    launch_combine(consumer, result, middle);
    assert_buffer(consumer, result, 4, 0);
    assert_ok(take_error());
}
END_TEST

START_TEST(copy_tells_of_its_own_source_only)
{
    const int32_t dev = device_at(_i), stream = new_stream(dev);
    void *first = new_buffer(dev), *second = new_buffer(dev), *third = new_buffer(dev);
    uint32_t items[ITEMS] = {0};
    doom(stream);
    launch_affine(stream, first, 0, 77);
    launch_affine(stream, second, 0, 77);
    launch_affine(stream, third, 0, 77);
    assert_reports(anydsl_copy(stream, first, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES),
                   ANYDSL_KERNEL_FAILED, "failing");
    assert_reports(anydsl_copy(stream, second, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES),
                   ANYDSL_KERNEL_FAILED, "skipped");
    anydsl_copy_async(stream, third, 0, stream, first, 0, BUFFER_BYTES);
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "skipped");
    assert_items(items, 0, 0);
    assert_buffer(stream, second, 1, 0);
    assert_ok(take_error());

    // The pool gives the same block out again.
    anydsl_release(dev, second);
    assert_ok(anydsl_get_buffer_status(anydsl_alloc(dev, BUFFER_BYTES)));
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
    add_device_test(topic, thread_is_told_of_its_skipped_work_after_another_was);
    add_device_test(topic, owner_is_told_after_the_device_was_synchronized);
    add_device_test(topic, output_of_skipped_work_is_spoiled_for_every_thread_until_it_is_written);
    add_device_test(topic, launch_that_takes_a_spoiled_buffer_fails_until_its_thread_is_told);
    add_device_test(topic, copy_tells_of_its_own_source_only);
}
