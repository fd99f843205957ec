// Callbacks: their place in a stream, and what they may call.
#include "conformance/conformance.h"

static void triple_items(void *user)
{
    uint32_t *items = user;
    for (int i = 0; i < ITEMS; i++)
        items[i] *= 3;
}

START_TEST(callbacks_run_between_their_neighbours)
{
    int32_t dev = device_at(_i);
    uint32_t *items = anydsl_alloc_host(dev, BUFFER_BYTES), factor = 1, addend = 0;
    void *buffer = new_buffer(dev);
    for (uint32_t i = 0; i < 30; i++) {
        launch_affine(dev, buffer, 1, i);
        anydsl_copy_async(dev, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        assert_ok(anydsl_enqueue_callback(dev, triple_items, items));
        anydsl_copy_async(ANYDSL_HOST, items, 0, dev, buffer, 0, BUFFER_BYTES);
        factor *= 3;
        addend = (addend + i) * 3;
    }
    assert_buffer(dev, buffer, factor, addend);
    anydsl_release(dev, buffer);
    anydsl_release_host(dev, items);
}
END_TEST

// Only the gate's own semaphore is waited for, so nothing prods the runtime or the driver.
START_TEST(callback_runs_with_no_further_call)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    launch_affine(dev, buffer, 2, 1);
    anydsl_event_t before = new_record(dev);
    launch_affine(dev, buffer, 2, 1);
    struct gate *gate = gate_close(dev);
    gate_await_arrival(gate);
    ck_assert(anydsl_check_event(dev, before));
    ck_assert_int_eq(anydsl_wait_event(new_record(dev), GRACE_NS), ANYDSL_TIMEOUT);
    gate_open(gate);
    assert_buffer(dev, buffer, 4, 3);
    anydsl_release(dev, buffer);
}
END_TEST

struct context {
    int32_t own, other;
    void *buffer;
    anydsl_event_t event;
    int remaining;
    anydsl_status_t statuses[3];
};

static void use_other_stream(void *user)
{
    struct context *context = user;
    assert_device_works(context->other);
    anydsl_synchronize(context->other);
    context->remaining--;
}

START_TEST(callback_may_use_and_wait_for_other_streams)
{
    struct pair pair = pair_at(_i);
    struct context context = {new_stream(pair.from), new_stream(pair.to), .remaining = 1};
    assert_ok(anydsl_enqueue_callback(context.own, use_other_stream, &context));
    anydsl_synchronize(context.own);
    ck_assert_int_eq(context.remaining, 0);
}
END_TEST

static void queue_next_step(void *user)
{
    struct context *context = user;
    launch_affine(context->own, context->buffer, 1, 1);
    if (--context->remaining > 0) {
        assert_ok(anydsl_enqueue_callback(context->own, queue_next_step, context));
        return;
    }
    anydsl_event_t finished = context->event;
    assert_ok(anydsl_enqueue_wait(ANYDSL_HOST, new_record(context->own)));
    assert_ok(anydsl_destroy_stream(context->own));
    anydsl_record_event(ANYDSL_HOST, finished);
}

START_TEST(callback_may_queue_on_its_own_stream_and_destroy_it)
{
    enum { STEPS = 20 };
    int32_t dev = device_at(_i);
    anydsl_event_t finished = anydsl_create_event(ANYDSL_HOST);
    struct context context = {new_stream(dev), .buffer = new_buffer(dev), .event = finished,
                              .remaining = STEPS};
    assert_ok(anydsl_enqueue_callback(context.own, queue_next_step, &context));
    anydsl_sync_event(ANYDSL_HOST, finished);
    assert_buffer(dev, context.buffer, 1, STEPS);
    anydsl_release(dev, context.buffer);
}
END_TEST

static void wait_for_own_stream(void *user)
{
    struct context *context = user;
    uint32_t items[ITEMS];
    anydsl_synchronize(context->own);
    context->statuses[0] = take_error();
    context->statuses[1] = anydsl_wait_event(new_record(context->own), UINT64_MAX);
    anydsl_copy(context->own, context->buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    context->statuses[2] = take_error();
}

START_TEST(callback_that_waits_for_its_own_stream_gets_an_error)
{
    int32_t dev = device_at(_i);
    struct context context = {new_stream(dev), .buffer = new_buffer(dev)};
    capture_errors();
    assert_ok(anydsl_enqueue_callback(context.own, wait_for_own_stream, &context));
    anydsl_synchronize(context.own);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(context.statuses[i], ANYDSL_INVALID_ARGUMENT);
    assert_device_works(context.own);
    anydsl_release(dev, context.buffer);
}
END_TEST

static void note_thread(void *user)
{
    *(pthread_t *)user = pthread_self();
}

START_TEST(callback_never_runs_on_the_caller)
{
    int32_t dev = device_at(_i);
    pthread_t thread = pthread_self();
    assert_ok(anydsl_enqueue_callback(dev, note_thread, &thread));
    anydsl_synchronize(dev);
    ck_assert(!pthread_equal(thread, pthread_self()));
}
END_TEST

void add_callback_tests(TCase *topic)
{
    add_device_test(topic, callbacks_run_between_their_neighbours);
    add_device_test(topic, callback_runs_with_no_further_call);
    add_pair_test(topic, callback_may_use_and_wait_for_other_streams);
    add_device_test(topic, callback_may_queue_on_its_own_stream_and_destroy_it);
    add_device_test(topic, callback_that_waits_for_its_own_stream_gets_an_error);
    add_device_test(topic, callback_never_runs_on_the_caller);
}
