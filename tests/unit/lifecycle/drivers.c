// When drivers are loaded, what a broken one does, and what the library leaves alone.
#include "unit/lifecycle/lifecycle.h"

#include <locale.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_no_driver_is_loaded(void)
{
    static const char *const drivers[] = {"libOpenCL", "libpocl", "libcuda", "libnvrtc", "libhsa"};
    char *maps = read_whole_file("/proc/self/maps", NULL);
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        ck_assert_msg(!strstr(maps, drivers[i]), "%s is loaded", drivers[i]);
    free(maps);
}

static long thread_count(void)
{
    char *status = read_whole_file("/proc/self/status", NULL);
    long count = strtol(strstr(status, "Threads:") + strlen("Threads:"), NULL, 10);
    free(status);
    return count;
}

START_TEST(host_work_loads_no_driver)
{
    long threads = thread_count();
    anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 100));
    ck_assert_int_eq(thread_count(), threads);
    assert_no_driver_is_loaded();
    assert_device_works(ANYDSL_HOST);
    anydsl_synchronize(ANYDSL_HOST);
    anydsl_get_kernel_time();
    assert_no_driver_is_loaded();
}
END_TEST

// The loader reads its search path when a process starts, so this needs a new one.
static void run_list_devices(void)
{
    execl(LIST_DEVICES_PROGRAM, LIST_DEVICES_PROGRAM, NULL);
    abort();
}

static void assert_no_opencl_because(const char *reason)
{
    struct outcome outcome;
    run_in_child(run_list_devices, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "0 OpenCL devices\nthe host works\n");
    char *refusal = strstr(outcome.output, "anydsl_alloc: device 2: ");
    ck_assert_msg(refusal && strstr(refusal, reason), "%s", outcome.output);
    // `anydsl_info` gives the reason too.
    *refusal = '\0';
    assert_output(&outcome, reason);
}

START_TEST(broken_loader_gives_no_devices_and_a_reason)
{
    setenv("LD_LIBRARY_PATH", enter_scratch_folder(), 1);
    write_text_file("libOpenCL.so.1", "This is not a library.");
    write_text_file("libOpenCL.so", "Nor is this.");
    assert_no_opencl_because("libOpenCL.so.1");

    ck_assert_int_eq(unlink("libOpenCL.so.1"), 0);
    ck_assert_int_eq(symlink(RUNTIME_LIBRARY, "libOpenCL.so.1"), 0);
    assert_no_opencl_because("has no function cl");
}
END_TEST

START_TEST(missing_or_broken_icd_gives_no_devices_and_a_reason)
{
    setenv("OCL_ICD_VENDORS", enter_scratch_folder(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    assert_no_opencl_because("no working driver");
    write_text_file("missing.icd", "libno-such-driver.so\n");
    write_text_file("wrong.icd", "libm.so.6\n");
    assert_no_opencl_because("no working driver");
}
END_TEST

static void run_reopen(void)
{
    execl(REOPEN_PROGRAM, REOPEN_PROGRAM, RUNTIME_LIBRARY, NULL);
    abort();
}

START_TEST(library_can_be_closed_and_opened_again)
{
    struct outcome outcome;
    run_in_child(run_reopen, &outcome);
    assert_clean_exit(&outcome);
}
END_TEST

// On the host only: what a vendor's driver does to a process is beyond the library.
START_TEST(process_settings_are_left_alone)
{
    const mode_t mask = S_IWGRP | S_IRWXO;
    umask(mask);
    // A cache of its own makes the runtime create folders and run the compiler.
    setenv("ANYDSL_CACHE_DIR", enter_scratch_folder(), 1);
    static struct sigaction before[NSIG], after[NSIG];
    sigset_t blocked_before, blocked_after;
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, NULL, &before[signal]);
    pthread_sigmask(SIG_SETMASK, NULL, &blocked_before);
    size_t variables = 0;
    while (environ[variables])
        variables++;
    char **saved = calloc(variables + 1, sizeof *saved);
    ck_assert_ptr_nonnull(saved);
    memcpy(saved, environ, variables * sizeof *saved);

    assert_device_works(new_stream(ANYDSL_HOST));

    ck_assert_uint_eq(umask(0), mask);
    ck_assert_str_eq(setlocale(LC_ALL, NULL), "C");
    ck_assert_mem_eq(saved, environ, (variables + 1) * sizeof *saved);
    pthread_sigmask(SIG_SETMASK, NULL, &blocked_after);
    for (int signal = 1; signal < NSIG; signal++) {
        sigaction(signal, NULL, &after[signal]);
        ck_assert(after[signal].sa_handler == before[signal].sa_handler);
        ck_assert(sigismember(&blocked_after, signal) == sigismember(&blocked_before, signal));
    }
    free(saved);
}
END_TEST

void add_driver_tests(TCase *topic)
{
    tcase_add_test(topic, host_work_loads_no_driver);
    add_opencl_test(topic, broken_loader_gives_no_devices_and_a_reason);
    add_opencl_test(topic, missing_or_broken_icd_gives_no_devices_and_a_reason);
    tcase_add_test(topic, library_can_be_closed_and_opened_again);
    tcase_add_test(topic, process_settings_are_left_alone);
}
