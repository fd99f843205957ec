// Runs the program that uses the bindings, which is program.so in the current folder.
#include "support/scratch.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { COMMON_CHECKS = 13 };

static sem_t gate;
static int checks;

static void wait_at_gate(void *unused)
{
    (void)unused;
    while (sem_wait(&gate) != 0)
        continue;
}

// The program imports these five.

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

/// Where the compiler's only kernel with a double has the parameter of a type, or "*" for its
/// pointer.
int32_t argument_of(const char *type)
{
    char *text = read_whole_file("program.cl", NULL);
    int32_t found = -1;
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        if (!strstr(line, "__kernel") || !strstr(line, "double"))
            continue;
        char *rest = NULL;
        char *parameter = strtok_r(strrchr(line, '('), ",", &rest);
        for (int32_t i = 0; parameter; parameter = strtok_r(NULL, ",", &rest), i++)
            if (strchr(parameter, '*') ? type[0] == '*' : strstr(parameter, type) != NULL)
                found = i;
    }
    free(text);
    ck_assert_int_ge(found, 0);
    return found;
}

static void *find(const char *name)
{
    void *program = dlopen("./program.so", RTLD_NOW);
    ck_assert_msg(program, "%s", dlerror());
    void *function = dlsym(program, name);
    ck_assert_ptr_nonnull(function);
    return function;
}

static void run(const char *name)
{
    ((void (*)(void))find(name))();
}

START_TEST(every_binding_works_on_the_host)
{
    run("on_host");
    ck_assert_int_eq(checks, COMMON_CHECKS + 3);
}
END_TEST

START_TEST(every_binding_works_on_opencl)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    run("on_opencl");
    ck_assert_int_eq(checks, COMMON_CHECKS);
}
END_TEST

START_TEST(compiled_launches_are_captured_fused_and_updated)
{
    if (!anydsl_device_check_feature_support(ANYDSL_OPENCL, "fp64"))
        SKIP("there is no OpenCL device with doubles");
    ((void (*)(int32_t, int64_t, float, double))find("replayed"))(1, 2, 3, 4);
    ck_assert_int_eq(checks, 3);
}
END_TEST

START_TEST(a_range_reaches_the_trace)
{
    void (*on_host)(void) = (void (*)(void))find("on_host");
    enter_scratch_folder();
    setenv("ANYDSL_TRACE", "trace.json", 1);
    on_host();
    char *trace = read_whole_file("trace.json", NULL);
    ck_assert_ptr_nonnull(strstr(trace, "\"name\":\"replay\""));
    free(trace);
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
    tcase_add_test(test_case, compiled_launches_are_captured_fused_and_updated);
    tcase_add_test(test_case, a_range_reaches_the_trace);
    tcase_add_test(test_case, a_failed_call_prints_its_message_and_aborts);
    return suite;
}
