// Timing a group in both forms, and keeping the faster.
#include "unit/sequences/sequences.h"

#include <stdio.h>

enum { ENOUGH_REPLAYS = 26 };

struct times {
    uint64_t fused_ns, unfused_ns;
};

static struct times times_of(anydsl_sequence_t sequence)
{
    struct times times;
    assert_ok(anydsl_get_fusion_times(sequence, 1, &times.fused_ns, &times.unfused_ns));
    return times;
}

static anydsl_sequence_t record_pair(void *data)
{
    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, data, 1, 1);
    append_affine(sequence, data, 1, 2);
    return sequence;
}

/// Whichever form wins, each replay runs once, and the explanation agrees with the times.
START_TEST(both_forms_are_timed_and_remembered)
{
    let_timing_decide();
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_pair(data);
    ck_assert_uint_eq(times_of(sequence).fused_ns + times_of(sequence).unfused_ns, 0);
    for (int i = 0; i < ENOUGH_REPLAYS; i++) {
        assert_ok(anydsl_enqueue_sequence(device, sequence));
        anydsl_synchronize(device);
    }
    assert_buffer(device, data, 1, 3 * ENOUGH_REPLAYS);
    const struct times times = times_of(sequence);
    ck_assert(times.fused_ns > 0 && times.unfused_ns > 0);

    anydsl_sequence_t later = record_pair(new_buffer(device));
    ck_assert_uint_eq(times_of(later).fused_ns, times.fused_ns);
    ck_assert_uint_eq(times_of(later).unfused_ns, times.unfused_ns);
    const bool is_split = times.fused_ns > times.unfused_ns + times.unfused_ns / 50;
    assert_group(sequence, 1, is_split, is_split ? "slower fused" : NULL);
    assert_group(later, 1, is_split, is_split ? "slower fused" : NULL);

    // Stages that share no memory have less to gain.
    anydsl_sequence_t unlike = new_sequence();
    append_affine(unlike, data, 1, 1);
    append_affine(unlike, new_buffer(device), 1, 2);
    ck_assert_uint_eq(times_of(unlike).fused_ns, 0);
}
END_TEST

START_TEST(a_stream_that_waits_for_this_thread_does_not_block_it)
{
    let_timing_decide();
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_pair(data);
    struct gate *gate = gate_close(device);
    for (int i = 0; i < ENOUGH_REPLAYS; i++)
        assert_ok(anydsl_enqueue_sequence(device, sequence));
    gate_open(gate);
    assert_buffer(device, data, 1, 3 * ENOUGH_REPLAYS);
}
END_TEST

// ---- On the host --------------------------------------------------------------------------------

// With one thread and two blocks, `count` can tell whether it is fused, and dawdles in one form by
// more than any load on the machine could make up for. It counts its runs in that form.
static const char dawdling[] =
    "typedef struct { unsigned id[3]; } block_t;\n"
    "int step(void **args, block_t *block) { (*(unsigned **)args[0])[block->id[0]]++; return 0; }\n"
    "int count(void **args, block_t *block) {\n"
    "    unsigned *data = *(unsigned **)args[0];\n"
    "    if (block->id[0] == 0 && (data[0] != data[1]) == *(unsigned *)args[1]) {\n"
    "        data[2]++;\n"
    "        for (volatile unsigned i = 0; i < 8000000; i++);\n"
    "    }\n"
    "    return 0;\n"
    "}\n";

static anydsl_sequence_t record_dawdling(uint32_t *data, bool when_fused)
{
    anydsl_sequence_t sequence = new_sequence();
    for (int i = 0; i < 2; i++) {
        struct call call;
        call_init_single(&call, "dawdling.c", i == 0 ? "step" : "count");
        call.launch.grid[0] = 2;
        call_add_pointer(&call, data);
        call_add_u32(&call, when_fused);
        append_in_place(sequence, &call);
    }
    return sequence;
}

START_TEST(the_slower_form_is_given_up)
{
    enum { REPLAYS = 200 };
    const bool when_fused = _i % 2;
    let_timing_decide();
    setenv("ANYDSL_NUM_THREADS", "1", 1);
    setenv("ANYDSL_CACHE", _i < 2 ? "1" : "0", 1);
    assert_ok(anydsl_register_file("dawdling.c", dawdling, strlen(dawdling)));
    uint32_t data[ITEMS] = {0};
    anydsl_sequence_t sequence = record_dawdling(data, when_fused);
    // As most programs do, it queues all its steps at once.
    for (int i = 0; i < REPLAYS; i++)
        assert_ok(anydsl_enqueue_sequence(device, sequence));
    anydsl_synchronize(device);
    ck_assert_uint_eq(data[0], REPLAYS);
    ck_assert(data[2] >= 4 && data[2] <= ENOUGH_REPLAYS / 2);

    const struct times times = times_of(sequence);
    char words[96];
    snprintf(words, sizeof words, "%u.%03u us fused and %u.%03u us unfused",
             (unsigned)(times.fused_ns / 1000), (unsigned)(times.fused_ns % 1000),
             (unsigned)(times.unfused_ns / 1000), (unsigned)(times.unfused_ns % 1000));
    assert_group(sequence, 1, when_fused, when_fused ? words : NULL);

    const bool is_remembered = when_fused && _i < 2;
    assert_group(record_dawdling(data, when_fused), 1, is_remembered, is_remembered ? words : NULL);
    setenv("ANYDSL_FUSION", "always", 1);
    assert_group(record_dawdling(data, when_fused), 1, 0, NULL);
}
END_TEST

START_TEST(skipped_replays_give_no_times)
{
    let_timing_decide();
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = record_pair(data);
    launch_failing(device);
    for (int i = 0; i < ENOUGH_REPLAYS; i++)
        assert_ok(anydsl_enqueue_sequence(device, sequence));
    capture_errors();
    assert_reports(anydsl_synchronize(device), ANYDSL_KERNEL_FAILED, "failed");
    ck_assert_uint_eq(times_of(sequence).fused_ns + times_of(sequence).unfused_ns, 0);
    assert_group(sequence, 1, 0, NULL);
}
END_TEST

void add_trial_tests(TCase *topic)
{
    tcase_add_test(topic, both_forms_are_timed_and_remembered);
    if (device != ANYDSL_HOST)
        return;
    tcase_add_test(topic, a_stream_that_waits_for_this_thread_does_not_block_it);
    tcase_add_loop_test(topic, the_slower_form_is_given_up, 0, 4);
    tcase_add_test(topic, skipped_replays_give_no_times);
}
