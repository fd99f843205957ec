// A plain id beside a program that uses CUDA's NULL stream, as cuBLAS and cudaMemcpy do.
#include "platforms/cuda/support.h"

static CUfunction add;
static CUstream theirs;
static uint32_t *pinned;
static void *buffer;

enum { NULL_STREAM, BLOCKING_STREAM, THEIR_STREAM_COUNT };

/// Leaves the runtime with no work of its own. Simulated work then runs only if it is waited for.
static void set_up(int kind)
{
    setenv("SIM_SCHEDULE", "lazy", 1);
    push_context(0);
    add = plain_function("add");
    if (kind == BLOCKING_STREAM)
        assert_success(cuStreamCreate(&theirs, CU_STREAM_DEFAULT));
    pinned = anydsl_alloc_host(GPU, BUFFER_BYTES);
    fill_with_indices(pinned);
    buffer = new_buffer(GPU);
    launch_affine(GPU, buffer, 1, 0);
    anydsl_synchronize(GPU);
}

static void add_theirs(void *data, unsigned addend)
{
    assert_success(raw_add(add, theirs, (CUdeviceptr)data, addend));
}

START_TEST(their_work_and_ours_take_turns)
{
    set_up(_i);
    launch_affine(GPU, buffer, 2, 0);
    add_theirs(buffer, 1);
    launch_affine(GPU, buffer, 3, 0);
    assert_success(cuMemcpyAsync((CUdeviceptr)pinned, (CUdeviceptr)buffer, BUFFER_BYTES, theirs));
    assert_success(cuStreamSynchronize(theirs));
    assert_items(pinned, 6, 3);
}
END_TEST

static void synchronize(void)
{
    anydsl_synchronize(GPU);
}

static void *synchronize_elsewhere(void *unused)
{
    synchronize();
    return unused;
}

static void synchronize_on_another_thread(void)
{
    pthread_join(start_thread(synchronize_elsewhere, NULL), NULL);
}

static void wait_for_event(void)
{
    anydsl_sync_event(GPU, new_record(GPU));
}

static void copy_on_the_host(void)
{
    uint32_t items[ITEMS];
    anydsl_copy(GPU, pinned, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    assert_items(items, 1, 7);
}

static void copy_to_a_created_stream(void)
{
    const int32_t stream = new_stream(GPU);
    anydsl_copy(GPU, pinned, 0, stream, buffer, 0, BUFFER_BYTES);
    assert_buffer(stream, buffer, 1, 7);
}

static void queue_a_copy_to_a_created_stream(void)
{
    const int32_t stream = new_stream(GPU);
    anydsl_copy_async(GPU, pinned, 0, stream, buffer, 0, BUFFER_BYTES);
    assert_buffer(stream, buffer, 1, 7);
}

static void note_first_item(void *seen)
{
    *(_Atomic uint32_t *)seen = 1 + pinned[0];
}

static void call_back(void)
{
    static _Atomic uint32_t seen;
    assert_ok(anydsl_enqueue_callback(GPU, note_first_item, (void *)&seen));
    while (seen == 0)
        sched_yield();
    ck_assert_uint_eq(seen, 1 + 7);
}

static void (*const waits[])(void) = {
    synchronize,      synchronize_on_another_thread, wait_for_event,
    copy_on_the_host, copy_to_a_created_stream,      queue_a_copy_to_a_created_stream,
    call_back,
};
enum { WAIT_COUNT = sizeof waits / sizeof *waits };

START_TEST(every_wait_covers_their_work_though_we_have_none)
{
    set_up(_i / WAIT_COUNT);
    add_theirs(pinned, 7);
    waits[_i % WAIT_COUNT]();
    assert_items(pinned, 1, 7);
}
END_TEST

static uint64_t pending_bytes(int32_t dev)
{
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_get_pool_stats(dev, &stats));
    return stats.pending_bytes;
}

