// The clock map over hours, on a simulated device whose clock drifts and a host clock that can
// jump.
#include "core/life/open.h"
#include "core/work/event.h"
#include "support/harness.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HOUR_NS (3600 * NS_PER_S)

// Each reading takes a microsecond, and no other time passes, so the test is the same on each run.
static bool simulating;
static uint64_t host_ns = HOUR_NS;

static double device_ns = 5e15, drift;
static bool measures_in_floats, busy;

static void pass(uint64_t ns)
{
    host_ns += ns;
    device_ns += (double)ns * (1 + drift);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (!simulating || clock_id != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    pass(NS_PER_US);
    *tp = (struct timespec){(time_t)(host_ns / NS_PER_S), (long)(host_ns % NS_PER_S)};
    return 0;
}

struct stamp {
    double ns;
    bool held_up;
};

static uint64_t last_mark_host_ns;

static anydsl_status_t open_device(uint32_t index, void **device)
{
    (void)index, (void)device;
    return ANYDSL_OK;
}

static anydsl_status_t open_queue(void *device, void *wrapped, const struct progress *progress,
                                  void **queue)
{
    (void)device, (void)wrapped, (void)progress, (void)queue;
    return ANYDSL_OK;
}

static anydsl_status_t mark(void *queue, void **result)
{
    (void)queue;
    pass(3 * NS_PER_US);
    struct stamp *stamp = malloc(sizeof *stamp);
    ck_assert_ptr_nonnull(stamp);
    *stamp = (struct stamp){device_ns, busy};
    last_mark_host_ns = host_ns;
    pass(8 * NS_PER_US);
    *result = stamp;
    return ANYDSL_OK;
}

static anydsl_status_t poll_mark(void *device, void *stamp, bool *done)
{
    (void)device;
    *done = !((struct stamp *)stamp)->held_up;
    return ANYDSL_OK;
}

static anydsl_status_t elapsed(void *device, void *start, void *end, int64_t *ns)
{
    (void)device;
    double exact = ((struct stamp *)end)->ns - ((struct stamp *)start)->ns;
    *ns = llround(measures_in_floats ? (float)(exact / 1e6) * 1e6 : exact);
    return ANYDSL_OK;
}

static void drop(void *device, void *stamp)
{
    (void)device;
    free(stamp);
}

static struct device *device;

// Not a fixture: Check reads the clock between that and the test.
static void start_simulation(void)
{
    static const struct platform platform = {.open = open_device,
                                             .queue_open = open_queue,
                                             .mark = mark,
                                             .mark_poll = poll_mark,
                                             .mark_elapsed = elapsed,
                                             .mark_drop = drop};
    static const struct device_info info;
    simulating = true;
    drift = 80e-6;
    ck_assert_int_eq(device_create(&platform, ANYDSL_PAL, &info, &device), ANYDSL_OK);
    ck_assert_int_eq(device_add_parts(device), ANYDSL_OK);
}

static void end_simulation(void)
{
    simulating = false;
}

struct record {
    anydsl_event_t event;
    uint64_t true_ns;
};

static struct record record_now(void)
{
    struct record record;
    ck_assert_int_eq(event_create(device, &record.event), ANYDSL_OK);
    ck_assert_int_eq(event_record(device->default_stream, device->id, record.event), ANYDSL_OK);
    record.true_ns = last_mark_host_ns;
    return record;
}

static void assert_located(struct record record, uint64_t most_error_ns)
{
    uint64_t ns = 0, error_ns = 0;
    assert_ok(anydsl_get_event_time(record.event, &ns, &error_ns));
    ck_assert_uint_le(llabs((int64_t)(ns - record.true_ns)), error_ns);
    ck_assert_uint_le(error_ns, most_error_ns);
}

START_TEST(fresh_events_stay_exact_for_days_as_the_drift_changes)
{
    start_simulation();
    measures_in_floats = _i == 1;
    for (int hour = 0; hour < 72; hour++) {
        drift = 200e-6 * sin(hour);
        pass(HOUR_NS);
        struct record record = record_now();
        pass(NS_PER_MS);
        assert_located(record, 10 * NS_PER_US);
        pass(20 * NS_PER_MS);
        assert_located(record_now(), 20 * NS_PER_US);
    }
    end_simulation();
}
END_TEST

START_TEST(events_first_read_hours_later_are_exact)
{
    start_simulation();
    struct record records[10];
    for (int hour = 0; hour < 10; hour++) {
        pass(HOUR_NS);
        records[hour] = record_now();
    }
    // More anchors than are kept come after them.
    for (int i = 0; i < 100; i++) {
        pass(60 * NS_PER_S);
        assert_located(record_now(), 10 * NS_PER_US);
    }
    for (int hour = 0; hour < 10; hour++)
        assert_located(records[hour], 10 * NS_PER_US);
    end_simulation();
}
END_TEST

START_TEST(busy_device_gives_a_wider_error_and_no_long_wait)
{
    start_simulation();
    pass(10 * NS_PER_S);
    struct record record = record_now();
    busy = true;
    uint64_t before = host_ns;
    assert_located(record, 6 * NS_PER_MS);
    ck_assert_uint_lt(host_ns - before, 5 * NS_PER_MS);
    end_simulation();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("drift");
    TCase *simulated = add_case(suite, "simulated clock");
    tcase_add_loop_test(simulated, fresh_events_stay_exact_for_days_as_the_drift_changes, 0, 2);
    tcase_add_test(simulated, events_first_read_hours_later_are_exact);
    tcase_add_test(simulated, busy_device_gives_a_wider_error_and_no_long_wait);
    return suite;
}
