// Doing the same again and again takes no more memory than doing it a few times.
#include "hardening/stress/stress.h"

#include <stdio.h>

// A leak of the smallest allocation in each repeat is above the slack.
enum { REPEATS = 2000, SLACK_KIB = 48, TEXT_BYTES = 512 };

static int32_t dev;
static void *buffer;

static void assert_flat(void (*repeat)(uint32_t round), uint32_t warm_up)
{
    struct usage before = {0};
    for (uint32_t round = 0; round < warm_up + REPEATS; round++) {
        if (round == warm_up)
            before = usage_now();
        repeat(round);
    }
    const struct usage after = usage_now();
    ck_assert_msg(after.heap_kib <= before.heap_kib + SLACK_KIB,
                  "device %d: the heap grew from %ld to %ld KiB", dev, before.heap_kib,
                  after.heap_kib);
    ck_assert_int_le(after.descriptors, before.descriptors);
}

static uint32_t stored_by(const char *file)
{
    struct call call;
    uint32_t value = UINT32_MAX;
    call_init_single(&call, file, "store");
    call_add_pointer(&call, buffer);
    expect_ok(anydsl_enqueue_launch(dev, &call.launch));
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    return value;
}

static char file[TEXT_BYTES];
static anydsl_artifact_t *artifacts[2];

static void register_variant(uint32_t variant)
{
    const char *text = storing_kernel(dev, "store", variant ? "1" : "0");
    expect_ok(anydsl_register_file(file, text, strlen(text)));
}

/// Each of the four meanings follows each other one.
static void change_meaning(uint32_t round)
{
    const uint32_t meaning = round % 2 ? round / 2 % 4 : round / 8 % 4, variant = meaning % 2;
    if (meaning < 2)
        register_variant(variant);
    else
        expect_ok(anydsl_load_artifact(dev, artifacts[variant], file));
    expect(stored_by(file) == variant);
    launch_affine(dev, buffer, 1, 0);
}

START_TEST(names_that_change_back_and_forth_take_no_more_memory)
{
    if (!anydsl_device_check_feature_support(dev = _i, "event"))
        SKIP("the platform has no device");
    buffer = new_buffer(dev);
    snprintf(file, sizeof file, "swapped.%s", kernel_extension(dev));
    for (uint32_t variant = 0; variant < 2; variant++) {
        register_variant(variant);
        assert_ok(anydsl_create_artifact(dev, file, NULL, &artifacts[variant]));
    }
    assert_flat(change_meaning, REPEATS);
}
END_TEST

START_TEST(contents_that_come_back_see_a_changed_header)
{
    char text[2 * TEXT_BYTES];
    const char *folder = enter_scratch_folder();
    setenv("ANYDSL_CACHE_DIR", folder, 1);
    snprintf(text, sizeof text, "#include \"value.h\"\n%s", storing_kernel(dev, "store", "VALUE"));
    snprintf(file, sizeof file, "%s/swapped.c", folder);
    buffer = new_buffer(dev);
    for (uint32_t value = 2; value <= 3; value++) {
        write_text_file("value.h", value == 2 ? "#define VALUE 2\n" : "#define VALUE 3\n");
        assert_ok(anydsl_register_file(file, text, strlen(text)));
        ck_assert_uint_eq(stored_by(file), value);
        register_variant(0);
    }
}
END_TEST

static int32_t store_zero(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    **(uint32_t **)args[0] = 0;
    return 0;
}

static int32_t store_one(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    **(uint32_t **)args[0] = 1;
    return 0;
}

static void change_function(uint32_t round)
{
    expect_ok(anydsl_register_kernel("growth", "store", round % 2 ? store_one : store_zero));
    expect(stored_by("growth") == round % 2);
}

START_TEST(functions_that_change_back_and_forth_take_no_more_memory)
{
    buffer = new_buffer(dev);
    assert_flat(change_function, 2);
}
END_TEST

/// No two rounds have the same order of kernels, or the same reason for a split.
static void make_new_sequence(uint32_t round)
{
    enum { FUSED = 8 };
    static const char *const names[] = {"north", "east", "south", "west"};
    anydsl_access_t access = {.mode = ANYDSL_WRITE};
    anydsl_sequence_t sequence = 0;
    expect_ok(anydsl_create_sequence(dev, &sequence));
    for (uint32_t i = 0; i <= FUSED; i++) {
        struct call call;
        call_init_single(&call, "winds.c", names[round >> 2 * i & 3]);
        call_add_pointer(&call, buffer);
        access.hi[0] = i == FUSED ? (int32_t)round + 1 : 0;
        expect_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, &access, 1));
    }
    uint32_t group = 0;
    expect_ok(anydsl_explain_sequence(sequence, FUSED, &group, NULL));
    expect(group == 1);
    expect_ok(anydsl_destroy_sequence(sequence));
}

START_TEST(sequences_that_all_differ_take_no_more_memory)
{
    static const char source[] = "#define KERNEL(name) int name(void *a, void *b) { return 0; }\n"
                                 "KERNEL(north) KERNEL(east) KERNEL(south) KERNEL(west)\n";
    expect_ok(anydsl_register_file("winds.c", source, strlen(source)));
    buffer = new_buffer(dev);
    assert_flat(make_new_sequence, 2 * REPEATS);
}
END_TEST

static atomic_bool gate_is_open;

static void *create_stream_after_gate(void *user)
{
    int32_t stream = 0;
    expect_ok(anydsl_create_stream(dev, &stream));
    expect(gate_is_open);
    return user;
}

START_TEST(destroyed_streams_do_not_pile_up_behind_slow_work)
{
    enum { MOST_STREAMS = 4096 };
    struct gate *gate = gate_close(dev);
    const anydsl_event_t opened = new_record(dev);
    for (int i = 0; i < MOST_STREAMS; i++) {
        const int32_t stream = new_stream(dev);
        if (anydsl_enqueue_wait(stream, opened) == ANYDSL_OUT_OF_MEMORY)
            SKIP("the system allows too few threads");
        assert_ok(anydsl_destroy_stream(stream));
    }
    pthread_t thread = start_thread(create_stream_after_gate, NULL);
    sleep_ms(GRACE_MS);
    gate_is_open = true;
    gate_open(gate);
    pthread_join(thread, NULL);
}
END_TEST

void add_growth_tests(TCase *topic)
{
    tcase_add_loop_test(topic, names_that_change_back_and_forth_take_no_more_memory, ANYDSL_HOST,
                        ANYDSL_HSA + 1);
    tcase_add_test(topic, contents_that_come_back_see_a_changed_header);
    tcase_add_test(topic, functions_that_change_back_and_forth_take_no_more_memory);
    tcase_add_test(topic, destroyed_streams_do_not_pile_up_behind_slow_work);
    tcase_add_test(topic, sequences_that_all_differ_take_no_more_memory);
}
