#include "stress/stress.h"

uint64_t setting(const char *name, uint64_t fallback)
{
    const char *value = getenv(name);
    return value && *value ? strtoull(value, NULL, 10) : fallback;
}

void prepare_process(void)
{
    enter_scratch_folder();
    setenv("ANYDSL_NUM_THREADS", POOL_THREADS, 1);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("stress");
    add_random_tests(add_case(suite, "random"));
    add_process_tests(add_case(suite, "process"));
    add_wait_tests(add_case(suite, "waits"));
    add_growth_tests(add_case(suite, "growth"));
    return suite;
}
