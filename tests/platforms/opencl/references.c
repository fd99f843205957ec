// The runtime gives back the OpenCL objects that it makes, as the shim counts them.
#include "platforms/opencl/shim.h"
#include "support/scratch.h"
#include "support/work.h"

static const int32_t dev = ANYDSL_OPENCL;

static void count_references(int *counts)
{
    for (int kind = 0; kind < SHIM_OBJECT_KINDS; kind++)
        counts[kind] = SHIM(shim_references)((enum shim_object)kind);
}

static void use_everything(void)
{
    int32_t first = new_stream(dev), second = new_stream(dev), wrapped = 0;
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(dev, &native));
    assert_ok(anydsl_wrap_stream(dev, native.queue, &wrapped));
    void *buffer = new_buffer(dev);
    uint32_t *unified = anydsl_alloc_unified(dev, (int64_t)3 * BUFFER_BYTES);
    fill_with_indices(unified);

    launch_add_job(first, buffer, 0, 0);
    launch_affine(first, unified, 2, 1);
    launch_combine(first, unified + ITEMS, unified);
    launch_combine(first, unified + ITEMS + 1, unified);
    anydsl_event_t event = new_record(first);
    assert_ok(anydsl_enqueue_wait(second, event));
    assert_ok(anydsl_enqueue_wait(second, event));
    anydsl_record_event(second, event);
    assert_ok(anydsl_enqueue_wait(wrapped, event));
    anydsl_copy(dev, buffer, 0, wrapped, buffer, 4, 8);
    anydsl_synchronize(dev);
    assert_items(unified, 2, 1);

    assert_ok(anydsl_enqueue_wait(first, event));
    anydsl_destroy_event(dev, event);
    anydsl_release(dev, buffer);
    anydsl_release(dev, unified);
    assert_ok(anydsl_destroy_stream(first));
    assert_ok(anydsl_destroy_stream(second));
    assert_ok(anydsl_destroy_stream(wrapped));
}

START_TEST(work_leaves_no_objects_behind)
{
    // Streams close, and blocks go, a little later. Only a leak grows with the rounds.
    enum { ROUNDS = 64, STRAGGLERS = ROUNDS / 4, PATIENCE_MS = 10000 };
    pose_as((const char *[]){"counting coarse", "counting 2.0", "counting 1.2"}[_i]);
    setenv("ANYDSL_POOL_LIMIT", "0", 1);
    if (_i == 1)
        setenv("ANYDSL_PROFILE", "full", 1);
    int before[SHIM_OBJECT_KINDS];
    use_everything();
    count_references(before);
    for (int round = 0; round < ROUNDS; round++)
        use_everything();
    for (enum shim_object kind = 0; kind < SHIM_OBJECT_KINDS; kind++) {
        const int most = before[kind] + STRAGGLERS;
        for (int ms = 0; ms < PATIENCE_MS && SHIM(shim_references)(kind) > most; ms++)
            sleep_ms(1);
        const int now = SHIM(shim_references)(kind);
        ck_assert_msg(now >= 0 && now <= most, "kind %d went from %d to %d", kind, before[kind],
                      now);
    }
}
END_TEST

START_TEST(compiling_leaves_no_objects_behind)
{
    static const char sound[] = "struct s { int i; };\nkernel void k(struct s value) {}\n";
    pose_as("counting");
    setenv("ANYDSL_CACHE", "0", 1);
    anydsl_synchronize(dev);
    int before[SHIM_OBJECT_KINDS], after[SHIM_OBJECT_KINDS];
    count_references(before);
    ck_assert_int_gt(before[SHIM_QUEUES], 0);
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_register_file("cut.cl", sound, strlen(sound) - 2));
    assert_fails(anydsl_compile_fragment(dev, "cut.cl", NULL, &artifact), ANYDSL_COMPILE_FAILED,
                 "cut.cl");
    assert_ok(anydsl_register_file("sound.cl", sound, strlen(sound)));
    assert_ok(anydsl_compile_fragment(dev, "sound.cl", NULL, &artifact));
    free(artifact);
    count_references(after);
    ck_assert_mem_eq(before, after, sizeof before);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("references", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL references");
    TCase *topic = add_case(suite, "references");
    tcase_add_loop_test(topic, work_leaves_no_objects_behind, 0, 3);
    tcase_add_test(topic, compiling_leaves_no_objects_behind);
    return suite;
}
