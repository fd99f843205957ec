// Compiling, loading and running programs.
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

int from_executable(void)
{
    return 2;
}

START_TEST(each_key_is_a_program_with_its_own_variables)
{
    const int32_t first = compile("counter", 2);
    ck_assert_int_eq(answer_of(first), 42);
    ck_assert_int_eq(answer_of(first), 43);
    const int32_t second = compile("counter", 2);
    ck_assert_int_eq(answer_of(second), 42);
    ck_assert_int_eq(answer_of(first), 44);
    ck_assert(file_has("calls", " -O2 "));

    ck_assert_ptr_null(anydsl_lookup_function(first, "question"));
    assert_jit_message("exports no function 'question'");
    ck_assert_ptr_null(anydsl_lookup_function(first, "malloc"));
}
END_TEST

START_TEST(the_size_may_include_nuls_and_the_source_needs_none)
{
    capture_standard_error();
    char *source = read_program("counter");
    const uint32_t length = (uint32_t)strlen(source);
    ck_assert_int_eq(answer_of(anydsl_compile(source, length + 1, 0)), 42);
    source[length] = '}';
    ck_assert_int_eq(answer_of(anydsl_compile(source, length, 0)), 42);
    ck_assert_int_eq(artic_calls(), 1);
    source[3] = '\0';
    assert_refused(anydsl_compile(source, length, 0), "a NUL after 3 bytes");
    free(source);
}
END_TEST

START_TEST(programs_with_the_same_names_keep_their_own_kernels)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    const int32_t seven = compile("kernel_7", 3);
    const int32_t nine = compile("kernel_9", 3);
    ck_assert_int_eq(answer_of(seven), 7);
    ck_assert_int_eq(answer_of(nine), 9);
    ck_assert_int_eq(answer_of(seven), 7);
}
END_TEST

START_TEST(a_program_uses_the_standard_library_beside_the_bindings)
{
    const char *platforms = getenv("REAL_PLATFORMS_DIR");
    if (!platforms || !*platforms)
        SKIP("it needs the real artic and AnyDSL_runtime_PLATFORMS_DIR");
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    setenv("AnyDSL_runtime_PLATFORMS_DIR", platforms, true);
    ck_assert_int_eq(answer_of(compile("with_library", 3)), 63 * 64 / 2);
}
END_TEST

START_TEST(an_error_gives_the_compilers_message_with_the_users_line)
{
    capture_standard_error();
    if (_i == 1)
        signal(SIGCHLD, SIG_IGN); // The exit status is then lost.
    assert_refused(compile("broken", 0), "unknown identifier 'range'");
    assert_jit_message(" in program.art(3, 5");
    assert_jit_message("standard library was left out. If the program uses it, set AnyDSL_runtime");
    ck_assert(file_has("errors", anydsl_jit_last_error()));
    ck_assert_ptr_null(anydsl_lookup_function(-1, "answer"));
    assert_refused(compile("broken", 0), "unknown identifier");
    ck_assert_int_eq(artic_calls(), 2);
}
END_TEST

START_TEST(mistakes_get_a_message)
{
    capture_standard_error();
    ck_assert_str_eq(anydsl_jit_last_error(), "");
    assert_refused(anydsl_compile(NULL, 1, 0), "anydsl_compile: `source` is NULL");
    assert_refused(compile("counter", 4), "`opt` is 4, not 0 to 3");
    ck_assert_ptr_null(anydsl_lookup_function(0, "answer"));
    assert_jit_message("anydsl_lookup_function: 0 is not the key of a program");
    ck_assert_ptr_null(anydsl_lookup_function(0, NULL));
    assert_jit_message("`name` is NULL");
    anydsl_link("absent.so");
    ck_assert(file_has("errors", "anydsl_link: cannot load 'absent.so'"));
    setenv("ARTIC_ALSO_MAKES", "hls", true);
    assert_refused(compile("counter", 0), "FPGA");
}
END_TEST

START_TEST(imports_come_from_linked_libraries_and_the_executable)
{
    capture_standard_error();
    anydsl_link(NULL);
    anydsl_link("/proc/self/exe");
    ck_assert_str_eq(anydsl_jit_last_error(), "");
    assert_refused(compile("imports", 0), "undefined symbol: from_library. Give anydsl_link");
    anydsl_link(LIBRARY_PATH);
    ck_assert_int_eq(answer_of(compile("imports", 0)), 42);
    ck_assert_int_eq(artic_calls(), 1);
}
END_TEST

START_TEST(the_log_level_goes_to_artic)
{
    capture_standard_error();
    setenv("ARTIC_SAYS", "a warning", true);
    anydsl_set_log_level(4);
    ck_assert_int_ge(compile("counter", 0), 0);
    ck_assert(file_has("calls", "--log-level error") && !file_has("errors", "a warning"));
    anydsl_set_log_level(5);
    ck_assert_int_ge(compile("counter", 1), 0);
    ck_assert(file_has("calls", "--log-level warn") && file_has("errors", "a warning"));
}
END_TEST

static void *compile_and_run(void *opt)
{
    return (void *)(intptr_t)answer_of(compile("counter", (uint32_t)(uintptr_t)opt));
}

START_TEST(threads_compile_different_programs_at_once_and_the_same_one_once)
{
    enum { THREADS = 6 };
    setenv("ARTIC_GATE", "2", true);
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compile_and_run, (void *)(i % 2)), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *answer = NULL;
        pthread_join(threads[i], &answer);
        ck_assert_int_eq((intptr_t)answer, 42);
    }
    ck_assert_int_eq(artic_calls(), 2);
}
END_TEST

static void run_plugin_host(void)
{
    char *source = read_program("counter");
    setenv("ANYDSL_ARTIC", ANYDSL_JIT_ARTIC, true);
    execl(PLUGIN_HOST_PATH, PLUGIN_HOST_PATH, JIT_PATH, source, (char *)NULL);
    free(source);
}

START_TEST(it_works_when_opened_privately_and_by_anydsls_mangled_names)
{
    struct outcome outcome;
    run_in_child(run_plugin_host, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "42, cached in elsewhere");
    ck_assert(file_has("calls", "--log-level info"));
}
END_TEST

void add_program_tests(Suite *suite)
{
    TCase *test_case = add_jit_case(suite, "programs");
    tcase_add_test(test_case, each_key_is_a_program_with_its_own_variables);
    tcase_add_test(test_case, the_size_may_include_nuls_and_the_source_needs_none);
    tcase_add_test(test_case, programs_with_the_same_names_keep_their_own_kernels);
    tcase_add_test(test_case, a_program_uses_the_standard_library_beside_the_bindings);
    tcase_add_loop_test(test_case, an_error_gives_the_compilers_message_with_the_users_line, 0, 2);
    tcase_add_test(test_case, mistakes_get_a_message);
    tcase_add_test(test_case, imports_come_from_linked_libraries_and_the_executable);
    tcase_add_test(test_case, the_log_level_goes_to_artic);
    tcase_add_test(test_case, threads_compile_different_programs_at_once_and_the_same_one_once);
    tcase_add_test(test_case, it_works_when_opened_privately_and_by_anydsls_mangled_names);
}
