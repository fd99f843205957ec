// Changing the arguments of recorded launches.
#include "unit/sequences/sequences.h"

static void set_u32(anydsl_sequence_t sequence, uint32_t launch, uint32_t arg, uint32_t value)
{
    assert_ok(anydsl_set_sequence_argument(sequence, launch, arg, &value));
}

static void set_pointer(anydsl_sequence_t sequence, uint32_t launch, uint32_t arg, void *pointer)
{
    assert_ok(anydsl_set_sequence_argument(sequence, launch, arg, (const void *)&pointer));
}

START_TEST(an_update_reaches_later_replays_and_no_queued_one)
{
    void *data = new_buffer(device);
    const int32_t stream = new_stream(device);
    anydsl_sequence_t sequence = record_three(data);
    struct gate *gate = _i ? gate_close(stream) : NULL;
    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    set_u32(sequence, 0, 1, 1);
    set_u32(sequence, 2, 2, 10);
    assert_ok(anydsl_enqueue_sequence(stream, sequence));
    set_u32(sequence, 1, 1, 0);
    if (gate)
        gate_open(gate);
    assert_buffer(stream, data, 18, 25);
}
END_TEST

START_TEST(a_released_buffer_can_be_replaced)
{
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_three(data);
    anydsl_release(device, data);
    anydsl_synchronize(device);
    // It may well have the old one's address.
    void *successor = new_buffer(device);
    for (uint32_t launch = 0; launch < 3; launch++) {
        set_u32(sequence, launch, 2, 1);
        assert_fails(anydsl_enqueue_sequence(device, sequence), ANYDSL_INVALID_ARGUMENT,
                     "released");
        set_pointer(sequence, launch, 0, successor);
    }
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, successor, 6, 5);

    void *third = new_buffer(device);
    for (uint32_t launch = 0; launch < 3; launch++)
        set_pointer(sequence, launch, 0, third);
    anydsl_release(device, successor);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, third, 6, 5);
    anydsl_release(device, third);
    assert_fails(anydsl_enqueue_sequence(device, sequence), ANYDSL_INVALID_ARGUMENT, "released");
}
END_TEST

START_TEST(a_bad_update_changes_nothing)
{
    const anydsl_status_t invalid = ANYDSL_INVALID_ARGUMENT;
    void *data = new_buffer(device);
    void *small = anydsl_alloc(device, BUFFER_BYTES / 2);
    const void *address = (const void *)&small;
    const double wide = 2;
    const float narrow = 2;
    anydsl_sequence_t sequence = record_three(data);
    assert_fails(anydsl_set_sequence_argument(sequence, 3, 0, address), invalid, "no launch 3");
    assert_fails(anydsl_set_sequence_argument(sequence, 0, 3, address), invalid, "no argument 3");
    assert_fails(anydsl_set_sequence_argument(sequence, 0, 1, NULL), invalid, "NULL");
    assert_fails(anydsl_set_sequence_argument(sequence, 0, 0, address), invalid, "it covers");
    assert_fails(anydsl_set_sequence_argument(1, 0, 1, address), ANYDSL_INVALID_HANDLE, "sequence");
    assert_fails(anydsl_set_typed_sequence_argument(sequence, 0, 1, &wide, sizeof wide,
                                                    ANYDSL_KIND_OF(wide)),
                 invalid, "size 4, not 8");
    assert_fails(anydsl_set_typed_sequence_argument(sequence, 0, 0, &wide, sizeof wide,
                                                    ANYDSL_KIND_OF(wide)),
                 invalid, "as a pointer");
    if (device == ANYDSL_OPENCL)
        assert_fails(anydsl_set_typed_sequence_argument(sequence, 0, 1, &narrow, sizeof narrow,
                                                        ANYDSL_KIND_OF(narrow)),
                     invalid, "float32");
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 6, 4);

    const uint32_t zero = 0;
    assert_ok(anydsl_set_typed_sequence_argument(
        sequence, 2, 1, &zero, sizeof zero, ANYDSL_TYPED(ANYDSL_ARG_VALUE, ANYDSL_TYPE_UINT32)));
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 0, 1);
}
END_TEST

