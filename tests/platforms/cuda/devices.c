// Drivers of all kinds, and GPUs that fail.
#include "platforms/cuda/support.h"

#include <stdio.h>

#define HOUR_NS UINT64_C(3600000000000)

static void show_devices(void)
{
    ck_assert_int_eq(anydsl_device_count(ANYDSL_CUDA), 0);
    anydsl_info();
    anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 1));
}

START_TEST(a_driver_that_does_not_start_means_no_devices_and_a_reason)
{
    NEED_SIMULATOR();
    const char *cases[][2] = {{"34", "link stub"},
                              {"100", "CUDA_ERROR_NO_DEVICE"},
                              {"803", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"},
                              {"804", "error 804"}};
    setenv("SIM_CUDA_INIT_RESULT", cases[_i][0], 1);
    struct outcome outcome;
    run_in_child(show_devices, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, cases[_i][1]);
}
END_TEST

START_TEST(drivers_from_11_8_on_work)
{
    NEED_SIMULATOR();
    const char *versions[] = {"11080", "12000", "12080", "13010"};
    setenv("SIM_CUDA_VERSION", versions[_i], 1);
    void *buffer = new_buffer(GPU);
    anydsl_event_t start = new_record(GPU);
    launch_add(GPU, buffer, 5);
    anydsl_event_t end = new_record(GPU);
    assert_buffer(GPU, buffer, 1, 5);
    anydsl_sync_event(GPU, end);
    ck_assert_uint_ne(anydsl_query_ns_event(GPU, start, end), UINT64_MAX);
    assert_fails(try_launch(GPU, PLAIN_PTX, "add", 1, buffer, 0), ANYDSL_INVALID_ARGUMENT,
                 "takes 2 arguments");
    assert_ok(try_launch(GPU, "kernels/libdevice.nvvm", "round_trip", 1, buffer, 0));
    assert_buffer(GPU, buffer, 2, 13);
}
END_TEST

START_TEST(an_nvrtc_too_new_for_the_driver_or_the_gpu_is_not_used)
{
    NEED_SIMULATOR();
    setenv(_i ? "SIM_CUDA_VERSION" : "SIM_CUDA_ARCHITECTURE", _i ? "12040" : "70", 1);
    anydsl_status_t status = try_launch(GPU, kernel_file(GPU), "reverse", 0, NULL, 0);
    if (status == ANYDSL_OK)
        SKIP("an NVRTC from before CUDA 13 is installed");
    assert_fails(status, ANYDSL_NOT_FOUND, "from CUDA 12 at the newest");
}
END_TEST

START_TEST(nodes_are_multiprocessors)
{
    ck_assert_int_eq(anydsl_device_nodes(ANYDSL_CUDA), 132);
    ck_assert_int_eq(anydsl_device_threads(ANYDSL_CUDA), 270336);
}
END_TEST

START_TEST(its_comes_with_compute_capability_7)
{
    NEED_SIMULATOR();
    setenv("SIM_CUDA_ARCHITECTURE", _i ? "70" : "62", 1);
    ck_assert_int_eq(anydsl_device_check_feature_support(GPU, "ITS"), _i);
    ck_assert(anydsl_device_check_feature_support(GPU, "unified"));
    ck_assert(anydsl_device_check_feature_support(GPU, "fp64"));
}
END_TEST

START_TEST(a_faulting_kernel_loses_its_device_and_no_other)
{
    capture_errors();
    int32_t stream = new_stream(GPU);
    int32_t waiter = new_stream(ANYDSL_HOST);
    void *buffer = new_buffer(GPU);
    anydsl_event_t after = anydsl_create_event(GPU);
    launch_add(stream, buffer, 1);
    struct gate *gate = gate_close(stream);
    launch_add(stream, NULL, 1);
    anydsl_record_event(stream, after);
    assert_ok(anydsl_enqueue_wait(waiter, after));
    gate_open(gate);

    assert_reports(anydsl_synchronize(waiter), ANYDSL_DEVICE_LOST, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_fails(anydsl_wait_event(after, UINT64_MAX), ANYDSL_DEVICE_LOST, "ILLEGAL_ADDRESS");
    assert_fails(try_launch(GPU, PLAIN_PTX, "add", 2, buffer, 1), ANYDSL_DEVICE_LOST, "ILLEGAL");
    anydsl_release(GPU, buffer);
    anydsl_destroy_event(GPU, after);
    assert_ok(anydsl_destroy_stream(stream));
    ck_assert_int_eq(take_error(), ANYDSL_OK);
    if (sim_cuda_control) // A real driver may take every GPU of the process down.
        assert_device_works(SECOND_GPU);
}
END_TEST

static const int sticky_errors[] = {214, 220, 226, 700, 702, 709, 710, 714,
                                    715, 716, 717, 718, 719, 721, 810, 911};

START_TEST(a_sticky_error_is_a_lost_device_wherever_it_surfaces)
{
    NEED_SIMULATOR();
    capture_errors();
    char number[8], bytes[4];
    snprintf(number, sizeof number, "%d", sticky_errors[_i]);
    void *buffer = new_buffer(GPU);
    sim_cuda_control()->inject_error(0, sticky_errors[_i]);
    int32_t stream = 0;
    if (_i % 4 == 0)
        assert_reports(anydsl_alloc(GPU, 1 << 20), ANYDSL_DEVICE_LOST, number);
    else if (_i % 4 == 1)
        assert_fails(try_launch(GPU, PLAIN_PTX, "add", 2, buffer, 1), ANYDSL_DEVICE_LOST, number);
    else if (_i % 4 == 2)
        assert_fails(anydsl_create_stream(GPU, &stream), ANYDSL_DEVICE_LOST, number);
    else
        assert_reports(anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, bytes, 0, sizeof bytes),
                       ANYDSL_DEVICE_LOST, number);
    assert_reports(anydsl_synchronize(GPU), ANYDSL_DEVICE_LOST, number);
}
END_TEST

START_TEST(cleaning_up_after_the_driver_has_shut_down_is_silent)
{
    NEED_SIMULATOR();
    capture_errors();
    int32_t stream = new_stream(GPU);
    void *buffer = new_buffer(GPU);
    void *pinned = anydsl_alloc_host(GPU, BUFFER_BYTES);
    launch_add(stream, buffer, 1);
    anydsl_event_t event = new_record(stream);
    sim_cuda_control()->shut_down();
    anydsl_release(GPU, buffer);
    anydsl_release_host(GPU, pinned);
    anydsl_destroy_event(GPU, event);
    assert_ok(anydsl_destroy_stream(stream));
    ck_assert_int_eq(take_error(), ANYDSL_OK);
}
END_TEST

static atomic_bool driver_is_gone;

static void *launch_once_driver_is_gone(void *buffer)
{
    while (!driver_is_gone)
        sleep_ms(1);
    launch_add(GPU, buffer, 1);
    return NULL;
}

static void shut_driver_down(void)
{
    sim_cuda_control()->shut_down();
    driver_is_gone = true;
    sleep_ms(5 * GRACE_MS);
}

static void exit_beside_a_launching_thread(void)
{
    ck_assert_int_eq(atexit(shut_driver_down), 0);
    void *buffer = new_buffer(GPU);
    launch_add(GPU, buffer, 1);
    pthread_detach(start_thread(launch_once_driver_is_gone, buffer));
}

START_TEST(a_thread_that_outlives_the_driver_does_not_spoil_the_exit)
{
    NEED_SIMULATOR();
    struct outcome outcome;
    run_in_child(exit_beside_a_launching_thread, &outcome);
    assert_clean_exit(&outcome);
}
END_TEST

static void use_after_fork(void)
{
    assert_fails(try_launch(GPU, PLAIN_PTX, "add", 2, NULL, 1), ANYDSL_NO_DEVICE, "fork");
}

START_TEST(a_forked_child_gets_an_error_and_never_calls_the_driver)
{
    void *buffer = new_buffer(GPU);
    launch_add(GPU, buffer, 1);
    // A busy thread could take a lock of the sanitizers' allocator with it into the child.
    anydsl_synchronize(GPU);
    struct outcome outcome;
    run_in_child(use_after_fork, &outcome);
    assert_clean_exit(&outcome);
    assert_buffer(GPU, buffer, 1, 1);
}
END_TEST

START_TEST(a_full_gpu_gets_the_pools_memory_back)
{
    NEED_SIMULATOR();
    enum { HALF = 1 << 20 };
    setenv("SIM_CUDA_MEMORY", "2097152", 1);
    capture_errors();
    assert_ok(anydsl_set_pool_limit(GPU, UINT64_MAX));
    anydsl_release(GPU, anydsl_alloc(GPU, HALF));
    ck_assert_ptr_nonnull(anydsl_alloc(GPU, HALF + HALF / 2));
    assert_reports(anydsl_alloc(GPU, HALF), ANYDSL_OUT_OF_MEMORY, "OUT_OF_MEMORY");
}
END_TEST

START_TEST(events_keep_their_precision_after_days)
{
    NEED_SIMULATOR();
    anydsl_sync_event(GPU, new_record(GPU));
    sim_cuda_control()->advance_clock(72 * HOUR_NS);
    // A float of milliseconds since the start would now move in steps of 16 ms.
    const uint64_t before = anydsl_get_nano_time();
    anydsl_event_t start = new_record(GPU);
    anydsl_sync_event(GPU, start);
    sleep_ms(1);
    anydsl_event_t end = new_record(GPU);
    anydsl_sync_event(GPU, end);
    const uint64_t around = anydsl_get_nano_time() - before;
    const uint64_t ns = anydsl_query_ns_event(GPU, start, end);
    ck_assert_msg(ns >= 999000 && ns <= around, "%zu ns within %zu", ns, around);
}
END_TEST

START_TEST(a_trace_keeps_a_kernel_that_the_gpus_clock_puts_before_it)
{
    NEED_SIMULATOR();
    void *buffer = new_buffer(GPU);
    anydsl_sync_event(GPU, new_record(GPU));
    char *kernels = read_whole_file(PLAIN_PTX, NULL);
    assert_ok(anydsl_register_file("kept.ptx", kernels, strlen(kernels)));
    free(kernels);
    enter_scratch_folder();
    sim_cuda_control()->advance_clock(-(HOUR_NS / 3600));
    assert_ok(anydsl_begin_trace("trace.json"));
    assert_ok(try_launch(GPU, "kept.ptx", "add", 2, buffer, 1));
    anydsl_synchronize(GPU);
    assert_ok(anydsl_end_trace());
    char *trace = read_whole_file("trace.json", NULL);
    ck_assert_ptr_nonnull(strstr(trace, "\"add\""));
    free(trace);
}
END_TEST

START_TEST(reversed_events_have_no_time_even_if_the_driver_says_zero)
{
    setenv("SIM_CUDA_SIGNED_TIME", "0", 1);
    anydsl_event_t early = new_record(GPU);
    anydsl_sync_event(GPU, early);
    anydsl_event_t late = new_record(GPU);
    anydsl_sync_event(GPU, late);
    ck_assert_uint_ne(anydsl_query_ns_event(GPU, early, late), UINT64_MAX);
    ck_assert_uint_eq(anydsl_query_ns_event(GPU, late, early), UINT64_MAX);
}
END_TEST

static struct sim_cuda_census use_and_give_back(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        int32_t stream = new_stream(GPU);
        void *buffer = new_buffer(GPU);
        launch_add(stream, buffer, 1);
        anydsl_destroy_event(GPU, new_record(stream));
        anydsl_release(GPU, buffer);
        anydsl_release(GPU, anydsl_alloc_unified(GPU, BUFFER_BYTES));
        anydsl_release_host(GPU, anydsl_alloc_host(GPU, BUFFER_BYTES));
        anydsl_synchronize(stream);
        assert_ok(anydsl_destroy_stream(stream));
    }
    anydsl_synchronize(GPU);
    assert_ok(anydsl_trim_pool(GPU, 0));
    return sim_cuda_control()->census();
}

