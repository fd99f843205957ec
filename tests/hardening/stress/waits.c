// Waits that could deadlock, and what may happen to a stream or a buffer while a call waits.
#include "hardening/stress/stress.h"

#include <semaphore.h>
#include <unistd.h>

enum { PARTIES = 4 }; // As `POOL_THREADS`.

static int32_t stream;
static pthread_barrier_t meeting;
static atomic_int refusals;
static void (*deed)(void);

/// The meeting makes sure that each of the pool's threads has a turn.
static void meet_and_act(void)
{
    pthread_barrier_wait(&meeting);
    deed();
}

static void loop_body(void *user, int32_t begin, int32_t end)
{
    (void)user;
    for (int32_t i = begin; i < end; i++)
        meet_and_act();
}

static int32_t kernel(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    meet_and_act();
    return 0;
}

static void task(uint64_t acts)
{
    if (acts)
        meet_and_act();
}

static void run_a_loop(void *user)
{
    anydsl_parallel_for(0, 0, PARTIES, user, (void *)loop_body);
}

static int32_t hook(void *user)
{
    run_a_loop(user);
    return 0;
}

static void run_a_graph(void *user)
{
    (void)user;
    const int32_t graph = anydsl_create_graph();
    const int32_t root = anydsl_create_task(graph, (Closure){task, false});
    for (int i = 0; i < PARTIES; i++)
        anydsl_create_edge(root, anydsl_create_task(graph, (Closure){task, true}));
    anydsl_execute_graph(graph, root);
    anydsl_destroy_graph(graph);
}

static void prepare_meeting(void (*what)(void))
{
    setenv("ANYDSL_NUM_THREADS", POOL_THREADS, 1);
    capture_errors();
    pthread_barrier_init(&meeting, NULL, PARTIES);
    stream = new_stream(ANYDSL_HOST);
    deed = what;
}

enum { IN_KERNEL, IN_LOOP, IN_GRAPH, IN_HOOK, IN_PACKED_CALL, PLACES };

static void act_on_every_thread(int place)
{
    struct call call;
    call_init(&call, "waits", "kernel");
    assert_ok(anydsl_register_kernel("waits", "kernel", kernel));
    assert_ok(anydsl_register_kernel("waits", "packed", (anydsl_kernel_t)(void *)hook));
    if (place == IN_KERNEL)
        assert_ok(anydsl_enqueue_launch(stream, &call.launch));
    else if (place == IN_HOOK)
        assert_ok(anydsl_begin_context(stream, &(anydsl_context_t){.activate = hook}));
    else if (place == IN_PACKED_CALL)
        assert_ok(anydsl_call_packed(stream, "waits", "packed", NULL, NULL, 0, NULL, NULL));
    else
        assert_ok(
            anydsl_enqueue_callback(stream, place == IN_LOOP ? run_a_loop : run_a_graph, NULL));
    anydsl_synchronize(stream);
    assert_ok(take_error());
}

static bool is_refusal(anydsl_status_t status)
{
    return status == ANYDSL_INVALID_ARGUMENT && strstr(anydsl_last_error(), "its own stream");
}

static void wait_in_every_way(void)
{
    char byte = 0;
    anydsl_synchronize(stream);
    bool refused = is_refusal(take_error());
    anydsl_synchronize(ANYDSL_HOST);
    refused &= is_refusal(take_error());
    anydsl_copy(stream, &byte, 0, ANYDSL_HOST, &byte, 0, 1);
    refused &= is_refusal(take_error());
    refused &= is_refusal(anydsl_wait_event(new_record(stream), UINT64_MAX));
    refusals += refused;
}

START_TEST(no_thread_of_a_streams_work_may_wait_for_it)
{
    prepare_meeting(wait_in_every_way);
    act_on_every_thread(_i);
    ck_assert_int_eq(refusals, PARTIES);

    // The same threads may, once they work for someone else.
    run_a_loop(NULL);
    ck_assert_int_eq(refusals, PARTIES);
}
END_TEST

static atomic_int callbacks;

static void count_callback(void *user)
{
    (void)user;
    callbacks++;
}

enum { MORE_THAN_FITS = 20000 };