START_TEST(a_pointer_splits_a_group_and_joins_it_again)
{
    struct statement statements[] = {{.target = 1, .source = 0},
                                     {.target = 2, .source = 0, .read = {1}}};
    struct program program;
    program_record(&program, statements, 2);
    assert_group(program.sequence, 1, 0, NULL);
    statements[1].rotation = 1;
    program_update(&program, 1);
    ck_assert(program_matches(&program));
    assert_group(program.sequence, 1, 1, "read after write");
    statements[1].rotation = 0;
    program_update(&program, 1);
    ck_assert(program_matches(&program));
    assert_group(program.sequence, 1, 0, NULL);
}
END_TEST

enum { THREADS = 3, REPLAYS = 50 };

struct shared {
    anydsl_sequence_t sequence;
    int32_t stream;
};

/// Either factor leaves the low bits alone.
static void *update_and_replay(void *argument)
{
    const struct shared *shared = argument;
    for (uint32_t i = 0; i < REPLAYS; i++)
        if (anydsl_set_sequence_argument(shared->sequence, i % 2, 1, &(uint32_t){1 + (i << 16)}) ||
            anydsl_enqueue_sequence(shared->stream, shared->sequence))
            abort();
    return NULL;
}

START_TEST(threads_update_while_others_replay)
{
    let_timing_decide();
    void *data = new_buffer(device);
    struct shared shared = {new_sequence(), new_stream(device)};
    append_affine(shared.sequence, data, 1, 1);
    append_affine(shared.sequence, data, 1, 2);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(update_and_replay, &shared);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    launch_affine(shared.stream, data, 1 << 16, 0);
    assert_buffer(shared.stream, data, 1 << 16, 3 * THREADS * REPLAYS << 16);
}
END_TEST

START_TEST(cuda_updates_one_graph_in_place)
{
    void *data = new_buffer(device);
    void *other = new_buffer(device);
    void *copied = new_buffer(device);
    anydsl_sequence_t sequence = record_three(data);
    assert_ok(anydsl_begin_capture(device, sequence));
    assert_ok(anydsl_enqueue_fill(device, copied, 0, BUFFER_BYTES, (uint32_t[]){1, 2, 3, 4}, 16));
    anydsl_copy_async(device, other, 0, device, copied, 0, BUFFER_BYTES / 2);
    launch_affine(device, copied, 1, 0);
    assert_ok(anydsl_end_capture(device));
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    for (uint32_t launch = 0; launch < 3; launch++)
        set_pointer(sequence, launch, 0, other);
    set_u32(sequence, 2, 2, 2);
    set_u32(sequence, 3, 2, 10);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    ck_assert_uint_eq(cuda_census().graph_launches, 2);
    ck_assert_uint_eq(cuda_census().graph_instantiations, 1);
    assert_buffer(device, data, 6, 4);
    assert_buffer(device, other, 6, 5);
    uint32_t items[ITEMS];
    anydsl_copy(device, copied, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(items[i], 10 + (i < ITEMS / 2 ? 6 * i + 5 : 1 + i % 4));
}
END_TEST

void add_update_tests(TCase *topic)
{
    tcase_add_loop_test(topic, an_update_reaches_later_replays_and_no_queued_one, 0, 2);
    tcase_add_test(topic, a_released_buffer_can_be_replaced);
    tcase_add_test(topic, a_bad_update_changes_nothing);
    tcase_add_test(topic, threads_update_while_others_replay);
    if (device != ANYDSL_HSA)
        tcase_add_test(topic, a_pointer_splits_a_group_and_joins_it_again);
    if (getenv("TEST_SIMULATED_CUDA"))
        tcase_add_test(topic, cuda_updates_one_graph_in_place);
}
