// The rules that only the simulated driver enforces, since a GPU's answer to breaking them is
// undefined. driver_facts.c breaks the others.
#include "platforms/cuda/support.h"

#include <dlfcn.h>
#include <semaphore.h>

static CUstream stream, other;
static CUevent event;
static CUdeviceptr data;
static CUfunction add;

#define assert_rule(rule) ck_assert_str_eq(sim_cuda_control()->take_violation(), rule)

static void set_up(void)
{
    setenv("SIM_SCHEDULE", "lazy", 1);
    setenv("SIM_CUDA_VERSION", "11080", 1);
    sim_cuda_control()->expect_violations();
    push_context(0);
    assert_success(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    assert_success(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    assert_success(cuEventCreate(&event, CU_EVENT_DEFAULT));
    assert_success(cuMemAlloc(&data, BUFFER_BYTES));
    add = plain_function("add");
}

static void tear_down(void)
{
    assert_rule("");
}

static void call_symbol(const char *name)
{
    int (*function)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, name);
    ck_assert_int_ne(function(), CUDA_SUCCESS);
}

START_TEST(old_new_and_unimplemented_symbols_fail_loudly)
{
    call_symbol("cuMemAlloc");
    assert_rule("old ABI");
    call_symbol("cuGetProcAddress");
    assert_rule("unimplemented");
    call_symbol("cuEventElapsedTime_v2");
    assert_rule("version");
    call_symbol("cuFuncGetParamInfo");
    assert_rule("version");
}
END_TEST

START_TEST(dead_handles_and_memory_are_caught)
{
    assert_success(cuEventDestroy(event));
    cuEventQuery(event);
    assert_rule("handle");
    assert_success(cuStreamDestroy(other));
    cuStreamSynchronize(other);
    assert_rule("handle");
    assert_success(cuMemFree(data));
    cuMemcpyAsync(data, (CUdeviceptr)&other, sizeof other, stream);
    assert_rule("lifetime");
    assert_success(raw_add(add, stream, data, 1));
    assert_result(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
}
END_TEST

START_TEST(streams_race_unless_an_event_orders_them)
{
    assert_success(raw_add(add, stream, data, 1));
    assert_success(cuEventRecord(event, stream));
    assert_success(cuStreamWaitEvent(other, event, 0));
    assert_success(raw_add(add, other, data, 1));
    assert_success(cuStreamSynchronize(other));
    assert_rule("");
    assert_success(raw_add(add, stream, data, 1));
    assert_success(raw_add(add, other, data, 1));
    assert_success(cuCtxSynchronize());
    assert_rule("race");
}
END_TEST

START_TEST(the_null_stream_orders_only_blocking_streams)
{
    CUstream blocking = NULL;
    CUdeviceptr source = 0;
    assert_success(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    assert_success(cuMemAlloc(&source, BUFFER_BYTES));
    for (int racing = 0; racing <= 1; racing++) {
        assert_success(cuMemcpyDtoD(data, source, BUFFER_BYTES));
        assert_success(raw_add(add, racing ? stream : blocking, data, 1));
        assert_success(cuCtxSynchronize());
        assert_rule(racing ? "race" : "");
    }
}
END_TEST

START_TEST(fresh_memory_is_garbage_and_pageable_copies_may_land_late)
{
    uint32_t item = 0;
    assert_success(cuMemcpyAsync((CUdeviceptr)&item, data, sizeof item, stream));
    sleep_ms(GRACE_MS);
    ck_assert_uint_eq(item, 0);
    assert_success(cuStreamSynchronize(stream));
    ck_assert_uint_ne(item, 0);
}
END_TEST

START_TEST(fills_and_rows_keep_to_their_alignment_and_pitches)
{
    cuMemsetD32Async(data + 2, 0, 1, stream);
    assert_rule("alignment");
    cuMemsetD2D32Async(data, 6, 0, 1, 2, stream);
    assert_rule("alignment");
    cuMemsetD16Async(data, 0, BUFFER_BYTES / 2 + 1, stream);
    assert_rule("bounds");
    cuMemsetD8Async((CUdeviceptr)&data, 0, 1, stream);
    assert_rule("ownership");

    static const size_t shapes[][2] = {
        {3, 2}, {8, 1}, {(size_t)INT32_MAX + 1, 2}, {BUFFER_BYTES, 2}};
    for (int i = 0; i < 4; i++) {
        const CUDA_MEMCPY3D rows = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                    .srcDevice = data,
                                    .srcPitch = shapes[i][0],
                                    .srcHeight = shapes[i][1],
                                    .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                    .dstDevice = data + 4,
                                    .dstPitch = 8,
                                    .dstHeight = 2,
                                    .WidthInBytes = 4,
                                    .Height = 2,
                                    .Depth = 2};
        cuMemcpy3DAsync(&rows, stream);
        assert_rule(i < 3 ? "pitch" : "bounds");
    }
}
END_TEST

START_TEST(another_gpus_memory_needs_peer_access)
{
    CUcontext owner = push_context(0);
    CUcontext peer = push_context(1);
    CUdeviceptr own = 0;
    assert_success(cuMemAlloc(&own, BUFFER_BYTES));
    cuMemcpyPeerAsync(own, owner, data, peer, BUFFER_BYTES, NULL);
    assert_rule("ownership");
    cuCtxEnablePeerAccess(peer, 0);
    assert_rule("peer");
    if (_i)
        assert_success(cuCtxEnablePeerAccess(owner, 0));
    assert_success(raw_add(plain_function("add"), NULL, data, 1));
    assert_result(cuCtxSynchronize(), _i ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS);
}
END_TEST

static void call_driver(void *result)
{
    *(CUresult *)result = cuEventQuery(event);
}

START_TEST(host_functions_cannot_call_the_driver)
{
    CUresult result = CUDA_SUCCESS;
    assert_success(cuLaunchHostFunc(stream, call_driver, &result));
    assert_success(cuStreamSynchronize(stream));
    assert_result(result, CUDA_ERROR_NOT_PERMITTED);
    assert_rule("host function");
}
END_TEST

static sem_t arrived, released;

static void block(void *unused)
{
    (void)unused;
    sem_post(&arrived);
    sem_wait(&released);
}

static void unblock(void *unused)
{
    (void)unused;
    sem_post(&released);
}

START_TEST(a_blocked_host_function_starves_the_others)
{
    sem_init(&arrived, 0, 0);
    sem_init(&released, 0, 0);
    setenv("SIM_DEADLOCK_MS", "50", 1);
    assert_success(cuLaunchHostFunc(stream, block, NULL));
    assert_success(cuEventRecord(event, stream));
    assert_result(cuEventQuery(event), CUDA_ERROR_NOT_READY);
    sem_wait(&arrived);
    assert_success(cuLaunchHostFunc(other, unblock, NULL));
    assert_result(cuStreamSynchronize(other), CUDA_ERROR_UNKNOWN);
    assert_rule("deadlock");
}
END_TEST

START_TEST(leaks_are_caught)
{
    CUcontext context = NULL;
    assert_success(cuCtxGetCurrent(&context));
    while (cuCtxPushCurrent(context) == CUDA_SUCCESS)
        continue;
    assert_rule("leak");
    assert_success(cuDevicePrimaryCtxRelease(0));
    assert_rule("leak");
    cuEventQuery(event);
    assert_rule("context");
}
END_TEST

START_TEST(errors_can_be_injected_and_the_driver_shut_down)
{
    sim_cuda_control()->inject_error(0, CUDA_ERROR_ECC_UNCORRECTABLE);
    assert_result(cuStreamSynchronize(stream), CUDA_ERROR_ECC_UNCORRECTABLE);
    sim_cuda_control()->shut_down();
    assert_result(cuMemFree(data), CUDA_ERROR_DEINITIALIZED);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("simulated CUDA driver");
    TCase *rules = add_case(suite, "rules");
    tcase_add_checked_fixture(rules, set_up, tear_down);
    tcase_add_test(rules, old_new_and_unimplemented_symbols_fail_loudly);
    tcase_add_test(rules, dead_handles_and_memory_are_caught);
    tcase_add_test(rules, streams_race_unless_an_event_orders_them);
    tcase_add_test(rules, the_null_stream_orders_only_blocking_streams);
    tcase_add_test(rules, fresh_memory_is_garbage_and_pageable_copies_may_land_late);
    tcase_add_test(rules, fills_and_rows_keep_to_their_alignment_and_pitches);
    tcase_add_loop_test(rules, another_gpus_memory_needs_peer_access, 0, 2);
    tcase_add_test(rules, host_functions_cannot_call_the_driver);
    tcase_add_test(rules, a_blocked_host_function_starves_the_others);
    tcase_add_test(rules, leaks_are_caught);
    tcase_add_test(rules, errors_can_be_injected_and_the_driver_shut_down);
    return suite;
}