static void overfill_stream(void)
{
    for (int i = 0; i < MORE_THAN_FITS; i++)
        expect_ok(anydsl_enqueue_callback(stream, count_callback, NULL));
}

START_TEST(no_thread_of_a_streams_work_waits_for_room_in_it)
{
    prepare_meeting(overfill_stream);
    act_on_every_thread(IN_KERNEL);
    anydsl_synchronize(stream);
    ck_assert_int_eq(callbacks, (long)PARTIES * MORE_THAN_FITS);
}
END_TEST

static _Atomic int32_t spawned;
static sem_t id_is_known, loop_is_over;

static void sync_spawned(void)
{
    anydsl_sync_thread(spawned);
    refusals += take_error() == ANYDSL_INVALID_ARGUMENT;
}

static void spawned_loop(void *user)
{
    sem_wait(&id_is_known);
    run_a_loop(user);
    sem_post(&loop_is_over);
}

START_TEST(no_thread_of_a_spawned_functions_loop_may_sync_it)
{
    prepare_meeting(sync_spawned);
    sem_init(&id_is_known, 0, 0);
    sem_init(&loop_is_over, 0, 0);
    spawned = anydsl_spawn_thread(NULL, (void *)spawned_loop);
    sem_post(&id_is_known);
    sem_wait(&loop_is_over);
    anydsl_sync_thread(spawned);
    assert_ok(take_error());
    ck_assert_int_eq(refusals, PARTIES);
}
END_TEST

// ---- While a blocking copy waits ----------------------------------------------------------------

static struct {
    int32_t from_stream, to_stream;
    void *from, *to;
    int64_t size;
    anydsl_status_t status;
    _Atomic pid_t thread;
} copy;

static void *make_copy(void *user)
{
    copy.thread = gettid();
    anydsl_copy(copy.from_stream, copy.from, 0, copy.to_stream, copy.to, 0, copy.size);
    copy.status = take_error();
    return user;
}

/// The copy waits for the stream of its source, which stands at the gate.
static pthread_t start_held_copy(struct gate **gate)
{
    capture_errors();
    copy.from_stream = new_stream(ANYDSL_HOST);
    copy.to_stream = new_stream(ANYDSL_HOST);
    copy.from = new_buffer(ANYDSL_HOST);
    copy.to = anydsl_alloc(ANYDSL_HOST, copy.size = BUFFER_BYTES);
    *gate = gate_close(copy.from_stream);
    pthread_t thread = start_thread(make_copy, NULL);
    while (!copy.thread)
        sleep_ms(1);
    await_blocked(copy.thread);
    return thread;
}

START_TEST(copy_refuses_a_buffer_that_was_released_while_it_waited)
{
    struct gate *gate;
    pthread_t thread = start_held_copy(&gate);
    anydsl_release(ANYDSL_HOST, _i ? copy.from : copy.to);
    gate_open(gate);
    pthread_join(thread, NULL);
    ck_assert_int_eq(copy.status, ANYDSL_INVALID_ARGUMENT);
}
END_TEST

START_TEST(copy_does_not_wait_for_the_successor_of_a_destroyed_stream)
{
    struct gate *gate;
    pthread_t thread = start_held_copy(&gate);
    assert_ok(anydsl_destroy_stream(copy.to_stream));
    sleep_ms(GRACE_MS);
    struct gate *unrelated = gate_close(new_stream(ANYDSL_HOST));
    gate_open(gate);
    pthread_join(thread, NULL);
    gate_open(unrelated);
    ck_assert(copy.status == ANYDSL_OK || copy.status == ANYDSL_INVALID_HANDLE);
}
END_TEST

void add_wait_tests(TCase *topic)
{
    tcase_add_loop_test(topic, no_thread_of_a_streams_work_may_wait_for_it, 0, PLACES);
    tcase_add_test(topic, no_thread_of_a_streams_work_waits_for_room_in_it);
    tcase_add_test(topic, no_thread_of_a_spawned_functions_loop_may_sync_it);
    tcase_add_loop_test(topic, copy_refuses_a_buffer_that_was_released_while_it_waited, 0, 2);
    tcase_add_test(topic, copy_does_not_wait_for_the_successor_of_a_destroyed_stream);
}
