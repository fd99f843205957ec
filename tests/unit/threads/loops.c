// anydsl_parallel_for and anydsl_fibers_spawn.
#include "team.h"

#include <sched.h>
#include <semaphore.h>

static void count_call(void *calls, int32_t first, int32_t second)
{
    (void)first, (void)second;
    atomic_fetch_add((atomic_int *)calls, 1);
}

static void count_items(void *total, int32_t begin, int32_t end)
{
    atomic_fetch_add((atomic_int *)total, end - begin);
}

START_TEST(extreme_ranges_are_covered_once)
{
    static const int32_t ranges[][2] = {
        {-2000000000, 2000000000},  {INT32_MIN, INT32_MAX},     {INT32_MIN, INT32_MIN + 1},
        {INT32_MAX - 1, INT32_MAX}, {INT32_MAX - 7, INT32_MAX}, {-1, 1},
    };
    use_threads(pool_sizes[_i]);
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        assert_covered_once(0, ranges[i][0], ranges[i][1]);
}
END_TEST

START_TEST(random_ranges_are_covered_once)
{
    use_threads(pool_sizes[_i]);
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        int32_t lower = (int32_t)random_below(&seed, 2000) - 1000;
        int32_t count = (int32_t)random_below(&seed, 2U << random_below(&seed, 20));
        assert_covered_once((int32_t)random_below(&seed, 12) - 2, lower, lower + count);
    }
}
END_TEST

START_TEST(empty_and_reversed_ranges_make_no_call)
{
    atomic_int calls = 0;
    anydsl_parallel_for(0, 5, 5, &calls, (void *)count_call);
    anydsl_parallel_for(0, 5, 4, &calls, (void *)count_call);
    anydsl_parallel_for(0, INT32_MAX, INT32_MIN, &calls, (void *)count_call);
    anydsl_fibers_spawn(0, 0, 4, &calls, (void *)count_call);
    anydsl_fibers_spawn(0, 4, 0, &calls, (void *)count_call);
    anydsl_fibers_spawn(0, -4, -4, &calls, (void *)count_call);
    ck_assert_int_eq(calls, 0);
}
END_TEST

static void increment(void *values, int32_t begin, int32_t end)
{
    for (int32_t item = begin; item < end; item++) {
        ((int *)values)[item]++;
        if (item % 64 == 0)
            sched_yield();
    }
}

// With plain memory, so that ThreadSanitizer checks the ordering at both ends of a loop.
START_TEST(each_loop_sees_the_writes_of_the_one_before)
{
    enum { COUNT = 256, ROUNDS = 100 };
    use_threads(TEAM);
    int values[COUNT] = {0};
    for (int round = 0; round < ROUNDS; round++)
        anydsl_parallel_for(0, 0, COUNT, values, (void *)increment);
    for (int item = 0; item < COUNT; item++)
        ck_assert_int_eq(values[item], ROUNDS);
}
END_TEST

struct handshake {
    sem_t last_item_ran;
    bool waits;
    pthread_t first, last;
};

enum { HANDSHAKE_ITEMS = 1024 };

static void shake_hands(void *context, int32_t begin, int32_t end)
{
    struct handshake *handshake = context;
    if (handshake->waits && begin == 0) {
        handshake->first = pthread_self();
        sem_wait(&handshake->last_item_ran);
    }
    if (handshake->waits && end == HANDSHAKE_ITEMS) {
        handshake->last = pthread_self();
        sem_post(&handshake->last_item_ran);
    }
}

START_TEST(a_function_that_has_been_cheap_still_gets_help)
{
    use_threads(2);
    struct handshake handshake = {0};
    sem_init(&handshake.last_item_ran, 0, 0);
    for (int round = 0; round < 1000; round++)
        anydsl_parallel_for(0, 0, HANDSHAKE_ITEMS, &handshake, (void *)shake_hands);
    handshake.waits = true;
    anydsl_parallel_for(0, 0, HANDSHAKE_ITEMS, &handshake, (void *)shake_hands);
    ck_assert(!pthread_equal(handshake.first, handshake.last));
}
END_TEST

struct level {
    int depth, width;
    atomic_int *leaves;
};

static void descend(void *context, int32_t begin, int32_t end)
{
    const struct level *level = context;
    struct level below = {level->depth - 1, level->width, level->leaves};
    for (int32_t item = begin; item < end; item++) {
        if (level->depth == 0)
            atomic_fetch_add(level->leaves, 1);
        else
            anydsl_parallel_for(0, 0, level->width, &below, (void *)descend);
    }
}

START_TEST(loops_nest)
{
    use_threads(pool_sizes[_i]);
    atomic_int leaves = 0;
    descend(&(struct level){7, 4, &leaves}, 0, 1);
    ck_assert_int_eq(leaves, 4L * 4 * 4 * 4 * 4 * 4 * 4);
}
END_TEST

enum { DEEP = 700 };

static void descend_first(void *depth, int32_t begin, int32_t end)
{
    (void)end;
    if (begin == 0 && ++*(int *)depth < DEEP)
        anydsl_parallel_for(0, 0, 2, depth, (void *)descend_first);
}

START_TEST(loops_nest_deeper_than_the_pool_has_slots)
{
    use_threads(2);
    int depth = 0;
    descend_first(&depth, 0, 1);
    ck_assert_int_eq(depth, DEEP);
}
END_TEST

static void note_thread(void *threads, int32_t item)
{
    ((pthread_t *)threads)[item] = pthread_self();
}

