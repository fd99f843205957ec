// Times of events, against the host's clock. Every bound comes from readings of that clock around
// the event, so a slow machine only widens it.
#include "conformance/conformance.h"

#include <time.h>

// For a device's clock that ticks coarsely, or runs at a slightly different rate.
enum { SLACK_NS = 500000 };

// An event that happened between two readings of the host's clock.
struct bracketed {
    anydsl_event_t event;
    uint64_t before_ns, after_ns, time_ns, error_ns;
};

static struct bracketed record_bracketed(int32_t dev)
{
    struct bracketed result = {.event = anydsl_create_event(dev)};
    result.before_ns = anydsl_get_nano_time();
    anydsl_record_event(dev, result.event);
    anydsl_sync_event(dev, result.event);
    result.after_ns = anydsl_get_nano_time();
    assert_ok(anydsl_get_event_time(result.event, &result.time_ns, &result.error_ns));
    return result;
}

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

START_TEST(host_clock_is_monotonic_time)
{
    uint64_t before_ns = monotonic_ns();
    uint64_t nano = anydsl_get_nano_time(), micro = anydsl_get_micro_time();
    uint64_t after_ns = monotonic_ns();
    ck_assert(before_ns <= nano && nano <= after_ns);
    ck_assert(before_ns / 1000 <= micro && micro <= after_ns / 1000);
}
END_TEST

START_TEST(event_maps_to_the_host_clock_within_its_stated_error)
{
    for (int i = 0; i < 5; i++) {
        struct bracketed stamp = record_bracketed(device_at(_i));
        ck_assert_uint_ge(stamp.time_ns + stamp.error_ns + SLACK_NS, stamp.before_ns);
        ck_assert_uint_le(stamp.time_ns, stamp.after_ns + stamp.error_ns + SLACK_NS);
        sleep_ms(2);
    }
}
END_TEST

START_TEST(time_is_that_of_completion)
{
    int32_t dev = device_at(_i);
    uint64_t time_ns, error_ns, again_ns;
    struct gate *gate = gate_close(dev);
    anydsl_event_t event = new_record(dev);
    assert_fails(anydsl_get_event_time(event, &time_ns, NULL), ANYDSL_TIMEOUT, "event");
    sleep_ms(GRACE_MS);
    uint64_t opened_ns = anydsl_get_nano_time();
    gate_open(gate);
    anydsl_synchronize(dev);
    uint64_t done_ns = anydsl_get_nano_time();
    sleep_ms(GRACE_MS);

    assert_ok(anydsl_get_event_time(event, &time_ns, &error_ns));
    ck_assert_uint_ge(time_ns + error_ns + SLACK_NS, opened_ns);
    ck_assert_uint_le(time_ns, done_ns + error_ns + SLACK_NS);
    assert_ok(anydsl_get_event_time(event, &again_ns, NULL));
    ck_assert_uint_eq(again_ns, time_ns);
    assert_fails(anydsl_get_event_time(event, NULL, NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
}
END_TEST

START_TEST(queries_span_devices)
{
    struct pair pair = pair_at(_i);
    struct bracketed start = record_bracketed(pair.from), end;
    uint64_t margin_ns;
    // Each time may be off by its error, and times within their errors of each other have no order.
    do {
        sleep_ms(GRACE_MS);
        end = record_bracketed(pair.to);
        margin_ns = start.error_ns + end.error_ns + SLACK_NS;
    } while (end.before_ns - start.after_ns <= 2 * margin_ns);

    uint64_t elapsed_ns = anydsl_query_ns_event(pair.from, start.event, end.event);
    ck_assert_uint_ge(elapsed_ns, end.before_ns - start.after_ns - margin_ns);
    ck_assert_uint_le(elapsed_ns, end.after_ns - start.before_ns + margin_ns);
    ck_assert_uint_eq(anydsl_query_us_event(pair.from, start.event, end.event), elapsed_ns / 1000);
    ck_assert_uint_eq(anydsl_query_ns_event(pair.to, end.event, start.event), UINT64_MAX);
}
END_TEST

// The two events are microseconds apart, which is less than the error of the mapping may be.
START_TEST(event_after_a_wait_is_not_before_what_it_waited_for)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    for (int i = 0; i < 20; i++) {
        anydsl_event_t start = new_record(from);
        assert_ok(anydsl_enqueue_wait(to, start));
        anydsl_event_t end = new_record(to);
        anydsl_sync_event(to, end);
        ck_assert_uint_ne(anydsl_query_ns_event(from, start, end), UINT64_MAX);
    }
}
END_TEST

// Nothing waits for the start, so a driver that gets it late would lose the sleep.
START_TEST(duration_includes_idle_time)
{
    int32_t dev = device_at(_i);
    uint64_t longest_ns = 0;
    // A driver's thread may get to the start late on a busy machine, but not every time.
    for (int attempt = 0; attempt < 50 && longest_ns < GRACE_NS / 2; attempt++) {
        anydsl_event_t start = new_record(dev);
        sleep_ms(GRACE_MS);
        anydsl_event_t end = new_record(dev);
        anydsl_sync_event(dev, end);
        longest_ns = anydsl_query_ns_event(dev, start, end);
        ck_assert_uint_ne(longest_ns, UINT64_MAX);
    }
    ck_assert_uint_ge(longest_ns, GRACE_NS / 2);
}
END_TEST

START_TEST(kernel_duration_lies_within_the_host_time_around_it)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    launch_churn(dev, buffer, 1);
    uint64_t before_ns = anydsl_get_nano_time();
    anydsl_event_t start = new_record(dev);
    launch_churn(dev, buffer, 2000);
    anydsl_event_t end = new_record(dev);
    anydsl_sync_event(dev, end);
    uint64_t around_ns = anydsl_get_nano_time() - before_ns;
    uint64_t elapsed_ns = anydsl_query_ns_event(dev, start, end);
    ck_assert_uint_gt(elapsed_ns, 0);
    ck_assert_uint_le(elapsed_ns, around_ns + SLACK_NS);
    anydsl_release(dev, buffer);
}
END_TEST

