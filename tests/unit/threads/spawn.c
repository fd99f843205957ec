// anydsl_spawn_thread and anydsl_sync_thread.
#include "team.h"

#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static void increment(void *value)
{
    ++*(int *)value;
}

static void meet(void *barrier)
{
    pthread_barrier_wait(barrier);
}

START_TEST(spawned_functions_may_wait_for_each_other)
{
    enum { COUNT = 100 };
    use_threads(1);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, COUNT + 1);
    capture_errors();
    // The second round runs on kept threads.
    for (int round = 0; round < 2; round++) {
        int32_t ids[COUNT];
        for (int i = 0; i < COUNT; i++)
            ids[i] = anydsl_spawn_thread(&barrier, (void *)meet);
        meet(&barrier);
        for (int i = COUNT - 1; i >= 0; i--)
            anydsl_sync_thread(ids[i]);
    }
    assert_ok(take_error());
}
END_TEST

static void spawn_below(void *depth)
{
    if (--*(int *)depth > 0)
        anydsl_sync_thread(anydsl_spawn_thread(depth, (void *)spawn_below));
}

START_TEST(spawns_nest)
{
    int depth = 20;
    spawn_below(&depth);
    ck_assert_int_eq(depth, 0);
}
END_TEST

enum { ROUNDS = 100 };

static void spawn_repeatedly(void *values, int32_t item)
{
    for (int round = 0; round < ROUNDS; round++)
        anydsl_sync_thread(anydsl_spawn_thread((int *)values + item, (void *)increment));
}

START_TEST(many_threads_spawn_at_once)
{
    use_threads(TEAM);
    int values[TEAM] = {0};
    meet_in_loop(0, TEAM, spawn_repeatedly, values);
    for (int i = 0; i < TEAM; i++)
        ck_assert_int_eq(values[i], ROUNDS);
}
END_TEST

static void sync_given(void *id)
{
    anydsl_sync_thread(*(int32_t *)id);
}

START_TEST(any_thread_may_sync)
{
    int value = 0;
    int32_t id = anydsl_spawn_thread(&value, (void *)increment);
    anydsl_sync_thread(anydsl_spawn_thread(&id, (void *)sync_given));
    ck_assert_int_eq(value, 1);
}
END_TEST

static void note_thread_id(void *id)
{
    *(long *)id = syscall(SYS_gettid);
}

static long spawned_thread_id(void)
{
    long id = 0;
    anydsl_sync_thread(anydsl_spawn_thread(&id, (void *)note_thread_id));
    return id;
}

START_TEST(threads_are_reused_and_end_when_idle)
{
    long kept = spawned_thread_id();
    ck_assert_int_ne(kept, getpid());
    // Only a stall longer than a thread is kept could make one round miss.
    for (long next = spawned_thread_id(); next != kept; next = spawned_thread_id())
        kept = next;
    while (syscall(SYS_tgkill, getpid(), kept, 0) == 0)
        sleep_ms(50);
    ck_assert_int_ne(spawned_thread_id(), 0);
}
END_TEST

static void increment_and_exit(void *value)
{
    increment(value);
    pthread_exit(NULL);
}

START_TEST(a_function_may_end_its_thread)
{
    int value = 0;
    anydsl_sync_thread(anydsl_spawn_thread(&value, (void *)increment_and_exit));
    anydsl_sync_thread(anydsl_spawn_thread(&value, (void *)increment));
    ck_assert_int_eq(value, 2);
}
END_TEST

static void note_signal_mask(void *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
}

START_TEST(signals_are_left_to_the_programs_own_threads)
{
    sigset_t mask;
    anydsl_sync_thread(anydsl_spawn_thread(&mask, (void *)note_signal_mask));
    ck_assert(sigismember(&mask, SIGINT) && !sigismember(&mask, SIGSEGV));
}
END_TEST

START_TEST(bad_ids_are_errors)
{
    static const int32_t ids[] = {0, -1, 12345, INT32_MIN, INT32_MAX};
    capture_errors();
    int value = 0;
    int32_t live = anydsl_spawn_thread(&value, (void *)increment);
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        char message[64];
        snprintf(message, sizeof message, "anydsl_sync_thread: thread id %d", ids[i]);
        assert_reports(anydsl_sync_thread(ids[i]), ANYDSL_INVALID_HANDLE, message);
    }
    anydsl_sync_thread(live);
    assert_ok(take_error());
    ck_assert_int_eq(value, 1);
}
END_TEST

START_TEST(a_synced_id_never_names_a_later_thread)
{
    capture_errors();
    int value = 0;
    int32_t stale = anydsl_spawn_thread(&value, (void *)increment);
    anydsl_sync_thread(stale);
    for (int round = 0; round < 200; round++) {
        int32_t live = anydsl_spawn_thread(&value, (void *)increment);
        assert_reports(anydsl_sync_thread(stale), ANYDSL_INVALID_HANDLE, "already synced");
        anydsl_sync_thread(live);
        assert_ok(take_error());
    }
}
END_TEST

struct self_sync {
    sem_t has_id, tried;
    int32_t id;
    anydsl_status_t status;
};

static void sync_self(void *context)
{
    struct self_sync *self = context;
    sem_wait(&self->has_id);
    anydsl_sync_thread(self->id);
    self->status = strstr(anydsl_last_error(), "itself") ? take_error() : ANYDSL_OK;
    sem_post(&self->tried);
}

START_TEST(waiting_for_oneself_is_an_error)
{
    capture_errors();
    struct self_sync self = {0};
    sem_init(&self.has_id, 0, 0);
    sem_init(&self.tried, 0, 0);
    self.id = anydsl_spawn_thread(&self, (void *)sync_self);
    sem_post(&self.has_id);
    sem_wait(&self.tried);
    anydsl_sync_thread(self.id);
    assert_ok(take_error());
    ck_assert_int_eq(self.status, ANYDSL_INVALID_ARGUMENT);
}
END_TEST

START_TEST(a_null_function_is_an_error)
{
    capture_errors();
    ck_assert_int_eq(anydsl_spawn_thread(NULL, NULL), -1);
    assert_fails(take_error(), ANYDSL_INVALID_ARGUMENT,
                 "anydsl_spawn_thread: the function is NULL");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spawn");
    TCase *tests = add_case(suite, "spawn");
    tcase_add_test(tests, spawned_functions_may_wait_for_each_other);
    tcase_add_test(tests, spawns_nest);
    tcase_add_test(tests, many_threads_spawn_at_once);
    tcase_add_test(tests, any_thread_may_sync);
    tcase_add_test(tests, threads_are_reused_and_end_when_idle);
    tcase_add_test(tests, a_function_may_end_its_thread);
    tcase_add_test(tests, signals_are_left_to_the_programs_own_threads);
    tcase_add_test(tests, bad_ids_are_errors);
    tcase_add_test(tests, a_synced_id_never_names_a_later_thread);
    tcase_add_test(tests, waiting_for_oneself_is_an_error);
    tcase_add_test(tests, a_null_function_is_an_error);
    return suite;
}
