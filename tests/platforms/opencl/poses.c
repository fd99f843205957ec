// What only another driver than the installed one shows. Runs with the shim in the loader's place.
#include "platforms/opencl/shim.h"
#include "platforms/opencl/spirv_module.h"
#include "support/scratch.h"
#include "support/work.h"

static const int32_t dev = ANYDSL_OPENCL;

START_TEST(buffers_of_a_2_x_device_take_interior_pointers)
{
    pose_as(_i ? "2.0 coarse" : "2.0");
    uint32_t items[ITEMS];
    fill_with_indices(items);
    uint32_t *buffer = anydsl_alloc(dev, (int64_t)2 * BUFFER_BYTES);
    anydsl_copy(ANYDSL_HOST, items, 0, dev, buffer, 4, BUFFER_BYTES);
    launch_affine(dev, buffer + 1, 2, 1);
    assert_buffer(dev, buffer + 1, 2, 1);
    anydsl_copy(dev, buffer + 1, 0, dev, buffer + 2, 0, BUFFER_BYTES);
    assert_buffer(dev, buffer + 2, 2, 1);
    capture_errors();
    assert_reports(anydsl_copy(dev, buffer + ITEMS + 1, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES),
                   ANYDSL_INVALID_ARGUMENT, "252");
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(buffers_of_other_versions_are_handles)
{
    pose_as(_i ? "1.2" : "coarse");
    uint32_t *buffer = new_buffer(dev);
    capture_errors();
    assert_reports(launch_affine(dev, buffer + 1, 2, 1), ANYDSL_INVALID_ARGUMENT, "argument 0");
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(only_a_stream_that_has_recorded_an_event_pays_for_profiling)
{
    enum { LAUNCHES = 1500 }; // Past the first mark for back-pressure.
    pose_as("pausing");
    const int32_t timed = new_stream(dev);
    void *buffer = new_buffer(dev);
    for (int i = 0; i < LAUNCHES; i++)
        launch_affine(timed, buffer, 1, 1);
    ck_assert(!SHIM(shim_kernel_was_profiled)());
    anydsl_destroy_event(dev, new_record(timed));
    launch_affine(timed, buffer, 2, 0);
    ck_assert(SHIM(shim_kernel_was_profiled)());
    assert_buffer(timed, buffer, 2, 2 * LAUNCHES);
    launch_affine(dev, buffer, 1, 0);
    ck_assert(!SHIM(shim_kernel_was_profiled)());
    anydsl_release(dev, buffer);
}
END_TEST

static anydsl_status_t launch_file(const char *file, void *buffer)
{
    struct call call;
    call_init_affine(&call, file, buffer, 2, 1);
    return anydsl_enqueue_launch(dev, &call.launch);
}

START_TEST(spirv_reaches_a_device_that_takes_it)
{
    pose_as("spirv");
    char *source = read_whole_file(kernel_file(dev), NULL);
    SHIM(shim_expect_spirv)(&(struct posed_spirv){spirv_module, sizeof spirv_module, source});
    void *buffer = new_buffer(dev);
    assert_ok(anydsl_register_file("whole.spv", spirv_module, sizeof spirv_module));
    assert_ok(launch_file("whole.spv", buffer));
    assert_buffer(dev, buffer, 2, 1);

    assert_ok(anydsl_register_file("cut.spv", spirv_module, sizeof spirv_module - 1));
    assert_fails(launch_file("cut.spv", buffer), ANYDSL_INVALID_ARTIFACT, "cut.spv");
    assert_ok(anydsl_register_file("refused.spv", spirv_module, sizeof spirv_module - 4));
    assert_fails(launch_file("refused.spv", buffer), ANYDSL_INVALID_ARTIFACT, "refused.spv");
    assert_ok(anydsl_register_file("text.spv", "text", 4));
    assert_fails(launch_file("text.spv", buffer), ANYDSL_INVALID_ARTIFACT, "text.spv");
    anydsl_release(dev, buffer);
    free(source);
}
END_TEST

START_TEST(spirv_is_refused_clearly_elsewhere)
{
    pose_as(_i ? "1.2" : "no-il");
    assert_ok(anydsl_register_file("whole.spv", spirv_module, sizeof spirv_module));
    assert_fails(launch_file("whole.spv", NULL), ANYDSL_UNSUPPORTED, "SPIR-V");
    assert_message("whole.spv");
    assert_device_works(dev);
}
END_TEST

static void *synchronize_with_status(void *status)
{
    int32_t stream = new_stream(dev);
    launch_affine(stream, anydsl_alloc(dev, BUFFER_BYTES), 0, 1);
    anydsl_synchronize(stream);
    *(anydsl_status_t *)status = take_error();
    return NULL;
}

static void count_call(void *user)
{
    ++*(atomic_int *)user;
}

START_TEST(failed_command_wakes_every_waiter_and_loses_only_its_device)
{
    enum { WAITERS = 4 };
    pose_as("stalling");
    capture_errors();
    int32_t origin = new_stream(dev), sibling = new_stream(dev), host = new_stream(ANYDSL_HOST);
    void *buffer = new_buffer(dev);
    atomic_int callbacks = 0;
    SHIM(shim_stall)();
    launch_affine(origin, buffer, 2, 1);
    anydsl_event_t events[WAITERS] = {new_record(origin)};
    assert_ok(anydsl_enqueue_wait(sibling, events[0]));
    assert_ok(anydsl_enqueue_wait(host, events[0]));
    assert_ok(anydsl_enqueue_callback(origin, count_call, &callbacks));
    events[1] = new_record(sibling);
    events[2] = new_record(host);
    events[3] = new_record(origin);
    anydsl_status_t synchronized = ANYDSL_OK;
    pthread_t thread = start_thread(synchronize_with_status, &synchronized);
    struct waiting_thread waiters[WAITERS];
    for (int i = 0; i < WAITERS; i++)
        waiter_start(&waiters[i], events[i]);

    SHIM(shim_fail)();
    for (int i = 0; i < WAITERS; i++)
        ck_assert_int_eq(waiter_join(&waiters[i]), ANYDSL_DEVICE_LOST);
    pthread_join(thread, NULL);
    ck_assert_int_eq(synchronized, ANYDSL_DEVICE_LOST);
    ck_assert_int_eq(callbacks, 1);
    ck_assert(anydsl_check_event(dev, events[0]));
    ck_assert_uint_eq(anydsl_query_ns_event(dev, events[0], events[1]), UINT64_MAX);
    for (int i = 0; i < 2; i++) {
        assert_reports(anydsl_synchronize(dev), ANYDSL_DEVICE_LOST, "CL_OUT_OF_RESOURCES");
        assert_reports(anydsl_alloc(dev, 4), ANYDSL_DEVICE_LOST, "lost");
        assert_reports(launch_affine(dev, buffer, 2, 1), ANYDSL_DEVICE_LOST, "lost");
    }
    anydsl_release(dev, buffer);
    anydsl_destroy_event(dev, events[0]);
    assert_ok(anydsl_destroy_stream(origin));
    assert_ok(take_error());
    // Another thread saw the failure of this stream first, but its owner learns of it too.
    assert_reports(anydsl_synchronize(host), ANYDSL_DEVICE_LOST, "CL_OUT_OF_RESOURCES");
    assert_device_works(host);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("poses", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL poses");
    TCase *topic = add_case(suite, "poses");
    tcase_add_loop_test(topic, buffers_of_a_2_x_device_take_interior_pointers, 0, 2);
    tcase_add_loop_test(topic, buffers_of_other_versions_are_handles, 0, 2);
    tcase_add_test(topic, only_a_stream_that_has_recorded_an_event_pays_for_profiling);
    tcase_add_test(topic, spirv_reaches_a_device_that_takes_it);
    tcase_add_loop_test(topic, spirv_is_refused_clearly_elsewhere, 0, 2);
    tcase_add_test(topic, failed_command_wakes_every_waiter_and_loses_only_its_device);
    return suite;
}
