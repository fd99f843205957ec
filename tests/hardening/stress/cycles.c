// Waits that close a cycle are refused, and those that only look alike are not.
#include "hardening/stress/parties.h"
#include "support/scratch.h"

#include <unistd.h>

START_TEST(one_of_two_that_wait_for_each_other_is_refused)
{
    for (int pair = 0; pair < PLACES * PLACES; pair++) {
        struct party *first = party_start(0, pair % PLACES);
        struct party *second = party_start(1, pair / PLACES);
        first->awaited = second;
        second->awaited = first;
        first->way = second->way = _i;
        ck_assert_int_eq(count_refusals(2), 1);
        parties_finish(2);
    }
}
END_TEST

START_TEST(a_ring_has_one_refusal_and_a_chain_has_none)
{
    const bool is_ring = _i;
    for (int i = 0; i < MAX_PARTIES; i++) {
        party_start(i, i % PLACES)->way = i % WAYS;
        parties[i].awaited = i > 0 ? &parties[i - 1] : is_ring ? &parties[MAX_PARTIES - 1] : NULL;
    }
    for (int i = 1; i < MAX_PARTIES; i++)
        sem_post(&parties[i].go);
    sleep_ms(GRACE_MS);
    ck_assert_int_eq(count_refusals(MAX_PARTIES), is_ring);
    parties_finish(MAX_PARTIES);
}
END_TEST

START_TEST(a_queued_wait_counts)
{
    struct party *party = party_start(0, IN_CALLBACK);
    struct party waiting = {.id = new_stream(ANYDSL_HOST)};
    party->awaited = &waiting;
    struct gate *gate = gate_close(waiting.id);
    assert_ok(anydsl_enqueue_wait(waiting.id, party->end));
    // Whichever comes last is refused, and the callback is told of it either way.
    if (_i)
        let_block(party);
    gate_open(gate);
    sleep_ms(2);
    ck_assert_int_eq(count_refusals(1), 1);
    parties_finish(1);
    anydsl_synchronize(waiting.id); // If the queued wait was refused, this thread is told too.
    take_error();
    assert_device_works(waiting.id);
}
END_TEST

static void wait_for_device(struct party *party)
{
    anydsl_synchronize(ANYDSL_HOST);
    party_note(party, take_error());
}

START_TEST(a_destroyed_stream_counts)
{
    struct party *spawned = party_start(0, IN_SPAWN);
    struct party *callback = party_start(1, IN_CALLBACK);
    spawned->deed = wait_for_device;
    callback->awaited = spawned;
    assert_ok(anydsl_destroy_stream(callback->id));
    let_block(&parties[_i]);
    ck_assert_int_eq(count_refusals(2), 1);
    if (callback->status != ANYDSL_OK)
        anydsl_sync_thread(spawned->id);
    anydsl_synchronize(ANYDSL_HOST);
    assert_ok(take_error());
}
END_TEST

static void do_nothing(void *user)
{
    (void)user;
}

static void overfill_awaited(struct party *party)
{
    enum { MORE_THAN_FITS = 20000 };
    for (int i = 0; i < MORE_THAN_FITS && party->status == ANYDSL_OK; i++)
        party_note(party, anydsl_enqueue_callback(party->awaited->id, do_nothing, NULL));
}

START_TEST(a_spawned_function_does_not_wait_for_room_in_a_stream_that_syncs_it)
{
    struct party *spawned = party_start(0, IN_SPAWN);
    struct party *callback = party_start(1, IN_CALLBACK);
    spawned->deed = overfill_awaited;
    spawned->awaited = callback;
    callback->awaited = spawned;
    let_block(callback);
    ck_assert_int_le(count_refusals(2), 1); // The sync, if it was slow enough to come last.
    assert_ok(spawned->status);
    parties_finish(2);
}
END_TEST

static int32_t return_argument(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    return *(const int32_t *)args[0];
}

/// Puts a callback that syncs the benchmarking function before the second run.
static int32_t interfere(void *callback, uint32_t run, uint64_t ns)
{
    (void)ns;
    if (run == 0 && anydsl_enqueue_callback(ANYDSL_HOST, party_act, callback) == ANYDSL_OK)
        let_block(callback);
    return 0;
}

static void benchmark_on_host(struct party *party)
{
    struct call call;
    call_init_single(&call, "cycles", "return");
    call_add_u32(&call, 0);
    const anydsl_benchmark_options_t options = {.iterations = 1};
    party_note(party, anydsl_observe_benchmark(ANYDSL_HOST, &call.launch, &options, interfere,
                                               &parties[1], &(anydsl_timing_t){0}));
}

