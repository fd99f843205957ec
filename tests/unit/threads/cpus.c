// How many threads there are, and what they are like.
#include "support/scratch.h"
#include "team.h"

#include <fenv.h>
#include <sched.h>
#include <sys/resource.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static cpu_set_t affinity(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

static bool pin_to_this_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
}

START_TEST(the_affinity_mask_limits_the_threads)
{
    unsetenv("ANYDSL_NUM_THREADS");
    if (!pin_to_this_cpu())
        SKIP("the affinity mask cannot be set");
    ck_assert_int_eq(count_participants(0), 1);
    ck_assert_int_eq(count_participants(TEAM), 1);
}
END_TEST

static void note_cpu_count(void *counts, int32_t item)
{
    cpu_set_t cpus = affinity();
    ((int *)counts)[item] = CPU_COUNT(&cpus);
}

START_TEST(the_environment_overrides_the_mask_but_workers_stay_in_it)
{
    use_threads(3);
    if (!pin_to_this_cpu())
        SKIP("the affinity mask cannot be set");
    int counts[3] = {0};
    meet_in_loop(0, 3, note_cpu_count, counts);
    ck_assert(counts[0] == 1 && counts[1] == 1 && counts[2] == 1);
    ck_assert_int_le(count_participants(0), 3);
}
END_TEST

static void *loop_while_pinned(void *counts)
{
    pin_to_this_cpu();
    meet_in_loop(0, 2, note_cpu_count, counts);
    return NULL;
}

START_TEST(a_pinned_caller_does_not_pin_the_workers)
{
    use_threads(2);
    int counts[2] = {0};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, loop_while_pinned, counts), 0);
    pthread_join(thread, NULL);
    cpu_set_t all = affinity();
    ck_assert_int_eq(counts[1], CPU_COUNT(&all));
}
END_TEST

static void run_loop(void)
{
    if (!is_covered_once(0, 0, 1000))
        abort();
}

START_TEST(a_malformed_thread_count_is_ignored_with_a_warning)
{
    static const char *const values[] = {"many", "-2", "3.5"};
    setenv("ANYDSL_NUM_THREADS", values[_i], 1);
    struct outcome outcome;
    run_in_child(run_loop, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "ignoring ANYDSL_NUM_THREADS");
}
END_TEST

static void note_stack_size(void *sizes, int32_t item)
{
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, (size_t *)sizes + item);
    pthread_attr_destroy(&attributes);
}

static void *note_own_stack_size(void *size)
{
    note_stack_size(size, 0);
    return NULL;
}

START_TEST(threads_have_stacks_as_large_as_the_main_ones_limit)
{
    use_threads(2);
    size_t in_loop[2] = {0};
    size_t spawned = 0;
    size_t plain = 0;
    meet_in_loop(0, 2, note_stack_size, in_loop);
    anydsl_sync_thread(anydsl_spawn_thread(&spawned, (void *)note_own_stack_size));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, note_own_stack_size, &plain), 0);
    pthread_join(thread, NULL);
    ck_assert_uint_gt(plain, 0);
    ck_assert_uint_ge(spawned, plain);
    ck_assert_uint_eq(in_loop[1], spawned);
    // Also with musl, whose default is 128 KiB. A sanitizer keeps a part for itself.
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_STACK, &limit), 0);
    ck_assert(limit.rlim_cur == RLIM_INFINITY || spawned > limit.rlim_cur / 2);
}
END_TEST

/// Shows the rounding direction, and whether denormal numbers are flushed to zero.
struct arithmetic {
    int rounding;
    float third, tiny;
};

static void calculate(void *results, int32_t item)
{
    volatile float one = 1;
    volatile float smallest_normal = 0x1p-126F;
    ((struct arithmetic *)results)[item] =
        (struct arithmetic){fegetround(), one / 3, smallest_normal / 4};
}

static void calculate_spawned(void *result)
{
    calculate(result, 0);
}

static void calculate_task(uint64_t results)
{
    meet_in_loop(0, TEAM, calculate, (void *)(uintptr_t)results);
}

static void do_nothing(uint64_t unused)
{
    (void)unused;
}