static uint64_t kernel_time_after_launch(int32_t dev)
{
    void *buffer = new_buffer(dev);
    launch_churn(dev, buffer, 2000);
    anydsl_synchronize(dev);
    anydsl_release(dev, buffer);
    return anydsl_get_kernel_time();
}

START_TEST(profile_sums_kernel_time)
{
    setenv("ANYDSL_PROFILE", "FuLl", 1);
    int32_t dev = device_at(_i);
    uint64_t before_us = anydsl_get_micro_time();
    ck_assert_uint_eq(anydsl_get_kernel_time(), 0);
    uint64_t first_us = kernel_time_after_launch(dev);
    ck_assert_uint_gt(first_us, 0);
    sleep_ms(GRACE_MS);
    ck_assert_uint_eq(anydsl_get_kernel_time(), first_us);
    uint64_t both_us = kernel_time_after_launch(new_stream(dev));
    ck_assert_uint_gt(both_us, first_us);
    ck_assert_uint_le(both_us, anydsl_get_micro_time() - before_us - GRACE_NS / 1000);
}
END_TEST

START_TEST(kernel_time_is_zero_without_profile)
{
    unsetenv("ANYDSL_PROFILE");
    ck_assert_uint_eq(kernel_time_after_launch(device_at(_i)), 0);
}
END_TEST

void add_timeline_tests(TCase *topic)
{
    tcase_add_test(topic, host_clock_is_monotonic_time);
    add_device_test(topic, event_maps_to_the_host_clock_within_its_stated_error);
    add_device_test(topic, time_is_that_of_completion);
    add_pair_test(topic, queries_span_devices);
    add_pair_test(topic, event_after_a_wait_is_not_before_what_it_waited_for);
    add_device_test(topic, duration_includes_idle_time);
    add_device_test(topic, kernel_duration_lies_within_the_host_time_around_it);
    add_device_test(topic, profile_sums_kernel_time);
    add_device_test(topic, kernel_time_is_zero_without_profile);
}
