// Ending the process with work in flight.
#include "suite.h"

#include <windows.h>

static int32_t stream;

static void work(void *text)
{
    sleep_ms(GRACE_MS);
    printf("%s;", (const char *)text);
}

static void queue_late(void)
{
    anydsl_enqueue_callback(stream, work, "late");
}

static void queue_and_exit(void)
{
    atexit(queue_late);
    stream = new_stream(ANYDSL_HOST);
    assert_ok(anydsl_enqueue_callback(stream, work, "early"));
    launch_failing(new_stream(ANYDSL_HOST));
}

START_TEST(exit_finishes_work_and_reports_failures)
{
    struct outcome outcome;
    run_in_child(queue_and_exit, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "early;late;");
    assert_output(&outcome, "4711");
}
END_TEST

static void exit_behind_a_gate(void)
{
    setenv("ANYDSL_EXIT_TIMEOUT", "0", 1);
    gate_await_arrival(gate_close(new_stream(ANYDSL_HOST)));
}

START_TEST(exit_gives_up_on_stalled_work)
{
    struct outcome outcome;
    run_in_child(exit_behind_a_gate, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "exiting with queued work left");
}
END_TEST

static void end_abruptly(void)
{
    setenv("ANYDSL_EXIT_TIMEOUT", "1000", 1);
    gate_await_arrival(gate_close(new_stream(ANYDSL_HOST)));
    ExitProcess(3);
}

START_TEST(exit_process_does_not_wait_for_ended_threads)
{
    struct outcome outcome;
    run_in_child(end_abruptly, &outcome);
    ck_assert_int_eq(outcome.status, 3);
}
END_TEST

void add_exit_tests(TCase *topic)
{
    tcase_add_test(topic, exit_finishes_work_and_reports_failures);
    tcase_add_test(topic, exit_gives_up_on_stalled_work);
    tcase_add_test(topic, exit_process_does_not_wait_for_ended_threads);
}
