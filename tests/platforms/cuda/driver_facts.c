// What the simulated driver claims about the real one. These tests run on both, and a failure on a
// GPU means that the simulator needs correcting. Where a mistake is made on purpose, the simulator
// must also name the rule.
#include "platforms/cuda/support.h"

static CUcontext context;
static CUstream stream, other;
static CUevent first, second;
static CUdeviceptr data;
static CUfunction add;

#define assert_refused(call, result, rule)                                                         \
    do {                                                                                           \
        assert_result(call, result);                                                               \
        assert_rule(rule);                                                                         \
    } while (0)

static void assert_rule(const char *rule)
{
    if (sim_cuda_control)
        ck_assert_str_eq(sim_cuda_control()->take_violation(), rule);
}

static void expect_violations(void)
{
    if (sim_cuda_control)
        sim_cuda_control()->expect_violations();
}

static void set_up(void)
{
    expect_violations();
    context = push_context(0);
    assert_success(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    assert_success(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    assert_success(cuEventCreate(&first, CU_EVENT_DEFAULT));
    assert_success(cuEventCreate(&second, CU_EVENT_DEFAULT));
    assert_success(cuMemAlloc(&data, BUFFER_BYTES));
    add = plain_function("add");
}

static void tear_down(void)
{
    assert_rule("");
}

START_TEST(nothing_works_before_init)
{
    int count = 0;
    expect_violations();
    assert_refused(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED, "init");
}
END_TEST

static void *allocate_without_context(void *unused)
{
    CUdeviceptr address = 0;
    assert_refused(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT, "context");
    return unused;
}

START_TEST(a_context_is_current_on_one_thread_only)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, allocate_without_context, NULL), 0);
    pthread_join(thread, NULL);
    assert_success(cuCtxPopCurrent(&context));
    assert_refused(cuCtxPopCurrent(&context), CUDA_ERROR_INVALID_CONTEXT, "context");
}
END_TEST

START_TEST(events_and_kernels_belong_to_their_context)
{
    int count = 0;
    float ms = 0;
    assert_success(cuDeviceGetCount(&count));
    if (count < 2)
        SKIP("it needs two GPUs");
    assert_success(cuEventRecord(first, stream));
    push_context(1);
    assert_success(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    assert_refused(cuEventRecord(first, other), CUDA_ERROR_INVALID_HANDLE, "ownership");
    assert_refused(raw_add(add, other, data, 1), CUDA_ERROR_INVALID_HANDLE, "ownership");
    assert_success(cuStreamWaitEvent(other, first, 0));
    assert_success(cuEventCreate(&second, CU_EVENT_DEFAULT));
    assert_success(cuEventRecord(second, other));
    assert_success(cuEventSynchronize(second));
    assert_refused(cuEventElapsedTime(&ms, first, second), CUDA_ERROR_INVALID_HANDLE, "ownership");
}
END_TEST

START_TEST(only_complete_timed_records_have_a_time)
{
    float ms = 0;
    assert_success(cuEventQuery(first));
    assert_success(cuStreamWaitEvent(stream, first, 0));
    assert_refused(cuEventElapsedTime(&ms, first, first), CUDA_ERROR_INVALID_HANDLE, "event time");

    assert_success(cuEventRecord(first, stream));
    int *flag = raw_spin(stream);
    assert_success(cuEventRecord(second, stream));
    assert_result(cuEventQuery(second), CUDA_ERROR_NOT_READY);
    assert_refused(cuEventElapsedTime(&ms, first, second), CUDA_ERROR_NOT_READY, "event time");
    release_spin(flag);
    assert_success(cuEventSynchronize(second));
    assert_success(cuEventElapsedTime(&ms, second, first));
    ck_assert_float_lt(ms, 0);

    assert_success(cuEventCreate(&second, CU_EVENT_DISABLE_TIMING));
    assert_success(cuEventRecord(second, stream));
    assert_success(cuEventSynchronize(second));
    assert_refused(cuEventElapsedTime(&ms, first, second), CUDA_ERROR_INVALID_HANDLE, "event time");
}
END_TEST

START_TEST(a_wait_keeps_the_record_that_it_saw)
{
    CUstream idle = NULL;
    assert_success(cuStreamCreate(&idle, CU_STREAM_NON_BLOCKING));
    int *flag = raw_spin(stream);
    assert_success(cuEventRecord(first, stream));
    assert_success(cuStreamWaitEvent(other, first, 0));
    assert_success(cuEventRecord(second, other));
    assert_success(cuEventRecord(first, idle));
    assert_success(cuEventSynchronize(first));
    assert_success(cuEventDestroy(first));
    assert_success(cuStreamDestroy(stream));
    assert_result(cuEventQuery(second), CUDA_ERROR_NOT_READY);
    release_spin(flag);
    assert_success(cuEventSynchronize(second));
}
END_TEST

static CUresult launch_shape(unsigned blocks_y, unsigned block_x, unsigned block_z, unsigned shared)
{
    static CUfunction nothing;
    if (!nothing)
        nothing = plain_function("nothing");
    return cuLaunchKernel(nothing, 1, blocks_y, 1, block_x, 1, block_z, shared, stream, NULL, NULL);
}

START_TEST(launches_have_limits)
{
    const unsigned usual_shared = 48 * 1024;
    assert_success(launch_shape(65535, 1, 1, 0));
    assert_success(launch_shape(1, 16, 64, usual_shared));
    assert_refused(launch_shape(0, 1, 1, 0), CUDA_ERROR_INVALID_VALUE, "limits");
    assert_refused(launch_shape(65536, 1, 1, 0), CUDA_ERROR_INVALID_VALUE, "limits");
    assert_refused(launch_shape(1, 1, 65, 0), CUDA_ERROR_INVALID_VALUE, "limits");
    assert_refused(launch_shape(1, 32, 64, 0), CUDA_ERROR_INVALID_VALUE, "limits");
    assert_refused(launch_shape(1, 1, 1, usual_shared + 1), CUDA_ERROR_INVALID_VALUE, "limits");
    assert_refused(
        cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20),
        CUDA_ERROR_INVALID_VALUE, "limits");
}
END_TEST

