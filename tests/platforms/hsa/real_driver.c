// AMD's own libhsa-runtime64, on a machine without an AMD GPU.
#include "support/scratch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define ROCR "libhsa-runtime64.so.1"

static void print_info(void)
{
    printf("%d devices\n", anydsl_device_count(ANYDSL_HSA));
    printf("ROCr is %s\n", dlopen(ROCR, RTLD_NOW | RTLD_NOLOAD) ? "loaded" : "absent");
    anydsl_info();
    capture_errors();
    void *buffer = anydsl_alloc(ANYDSL_DEVICE(ANYDSL_HSA, 1), 4);
    printf("%s: %s\n", !buffer && take_error() == ANYDSL_NO_DEVICE ? "refused" : "accepted",
           anydsl_last_error());
}

START_TEST(real_rocr_has_every_function_and_finds_no_device)
{
    if (access("/dev/kfd", F_OK) == 0)
        SKIP("this machine has /dev/kfd");
    struct outcome outcome;
    run_in_child(print_info, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "0 devices\n");
    assert_output(&outcome, "refused: ");
    if (strstr(outcome.output, "ROCr is absent")) {
        assert_output(&outcome, "cannot load " ROCR);
        SKIP(ROCR " is not installed");
    }
    assert_output(&outcome, "cannot open /dev/kfd");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("real ROCr");
    tcase_add_test(add_case(suite, "probe"), real_rocr_has_every_function_and_finds_no_device);
    return suite;
}