static void nest_on_worker(void *threads, int32_t item)
{
    if (item == 0)
        return;
    sleep_ms(5); // Lets the owner fall asleep, which is the harder case.
    meet_in_loop(0, 2, note_thread, threads);
}

START_TEST(a_waiting_caller_helps_with_inner_loops)
{
    use_threads(2);
    pthread_t threads[2];
    meet_in_loop(0, 2, nest_on_worker, threads);
    ck_assert(pthread_equal(threads[1], pthread_self()));
}
END_TEST

static void meet_repeatedly(void *threads, int32_t lower, int32_t upper)
{
    (void)upper;
    for (int round = 0; lower == 0 && round < 3; round++)
        nest_on_worker(threads, 1);
}

static void nest_twice_on_worker(void *threads, int32_t item)
{
    if (item == 1)
        anydsl_parallel_for(0, 0, 2, threads, (void *)meet_repeatedly);
}

START_TEST(a_waiting_caller_is_woken_each_time_through_the_loops_between)
{
    use_threads(2);
    pthread_t threads[2];
    meet_in_loop(0, 2, nest_twice_on_worker, threads);
    ck_assert(!pthread_equal(threads[0], threads[1]));
}
END_TEST

static void *run_many_loops(void *failures)
{
    for (int32_t count = 1; count < 200; count++)
        if (!is_covered_once(count % 4, -count, count * count))
            atomic_fetch_add((atomic_int *)failures, 1);
    return NULL;
}

START_TEST(loops_run_from_many_threads)
{
    use_threads(pool_sizes[_i]);
    atomic_int failures = 0;
    pthread_t threads[TEAM];
    for (int i = 0; i < TEAM; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_many_loops, &failures), 0);
    for (int i = 0; i < TEAM; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_eq(failures, 0);
}
END_TEST

static void count_visit(void *visits, int32_t item)
{
    (void)item;
    atomic_fetch_add((atomic_int *)visits, 1);
}

// A lost wake-up would hang this. The pauses catch workers searching, dozing off and asleep.
START_TEST(every_worker_comes_to_every_loop_that_needs_it)
{
    enum { ROUNDS = 100 };
    use_threads(TEAM);
    atomic_int visits = 0;
    for (int round = 0; round < ROUNDS; round++) {
        meet_in_loop(round % 2 ? 0 : -1, TEAM, count_visit, &visits);
        nanosleep(&(struct timespec){.tv_nsec = round * 1000L}, NULL);
    }
    ck_assert_int_eq(visits, (intmax_t)ROUNDS * TEAM);
}
END_TEST

START_TEST(threads_caps_the_participants)
{
    use_threads(TEAM);
    meet_in_loop(0, TEAM, NULL, NULL);
    for (int32_t cap = 1; cap <= 4; cap++) {
        meet_in_loop(cap, cap, NULL, NULL);
        ck_assert_int_le(count_participants(cap), cap);
    }
    ck_assert_int_le(count_participants(INT32_MAX), TEAM);
}
END_TEST

enum { BLOCKS = 37, WARPS = 5 };

static void count_pair(void *hits, int32_t block, int32_t warp)
{
    ((int(*)[WARPS])hits)[block][warp]++;
}

START_TEST(fibers_run_each_pair_once)
{
    enum { ROUNDS = 100 };
    use_threads(pool_sizes[_i]);
    int hits[BLOCKS][WARPS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        anydsl_fibers_spawn(round % 4, BLOCKS, WARPS, hits, (void *)count_pair);
    for (int pair = 0; pair < BLOCKS * WARPS; pair++)
        ck_assert_int_eq(hits[pair / WARPS][pair % WARPS], ROUNDS);
}
END_TEST

START_TEST(a_null_function_is_an_error)
{
    capture_errors();
    assert_reports(anydsl_parallel_for(0, 0, 4, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                   "anydsl_parallel_for: the function is NULL");
    assert_reports(anydsl_fibers_spawn(0, 2, 2, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                   "anydsl_fibers_spawn: the function is NULL");
    atomic_int total = 0;
    anydsl_parallel_for(0, 0, 4, &total, (void *)count_items);
    ck_assert_int_eq(total, 4);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("loops");
    TCase *tests = add_case(suite, "loops");
    tcase_add_loop_test(tests, extreme_ranges_are_covered_once, 0, POOL_SIZES);
    tcase_add_loop_test(tests, random_ranges_are_covered_once, 0, POOL_SIZES);
    tcase_add_test(tests, empty_and_reversed_ranges_make_no_call);
    tcase_add_test(tests, each_loop_sees_the_writes_of_the_one_before);
    tcase_add_test(tests, a_function_that_has_been_cheap_still_gets_help);
    tcase_add_loop_test(tests, loops_nest, 0, POOL_SIZES);
    tcase_add_test(tests, loops_nest_deeper_than_the_pool_has_slots);
    tcase_add_test(tests, a_waiting_caller_helps_with_inner_loops);
    tcase_add_test(tests, a_waiting_caller_is_woken_each_time_through_the_loops_between);
    tcase_add_loop_test(tests, loops_run_from_many_threads, 0, POOL_SIZES);
    tcase_add_test(tests, every_worker_comes_to_every_loop_that_needs_it);
    tcase_add_test(tests, threads_caps_the_participants);
    tcase_add_loop_test(tests, fibers_run_each_pair_once, 0, POOL_SIZES);
    tcase_add_test(tests, a_null_function_is_an_error);
    return suite;
}
