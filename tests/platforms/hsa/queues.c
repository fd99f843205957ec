// Streams on shared hardware queues, and events from pooled signals.
#include "platforms/hsa/topics.h"

#include "os/clock.h"

enum { STREAMS = 12, HARDWARE_QUEUES = 5 };

// Steps of 5 visit all the streams, so waits go both ways between and within hardware queues.
START_TEST(waits_among_more_streams_than_queues_end)
{
    setenv("SIM_HSA_QUEUES", (const char *[]){"1", "3", "100"}[_i], 1);
    setenv("SIM_HSA_PACKETS", "512", 1);
    int32_t streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        streams[i] = new_stream(GPU);
    void *buffer = new_buffer(GPU);
    uint32_t items[ITEMS];
    sim_hsa_hold(true);
    uint64_t barriers = sim_hsa_census().waiting_barriers;
    anydsl_event_t event = new_record(GPU);
    for (int step = 0; step < 2 * STREAMS; step++) {
        int32_t stream = streams[step * 5 % STREAMS];
        assert_ok(anydsl_enqueue_wait(stream, event));
        launch_affine(stream, buffer, 1, 1);
        anydsl_record_event(stream, event);
    }
    // The GPU has the waits already, so no thread of ours stands between the streams.
    if (_i == 2)
        ck_assert_uint_ge(sim_hsa_census().waiting_barriers - barriers, STREAMS);
    assert_ok(anydsl_enqueue_wait(streams[0], event));
    anydsl_copy_async(streams[0], buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    sim_hsa_hold(false);
    anydsl_synchronize(streams[0]);
    assert_items(items, 1, 2 * STREAMS);
    ck_assert_uint_le(sim_hsa_census().queues, HARDWARE_QUEUES);
}
END_TEST

START_TEST(stream_held_by_the_host_blocks_none_that_shares_its_queue)
{
    setenv("SIM_HSA_QUEUES", "1", 1);
    int32_t held = new_stream(GPU), waiting = new_stream(GPU);
    struct gate *gate = gate_close(held);
    anydsl_event_t event = new_record(held);
    assert_ok(anydsl_enqueue_wait(waiting, event));
    assert_device_works(new_stream(GPU));
    ck_assert(!anydsl_check_event(GPU, event));
    gate_open(gate);
    anydsl_synchronize(GPU);
}
END_TEST

START_TEST(endless_kernel_blocks_no_stream_on_another_queue)
{
    int32_t other = new_stream(GPU);
    uint32_t *flag = start_spinning(new_stream(GPU));
    assert_device_works(other);
    stop_spinning(flag);
    anydsl_synchronize(GPU);
}
END_TEST

// Core stages such a copy, and none of its pieces may wait behind a user's kernel.
START_TEST(overlapping_copy_ends_while_all_other_shared_queues_are_busy)
{
    void *buffer = new_buffer(GPU);
    int32_t streams[STREAMS];
    uint32_t *flags[STREAMS];
    anydsl_native_t own, other;
    assert_ok(anydsl_get_native_handles(GPU, &own));
    int32_t idle = 0, busy = 0;
    for (int i = 0; i < STREAMS; i++)
        streams[i] = new_stream(GPU);
    for (int i = 0; i < STREAMS; i++) {
        assert_ok(anydsl_get_native_handles(streams[i], &other));
        if (other.queue == own.queue)
            idle = streams[i];
        else
            flags[busy++] = start_spinning(streams[i]);
    }
    ck_assert(idle && busy > 0);
    anydsl_copy(idle, buffer, 0, idle, buffer, 4, 8);
    while (busy > 0)
        stop_spinning(flags[--busy]);
    anydsl_synchronize(GPU);
}
END_TEST

static void *fill_own_buffer(void *unused)
{
    enum { ROUNDS = 100 };
    int32_t stream = new_stream(GPU);
    uint32_t items[ITEMS];
    void *buffer = anydsl_alloc(GPU, BUFFER_BYTES);
    fill_with_indices(items);
    anydsl_event_t event = anydsl_create_event(GPU);
    for (int round = 0; round < ROUNDS; round++) {
        anydsl_copy_async(ANYDSL_HOST, items, 0, stream, buffer, 0, BUFFER_BYTES);
        launch_affine(stream, buffer, 1, 1);
        anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        anydsl_record_event(stream, event);
    }
    anydsl_sync_event(GPU, event);
    assert_items(items, 1, ROUNDS);
    return unused;
}

START_TEST(threads_write_to_shared_rings_at_once)
{
    setenv("SIM_HSA_QUEUES", "3", 1);
    pthread_t threads[6];
    for (int i = 0; i < 6; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, fill_own_buffer, NULL), 0);
    for (int i = 0; i < 6; i++)
        pthread_join(threads[i], NULL);
}
END_TEST

