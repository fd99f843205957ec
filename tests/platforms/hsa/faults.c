// Failures of the GPU, which lose the device, and of single calls, which do not.
#include "platforms/hsa/topics.h"

#include "base/numbers.h"

static void touch_unmapped_memory(int32_t stream)
{
    static uint32_t pageable;
    assert_ok(launch_put(stream, &pageable, 1));
}

static void trap(int32_t stream)
{
    assert_ok(launch_trap(stream));
}

static void kill_queue(int32_t stream)
{
    sim_hsa_inject(SIM_HSA_QUEUE_ERROR);
    assert_ok(launch_put(stream, NULL, 1));
}

static void reset_gpu(int32_t stream)
{
    sim_hsa_inject(SIM_HSA_GPU_RESET);
    assert_ok(launch_put(stream, NULL, 1));
}

static void fail_direct_copy(int32_t stream)
{
    sim_hsa_inject(SIM_HSA_COPY_ERROR);
    anydsl_copy_async(stream, anydsl_alloc(GPU, 4), 0, stream, anydsl_alloc(GPU, 4), 0, 4);
}

static void fail_staged_copy(int32_t stream)
{
    static char pageable[7 * MIB];
    sim_hsa_inject(SIM_HSA_COPY_ERROR);
    anydsl_copy_async(ANYDSL_HOST, pageable, 0, stream, anydsl_alloc(GPU, sizeof pageable), 0,
                      sizeof pageable);
}

static const struct {
    void (*cause)(int32_t stream);
    const char *words;
} faults[] = {
    {touch_unmapped_memory, "memory fault"},
    {trap, "trapped"},
    {kill_queue, "stopped a queue"},
    {reset_gpu, "reset"},
    {fail_direct_copy, "copy"},
    {fail_staged_copy, "copy"},
};

enum { SYNCHRONIZER, DEPENDENT_STREAM, FULL_RING, WAITER_COUNT };

static anydsl_status_t launch_until_refused(int32_t stream)
{
    struct call call;
    call_init_single(&call, VERSION_4, "nothing");
    anydsl_status_t status = ANYDSL_OK;
    while (status == ANYDSL_OK)
        status = anydsl_enqueue_launch(stream, &call.launch);
    return status;
}

START_TEST(fault_loses_its_device_only_and_wakes_each_waiter)
{
    const char *words = faults[_i / WAITER_COUNT].words;
    int32_t stream = new_stream(GPU), dependent = new_stream(GPU);
    sim_hsa_hold(true);
    faults[_i / WAITER_COUNT].cause(stream);
    assert_ok(anydsl_enqueue_wait(dependent, new_record(stream)));
    anydsl_event_t event = new_record(dependent);
    sim_hsa_hold(false);

    capture_errors();
    if (_i % WAITER_COUNT == SYNCHRONIZER)
        assert_reports(anydsl_synchronize(stream), ANYDSL_DEVICE_LOST, words);
    else if (_i % WAITER_COUNT == DEPENDENT_STREAM)
        assert_fails(anydsl_wait_event(event, UINT64_MAX), ANYDSL_DEVICE_LOST, words);
    else
        assert_fails(launch_until_refused(stream), ANYDSL_DEVICE_LOST, words);
    assert_fails(launch_put(GPU, NULL, 1), ANYDSL_DEVICE_LOST, words);
    anydsl_destroy_stream(stream);
    assert_device_works(OTHER_GPU);
}
END_TEST

static const struct {
    const char *function;
    uint32_t successes;
} failing_calls[] = {
    {"hsa_amd_memory_pool_allocate", 0},
    {"hsa_amd_agents_allow_access", 0},
    {"hsa_code_object_reader_create_from_memory", 0},
    {"hsa_executable_create_alt", 0},
    {"hsa_executable_load_agent_code_object", 0},
    {"hsa_executable_freeze", 0},
    {"hsa_executable_get_symbol_by_name", 0},
    {"hsa_executable_symbol_get_info", 2},
};

