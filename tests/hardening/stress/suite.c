#include "hardening/stress/stress.h"

#include <signal.h>
#include <unistd.h>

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

void limit_time(void)
{
    enum { CHILD_LIMIT_S = 100 };
    // Check's handler, which a child inherits, would end the whole test.
    signal(SIGALRM, SIG_DFL);
    alarm(CHILD_LIMIT_S);
}

enum { FORK_WAIT_US = 1000000 };

static void (*child_body)(void);
static uint64_t fork_began_us;

static void run_child_of_load(void)
{
    // On a busy machine a compilation can outlast the fork's wait, and the manual then asks this.
    const bool needs_quick_exit = anydsl_get_micro_time() - fork_began_us >= FORK_WAIT_US;
    limit_time();
    if (child_body)
        child_body();
    if (needs_quick_exit)
        _exit(EXIT_SUCCESS);
}

void assert_child_of_load_passes(void (*body)(void))
{
    child_body = body;
    fork_began_us = anydsl_get_micro_time();
    assert_child_passes(run_child_of_load);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("stress");
    add_random_tests(add_case(suite, "random"));
    add_process_tests(add_case(suite, "process"));
    add_build_tests(add_case(suite, "builds"));
    add_wait_tests(add_case(suite, "waits"));
    add_module_tests(add_case(suite, "modules"));
    add_reload_tests(add_case(suite, "reloads"));
    add_growth_tests(add_case(suite, "growth"));
    return suite;
}