START_TEST(a_refused_benchmark_leaves_its_kernel_the_arguments)
{
    assert_ok(anydsl_register_kernel("cycles", "return", return_argument));
    struct party *spawned = party_start(0, IN_SPAWN);
    spawned->deed = benchmark_on_host;
    party_init(1)->awaited = spawned;
    ck_assert_int_eq(count_refusals(2), 1);
    anydsl_synchronize(ANYDSL_HOST);
    assert_ok(take_error());
}
END_TEST

// ---- On a device --------------------------------------------------------------------------------

static const int32_t opencl = ANYDSL_DEVICE(ANYDSL_OPENCL, 0);
static void *buffer;
static uint32_t copied[ITEMS];
static anydsl_native_t native;

static void copy_from_awaited(struct party *party)
{
    anydsl_copy(party->awaited->id, buffer, 0, ANYDSL_HOST, copied, 0, BUFFER_BYTES);
    party_note(party, take_error());
}

static void expose_awaited(struct party *party)
{
    party_note(party, anydsl_get_native_handles(party->awaited->id, &native));
}

START_TEST(waits_for_a_devices_stream_count_and_a_refused_copy_is_not_made)
{
    if (!device_is_usable(opencl))
        SKIP("there is no OpenCL device");
    buffer = new_buffer(opencl);
    for (int round = 0; round < 4; round++) {
        struct party *callback = party_start_on(opencl, 0, IN_CALLBACK);
        struct party *spawned = party_start(1, IN_SPAWN);
        spawned->deed = round < 2 ? copy_from_awaited : expose_awaited;
        spawned->awaited = callback;
        callback->awaited = spawned;
        memset(copied, 0, sizeof copied);
        let_block(&parties[round % 2]);
        ck_assert_int_eq(count_refusals(2), 1);
        parties_finish(2);
        assert_items(copied, round < 2 && spawned->status == ANYDSL_OK, 0);
    }
}
END_TEST

static void destroy_awaited(struct party *party)
{
    party_note(party, anydsl_destroy_stream(party->awaited->id));
}

START_TEST(destroying_a_wrapped_stream_counts)
{
    if (!device_is_usable(opencl))
        SKIP("there is no OpenCL device");
    struct party *spawned = party_start(0, IN_SPAWN);
    struct party *callback = party_init(1);
    spawned->deed = destroy_awaited;
    spawned->awaited = callback;
    callback->awaited = spawned;
    assert_ok(anydsl_get_native_handles(opencl, &native));
    assert_ok(anydsl_wrap_stream(opencl, native.queue, &callback->id));
    assert_ok(anydsl_enqueue_callback(callback->id, party_act, callback));
    let_block(callback);
    ck_assert_int_eq(count_refusals(2), 1);
    anydsl_synchronize(opencl);
    assert_ok(take_error());
    assert_fails(anydsl_destroy_stream(callback->id), ANYDSL_INVALID_HANDLE, "destroyed");
}
END_TEST

// ---- What is no cycle ---------------------------------------------------------------------------

/// Each waits for what the other stream did before, and may still be asleep when that one's next
/// callback waits for it in turn.
static void take_turn(void *event)
{
    static atomic_int turns;
    // Longer than a waiter spins.
    if (turns++ % 2 == 0)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    if (anydsl_wait_event(*(anydsl_event_t *)event, UINT64_MAX) != ANYDSL_OK)
        abort();
}

START_TEST(streams_may_take_turns_in_waiting_for_each_other)
{
    enum { TURNS = 400 };
    static anydsl_event_t events[TURNS + 1];
    const int32_t streams[] = {new_stream(ANYDSL_HOST), new_stream(ANYDSL_HOST)};
    struct gate *gate = gate_close(streams[1]);
    events[0] = new_record(streams[1]);
    for (int i = 0; i < TURNS; i++) {
        assert_ok(anydsl_enqueue_callback(streams[i % 2], take_turn, &events[i]));
        events[i + 1] = new_record(streams[i % 2]);
    }
    gate_open(gate);
    assert_ok(anydsl_wait_event(events[TURNS], UINT64_MAX));
}
END_TEST

static void wait_briefly(struct party *party)
{
    party->status = anydsl_wait_event(party->awaited->end, GRACE_NS);
}

