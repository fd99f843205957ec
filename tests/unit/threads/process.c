// Threads at fork and at exit, and when the system gives none.
#include "support/scratch.h"
#include "team.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void increment(void *value)
{
    ++*(int *)value;
}

static void increment_task(uint64_t value)
{
    increment((void *)(uintptr_t)value);
}

/// Runs a loop, a thread and a graph.
static bool everything_works(void)
{
    int value = 0;
    anydsl_sync_thread(anydsl_spawn_thread(&value, (void *)increment));
    int32_t graph = anydsl_create_graph();
    Closure closure = {increment_task, (uintptr_t)&value};
    int32_t root = anydsl_create_task(graph, closure);
    anydsl_create_edge(root, anydsl_create_task(graph, closure));
    anydsl_execute_graph(graph, root);
    anydsl_destroy_graph(graph);
    return value == 3 && is_covered_once(0, -1000, 1000);
}

static void print_whether_everything_works(void)
{
    puts(everything_works() ? "works" : "broken");
}

// ---- Exit ---------------------------------------------------------------------------------------

static void block_forever(void *unused)
{
    (void)unused;
    for (;;)
        pause();
}

static void loop_forever(void *started)
{
    for (;; *(atomic_bool *)started = true)
        meet_in_loop(0, TEAM, NULL, NULL);
}

static void leave_threads_in_flight(void)
{
    static int value;
    static atomic_bool started;
    anydsl_spawn_thread(&value, (void *)increment);
    anydsl_spawn_thread(NULL, (void *)block_forever);
    anydsl_spawn_thread(&started, (void *)loop_forever);
    while (!started)
        sleep_ms(1);
}

START_TEST(exit_with_unsynced_threads_and_a_running_loop_is_clean)
{
    use_threads(TEAM);
    struct outcome outcome;
    run_in_child(leave_threads_in_flight, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, "");
}
END_TEST

static void use_threads_at_exit(void)
{
    atexit(print_whether_everything_works);
    print_whether_everything_works();
}

START_TEST(threads_work_from_an_atexit_handler)
{
    use_threads(TEAM);
    struct outcome outcome;
    run_in_child(use_threads_at_exit, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, "works\nworks\n");
}
END_TEST

// ---- Fork ---------------------------------------------------------------------------------------

/// The child skips exit handlers, where sanitizers would look for the parent's threads.
static bool holds_in_child(bool (*claim)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(claim() ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define SKIP_UNDER_SANITIZERS() SKIP("sanitizers can hang in a child of a process with threads")
#else
#define SKIP_UNDER_SANITIZERS() (void)0
#endif

#define SKIP_UNDER_QEMU()                                                                          \
    if (getenv("TEST_UNDER_QEMU"))                                                                 \
    SKIP("qemu can hang on a lock of its own, in a child forked while threads start or end")

static bool has_full_pool(void)
{
    meet_in_loop(0, TEAM, NULL, NULL);
    return everything_works();
}

static bool has_full_pool_and_so_has_its_child(void)
{
    return has_full_pool() && holds_in_child(has_full_pool);
}

START_TEST(children_and_grandchildren_get_their_own_threads)
{
    SKIP_UNDER_SANITIZERS();
    use_threads(TEAM);
    ck_assert(has_full_pool());
    ck_assert(holds_in_child(has_full_pool_and_so_has_its_child));
    ck_assert(has_full_pool());
}
END_TEST

static void keep_working(void *stop)
{
    while (!*(atomic_bool *)stop)
        if (!everything_works())
            abort();
}

START_TEST(fork_is_safe_while_other_threads_are_inside_the_runtime)
{
    SKIP_UNDER_SANITIZERS();
    SKIP_UNDER_QEMU();
    use_threads(TEAM);
    atomic_bool stop = false;
    int32_t first = anydsl_spawn_thread(&stop, (void *)keep_working);
    int32_t second = anydsl_spawn_thread(&stop, (void *)keep_working);
    for (int round = 0; round < 20; round++)
        ck_assert(holds_in_child(has_full_pool));
    stop = true;
    anydsl_sync_thread(first);
    anydsl_sync_thread(second);
}
END_TEST

static void fork_here(void *results, int32_t item)
{
    ((bool *)results)[item] = holds_in_child(has_full_pool);
}

START_TEST(a_child_forked_inside_a_loop_can_run_loops)
{
    SKIP_UNDER_SANITIZERS();
    SKIP_UNDER_QEMU();
    use_threads(TEAM);
    bool results[2] = {false};
    meet_in_loop(0, 2, fork_here, results);
    ck_assert(results[0] && results[1]);
}
END_TEST

static int32_t parents_thread;

static bool cannot_sync_parents_thread(void)
{
    anydsl_sync_thread(parents_thread);
    return take_error() == ANYDSL_INVALID_HANDLE && strstr(anydsl_last_error(), "parent process");
}

START_TEST(syncing_a_thread_of_the_parent_is_an_error)
{
    SKIP_UNDER_SANITIZERS();
    SKIP_UNDER_QEMU();
    capture_errors();
    parents_thread = anydsl_spawn_thread(NULL, (void *)block_forever);
    ck_assert(holds_in_child(cannot_sync_parents_thread));
}
END_TEST

// ---- No threads to be had -----------------------------------------------------------------------

START_TEST(without_threads_loops_still_run_and_spawning_fails)
{
    SKIP_WITH_MUSL("its default stack cannot be made too large to be had");
    use_threads(TEAM);
    capture_errors();
    pthread_attr_t original;
    pthread_attr_t impossible;
    pthread_getattr_default_np(&original);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, SIZE_MAX / 4 + 1);
    ck_assert_int_eq(pthread_setattr_default_np(&impossible), 0);

    ck_assert_int_eq(count_participants(0), 1);
    assert_ok(take_error());
    int value = 0;
    ck_assert_int_eq(anydsl_spawn_thread(&value, (void *)increment), -1);
    assert_fails(take_error(), ANYDSL_OUT_OF_MEMORY, "cannot start a thread");

    ck_assert_int_eq(pthread_setattr_default_np(&original), 0);
    while (count_participants(0) == 1)
        continue;
    ck_assert(has_full_pool());
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("process");
    TCase *tests = add_case(suite, "process");
    tcase_add_test(tests, exit_with_unsynced_threads_and_a_running_loop_is_clean);
    tcase_add_test(tests, threads_work_from_an_atexit_handler);
    tcase_add_test(tests, children_and_grandchildren_get_their_own_threads);
    tcase_add_test(tests, fork_is_safe_while_other_threads_are_inside_the_runtime);
    tcase_add_test(tests, a_child_forked_inside_a_loop_can_run_loops);
    tcase_add_test(tests, syncing_a_thread_of_the_parent_is_an_error);
    tcase_add_test(tests, without_threads_loops_still_run_and_spawning_fails);
    return suite;
}