START_TEST(events_in_flight_outnumber_interrupts_and_signals_are_reused)
{
    enum { EVENTS = 6000 };
    setenv("SIM_HSA_PACKETS", "8192", 1);
    setenv("SIM_SCHEDULE", "eager", 1);
    static anydsl_event_t events[EVENTS];
    void *buffer = new_buffer(GPU);
    for (int round = 0; round < 3; round++) {
        sim_hsa_hold(true);
        launch_affine(GPU, buffer, 1, 1);
        for (int i = 0; i < EVENTS; i++)
            events[i] = new_record(GPU);
        sim_hsa_hold(false);
        anydsl_sync_event(GPU, events[EVENTS - 1]);
        ck_assert_uint_ne(anydsl_query_ns_event(GPU, events[0], events[EVENTS - 1]), UINT64_MAX);
        for (int i = 0; i < EVENTS; i++)
            anydsl_destroy_event(GPU, events[i]);
    }
    ck_assert_uint_lt(sim_hsa_census().signals, EVENTS + 100);
    ck_assert_uint_le(sim_hsa_census().interrupting_signals, 2048);
}
END_TEST

START_TEST(everything_works_without_interrupts)
{
    setenv("SIM_HSA_INTERRUPTS", "0", 1);
    assert_device_works(GPU);
}
END_TEST

START_TEST(ticks_are_scaled_and_read_once)
{
    uint64_t before = anydsl_get_nano_time();
    anydsl_event_t start = new_record(GPU);
    anydsl_sync_event(GPU, start);
    sleep_ms(GRACE_MS);
    anydsl_event_t end = new_record(GPU);
    anydsl_sync_event(GPU, end);
    uint64_t ns = anydsl_query_ns_event(GPU, start, end);
    ck_assert(ns >= GRACE_MS * NS_PER_MS && ns <= anydsl_get_nano_time() - before);
    anydsl_query_ns_event(GPU, end, end);
    anydsl_query_ns_event(GPU, end, new_record(GPU));
    ck_assert_uint_eq(anydsl_query_ns_event(GPU, start, end), ns);
}
END_TEST

START_TEST(users_queue_becomes_a_stream_and_stays_the_users)
{
    raw_start();
    void *buffer = new_buffer(GPU);
    for (uint32_t round = 1; round <= 2; round++) {
        hsa_queue_t *queue = raw_queue(gpu, _i ? HSA_QUEUE_TYPE_SINGLE : HSA_QUEUE_TYPE_MULTI);
        hsa_signal_t go = raw_signal();
        raw_submit(queue, raw_barrier(go, (hsa_signal_t){0}));
        int32_t stream = 0, refused = 0;
        assert_ok(anydsl_wrap_stream(GPU, queue, &stream));
        assert_fails(anydsl_wrap_stream(OTHER_GPU, queue, &refused), ANYDSL_INVALID_ARGUMENT,
                     "index 1");
        anydsl_event_t start = new_record(stream);
        launch_affine(stream, buffer, 1, 1);
        anydsl_event_t end = new_record(stream);
        ck_assert_int_eq(anydsl_wait_event(start, NS_PER_MS), ANYDSL_TIMEOUT);
        hsa_signal_store_screlease(go, 0);
        assert_ok(anydsl_destroy_stream(stream));
        assert_hsa(hsa_queue_destroy(queue));
        ck_assert_uint_ne(anydsl_query_ns_event(GPU, start, end), UINT64_MAX);
        assert_buffer(GPU, buffer, 1, round);
    }
}
END_TEST

START_TEST(users_packets_go_between_ours_on_the_native_queue)
{
    raw_start();
    uint32_t *out = anydsl_alloc_host(GPU, sizeof *out);
    assert_ok(launch_put(GPU, out, 7));
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(GPU, &native));
    ck_assert_uint_eq((uintptr_t)native.device, gpu.handle);
    raw_finish(native.queue);
    ck_assert_uint_eq(*out, 7);
    assert_device_works(GPU);
}
END_TEST

// Copies bypass the queue, so nothing there would keep the user's packet from overtaking one.
START_TEST(users_packets_come_after_a_queued_copy)
{
    raw_start();
    void *buffer = new_buffer(GPU);
    uint32_t items[ITEMS] = {0};
    int32_t stream = GPU;
    anydsl_native_t native;
    if (_i)
        assert_ok(anydsl_wrap_stream(GPU, raw_queue(gpu, HSA_QUEUE_TYPE_MULTI), &stream));
    assert_ok(anydsl_get_native_handles(stream, &native));
    launch_affine(stream, buffer, 2, 1);
    anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    raw_finish(native.queue);
    assert_items(items, 2, 1);
}
END_TEST