START_TEST(a_wait_with_a_timeout_closes_no_cycle)
{
    struct party *patient = party_start(0, IN_CALLBACK);
    struct party *hasty = party_start(1, IN_CALLBACK);
    patient->awaited = hasty;
    hasty->awaited = patient;
    hasty->deed = wait_briefly;
    let_block(&parties[_i]);
    sem_post(&parties[!_i].go);
    sem_wait(&patient->done);
    assert_ok(patient->status);
    ck_assert_int_eq(hasty->status, ANYDSL_TIMEOUT);
}
END_TEST

static void destroy_event_and_wait(struct party *party)
{
    anydsl_destroy_event(ANYDSL_HOST, party->end);
    wait_for_awaited(party);
}

START_TEST(a_wait_for_a_destroyed_event_closes_no_cycle)
{
    struct party *first = party_start(0, IN_CALLBACK);
    struct party *second = party_start(1, IN_CALLBACK);
    first->awaited = second;
    first->way = BY_EVENT;
    second->awaited = first;
    second->deed = destroy_event_and_wait;
    let_block(first);
    sem_post(&second->go);
    sem_wait(&second->done);
    assert_ok(second->status);
    ck_assert_int_eq(first->status, ANYDSL_INVALID_HANDLE);
}
END_TEST

static void act_as_thread_ends(void *party)
{
    pthread_key_t key;
    ck_assert_int_eq(pthread_key_create(&key, party_act), 0);
    pthread_setspecific(key, party);
}

START_TEST(the_thread_of_a_closed_stream_is_not_taken_for_the_next_streams)
{
    const int32_t closed = new_stream(ANYDSL_HOST);
    struct party *destructor = party_init(0);
    assert_ok(anydsl_enqueue_callback(closed, act_as_thread_ends, destructor));
    assert_ok(anydsl_destroy_stream(closed));
    anydsl_synchronize(ANYDSL_HOST);
    sleep_ms(GRACE_MS); // For its record to be free again.
    struct party *callback = party_start(1, IN_CALLBACK);
    destructor->awaited = callback;
    ck_assert_int_eq(count_refusals(2), 0);
}
END_TEST

static void *stand_by(void *unused)
{
    pause();
    return unused;
}

/// In the parent, the first stream waits for the second.
static void wait_the_other_way(void)
{
    // These take over the stacks of the parent's threads, and leave the notes on them intact.
    for (int i = 0; i < 2; i++)
        start_thread(stand_by, NULL);
    anydsl_synchronize(parties[0].id); // It reports the work that stayed with the parent.
    take_error();
    struct gate *gate = gate_close(parties[0].id);
    struct party *party = party_init(2);
    party->awaited = &parties[0];
    sem_post(&party->go);
    anydsl_enqueue_callback(parties[1].id, party_act, party);
    gate_open_soon(gate);
    sem_wait(&party->done);
    _exit(party->status);
}

START_TEST(a_forked_child_forgets_its_parents_waits)
{
    if (IS_SANITIZED)
        SKIP("a sanitizer's locks may be held at the fork");
    struct party *first = party_start(0, IN_CALLBACK);
    first->awaited = party_start(1, IN_CALLBACK);
    let_block(first);
    sleep_ms(GRACE_MS);
    assert_child_passes(wait_the_other_way);
    ck_assert_int_eq(count_refusals(2), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cycles");
    TCase *tests = add_case(suite, "cycles");
    tcase_add_checked_fixture(tests, parties_prepare, NULL);
    tcase_add_loop_test(tests, one_of_two_that_wait_for_each_other_is_refused, 0, WAYS);
    tcase_add_loop_test(tests, a_ring_has_one_refusal_and_a_chain_has_none, 0, 2);
    tcase_add_loop_test(tests, a_queued_wait_counts, 0, 2);
    tcase_add_loop_test(tests, a_destroyed_stream_counts, 0, 2);
    tcase_add_test(tests, a_spawned_function_does_not_wait_for_room_in_a_stream_that_syncs_it);
    tcase_add_test(tests, a_refused_benchmark_leaves_its_kernel_the_arguments);
    tcase_add_test(tests, waits_for_a_devices_stream_count_and_a_refused_copy_is_not_made);
    tcase_add_test(tests, destroying_a_wrapped_stream_counts);
    tcase_add_test(tests, streams_may_take_turns_in_waiting_for_each_other);
    tcase_add_loop_test(tests, a_wait_with_a_timeout_closes_no_cycle, 0, 2);
    tcase_add_test(tests, a_wait_for_a_destroyed_event_closes_no_cycle);
    tcase_add_test(tests, the_thread_of_a_closed_stream_is_not_taken_for_the_next_streams);
    tcase_add_test(tests, a_forked_child_forgets_its_parents_waits);
    return suite;
}