START_TEST(ptx_must_be_valid_and_not_too_new)
{
    CUmodule module = NULL;
    const char *future = ".version 99.0\n.target sm_50\n.address_size 64\n";
    const char *broken = ".version 7.0\n.target sm_50\n.address_size 64\n.entry k { nonsense; }\n";
    assert_result(cuModuleLoadDataEx(&module, future, 0, NULL, NULL),
                  CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    assert_result(cuModuleLoadDataEx(&module, broken, 0, NULL, NULL), CUDA_ERROR_INVALID_PTX);
}
END_TEST

START_TEST(memory_calls_check_their_addresses)
{
    uint32_t items[ITEMS + 1];
    CUdeviceptr address = 0;
    assert_refused(cuMemAlloc(&address, 0), CUDA_ERROR_INVALID_VALUE, "bounds");
    assert_refused(cuMemcpyAsync((CUdeviceptr)items, data, sizeof items, stream),
                   CUDA_ERROR_INVALID_VALUE, "bounds");
    assert_refused(cuMemFree(data + 4), CUDA_ERROR_INVALID_VALUE, "lifetime");
    assert_result(cuMemHostGetDevicePointer(&address, items, 0), CUDA_ERROR_INVALID_VALUE);

    unsigned type = 1;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    assert_success(cuPointerGetAttributes(1, &attribute, (void *[]){&type}, (CUdeviceptr)items));
    ck_assert_uint_eq(type, 0);
}
END_TEST

START_TEST(freeing_waits_for_the_context)
{
    CUdeviceptr unrelated = 0;
    assert_success(cuMemAlloc(&unrelated, 1 << 24));
    for (int i = 0; i < 100; i++)
        assert_success(raw_add(add, stream, data, 1));
    assert_success(cuEventRecord(first, stream));
    assert_success(cuMemFree(unrelated));
    assert_success(cuEventQuery(first));
}
END_TEST

static void count_call(void *counter)
{
    ++*(atomic_int *)counter;
}

START_TEST(a_capture_forbids_unsafe_calls_unless_the_thread_is_relaxed)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUdeviceptr address = 0;
    CUgraph graph = NULL;
    assert_success(cuStreamBeginCapture(other, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    assert_success(cuStreamSynchronize(stream));
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    assert_refused(cuMemAlloc(&address, 1), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "capture");
    assert_result(cuStreamEndCapture(other, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}
END_TEST

START_TEST(the_null_stream_stands_for_the_blocking_streams_too)
{
    CUstream blocking = NULL;
    assert_success(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    int *flag = raw_spin(blocking);
    assert_success(cuEventRecord(first, blocking));
    assert_result(cuStreamQuery(CU_STREAM_LEGACY), CUDA_ERROR_NOT_READY);
    release_spin(flag);
    assert_success(cuStreamSynchronize(CU_STREAM_LEGACY));
    assert_success(cuEventQuery(first));

    flag = raw_spin(stream);
    assert_success(cuStreamQuery(CU_STREAM_LEGACY));
    release_spin(flag);
}
END_TEST

START_TEST(a_record_on_a_new_blocking_stream_follows_the_null_stream)
{
    CUstream blocking = NULL;
    int *flag = raw_spin(CU_STREAM_LEGACY);
    assert_success(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    assert_success(cuEventRecord(first, blocking));
    assert_success(cuEventRecord(second, stream));
    assert_success(cuEventSynchronize(second));
    assert_result(cuEventQuery(first), CUDA_ERROR_NOT_READY);
    release_spin(flag);
    assert_success(cuEventSynchronize(first));
}
END_TEST

START_TEST(the_capture_of_a_blocking_stream_forbids_the_null_stream)
{
    CUstream blocking = NULL;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = NULL;
    assert_success(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    assert_success(cuStreamBeginCapture(blocking, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_result(cuStreamIsCapturing(CU_STREAM_LEGACY, &status),
                  CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    assert_refused(raw_add(add, CU_STREAM_LEGACY, data, 1), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                   "capture");
    assert_result(cuStreamEndCapture(blocking, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}
END_TEST

START_TEST(a_fault_is_sticky_and_skips_host_functions)
{
    atomic_int calls = 0;
    int *flag = raw_spin(stream);
    assert_success(raw_add(add, stream, sizeof(uint32_t), 1));
    assert_success(cuLaunchHostFunc(stream, count_call, &calls));
    assert_success(cuEventRecord(first, stream));
    release_spin(flag);
    assert_result(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_result(cuEventQuery(first), CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_result(cuMemAlloc(&data, 1), CUDA_ERROR_ILLEGAL_ADDRESS);
    ck_assert_int_eq(calls, 0);
}
END_TEST

static void use_driver_after_fork(void)
{
    assert_refused(cuInit(0), CUDA_ERROR_NOT_INITIALIZED, "fork");
}

START_TEST(a_forked_child_cannot_use_the_driver)
{
    expect_violations();
    assert_success(cuInit(0));
    struct outcome outcome;
    run_in_child(use_driver_after_fork, &outcome);
    assert_clean_exit(&outcome);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("CUDA driver");
    TCase *start = add_case(suite, "start");
    tcase_add_test(start, nothing_works_before_init);
    tcase_add_test(start, a_forked_child_cannot_use_the_driver);
    TCase *facts = add_case(suite, "facts");
    tcase_add_checked_fixture(facts, set_up, tear_down);
    tcase_add_test(facts, a_context_is_current_on_one_thread_only);
    tcase_add_test(facts, events_and_kernels_belong_to_their_context);
    tcase_add_test(facts, only_complete_timed_records_have_a_time);
    tcase_add_test(facts, a_wait_keeps_the_record_that_it_saw);
    tcase_add_test(facts, launches_have_limits);
    tcase_add_test(facts, ptx_must_be_valid_and_not_too_new);
    tcase_add_test(facts, memory_calls_check_their_addresses);
    tcase_add_test(facts, freeing_waits_for_the_context);
    tcase_add_test(facts, a_capture_forbids_unsafe_calls_unless_the_thread_is_relaxed);
    tcase_add_test(facts, the_null_stream_stands_for_the_blocking_streams_too);
    tcase_add_test(facts, a_record_on_a_new_blocking_stream_follows_the_null_stream);
    tcase_add_test(facts, the_capture_of_a_blocking_stream_forbids_the_null_stream);
    tcase_add_test(facts, a_fault_is_sticky_and_skips_host_functions);
    return suite;
}
