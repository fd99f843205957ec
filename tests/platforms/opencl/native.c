// The runtime beside a program's own OpenCL calls.
#include "support/scratch.h"
#include "support/work.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <unistd.h>

#define assert_cl(call) ck_assert_int_eq(call, CL_SUCCESS)

static const int32_t dev = ANYDSL_OPENCL;

static anydsl_native_t native_of(int32_t stream)
{
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(stream, &native));
    return native;
}

static cl_command_queue new_queue(cl_command_queue_properties properties)
{
    anydsl_native_t native = native_of(dev);
    cl_int error;
    cl_command_queue queue =
        clCreateCommandQueue(native.context, native.device, properties, &error);
    assert_cl(error);
    return queue;
}

// Holds a queue back inside the driver, until the event that this gives is set.
static cl_event block_queue(cl_command_queue queue)
{
    cl_event event = clCreateUserEvent(native_of(dev).context, NULL);
    assert_cl(clEnqueueBarrierWithWaitList(queue, 1, &event, NULL));
    return event;
}

static void unblock(cl_event event, cl_int state)
{
    assert_cl(clSetUserEventStatus(event, state));
    assert_cl(clReleaseEvent(event));
}

// Were this to fail, every other OpenCL test could be skipping unnoticed.
START_TEST(every_device_of_every_driver_is_listed)
{
    enum { MAX_DRIVERS = 32 };
    cl_platform_id platforms[MAX_DRIVERS];
    cl_uint platform_count = 0, total = 0;
    clGetPlatformIDs(MAX_DRIVERS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_DRIVERS; i++) {
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count);
        total += count;
    }
    ck_assert_int_eq(anydsl_device_count(ANYDSL_OPENCL), total);
    ck_assert_int_eq(anydsl_device_check_feature_support(dev, "event"), total > 0);
}
END_TEST

// A buffer is a `cl_mem`, except on 2.x devices.
static bool buffers_are_svm(void)
{
    char version[256] = "";
    assert_cl(
        clGetDeviceInfo(native_of(dev).device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    return strstr(version, "OpenCL 2.") == version;
}

START_TEST(own_commands_run_in_order_with_the_streams)
{
    if (buffers_are_svm())
        SKIP("this device's buffers are SVM");
    int32_t stream = new_stream(dev);
    uint32_t seen[ITEMS], items[ITEMS];
    fill_with_indices(items);
    void *buffer = new_buffer(dev);
    struct gate *gate = gate_close(stream);
    launch_affine(stream, buffer, 2, 1);
    gate_open_soon(gate);
    cl_command_queue queue = native_of(stream).queue;
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BUFFER_BYTES, seen, 0, NULL, NULL));
    assert_cl(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BUFFER_BYTES, items, 0, NULL, NULL));
    launch_affine(stream, buffer, 3, 0);
    assert_buffer(stream, buffer, 3, 0);
    assert_items(seen, 2, 1);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(events_waits_and_releases_cover_own_commands)
{
    cl_command_queue queue = new_queue(_i ? CL_QUEUE_PROFILING_ENABLE : 0);
    int32_t stream, follower = new_stream(dev);
    assert_ok(anydsl_wrap_stream(dev, queue, &stream));
    ck_assert_ptr_eq(native_of(stream).queue, queue);
    assert_device_works(stream);
    anydsl_event_t start = new_record(stream);
    anydsl_synchronize(stream);

    void *buffer = anydsl_alloc(dev, BUFFER_BYTES);
    cl_event block = block_queue(queue);
    anydsl_release(dev, buffer);
    anydsl_event_t end = new_record(stream);
    assert_ok(anydsl_enqueue_wait(follower, end));
    anydsl_event_t followed = new_record(follower);
    ck_assert_int_eq(anydsl_wait_event(followed, GRACE_NS), ANYDSL_TIMEOUT);
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_get_pool_stats(dev, &stats));
    ck_assert_uint_ge(stats.pending_bytes, BUFFER_BYTES);

    unblock(block, CL_COMPLETE);
    assert_ok(anydsl_wait_event(followed, UINT64_MAX));
    uint64_t elapsed_ns = anydsl_query_ns_event(dev, start, end);
    ck_assert(elapsed_ns >= GRACE_NS / 2 && elapsed_ns != UINT64_MAX);
    assert_ok(anydsl_destroy_stream(stream));
    assert_cl(clFinish(queue));
    assert_cl(clReleaseCommandQueue(queue));
}
END_TEST

static cl_command_queue taken_queue;

static void take_queue(void *stream)
{
    taken_queue = native_of(*(int32_t *)stream).queue;
}

START_TEST(a_streams_queue_has_profiling_and_stays_the_same)
{
    enum { WHILE_IDLE, BEHIND_A_CALLBACK, IN_A_CALLBACK };
    int32_t stream = new_stream(dev);
    if (_i == BEHIND_A_CALLBACK)
        gate_open_soon(gate_close(stream));
    if (_i == IN_A_CALLBACK)
        assert_ok(anydsl_enqueue_callback(stream, take_queue, &stream));
    else
        take_queue(&stream);
    assert_device_works(stream);
    ck_assert_ptr_eq(native_of(stream).queue, taken_queue);
    cl_command_queue_properties properties = 0;
    assert_cl(clGetCommandQueueInfo(taken_queue, CL_QUEUE_PROPERTIES, sizeof properties,
                                    &properties, NULL));
    ck_assert(properties & CL_QUEUE_PROFILING_ENABLE);
}
END_TEST

