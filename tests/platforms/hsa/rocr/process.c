// Traps, memory faults, forks and exits.
#include "platforms/hsa/rocr/suite.h"
#include "support/scratch.h"

#include <unistd.h>

START_TEST(both_gpus_are_the_stand_ins_and_work)
{
    ck_assert_int_eq(anydsl_device_count(ANYDSL_HSA), 3);
    ck_assert_str_eq(anydsl_device_name(GPU), "Stand-in AMD GPU (gfx906)");
    ck_assert_str_eq(anydsl_device_name(OTHER_GPU), "Stand-in AMD GPU (gfx1030)");
    assert_device_works(GPU);
    assert_device_works(OTHER_GPU);
}
END_TEST

START_TEST(trap_or_fault_loses_its_device_only_and_wakes_each_waiter)
{
    static uint32_t pageable;
    const bool traps = _i % 2;
    const char *words = traps ? "stopped a queue" : "memory fault";
    int32_t stream = new_stream(GPU), dependent = new_stream(GPU);
    uint32_t *flag = start_spinning(stream);
    assert_ok(traps ? launch_trap(stream) : launch_put(stream, &pageable, 1));
    assert_ok(anydsl_enqueue_wait(dependent, new_record(stream)));
    anydsl_event_t event = new_record(dependent);
    stop_spinning(flag);

    capture_errors();
    if (_i / 2)
        assert_fails(anydsl_wait_event(event, UINT64_MAX), ANYDSL_DEVICE_LOST, words);
    else
        assert_reports(anydsl_synchronize(stream), ANYDSL_DEVICE_LOST, words);
    assert_fails(launch_put(GPU, NULL, 1), ANYDSL_DEVICE_LOST, words);
    ck_assert_uint_eq(pageable, 0);
    assert_device_works(OTHER_GPU);
}
END_TEST

static void *buffer;
static anydsl_event_t pending;

// The child has none of the GPU's memory, since ROCr keeps that from being inherited.
static void find_gpu_refused(void)
{
    uint32_t items[ITEMS];
    capture_errors();
    assert_reports(anydsl_alloc(GPU, 4), ANYDSL_NO_DEVICE, "fork");
    assert_reports(launch_affine(GPU, buffer, 1, 1), ANYDSL_NO_DEVICE, "fork");
    assert_reports(anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, items, 0, 4), ANYDSL_NO_DEVICE, "fork");
    assert_reports(anydsl_synchronize(GPU), ANYDSL_NO_DEVICE, "fork");
    assert_fails(anydsl_wait_event(pending, UINT64_MAX), ANYDSL_NO_DEVICE, "fork");
    _exit(EXIT_SUCCESS);
}

START_TEST(child_gets_errors_and_its_parents_work_goes_on)
{
    buffer = new_buffer(GPU);
    uint32_t *flag = start_spinning(GPU);
    launch_affine(GPU, buffer, 2, 1);
    pending = new_record(GPU);
    assert_child_passes(find_gpu_refused);
    stop_spinning(flag);
    assert_buffer(GPU, buffer, 2, 1);
}
END_TEST

static void use_gpu(void)
{
    assert_device_works(GPU);
}

START_TEST(child_starts_rocr_where_its_parent_has_not)
{
    anydsl_synchronize(ANYDSL_HOST);
    assert_child_passes(use_gpu);
    use_gpu();
}
END_TEST

static void leave_work_behind(void)
{
    static uint32_t items[ITEMS];
    buffer = new_buffer(GPU);
    for (int i = 0; i < 100; i++) {
        launch_affine(GPU, buffer, 1, 1);
        anydsl_copy_async(GPU, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    }
}

START_TEST(process_exits_with_work_in_flight)
{
    assert_child_passes(leave_work_behind);
}
END_TEST

void add_process_tests(TCase *topic)
{
    tcase_add_test(topic, both_gpus_are_the_stand_ins_and_work);
    tcase_add_loop_test(topic, trap_or_fault_loses_its_device_only_and_wakes_each_waiter, 0, 4);
    tcase_add_test(topic, child_gets_errors_and_its_parents_work_goes_on);
    tcase_add_test(topic, child_starts_rocr_where_its_parent_has_not);
    tcase_add_test(topic, process_exits_with_work_in_flight);
}