START_TEST(copy_on_the_users_queue_is_checked_at_once_and_its_failure_loses_the_device)
{
    raw_start();
    static char bytes[2 * RAW_BYTES];
    void *foreign = raw_alloc(gpu, COARSE_POOL);
    assert_ok(anydsl_get_native_handles(GPU, &(anydsl_native_t){0}));
    capture_errors();
    assert_reports(anydsl_copy_async(GPU, foreign, 0, ANYDSL_HOST, bytes, 0, sizeof bytes),
                   ANYDSL_INVALID_ARGUMENT, "leave their allocation");
    assert_device_works(GPU);
    sim_hsa_fail_call("hsa_amd_memory_async_copy", 0, HSA_STATUS_ERROR);
    anydsl_copy_async(GPU, foreign, 0, ANYDSL_HOST, bytes, 0, RAW_BYTES);
    assert_reports(anydsl_synchronize(GPU), ANYDSL_DEVICE_LOST, "a queued copy or fill failed");
}
END_TEST

static void *launch_many(void *stream)
{
    struct call call;
    call_init_single(&call, VERSION_4, "nothing");
    for (int i = 0; i < 100; i++)
        assert_ok(anydsl_enqueue_launch(*(int32_t *)stream, &call.launch));
    return NULL;
}

// Allocating a staging buffer asks for no fence, which would wait for a slot behind the copy.
START_TEST(staged_copies_go_on_while_the_users_ring_is_full)
{
    enum { THREADS = 16 };
    raw_start();
    void *buffers[] = {new_buffer(GPU), new_buffer(GPU), new_buffer(GPU)};
    uint32_t items[ITEMS];
    hsa_queue_t *queue = raw_queue(gpu, HSA_QUEUE_TYPE_MULTI);
    int32_t streams[THREADS + 1];
    pthread_t threads[THREADS];
    hsa_signal_t go = raw_signal();
    raw_submit(queue, raw_barrier(go, (hsa_signal_t){0}));
    assert_ok(anydsl_wrap_stream(GPU, queue, &streams[THREADS]));
    for (int i = 1; i <= 2; i++)
        anydsl_release(GPU, buffers[i]);
    for (int i = 0; i < 2; i++)
        anydsl_copy_async(streams[THREADS], buffers[0], 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    for (int i = 0; i < THREADS; i++) {
        assert_ok(anydsl_wrap_stream(GPU, queue, &streams[i]));
        ck_assert_int_eq(pthread_create(&threads[i], NULL, launch_many, &streams[i]), 0);
    }
    while (hsa_queue_add_write_index_relaxed(queue, 0) < queue->size + THREADS)
        sleep_ms(1);
    hsa_signal_store_screlease(go, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_items(items, 1, 0);
}
END_TEST

START_TEST(destroyed_streams_leave_nothing_in_the_driver)
{
    raw_start();
    void *buffer = new_buffer(GPU);
    hsa_queue_t *queue = raw_queue(gpu, HSA_QUEUE_TYPE_MULTI);
    struct sim_hsa_census before = sim_hsa_census();
    // Destroying a wrapped stream waits, so the count is settled afterwards.
    for (int i = 0; i < 50; i++) {
        int32_t stream = 0;
        assert_ok(anydsl_wrap_stream(GPU, queue, &stream));
        launch_affine(stream, buffer, 1, 1);
        assert_ok(anydsl_destroy_stream(stream));
    }
    ck_assert_uint_eq(sim_hsa_census().allocations, before.allocations);
    ck_assert_uint_le(sim_hsa_census().signals, before.signals + 8);
}
END_TEST

void add_queue_tests(TCase *topic)
{
    tcase_add_loop_test(topic, waits_among_more_streams_than_queues_end, 0, 3);
    tcase_add_test(topic, stream_held_by_the_host_blocks_none_that_shares_its_queue);
    tcase_add_test(topic, endless_kernel_blocks_no_stream_on_another_queue);
    tcase_add_test(topic, overlapping_copy_ends_while_all_other_shared_queues_are_busy);
    tcase_add_test(topic, threads_write_to_shared_rings_at_once);
    tcase_add_test(topic, events_in_flight_outnumber_interrupts_and_signals_are_reused);
    tcase_add_test(topic, everything_works_without_interrupts);
    tcase_add_test(topic, ticks_are_scaled_and_read_once);
    tcase_add_loop_test(topic, users_queue_becomes_a_stream_and_stays_the_users, 0, 2);
    tcase_add_test(topic, users_packets_go_between_ours_on_the_native_queue);
    tcase_add_loop_test(topic, users_packets_come_after_a_queued_copy, 0, 2);
    tcase_add_test(topic,
                   copy_on_the_users_queue_is_checked_at_once_and_its_failure_loses_the_device);
    tcase_add_test(topic, staged_copies_go_on_while_the_users_ring_is_full);
    tcase_add_test(topic, destroyed_streams_leave_nothing_in_the_driver);
}