START_TEST(launch_that_the_driver_refuses_can_be_repeated)
{
    uint32_t *out = anydsl_alloc_host(GPU, sizeof *out);
    anydsl_sync_event(GPU, new_record(GPU));
    sim_hsa_fail_call(failing_calls[_i].function, failing_calls[_i].successes, HSA_STATUS_ERROR);
    assert_fails(launch_put(GPU, out, 1), ANYDSL_DRIVER_ERROR, failing_calls[_i].function);
    assert_ok(launch_put(GPU, out, 2));
    anydsl_synchronize(GPU);
    ck_assert_uint_eq(*out, 2);
    struct sim_hsa_census census = sim_hsa_census();
    ck_assert(census.readers == 1 && census.executables == 1 && census.allocations == 2);
}
END_TEST

START_TEST(copy_that_fails_halfway_is_over_when_the_caller_hears_of_it)
{
    const int64_t size = 9 * MIB;
    void *buffer = anydsl_alloc(GPU, size), *pageable = malloc(size);
    sim_hsa_fail_call("hsa_amd_memory_async_copy", (uint32_t)_i, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    capture_errors();
    assert_reports(anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, pageable, 0, size),
                   ANYDSL_OUT_OF_MEMORY, "hsa_amd_memory_async_copy");
    free(pageable);
    assert_device_works(GPU);
}
END_TEST

START_TEST(copy_ends_when_the_peer_that_makes_it_is_lost)
{
    void *source = new_buffer(OTHER_GPU), *target = anydsl_alloc(GPU, BUFFER_BYTES);
    sim_hsa_inject(SIM_HSA_RESET_IN_COPY);
    capture_errors();
    assert_reports(anydsl_copy(OTHER_GPU, source, 0, GPU, target, 0, BUFFER_BYTES),
                   ANYDSL_DEVICE_LOST, "reset");
    assert_reports(anydsl_synchronize(GPU), ANYDSL_DEVICE_LOST, "made a copy for this one");
}
END_TEST

START_TEST(fill_that_never_returns_holds_up_neither_a_wait_nor_exit)
{
    void *buffer = new_buffer(GPU);
    sim_hsa_inject(SIM_HSA_RESET_IN_COPY);
    assert_ok(anydsl_enqueue_fill(GPU, buffer, 0, BUFFER_BYTES, &(uint32_t){5}, sizeof(uint32_t)));
    capture_errors();
    assert_reports(anydsl_synchronize(GPU), ANYDSL_DEVICE_LOST, "reset");
}
END_TEST

START_TEST(device_opens_once_it_gets_a_queue)
{
    const char *function = _i ? "hsa_queue_create" : "hsa_amd_profiling_set_profiler_enabled";
    sim_hsa_fail_call(function, 0, HSA_STATUS_ERROR);
    int32_t stream = 0;
    assert_fails(anydsl_create_stream(GPU, &stream), ANYDSL_DRIVER_ERROR, function);
    ck_assert_uint_eq(sim_hsa_census().queues, 0);
    assert_device_works(GPU);
}
END_TEST

void add_fault_tests(TCase *topic)
{
    tcase_add_loop_test(topic, fault_loses_its_device_only_and_wakes_each_waiter, 0,
                        COUNT_OF(faults) * WAITER_COUNT);
    tcase_add_loop_test(topic, launch_that_the_driver_refuses_can_be_repeated, 0,
                        COUNT_OF(failing_calls));
    tcase_add_loop_test(topic, copy_that_fails_halfway_is_over_when_the_caller_hears_of_it, 0, 4);
    tcase_add_test(topic, copy_ends_when_the_peer_that_makes_it_is_lost);
    tcase_add_test(topic, fill_that_never_returns_holds_up_neither_a_wait_nor_exit);
    tcase_add_loop_test(topic, device_opens_once_it_gets_a_queue, 0, 2);
}
