// The linker sends the library's calls of `stream_synchronize` here, which lets another thread come
// between the queueing of a blocking copy and its wait.
#include "support/scratch.h"
#include "support/work.h"

#include "core/stream.h"

__typeof__(stream_synchronize) __real_stream_synchronize, __wrap_stream_synchronize;

static const int32_t device = ANYDSL_DEVICE(ANYDSL_OPENCL, 0);
static atomic_bool overtakes;
static anydsl_status_t told_to_other;

static void *synchronize(void *stream)
{
    anydsl_synchronize(*(int32_t *)stream);
    told_to_other = take_error();
    return NULL;
}

anydsl_status_t __wrap_stream_synchronize(struct stream *stream, int32_t id)
{
    if (atomic_exchange(&overtakes, false))
        pthread_join(start_thread(synchronize, &id), NULL);
    return __real_stream_synchronize(stream, id);
}

START_TEST(blocking_copy_reports_a_failure_that_another_thread_was_told_of)
{
    capture_errors();
    const int32_t stream = new_stream(device);
    const int32_t failed = new_stream(ANYDSL_HOST);
    void *from = new_buffer(device);
    void *to = anydsl_alloc(device, BUFFER_BYTES);
    launch_failing(failed);
    assert_ok(anydsl_enqueue_wait(stream, new_record(failed)));

    overtakes = true;
    assert_reports(anydsl_copy(stream, from, 0, stream, to, 0, BUFFER_BYTES), ANYDSL_CANCELLED,
                   "may not have been made");
    ck_assert_int_eq(told_to_other, ANYDSL_KERNEL_FAILED);

    anydsl_copy(stream, from, 0, stream, to, 0, BUFFER_BYTES);
    assert_buffer(stream, to, 1, 0);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(device))
        skip_program("faults.overtaken_copy", "there is no OpenCL device");
    Suite *suite = suite_create("overtaken_copy");
    tcase_add_test(add_case(suite, "copy"),
                   blocking_copy_reports_a_failure_that_another_thread_was_told_of);
    return suite;
}
