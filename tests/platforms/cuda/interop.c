// The runtime beside another user of the driver.
#include "platforms/cuda/support.h"

#include <stdio.h>

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    assert_success(cuCtxGetCurrent(&context));
    return context;
}

START_TEST(a_thread_keeps_its_context_or_its_lack_of_one)
{
    assert_device_works(GPU);
    ck_assert_ptr_null(current_context());
    CUcontext own = push_context(anydsl_device_count(ANYDSL_CUDA) - 1);
    assert_device_works(GPU);
    ck_assert_int_ne(try_launch(GPU, PLAIN_PTX, "absent", 1, NULL, 0), ANYDSL_OK);
    ck_assert_ptr_eq(current_context(), own);
    assert_success(cuCtxPopCurrent(&own));
    ck_assert_ptr_null(current_context());
}
END_TEST

START_TEST(the_primary_context_outlives_another_librarys_release)
{
    CUcontext context = push_context(0);
    void *buffer = new_buffer(GPU);
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(GPU, &native));
    ck_assert(native.context == context && native.device == NULL);
    assert_success(cuCtxPopCurrent(&context));
    assert_success(cuDevicePrimaryCtxRelease(0));
    launch_add(GPU, buffer, 3);
    assert_buffer(GPU, buffer, 1, 3);
}
END_TEST

START_TEST(foreign_and_interior_pointers_work_within_their_range)
{
    capture_errors();
    push_context(0);
    CUdeviceptr address = 0;
    const size_t size = 2 * (size_t)BUFFER_BYTES;
    assert_success(_i ? cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL)
                      : cuMemAlloc(&address, size));
    char *inside = (char *)address + BUFFER_BYTES;
    uint32_t items[ITEMS];
    fill_with_indices(items);
    anydsl_copy(ANYDSL_HOST, items, 0, GPU, inside, 0, BUFFER_BYTES);
    launch_add(GPU, inside, 7);
    assert_buffer(GPU, inside, 1, 7);

    assert_reports(anydsl_copy(ANYDSL_HOST, items, 0, GPU, inside, 1, BUFFER_BYTES),
                   ANYDSL_INVALID_ARGUMENT, "do not fit");
    assert_reports(anydsl_copy(GPU, (void *)sizeof items, 0, ANYDSL_HOST, items, 0, 1),
                   ANYDSL_INVALID_ARGUMENT, "unknown to the CUDA driver");
    assert_reports(anydsl_release(GPU, (void *)address), ANYDSL_INVALID_HANDLE, "anydsl_release");
    const anydsl_region_t even = {GPU, inside, 0, 8, 0}, odd = {GPU, inside, 4, 8, 0};
    assert_fails(anydsl_enqueue_copy_3d(&even, &odd, (int64_t[]){4, ITEMS / 2 + 1, 1}),
                 ANYDSL_INVALID_ARGUMENT, "do not fit");
    assert_fails(anydsl_enqueue_fill(GPU, inside, 8, BUFFER_BYTES, items, 8),
                 ANYDSL_INVALID_ARGUMENT, "do not fit");
    assert_buffer(GPU, inside, 1, 7);

    assert_ok(anydsl_enqueue_fill(GPU, inside, 0, BUFFER_BYTES, (uint32_t[]){5, 6}, 8));
    assert_ok(anydsl_enqueue_copy_3d(&even, &odd, (int64_t[]){4, ITEMS / 2, 1}));
    assert_buffer(GPU, inside, 0, 5);
}
END_TEST

START_TEST(memory_that_another_library_pinned_has_a_device_pointer)
{
    capture_errors();
    push_context(0);
    void *pinned = NULL;
    assert_success(cuMemHostAlloc(&pinned, BUFFER_BYTES, CU_MEMHOSTALLOC_DEVICEMAP));
    fill_with_indices(pinned);
    launch_add(GPU, anydsl_get_device_ptr(GPU, pinned), 4);
    anydsl_synchronize(GPU);
    assert_items(pinned, 1, 4);
    assert_reports(anydsl_get_device_ptr(GPU, &pinned), ANYDSL_INVALID_ARGUMENT, "not pinned");
}
END_TEST

