#include "unit/sequences/sequences.h"

START_TEST(a_bad_append_leaves_the_sequence_as_it_was)
{
    static const struct {
        anydsl_access_t access;
        const char *words;
    } mistakes[] = {
        {{.arg = 3, .mode = ANYDSL_READ}, "access 1: it names argument 3, but the launch has 3"},
        {{.arg = 1, .mode = ANYDSL_READ}, "argument 1 is not a pointer"},
        {{.mode = ANYDSL_READ, .lo = {0, 1, 0}, .hi = {0, -1, 0}},
         "j offsets of argument 0 are rev"},
        {{.mode = ANYDSL_READ, .bytes = BUFFER_BYTES + 1},
         "257 bytes of argument 0, but the buffer"},
        {{.mode = ANYDSL_READ, .bytes = -1}, "negative"},
        {{.mode = 0}, "mode 0"},
        {{.mode = ANYDSL_ANYWHERE}, "mode 4"},
        {{.mode = 9}, "mode 9"},
    };
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, data, 2, 1);
    struct call call;
    call_init_affine(&call, kernel_file(device), data, 5, 5);
    const anydsl_launch_t *launch = &call.launch;
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        const anydsl_access_t accesses[] = {own_access(0, ANYDSL_WRITE), mistakes[i].access};
        assert_fails(anydsl_append_launch(sequence, launch, ANYDSL_K_PARALLEL, accesses, 2),
                     ANYDSL_INVALID_ARGUMENT, mistakes[i].words);
    }
    assert_message("anydsl_append_launch: device ");
    assert_fails(anydsl_append_launch(sequence, launch, ANYDSL_K_PARALLEL, NULL, 1),
                 ANYDSL_INVALID_ARGUMENT, "`accesses` is NULL");
    assert_fails(anydsl_append_launch(sequence, launch, (anydsl_loop_order_t)3, NULL, 0),
                 ANYDSL_INVALID_ARGUMENT, "3 is not a loop order");
    assert_fails(anydsl_append_launch(sequence, NULL, ANYDSL_K_PARALLEL, NULL, 0),
                 ANYDSL_INVALID_ARGUMENT, "the launch is NULL");
    call.data[1] = NULL;
    assert_fails(anydsl_append_launch(sequence, launch, ANYDSL_K_PARALLEL, NULL, 0),
                 ANYDSL_INVALID_ARGUMENT, "the address of argument 1 is NULL");
    call.launch.block[0] = 7;
    assert_fails(anydsl_append_launch(sequence, launch, ANYDSL_K_PARALLEL, NULL, 0),
                 ANYDSL_INVALID_ARGUMENT, "not a multiple");
    call.launch.name = "absent";
    assert_fails(anydsl_append_launch(sequence, launch, ANYDSL_K_PARALLEL, NULL, 0),
                 ANYDSL_NOT_FOUND, "absent");

    assert_fails(anydsl_explain_sequence(sequence, 1, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                 "no launch 1 in a sequence of 1");
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 2, 1);
}
END_TEST

START_TEST(bad_handles_and_devices)
{
    anydsl_sequence_t sequence = 1;
    assert_fails(anydsl_create_sequence(device, NULL), ANYDSL_INVALID_ARGUMENT, "`out`");
    assert_fails(anydsl_create_sequence(ANYDSL_PAL, &sequence), ANYDSL_NO_DEVICE, "device");
    ck_assert_uint_eq(sequence, 0);

    sequence = new_sequence();
    if (device != ANYDSL_HOST)
        assert_fails(anydsl_enqueue_sequence(ANYDSL_HOST, sequence), ANYDSL_INVALID_ARGUMENT,
                     "belongs to device");
    const int32_t stream = new_stream(device);
    assert_ok(anydsl_destroy_stream(stream));
    assert_fails(anydsl_enqueue_sequence(stream, sequence), ANYDSL_INVALID_HANDLE, "destroyed");
    assert_ok(anydsl_destroy_sequence(sequence));
    new_sequence();
    const anydsl_sequence_t dead[] = {sequence, 0, 2, anydsl_create_event(device)};
    for (size_t i = 0; i < sizeof dead / sizeof *dead; i++) {
        assert_fails(anydsl_destroy_sequence(dead[i]), ANYDSL_INVALID_HANDLE, "destroyed");
        assert_fails(anydsl_enqueue_sequence(device, dead[i]), ANYDSL_INVALID_HANDLE, "destroyed");
        assert_fails(anydsl_explain_sequence(dead[i], 0, NULL, NULL), ANYDSL_INVALID_HANDLE,
                     "destroyed");
        assert_fails(anydsl_append_launch(dead[i], NULL, ANYDSL_K_PARALLEL, NULL, 0),
                     ANYDSL_INVALID_HANDLE, "destroyed");
    }
}
END_TEST

void add_misuse_tests(TCase *topic)
{
    tcase_add_test(topic, a_bad_append_leaves_the_sequence_as_it_was);
    tcase_add_test(topic, bad_handles_and_devices);
}