static void assert_all_calculate_as_the_caller(void)
{
    enum { IN_LOOP = 0, IN_TASK = TEAM, SPAWNED = 2 * TEAM, CALLER };
    struct arithmetic results[CALLER + 1];
    meet_in_loop(0, TEAM, calculate, &results[IN_LOOP]);
    int32_t graph = anydsl_create_graph();
    int32_t root = anydsl_create_task(graph, (Closure){do_nothing, 0});
    Closure task = {calculate_task, (uintptr_t)&results[IN_TASK]};
    anydsl_create_edge(root, anydsl_create_task(graph, task));
    anydsl_execute_graph(graph, root);
    anydsl_destroy_graph(graph);
    anydsl_sync_thread(anydsl_spawn_thread(&results[SPAWNED], (void *)calculate_spawned));
    calculate(results, CALLER);
    for (int i = 0; i < CALLER; i++)
        ck_assert_mem_eq(&results[i], &results[CALLER], sizeof *results);
}

START_TEST(threads_take_the_callers_floating_point_mode)
{
    static const int directions[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    use_threads(TEAM);
    for (size_t i = 0; i < sizeof directions / sizeof *directions; i++) {
        fesetround(directions[i]);
        assert_all_calculate_as_the_caller();
    }
#ifdef __x86_64__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    assert_all_calculate_as_the_caller();
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
    assert_all_calculate_as_the_caller();
#elif defined(__aarch64__)
    const unsigned long flush_to_zero = 1UL << 24;
    __asm__ volatile("msr fpcr, %0" : : "r"(flush_to_zero));
    assert_all_calculate_as_the_caller();
    __asm__ volatile("msr fpcr, xzr");
    assert_all_calculate_as_the_caller();
#endif
}
END_TEST

static void nest_in_another_mode(void *results, int32_t item)
{
    if (item == 0)
        return;
    fesetround(FE_UPWARD);
    meet_in_loop(0, 2, calculate, results);
}

START_TEST(a_caller_that_helped_keeps_its_own_mode)
{
    use_threads(2);
    struct arithmetic results[2];
    meet_in_loop(0, 2, nest_in_another_mode, results);
    ck_assert_int_eq(results[1].rounding, FE_UPWARD);
    ck_assert_int_eq(fegetround(), FE_TONEAREST);
}
END_TEST

static void note_clock(void *clocks, int32_t item)
{
    pthread_getcpuclockid(pthread_self(), (clockid_t *)clocks + item);
}

static int64_t workers_cpu_time_ns(const clockid_t *clocks)
{
    // Any of the items may have been this thread's.
    clockid_t own;
    note_clock(&own, 0);
    int64_t total = 0;
    for (int item = 0; item < TEAM; item++) {
        struct timespec time;
        ck_assert_int_eq(clock_gettime(clocks[item], &time), 0);
        total += clocks[item] == own ? 0 : time.tv_sec * 1000000000 + time.tv_nsec;
    }
    return total;
}

START_TEST(idle_workers_stop_using_the_cpu)
{
    enum { WINDOW_MS = 100, MAX_WINDOWS = 300 };
    use_threads(TEAM);
    clockid_t clocks[TEAM];
    meet_in_loop(0, TEAM, note_clock, clocks);
    int64_t used = -1;
    for (int i = 0; i < MAX_WINDOWS && used != 0; i++) {
        int64_t before = workers_cpu_time_ns(clocks);
        sleep_ms(WINDOW_MS);
        used = workers_cpu_time_ns(clocks) - before;
    }
    ck_assert_int_eq(used, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cpus");
    TCase *tests = add_case(suite, "cpus");
    tcase_add_test(tests, the_affinity_mask_limits_the_threads);
    tcase_add_test(tests, the_environment_overrides_the_mask_but_workers_stay_in_it);
    tcase_add_test(tests, a_pinned_caller_does_not_pin_the_workers);
    tcase_add_loop_test(tests, a_malformed_thread_count_is_ignored_with_a_warning, 0, 3);
    tcase_add_test(tests, threads_have_stacks_as_large_as_the_main_ones_limit);
    tcase_add_test(tests, threads_take_the_callers_floating_point_mode);
    tcase_add_test(tests, a_caller_that_helped_keeps_its_own_mode);
    tcase_add_test(tests, idle_workers_stop_using_the_cpu);
    return suite;
}