START_TEST(the_first_event_of_a_stream_is_timed_after_its_earlier_work)
{
    const int32_t origin = new_stream(dev), follower = new_stream(dev);
    void *buffer = new_buffer(dev);
    const anydsl_event_t start = new_record(origin);
    assert_ok(anydsl_wait_event(start, UINT64_MAX));
    cl_event block = block_queue(native_of(origin).queue);
    assert_ok(anydsl_enqueue_wait(follower, new_record(origin)));
    launch_affine(follower, buffer, 2, 1);
    const anydsl_event_t end = new_record(follower);
    launch_affine(follower, buffer, 3, 0);
    ck_assert_int_eq(anydsl_wait_event(end, GRACE_NS), ANYDSL_TIMEOUT);
    unblock(block, CL_COMPLETE);
    assert_buffer(follower, buffer, 6, 3);
    const uint64_t elapsed_ns = anydsl_query_ns_event(dev, start, end);
    ck_assert(elapsed_ns >= GRACE_NS / 2 && elapsed_ns != UINT64_MAX);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(unsuitable_queues_are_refused)
{
    int32_t stream;
    cl_device_id device = native_of(dev).device;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue foreign = clCreateCommandQueue(context, device, 0, NULL);
    ck_assert_ptr_nonnull(foreign);
    assert_fails(anydsl_wrap_stream(dev, foreign, &stream), ANYDSL_INVALID_ARGUMENT, "context");
    assert_cl(clReleaseCommandQueue(foreign));
    assert_cl(clReleaseContext(context));

    cl_command_queue unordered = clCreateCommandQueue(native_of(dev).context, device,
                                                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!unordered)
        SKIP("the device has no out-of-order queues");
    assert_fails(anydsl_wrap_stream(dev, unordered, &stream), ANYDSL_INVALID_ARGUMENT, "order");
    assert_cl(clReleaseCommandQueue(unordered));
    assert_device_works(dev);
}
END_TEST

static atomic_bool is_about_to_wait;

static void *fail_during_the_wait(void *block)
{
    while (!is_about_to_wait)
        sleep_ms(1);
    await_blocked(getpid());
    unblock(block, CL_OUT_OF_RESOURCES);
    return NULL;
}

// PoCL fails what follows a failed command, but `clFinish` and callbacks tell nothing of it.
static bool passes_failures_on(void)
{
    char version[256] = "";
    assert_cl(
        clGetDeviceInfo(native_of(dev).device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    return strstr(version, "PoCL") != NULL;
}

START_TEST(real_failure_reaches_whoever_waits)
{
    if (!passes_failures_on())
        SKIP("what a failed command does to later ones is up to each driver");
    int32_t stream = new_stream(dev);
    cl_event block = clCreateUserEvent(native_of(dev).context, NULL), kept;
    // PoCL 3.1 uses a failed command's event after freeing it, unless someone holds it.
    assert_cl(clEnqueueBarrierWithWaitList(native_of(stream).queue, 1, &block, &kept));
    anydsl_event_t event = new_record(stream);
    pthread_t thread = start_thread(fail_during_the_wait, block);
    capture_errors();
    is_about_to_wait = true;
    if (_i)
        assert_reports(anydsl_synchronize(stream), ANYDSL_DEVICE_LOST, "lost");
    else
        assert_reports(anydsl_sync_event(stream, event), ANYDSL_DEVICE_LOST, "lost");
    pthread_join(thread, NULL);
}
END_TEST

START_TEST(real_failure_reaches_a_stream_that_waits)
{
    enum { THEN_SYNCHRONIZE, THEN_RECORD, BEFORE_THE_WAIT };
    if (!passes_failures_on())
        SKIP("what a failed command does to later ones is up to each driver");
    int32_t origin = new_stream(dev), follower = new_stream(dev);
    cl_event block = clCreateUserEvent(native_of(dev).context, NULL), kept;
    assert_cl(clEnqueueBarrierWithWaitList(native_of(origin).queue, 1, &block, &kept));
    anydsl_event_t event = new_record(origin);
    if (_i != BEFORE_THE_WAIT)
        assert_ok(anydsl_enqueue_wait(follower, event));
    unblock(block, CL_OUT_OF_RESOURCES);
    capture_errors();
    if (_i == BEFORE_THE_WAIT)
        assert_fails(anydsl_enqueue_wait(follower, event), ANYDSL_DEVICE_LOST, "lost");
    else if (_i == THEN_RECORD)
        assert_fails(anydsl_wait_event(new_record(follower), UINT64_MAX), ANYDSL_DEVICE_LOST,
                     "lost");
    assert_reports(anydsl_synchronize(follower), ANYDSL_DEVICE_LOST, "lost");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("native OpenCL");
    TCase *topic = add_case(suite, "native");
    tcase_add_test(topic, every_device_of_every_driver_is_listed);
    if (!device_is_usable(dev)) {
        print_skip("native", "there is no OpenCL device");
        return suite;
    }
    tcase_add_test(topic, own_commands_run_in_order_with_the_streams);
    tcase_add_loop_test(topic, events_waits_and_releases_cover_own_commands, 0, 2);
    tcase_add_loop_test(topic, a_streams_queue_has_profiling_and_stays_the_same, 0, 3);
    tcase_add_test(topic, the_first_event_of_a_stream_is_timed_after_its_earlier_work);
    tcase_add_test(topic, unsuitable_queues_are_refused);
    tcase_add_loop_test(topic, real_failure_reaches_whoever_waits, 0, 2);
    tcase_add_loop_test(topic, real_failure_reaches_a_stream_that_waits, 0, 3);
    return suite;
}