START_TEST(the_drivers_objects_do_not_pile_up)
{
    NEED_SIMULATOR();
    enum { ROUNDS = 300, SPARE = 64 };
    struct sim_cuda_census left = use_and_give_back(ROUNDS);
    ck_assert_uint_eq(left.allocations, 0);
    ck_assert_uint_lt(left.streams, SPARE);
    ck_assert_uint_lt(left.events, SPARE);
}
END_TEST

void add_device_tests(TCase *topic)
{
    tcase_add_loop_test(topic, a_driver_that_does_not_start_means_no_devices_and_a_reason, 0, 4);
    tcase_add_loop_test(topic, drivers_from_11_8_on_work, 0, 4);
    tcase_add_loop_test(topic, an_nvrtc_too_new_for_the_driver_or_the_gpu_is_not_used, 0, 2);
    tcase_add_test(topic, nodes_are_multiprocessors);
    tcase_add_loop_test(topic, its_comes_with_compute_capability_7, 0, 2);
    tcase_add_test(topic, a_faulting_kernel_loses_its_device_and_no_other);
    tcase_add_loop_test(topic, a_sticky_error_is_a_lost_device_wherever_it_surfaces, 0,
                        sizeof sticky_errors / sizeof *sticky_errors);
    tcase_add_test(topic, cleaning_up_after_the_driver_has_shut_down_is_silent);
    tcase_add_test(topic, a_thread_that_outlives_the_driver_does_not_spoil_the_exit);
    tcase_add_test(topic, a_forked_child_gets_an_error_and_never_calls_the_driver);
    tcase_add_test(topic, a_full_gpu_gets_the_pools_memory_back);
    tcase_add_test(topic, events_keep_their_precision_after_days);
    tcase_add_test(topic, a_trace_keeps_a_kernel_that_the_gpus_clock_puts_before_it);
    tcase_add_test(topic, reversed_events_have_no_time_even_if_the_driver_says_zero);
    tcase_add_test(topic, the_drivers_objects_do_not_pile_up);
}
