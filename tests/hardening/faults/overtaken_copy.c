// The linker sends the library's calls of `stream_wait` here, which lets another thread come
// between the queueing of a blocking copy and its wait. Its calls of `wait_begin` come here too.
#include "support/scratch.h"
#include "support/work.h"

#include "core/stream/wait.h"

#include <semaphore.h>

__typeof__(stream_wait) __real_stream_wait, __wrap_stream_wait;
__typeof__(wait_begin) __real_wait_begin, __wrap_wait_begin;

static const int32_t device = ANYDSL_DEVICE(ANYDSL_OPENCL, 0);
static void *(*_Atomic overtaker)(void *stream);
static anydsl_status_t told_to_other;

static void *synchronize(void *stream)
{
    anydsl_synchronize(*(int32_t *)stream);
    told_to_other = take_error();
    return NULL;
}

anydsl_status_t __wrap_stream_wait(struct stream *stream, int32_t id, enum wait_kind kind)
{
    void *(*overtake)(void *) = atomic_exchange(&overtaker, NULL);
    if (overtake)
        pthread_join(start_thread(overtake, &id), NULL);
    return __real_stream_wait(stream, id, kind);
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

    overtaker = synchronize;
    assert_reports(anydsl_copy(stream, from, 0, stream, to, 0, BUFFER_BYTES), ANYDSL_KERNEL_FAILED,
                   "failing");
    ck_assert_int_eq(told_to_other, ANYDSL_KERNEL_FAILED);

    anydsl_copy(stream, from, 0, stream, to, 0, BUFFER_BYTES);
    assert_buffer(stream, to, 1, 0);
}
END_TEST

// ---- A copy whose wait is refused ---------------------------------------------------------------

/// A host callback copies from `stream`, which meanwhile comes to wait for that callback.
static struct {
    int32_t stream;
    void *buffer;
    anydsl_event_t end; // Follows the callback that copies.
    sem_t noted, done;
    anydsl_status_t status;
    int finishes;
} cycle;

static const struct platform *real_platform;
static _Thread_local bool is_copier;
static atomic_bool queue_is_closed;

anydsl_status_t __wrap_wait_begin(struct wait *wait)
{
    const anydsl_status_t status = __real_wait_begin(wait);
    if (wait->number != 0 && wait->number == cycle.end)
        sem_post(&cycle.noted);
    return status;
}

static void wait_for_copier(void *unused)
{
    (void)unused;
    anydsl_wait_event(cycle.end, UINT64_MAX);
}

static void *close_cycle(void *unused)
{
    assert_ok(anydsl_enqueue_callback(cycle.stream, wait_for_copier, NULL));
    sem_wait(&cycle.noted);
    return unused;
}

/// Destroying the event breaks the cycle, so the stream goes on to close under the copier.
static anydsl_status_t finish_while_closing(void *queue)
{
    if (is_copier) {
        enum { LONGER_THAN_A_WAITER_SLEEPS_MS = 100 };
        cycle.finishes++;
        anydsl_destroy_event(ANYDSL_HOST, cycle.end);
        assert_ok(anydsl_destroy_stream(cycle.stream));
        sleep_ms(LONGER_THAN_A_WAITER_SLEEPS_MS);
        ck_assert(!queue_is_closed);
    }
    return real_platform->queue_finish(queue);
}

static void note_close(void *queue)
{
    queue_is_closed = true;
    real_platform->queue_close(queue);
}

static void copy_buffer(void *to)
{
    is_copier = true;
    overtaker = close_cycle;
    anydsl_copy(cycle.stream, cycle.buffer, 0, cycle.stream, to, 0, BUFFER_BYTES);
    cycle.status = take_error();
    sem_post(&cycle.done);
}

START_TEST(refused_copy_is_over_when_its_call_returns)
{
    capture_errors();
    sem_init(&cycle.noted, 0, 0);
    sem_init(&cycle.done, 0, 0);
    cycle.stream = new_stream(device);
    cycle.buffer = new_buffer(device);
    static struct platform spy;
    real_platform = open_devices[device]->platform;
    spy = *real_platform;
    spy.queue_finish = finish_while_closing;
    spy.queue_close = note_close;
    open_devices[device]->platform = &spy;

    void *to = anydsl_alloc(device, BUFFER_BYTES);
    const int32_t host = new_stream(ANYDSL_HOST);
    struct gate *gate = gate_close(host);
    assert_ok(anydsl_enqueue_callback(host, copy_buffer, to));
    cycle.end = new_record(host);
    gate_open(gate);
    sem_wait(&cycle.done);
    ck_assert_int_eq(cycle.status, ANYDSL_INVALID_ARGUMENT);
    ck_assert_int_eq(cycle.finishes, 1);
    anydsl_synchronize(device);
    assert_ok(take_error());
    assert_buffer(device, to, 1, 0);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(device))
        skip_program("faults.overtaken_copy", "there is no OpenCL device");
    Suite *suite = suite_create("overtaken_copy");
    TCase *tests = add_case(suite, "copy");
    tcase_add_test(tests, blocking_copy_reports_a_failure_that_another_thread_was_told_of);
    tcase_add_test(tests, refused_copy_is_over_when_its_call_returns);
    return suite;
}
