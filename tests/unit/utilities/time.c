#include "support/harness.h"

#include <time.h>

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    ck_assert_int_eq(clock_gettime(CLOCK_MONOTONIC, &now), 0);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

START_TEST(both_times_read_the_monotonic_clock)
{
    uint64_t before_ns = monotonic_ns();
    uint64_t time_ns = anydsl_get_nano_time();
    uint64_t time_us = anydsl_get_micro_time();
    uint64_t after_ns = monotonic_ns();

    ck_assert_uint_ge(time_ns, before_ns);
    ck_assert_uint_le(time_ns, after_ns);
    ck_assert_uint_ge(time_us, before_ns / 1000);
    ck_assert_uint_le(time_us, after_ns / 1000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("time");
    tcase_add_test(add_case(suite, "time"), both_times_read_the_monotonic_clock);
    return suite;
}