START_TEST(raw_work_and_ours_take_turns_on_one_stream)
{
    push_context(0);
    CUfunction add = plain_function("add");
    void *buffer = new_buffer(GPU);
    anydsl_native_t native = {.queue = CU_STREAM_LEGACY};
    int32_t stream = 0;
    if (_i == 0) {
        stream = new_stream(GPU);
        assert_ok(anydsl_get_native_handles(stream, &native));
    } else {
        if (_i == 1)
            assert_success(cuStreamCreate((CUstream *)&native.queue, CU_STREAM_DEFAULT));
        assert_ok(anydsl_wrap_stream(GPU, native.queue, &stream));
    }
    launch_affine(stream, buffer, 2, 0);
    assert_success(raw_add(add, native.queue, (CUdeviceptr)buffer, 1));
    launch_affine(stream, buffer, 3, 0);
    assert_buffer(stream, buffer, 6, 3);

    // Raw work that comes last counts too.
    assert_success(raw_add(add, native.queue, (CUdeviceptr)buffer, 1));
    anydsl_synchronize(stream);
    assert_buffer(GPU, buffer, 6, 4);
    assert_ok(anydsl_destroy_stream(stream));
    if (_i > 0)
        assert_success(cuStreamSynchronize(native.queue));
}
END_TEST

START_TEST(streams_of_a_thread_or_another_context_cannot_be_wrapped)
{
    int32_t stream = 0;
    assert_fails(anydsl_wrap_stream(GPU, CU_STREAM_PER_THREAD, &stream), ANYDSL_INVALID_ARGUMENT,
                 "CU_STREAM_PER_THREAD");
    if (anydsl_device_count(ANYDSL_CUDA) < 2)
        SKIP("it needs two GPUs");
    CUstream foreign = NULL;
    push_context(1);
    assert_success(cuStreamCreate(&foreign, CU_STREAM_NON_BLOCKING));
    assert_fails(anydsl_wrap_stream(GPU, foreign, &stream), ANYDSL_INVALID_ARGUMENT, "context");
}
END_TEST

START_TEST(waiting_for_a_running_kernel_blocks_neither_the_caller_nor_other_streams)
{
    push_context(0);
    int32_t busy = new_stream(GPU), waiter = new_stream(GPU), idle = new_stream(GPU);
    void *buffer = new_buffer(GPU);
    launch_add(GPU, buffer, 1);
    anydsl_synchronize(GPU);
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(busy, &native));
    int *flag = raw_spin(native.queue);
    assert_ok(anydsl_enqueue_wait(waiter, new_record(busy)));
    launch_add(waiter, buffer, 1);
    // This returns only once the driver has all the stream's work, so the wait is the driver's own.
    assert_ok(anydsl_get_native_handles(waiter, &native));
    anydsl_event_t done = new_record(waiter);
    anydsl_sync_event(idle, new_record(idle));
    assert_fails(anydsl_wait_event(done, GRACE_MS * UINT64_C(1000000)), ANYDSL_TIMEOUT, "");
    release_spin(flag);
    assert_buffer(waiter, buffer, 1, 2);
}
END_TEST

START_TEST(gpus_copy_to_each_other_with_or_without_peer_access)
{
    enum { IMPOSSIBLE, POSSIBLE, ALREADY_ENABLED };
    setenv("SIM_CUDA_PEERS", _i == IMPOSSIBLE ? "0" : "1", 1);
    if (anydsl_device_count(ANYDSL_CUDA) < 2)
        SKIP("it needs two GPUs");
    if (_i == ALREADY_ENABLED) {
        CUcontext first = push_context(0);
        push_context(1);
        cuCtxEnablePeerAccess(first, 0);
    }
    void *from = new_buffer(GPU);
    void *to = anydsl_alloc(SECOND_GPU, BUFFER_BYTES);
    launch_add(GPU, from, 9);
    anydsl_copy_async(GPU, from, 0, SECOND_GPU, to, 0, BUFFER_BYTES);
    launch_add(SECOND_GPU, to, 1);
    assert_buffer(SECOND_GPU, to, 1, 10);
    if (sim_cuda_control)
        ck_assert_int_eq(sim_cuda_control()->census().peer_links > 0, _i != IMPOSSIBLE);
}
END_TEST

