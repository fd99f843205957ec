// Replaying: on streams, from threads, and past the life of a sequence or its buffers.
#include "unit/sequences/sequences.h"

START_TEST(replays_repeat_and_see_later_appends)
{
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_three(data);
    if (device == ANYDSL_HSA)
        assert_group(sequence, 1, 1, "HSA kernels are not fused");
    else
        assert_group(sequence, 1, 0, NULL);
    assert_buffer(device, data, 1, 0);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 6, 4);

    struct call empty;
    call_init(&empty, "nowhere", "nothing");
    empty.launch.grid[1] = 0;
    assert_ok(anydsl_append_launch(sequence, &empty.launch, ANYDSL_K_PARALLEL, NULL, 0));
    append_affine(sequence, data, 1, 2);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_ok(anydsl_enqueue_sequence(device, new_sequence()));
    assert_buffer(device, data, 36, 30);
}
END_TEST

START_TEST(queued_replays_outlive_the_sequence)
{
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_three(data);
    const int32_t stream = new_stream(device);
    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    struct gate *gate = gate_close(stream);
    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    assert_ok(anydsl_destroy_sequence(sequence));
    gate_open(gate);
    assert_buffer(stream, data, 36, 28);
}
END_TEST

START_TEST(a_released_buffer_is_reported_and_nothing_runs)
{
    void *kept = new_buffer(device);
    void *released = new_buffer(device);
    anydsl_sequence_t sequence = record_three(kept);
    append_affine(sequence, released, 2, 0);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    anydsl_release(device, released);
    anydsl_synchronize(device);
    void *successor = new_buffer(device);
    assert_fails(anydsl_enqueue_sequence(device, sequence), ANYDSL_INVALID_ARGUMENT,
                 "launch 3: argument 0: pointer");
    assert_message("was released");
    assert_buffer(device, kept, 6, 4);
    assert_buffer(device, successor, 1, 0);
}
END_TEST

enum { THREADS = 3, REPLAYS = 20 };

struct shared {
    anydsl_sequence_t sequence;
    int32_t stream;
};

static void *replay_often(void *argument)
{
    const struct shared *shared = argument;
    for (int i = 0; i < REPLAYS; i++)
        if (anydsl_enqueue_sequence(shared->stream, shared->sequence) != ANYDSL_OK)
            abort();
    return NULL;
}

START_TEST(threads_share_a_sequence)
{
    let_timing_decide();
    void *data = new_buffer(device);
    struct shared shared = {new_sequence(), new_stream(device)};
    append_affine(shared.sequence, data, 1, 1);
    append_affine(shared.sequence, data, 1, 2);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(replay_often, &shared);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_buffer(shared.stream, data, 1, 3 * THREADS * REPLAYS);
}
END_TEST

START_TEST(cuda_replays_a_graph)
{
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_three(data);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    ck_assert_uint_eq(cuda_census().graph_launches, 2);
    ck_assert_uint_eq(cuda_census().graph_instantiations, 1);
    assert_ok(anydsl_destroy_sequence(sequence));
    ck_assert_uint_eq(cuda_census().graphs, 0);
    assert_buffer(device, data, 36, 28);
}
END_TEST

// ---- On the host --------------------------------------------------------------------------------

START_TEST(a_pointer_in_a_struct_is_watched)
{
    struct {
        uint64_t count;
        void *data;
    } view = {ITEMS, new_buffer(device)};
    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, new_buffer(device), 1, 1);
    struct call call;
    call_init(&call, kernel_file(device), "affine");
    call_add_struct(&call, &view, sizeof view, sizeof(void *));
    assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, NULL, 0));
    anydsl_release(device, view.data);
    assert_fails(anydsl_enqueue_sequence(device, sequence), ANYDSL_INVALID_ARGUMENT, "released");
}
END_TEST

START_TEST(long_chains_are_cut_into_groups)
{
    enum { LAUNCHES = 600 };
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    for (int i = 0; i < LAUNCHES; i++)
        append_affine(sequence, data, 1, 1);
    if (device == ANYDSL_HOST)
        assert_group(sequence, 512, 2, "full");
    else
        assert_group(sequence, 42, 1, "parameters would exceed");
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 1, LAUNCHES);
}
END_TEST

void add_replay_tests(TCase *topic)
{
    tcase_add_test(topic, replays_repeat_and_see_later_appends);
    tcase_add_test(topic, queued_replays_outlive_the_sequence);
    tcase_add_test(topic, a_released_buffer_is_reported_and_nothing_runs);
    tcase_add_test(topic, threads_share_a_sequence);
    if (getenv("TEST_SIMULATED_CUDA"))
        tcase_add_test(topic, cuda_replays_a_graph);
    if (device == ANYDSL_HOST || device == ANYDSL_CUDA)
        tcase_add_test(topic, long_chains_are_cut_into_groups);
    if (device != ANYDSL_HOST)
        return;
    tcase_add_test(topic, a_pointer_in_a_struct_is_watched);
}
