#include "unit/lifecycle/lifecycle.h"

const int32_t platform_devices[2] = {ANYDSL_HOST, ANYDSL_OPENCL};

static bool has_opencl;

void add_platform_test(TCase *topic, const TTest *test)
{
    tcase_add_loop_test(topic, test, 0, has_opencl ? 2 : 1);
}

void add_opencl_test(TCase *topic, const TTest *test)
{
    if (has_opencl)
        tcase_add_test(topic, test);
    else
        print_skip(test->name, "there is no OpenCL device");
}

Suite *test_suite(void)
{
    has_opencl = device_is_usable(ANYDSL_OPENCL);
    Suite *suite = suite_create("lifecycle");
    add_driver_tests(add_case(suite, "drivers"));
    add_exit_tests(add_case(suite, "exit"));
    add_fork_tests(add_case(suite, "fork"));
    add_report_tests(add_case(suite, "reports"));
    return suite;
}
