// What a forked child can use.
#include "unit/lifecycle/lifecycle.h"

#include <unistd.h>

static int32_t stream;
static void *buffer, *other_buffer;
static anydsl_event_t done, pending;

// A child has the memory of its parent's threads but not their stacks, which a leak checker would
// hold against it.
static void end_child(void)
{
    _exit(EXIT_SUCCESS);
}

static void use_host(void)
{
    assert_device_works(ANYDSL_HOST);
    assert_device_works(stream);
    assert_device_works(new_stream(ANYDSL_HOST));
    assert_ok(anydsl_wait_event(done, UINT64_MAX));
    launch_affine(stream, buffer, 2, 1);
    assert_buffer(stream, buffer, 2, 1);
    anydsl_release(ANYDSL_HOST, buffer);
    anydsl_synchronize(ANYDSL_HOST);
    end_child();
}

static void start_host(void)
{
    stream = new_stream(ANYDSL_HOST);
    assert_device_works(ANYDSL_HOST);
    assert_device_works(stream);
    buffer = new_buffer(ANYDSL_HOST);
    done = new_record(stream);
}

START_TEST(child_uses_the_host_and_what_its_parent_made_there)
{
    start_host();
    assert_child_passes(use_host);
    assert_buffer(stream, buffer, 1, 0);
}
END_TEST

static void find_work_cancelled(void)
{
    assert_items(buffer, 1, 0);
    capture_errors();
    assert_reports(anydsl_synchronize(ANYDSL_HOST), ANYDSL_CANCELLED, "fork");
    assert_reports(anydsl_synchronize(stream), ANYDSL_CANCELLED, "fork");
    assert_fails(anydsl_wait_event(pending, UINT64_MAX), ANYDSL_CANCELLED, "fork");
    anydsl_set_error_handler(NULL, NULL);
    use_host();
}

static void find_copy_refused(void)
{
    uint32_t items[ITEMS];
    assert_fails(anydsl_get_buffer_status(buffer), ANYDSL_CANCELLED, "fork");
    capture_errors();
    assert_reports(anydsl_copy(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES),
                   ANYDSL_CANCELLED, "fork");
    end_child();
}

static void find_new_event_cancelled(void)
{
    assert_fails(anydsl_wait_event(new_record(stream), UINT64_MAX), ANYDSL_CANCELLED, "fork");
    end_child();
}

static void find_device_cancelled(void)
{
    capture_errors();
    assert_reports(anydsl_synchronize(ANYDSL_HOST), ANYDSL_CANCELLED, "fork");
    anydsl_synchronize(ANYDSL_HOST);
    assert_ok(take_error());
    end_child();
}

static void find_failure(void)
{
    capture_errors();
    assert_reports(anydsl_synchronize(stream), ANYDSL_KERNEL_FAILED, "failing");
    end_child();
}

START_TEST(child_is_told_of_a_failure_from_before_the_fork)
{
    start_host();
    launch_failing(stream);
    for (pending = new_record(stream); !anydsl_check_event(stream, pending);)
        sleep_ms(1);
    assert_child_passes(find_failure);
    assert_fails(anydsl_wait_event(pending, 0), ANYDSL_KERNEL_FAILED, "failing");
}
END_TEST

START_TEST(work_in_flight_stays_with_the_parent)
{
    start_host();
    struct gate *gate = gate_close(stream);
    launch_affine(stream, buffer, 5, 5);
    pending = new_record(stream);
    gate_await_arrival(gate);
    assert_child_passes(find_work_cancelled);
    assert_child_passes(find_copy_refused);
    assert_child_passes(find_new_event_cancelled);
    assert_ok(anydsl_destroy_stream(stream));
    assert_child_passes(find_device_cancelled);
    gate_open(gate);
    anydsl_synchronize(ANYDSL_HOST);
    assert_buffer(ANYDSL_HOST, buffer, 5, 5);
}
END_TEST

static void use_opencl(void)
{
    assert_device_works(ANYDSL_OPENCL);
    end_child();
}

START_TEST(child_starts_a_platform_that_its_parent_did_not)
{
    start_host();
    assert_child_passes(use_opencl);
}
END_TEST

