// What the runtime prints when left to itself.
#include "unit/lifecycle/lifecycle.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

static int count_lines(const char *text)
{
    int lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static void assert_aborts_with(void (*body)(void), const char *words)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    struct outcome outcome;
    run_in_child(body, &outcome);
    ck_assert_msg(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT, "%s",
                  outcome.output);
    assert_output(&outcome, words);
    ck_assert_int_eq(count_lines(outcome.output), 1);
}

static void allocate_negative_size(void)
{
    capture_errors();
    anydsl_set_error_handler(NULL, NULL);
    printf("buffered ");
    anydsl_alloc(ANYDSL_HOST, -5);
}

START_TEST(default_handler_prints_one_message_and_aborts)
{
    assert_aborts_with(allocate_negative_size, "buffered anydsl_alloc: device 0: ");
}
END_TEST

static void exhaust_device(void)
{
    anydsl_alloc(ANYDSL_OPENCL, (int64_t)1 << 60);
}

START_TEST(device_out_of_memory_aborts)
{
    assert_aborts_with(exhaust_device, "1152921504606846976");
}
END_TEST

static void exhaust_host(void)
{
    const int64_t size = (int64_t)1 << 60;
    ck_assert_ptr_null(anydsl_alloc(ANYDSL_HOST, size));
    ck_assert_ptr_null(anydsl_alloc_host(ANYDSL_HOST, size));
    ck_assert_ptr_null(anydsl_alloc_unified(ANYDSL_HOST, size));
    ck_assert_ptr_null(anydsl_aligned_malloc(size, 64));
}

START_TEST(host_out_of_memory_prints_and_returns_null)
{
    struct outcome outcome;
    run_in_child(exhaust_host, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "anydsl_alloc: ");
    assert_output(&outcome, "anydsl_alloc_host: ");
    assert_output(&outcome, "anydsl_alloc_unified: ");
    assert_output(&outcome, "anydsl_aligned_malloc: ");
    assert_output(&outcome, "1152921504606846976");
}
END_TEST

static void fail_with_status(void)
{
    int32_t stream;
    ck_assert_int_eq(anydsl_create_stream(-1, &stream), ANYDSL_NO_DEVICE);
}

START_TEST(call_with_a_status_prints_nothing)
{
    struct outcome outcome;
    run_in_child(fail_with_status, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, "");
}
END_TEST

static void *fail_uncaught(void *unused)
{
    assert_reports(anydsl_alloc(ANYDSL_HOST, -3), ANYDSL_INVALID_ARGUMENT, "-3");
    return unused;
}

START_TEST(catching_errors_nests_and_holds_for_one_thread)
{
    capture_errors();
    anydsl_status_t outer = ANYDSL_OK, inner = ANYDSL_OK;
    ck_assert_ptr_null(anydsl_catch_errors(&outer));
    ck_assert_ptr_eq(anydsl_catch_errors(&inner), &outer);
    ck_assert_ptr_null(anydsl_alloc(-1, 1));
    anydsl_synchronize(ANYDSL_HOST);
    assert_fails(inner, ANYDSL_NO_DEVICE, "anydsl_alloc");

    ck_assert_ptr_eq(anydsl_catch_errors(&outer), &inner);
    pthread_join(start_thread(fail_uncaught, NULL), NULL);
    ck_assert_int_eq(outer, ANYDSL_OK);
    anydsl_destroy_event(ANYDSL_HOST, 0);
    ck_assert_int_eq(outer, ANYDSL_INVALID_HANDLE);
    ck_assert_int_eq(take_error(), ANYDSL_OK);

    anydsl_catch_errors(NULL);
    fail_uncaught(NULL);
}
END_TEST

static void *sync_host_event(void *event)
{
    anydsl_sync_event(ANYDSL_HOST, *(anydsl_event_t *)event);
    return NULL;
}

static char *await_output(const char *path)
{
    char *output = read_whole_file(path, NULL);
    while (!strchr(output, '\n')) {
        free(output);
        sleep_ms(100);
        output = read_whole_file(path, NULL);
    }
    return output;
}

START_TEST(waiting_for_a_first_record_warns_once_after_five_seconds)
{
    enter_scratch_folder();
    ck_assert_ptr_nonnull(freopen("errors", "w", stderr));
    setvbuf(stderr, NULL, _IONBF, 0);
    anydsl_event_t event = anydsl_create_event(ANYDSL_HOST);
    uint64_t start_us = anydsl_get_micro_time();
    pthread_t thread = start_thread(sync_host_event, &event);
    free(await_output("errors"));
    ck_assert_uint_ge(anydsl_get_micro_time() - start_us, 5000000);

    sleep_ms(10 * GRACE_MS);
    anydsl_record_event(ANYDSL_HOST, event);
    pthread_join(thread, NULL);
    char *warning = await_output("errors");
    ck_assert_msg(strstr(warning, "record") && count_lines(warning) == 1, "%s", warning);
    free(warning);
}
END_TEST

void add_report_tests(TCase *topic)
{
    tcase_add_test(topic, default_handler_prints_one_message_and_aborts);
    add_opencl_test(topic, device_out_of_memory_aborts);
    tcase_add_test(topic, host_out_of_memory_prints_and_returns_null);
    tcase_add_test(topic, call_with_a_status_prints_nothing);
    tcase_add_test(topic, catching_errors_nests_and_holds_for_one_thread);
    tcase_add_test(topic, waiting_for_a_first_record_warns_once_after_five_seconds);
}
