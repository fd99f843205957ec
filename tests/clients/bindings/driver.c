// Runs the program that uses the bindings, which is program.so in the current folder.
#include "support/scratch.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { ROUND_TRIP_CHECKS = 11 };

static sem_t gate;
static int checks;

static void wait_at_gate(void *unused)
{
    (void)unused;
    while (sem_wait(&gate) != 0)
        continue;
}

// The program imports these four.

void hold_stream(int32_t stream)
{
    ck_assert_int_eq(sem_init(&gate, 0, 0), 0);
    assert_ok(anydsl_enqueue_callback(stream, wait_at_gate, NULL));
}

void let_go(void)
{
    sem_post(&gate);
}

void spend_a_millisecond(void)
{
    sleep_ms(1);
}

void expect(const char *what, int32_t holds)
{
    ck_assert_msg(holds, "not true: %s", what);
    checks++;
}

static void run(const char *name)
{
    void *program = dlopen("./program.so", RTLD_NOW);
    ck_assert_msg(program, "%s", dlerror());
    void (*function)(void) = (void (*)(void))dlsym(program, name);
    ck_assert_ptr_nonnull(function);
    function();
}

START_TEST(every_binding_works_on_the_host)
{
    run("on_host");
    ck_assert_int_eq(checks, ROUND_TRIP_CHECKS + 2);
}
END_TEST

START_TEST(every_binding_works_on_opencl)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    run("on_opencl");
    ck_assert_int_eq(checks, ROUND_TRIP_CHECKS);
}
END_TEST

static void make_a_mistake(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    run("mistake");
}

START_TEST(a_failed_call_prints_its_message_and_aborts)
{
    struct outcome outcome;
    run_in_child(make_a_mistake, &outcome);
    ck_assert(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
    assert_output(&outcome, "before the mistake\nanydsl_enqueue_wait: device 0: ");
    ck_assert_ptr_null(strstr(outcome.output, "after the mistake"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("bindings");
    TCase *test_case = add_case(suite, "bindings");
    tcase_add_test(test_case, every_binding_works_on_the_host);
    tcase_add_test(test_case, every_binding_works_on_opencl);
    tcase_add_test(test_case, a_failed_call_prints_its_message_and_aborts);
    return suite;
}