START_TEST(a_kernel_uses_another_gpus_buffer_or_is_refused)
{
    setenv("SIM_CUDA_PEERS", _i ? "1" : "0", 1);
    if (anydsl_device_count(ANYDSL_CUDA) < 2)
        SKIP("it needs two GPUs");
    int possible = 0;
    assert_success(cuDeviceCanAccessPeer(&possible, 1, 0));
    void *buffer = new_buffer(GPU);
    if (possible)
        launch_add(SECOND_GPU, buffer, 1);
    else
        assert_fails(try_launch(SECOND_GPU, PLAIN_PTX, "add", 2, buffer, 1),
                     ANYDSL_INVALID_ARGUMENT, "cannot reach");
    anydsl_synchronize(SECOND_GPU);
    assert_buffer(GPU, buffer, 1, possible ? 1 : 0);
}
END_TEST

/// As for a kernel from OpenCL C, whose launch copies the struct to the GPU.
static void launch_with_a_struct_for_a_pointer(void)
{
    static const char lines[] = "// kernel 0 0 0 1 add\n// parameter 2 8 8 1 4 0 data\n"
                                "// parameter 1 4 8 1 4 0 addend\n";
    char *plain = read_whole_file(PLAIN_PTX, NULL);
    char text[4096];
    snprintf(text, sizeof text, "%s\n%s// anydsl signatures 1 %010zu\n", plain, lines,
             strlen(lines));
    free(plain);
    assert_ok(anydsl_register_file("signed.ptx", text, strlen(text)));
    uint32_t words[4] = {0};
    struct call call;
    call_init_single(&call, "signed.ptx", "add");
    call_add_struct(&call, words, sizeof words, sizeof *words);
    call_add_u32(&call, 1);
    assert_ok(anydsl_enqueue_launch(GPU, &call.launch));
}

START_TEST(another_librarys_graph_capture_and_our_work_leave_each_other_alone)
{
    push_context(0);
    CUstream theirs = NULL;
    assert_success(cuStreamCreate(&theirs, CU_STREAM_NON_BLOCKING));
    assert_success(cuStreamBeginCapture(theirs, CU_STREAM_CAPTURE_MODE_GLOBAL));
    setenv("ANYDSL_POOL_LIMIT", "0", 1);
    assert_device_works(GPU);
    launch_with_a_struct_for_a_pointer();
    anydsl_release(GPU, anydsl_alloc_host(GPU, BUFFER_BYTES));
    int32_t host = new_stream(ANYDSL_HOST);
    anydsl_event_t start = new_record(GPU), end = new_record(GPU);
    assert_ok(anydsl_enqueue_wait(host, end));
    anydsl_synchronize(host);
    ck_assert_uint_ne(anydsl_query_ns_event(GPU, start, end), UINT64_MAX);

    CUgraph graph = NULL;
    assert_success(cuStreamEndCapture(theirs, &graph));
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    ck_assert_int_eq(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}
END_TEST

void add_interop_tests(TCase *topic)
{
    tcase_add_test(topic, a_thread_keeps_its_context_or_its_lack_of_one);
    tcase_add_test(topic, the_primary_context_outlives_another_librarys_release);
    tcase_add_loop_test(topic, foreign_and_interior_pointers_work_within_their_range, 0, 2);
    tcase_add_test(topic, memory_that_another_library_pinned_has_a_device_pointer);
    tcase_add_loop_test(topic, raw_work_and_ours_take_turns_on_one_stream, 0, 3);
    tcase_add_test(topic, streams_of_a_thread_or_another_context_cannot_be_wrapped);
    tcase_add_test(topic, waiting_for_a_running_kernel_blocks_neither_the_caller_nor_other_streams);
    tcase_add_loop_test(topic, gpus_copy_to_each_other_with_or_without_peer_access, 0, 3);
    tcase_add_loop_test(topic, a_kernel_uses_another_gpus_buffer_or_is_refused, 0, 2);
    tcase_add_test(topic, another_librarys_graph_capture_and_our_work_leave_each_other_alone);
}
