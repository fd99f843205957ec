// The thread pool, on Windows' threads and stacks.
#include "suite.h"

#include <windows.h>
#include <xmmintrin.h>

enum { THREADS = 4, COUNT = 1000 };

static atomic_int total, arrived;

static void meet_and_add(void *mode, int32_t lower, int32_t upper)
{
    for (arrived++; arrived < THREADS;)
        SwitchToThread();
    for (int32_t i = lower; i < upper; i++)
        total += _MM_GET_ROUNDING_MODE() == *(unsigned *)mode ? i : 0;
}

START_TEST(loop_runs_on_several_threads_in_the_callers_mode)
{
    setenv("ANYDSL_NUM_THREADS", "4", 1);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    anydsl_parallel_for(THREADS, 0, COUNT, &(unsigned){_MM_ROUND_UP}, meet_and_add);
    ck_assert_int_eq(total, COUNT * (COUNT - 1) / 2);
}
END_TEST

static int32_t count_and_end_thread(void *ends)
{
    total++;
    if (ends)
        ExitThread(0);
    return 0;
}

START_TEST(spawned_function_may_end_its_thread)
{
    for (int i = 0; i < 20; i++)
        anydsl_sync_thread(anydsl_spawn_thread(i % 2 ? &total : NULL, count_and_end_thread));
    ck_assert_int_eq(total, 20);
}
END_TEST

static void nest(void *unused, int32_t lower, int32_t upper)
{
    (void)lower, (void)upper;
    volatile char room[16384];
    room[0] = IsThreadAFiber();
    arrived += room[0];
    anydsl_parallel_for(1, 0, 1, unused, nest);
    room[1] = 0;
}

START_TEST(endless_nesting_fails_after_a_spare_stack)
{
    capture_errors();
    assert_reports(anydsl_parallel_for(1, 0, 1, NULL, nest), ANYDSL_OUT_OF_MEMORY, "too deep");
    ck_assert_int_gt(arrived, 0);
    ck_assert(!IsThreadAFiber());
}
END_TEST

void add_thread_tests(TCase *topic)
{
    tcase_add_test(topic, loop_runs_on_several_threads_in_the_callers_mode);
    tcase_add_test(topic, spawned_function_may_end_its_thread);
    tcase_add_test(topic, endless_nesting_fails_after_a_spare_stack);
}