static void find_opencl_refused(void)
{
    const int32_t dev = ANYDSL_OPENCL;
    uint32_t items[ITEMS];
    int32_t created;
    capture_errors();
    assert_reports(anydsl_alloc(dev, 4), ANYDSL_NO_DEVICE, "fork");
    assert_reports(launch_affine(dev, other_buffer, 1, 1), ANYDSL_NO_DEVICE, "fork");
    assert_reports(anydsl_copy(dev, other_buffer, 0, ANYDSL_HOST, items, 0, 4), ANYDSL_NO_DEVICE,
                   "fork");
    assert_reports(anydsl_synchronize(dev), ANYDSL_NO_DEVICE, "fork");
    assert_reports(anydsl_sync_event(dev, pending), ANYDSL_NO_DEVICE, "fork");
    assert_reports(anydsl_release(dev, other_buffer), ANYDSL_NO_DEVICE, "fork");
    assert_fails(anydsl_create_stream(dev, &created), ANYDSL_NO_DEVICE, "fork");
    assert_fails(anydsl_wait_event(pending, UINT64_MAX), ANYDSL_NO_DEVICE, "fork");
    assert_fails(anydsl_enqueue_wait(stream, pending), ANYDSL_NO_DEVICE, "fork");
    ck_assert(!anydsl_device_check_feature_support(dev, "event"));
    // ThreadSanitizer takes a new thread for the driver's one whose stack it reuses.
    if (IS_SANITIZED)
        end_child();
    use_host();
}

START_TEST(child_gets_errors_from_a_platform_that_its_parent_started)
{
    start_host();
    other_buffer = new_buffer(ANYDSL_OPENCL);
    launch_churn(ANYDSL_OPENCL, other_buffer, 1);
    anydsl_synchronize(ANYDSL_OPENCL);
    launch_churn(ANYDSL_OPENCL, other_buffer, 100000);
    pending = new_record(ANYDSL_OPENCL);
    assert_child_passes(find_opencl_refused);
    assert_device_works(ANYDSL_OPENCL);
}
END_TEST

static atomic_bool stop;

// Makes no assertion, since Check holds a lock during each that the child would inherit.
static void *keep_busy(void *user)
{
    int32_t dev = *(int32_t *)user, own;
    uint32_t items[ITEMS] = {0};
    while (!stop && anydsl_create_stream(dev, &own) == ANYDSL_OK) {
        void *scratch = anydsl_alloc(dev, BUFFER_BYTES);
        anydsl_copy_async(ANYDSL_HOST, items, 0, own, scratch, 0, BUFFER_BYTES);
        launch_affine(own, scratch, 2, 1);
        anydsl_event_t event = new_record(own);
        anydsl_enqueue_wait(ANYDSL_HOST, event);
        anydsl_release(dev, scratch);
        anydsl_sync_event(own, event);
        anydsl_destroy_event(own, event);
        anydsl_destroy_stream(own);
    }
    return NULL;
}

static void recover_and_use_host(void)
{
    capture_errors();
    anydsl_synchronize(ANYDSL_HOST);
    take_error();
    use_host();
}

START_TEST(fork_under_load_leaves_the_host_usable)
{
    enum { THREADS = 3, FORKS = 100 };
    if (IS_SANITIZED)
        SKIP("a sanitizer's own locks do not survive a fork while threads run");
    int32_t dev = platform_devices[_i];
    start_host();
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(keep_busy, &dev);
    for (int i = 0; i < FORKS; i++)
        assert_child_passes(recover_and_use_host);
    stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
END_TEST

void add_fork_tests(TCase *topic)
{
    tcase_add_test(topic, child_uses_the_host_and_what_its_parent_made_there);
    tcase_add_test(topic, child_is_told_of_a_failure_from_before_the_fork);
    tcase_add_test(topic, work_in_flight_stays_with_the_parent);
    add_opencl_test(topic, child_starts_a_platform_that_its_parent_did_not);
    add_opencl_test(topic, child_gets_errors_from_a_platform_that_its_parent_started);
    add_platform_test(topic, fork_under_load_leaves_the_host_usable);
}