START_TEST(released_memory_waits_for_their_work)
{
    setenv("ANYDSL_POOL_LIMIT", "1000000", 1); // A memory checker would turn the pool off.
    set_up(_i);
    // Many releases make core drop idle streams from its list.
    for (int i = 0; i < 200; i++) {
        anydsl_release(GPU, buffer);
        ck_assert_ptr_eq(anydsl_alloc(GPU, BUFFER_BYTES), buffer);
    }
    int *flag = raw_spin(theirs);
    add_theirs(buffer, 1);
    add_theirs(pinned, 1);
    anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, BUFFER_BYTES));
    ck_assert_uint_eq(pending_bytes(ANYDSL_HOST), 0);
    anydsl_release(GPU, buffer);
    anydsl_release_host(GPU, pinned);
    ck_assert_uint_ge(pending_bytes(GPU), 2 * (uint64_t)BUFFER_BYTES);
    release_spin(flag);
    anydsl_synchronize(GPU);
    ck_assert_uint_eq(pending_bytes(GPU), 0);
}
END_TEST

START_TEST(created_streams_run_beside_the_null_stream)
{
    set_up(NULL_STREAM);
    const int32_t stream = new_stream(GPU);
    int *flag = raw_spin(NULL);
    launch_affine(stream, buffer, 2, 1);
    assert_buffer(stream, buffer, 2, 1);
    release_spin(flag);

    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(stream, &native));
    flag = raw_spin(native.queue);
    launch_affine(GPU, buffer, 2, 1);
    assert_buffer(GPU, buffer, 4, 3);
    release_spin(flag);
}
END_TEST

START_TEST(waits_and_releases_leave_the_capture_of_a_blocking_stream_alone)
{
    set_up(NULL_STREAM);
    const int32_t stream = new_stream(GPU);
    CUstream captured = NULL;
    CUgraph graph = NULL;
    assert_success(cuStreamCreate(&captured, CU_STREAM_DEFAULT));
    add_theirs(pinned, 7);
    launch_affine(GPU, buffer, 2, 1);
    assert_success(cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL));
    if (_i == 0)
        synchronize();
    else
        wait_for_event();
    assert_items(pinned, 1, 7);
    launch_affine(stream, buffer, 2, 1);
    assert_buffer(stream, buffer, 4, 3);
    anydsl_release(GPU, buffer);
    synchronize();
    ck_assert_uint_eq(pending_bytes(GPU), 0);
    assert_success(cuStreamEndCapture(captured, &graph));
}
END_TEST

START_TEST(a_launch_during_such_a_capture_fails_and_says_what_to_do)
{
    set_up(BLOCKING_STREAM);
    if (sim_cuda_control)
        sim_cuda_control()->expect_violations();
    CUgraph graph = NULL;
    launch_add(GPU, buffer, 1);
    assert_success(cuStreamBeginCapture(theirs, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_fails(try_launch(GPU, PLAIN_PTX, "add", 2, buffer, 1), ANYDSL_DRIVER_ERROR,
                 "anydsl_create_stream");
    assert_result(cuStreamEndCapture(theirs, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    assert_buffer(GPU, buffer, 1, 1);
}
END_TEST

void add_null_stream_tests(TCase *topic)
{
    tcase_add_loop_test(topic, their_work_and_ours_take_turns, 0, THEIR_STREAM_COUNT);
    tcase_add_loop_test(topic, every_wait_covers_their_work_though_we_have_none, 0,
                        THEIR_STREAM_COUNT * WAIT_COUNT);
    tcase_add_loop_test(topic, released_memory_waits_for_their_work, 0, THEIR_STREAM_COUNT);
    tcase_add_test(topic, created_streams_run_beside_the_null_stream);
    tcase_add_loop_test(topic, waits_and_releases_leave_the_capture_of_a_blocking_stream_alone, 0,
                        2);
    tcase_add_test(topic, a_launch_during_such_a_capture_fails_and_says_what_to_do);
}
