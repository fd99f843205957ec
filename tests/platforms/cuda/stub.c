// Runs with nothing but the toolkit's link stub as libcuda.so.1.
#include "support/scratch.h"

START_TEST(the_link_stub_means_no_devices_and_a_reason)
{
    struct outcome outcome;
    run_in_child(anydsl_info, &outcome);
    assert_output(&outcome, "link stub");
    ck_assert_int_eq(anydsl_device_count(ANYDSL_CUDA), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("no CUDA driver");
    tcase_add_test(add_case(suite, "stub"), the_link_stub_means_no_devices_and_a_reason);
    return suite;
}
