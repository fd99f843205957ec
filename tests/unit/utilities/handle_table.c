// The handle table: numbering, limits, stale handles, and lookups while it grows.
#include "base/handle_table.h"
#include "base/error.h"
#include "base/numbers.h"
#include "support/harness.h"

#include <pthread.h>

static char objects[2];

static uint64_t add(struct handle_table *table, void *object, uint32_t part)
{
    uint64_t handle = 0;
    ck_assert_int_eq(handle_add(table, object, part, &handle), ANYDSL_OK);
    return handle;
}

START_TEST(a_handle_is_unknown_then_live_then_stale)
{
    static struct handle_table table = {.limit = 1 << 29, .first = 1, .last = INT32_MAX};
    ck_assert(!handle_find(&table, 1) && !handle_peek(&table, 1) && !handle_was_issued(&table, 1));
    ck_assert_uint_eq(add(&table, objects, 7), 1);
    ck_assert_uint_eq(handle_find(&table, 1)->part, 7);
    ck_assert_ptr_eq(handle_peek(&table, 1), objects);
    const uint64_t made_up[] = {0, 2, 1 + (1 << 20), 1 + (UINT64_C(1) << 32), UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(made_up); i++)
        ck_assert(!handle_find(&table, made_up[i]) && !handle_was_issued(&table, made_up[i]));

    handle_remove(&table, 1);
    for (uint64_t expected = 2; expected < 200; expected++) {
        ck_assert_uint_eq(add(&table, objects, 0), expected);
        ck_assert(!handle_find(&table, 1) && handle_was_issued(&table, 1));
        handle_remove(&table, expected);
    }
}
END_TEST

START_TEST(numbers_wrap_around_and_skip_live_handles)
{
    static struct handle_table table = {.limit = 1 << 29, .first = 1, .last = INT32_MAX};
    const uint64_t oldest = add(&table, objects, UINT32_MAX);
    table.next = INT32_MAX - 100;
    uint64_t handles[300];
    for (uint32_t i = 0; i < COUNT_OF(handles); i++) {
        handles[i] = add(&table, objects, i);
        ck_assert(handles[i] > oldest && handles[i] <= INT32_MAX);
    }
    for (uint32_t i = 0; i < COUNT_OF(handles); i++) {
        ck_assert_uint_eq(handle_find(&table, handles[i])->part, i);
        handle_remove(&table, handles[i]);
        ck_assert(!handle_find(&table, handles[i]) && handle_was_issued(&table, handles[i]));
    }
    ck_assert_uint_eq(handle_find(&table, oldest)->part, UINT32_MAX);
}
END_TEST

START_TEST(a_full_table_states_its_limit)
{
    static struct handle_table table = {.what = "things", .last = INT32_MAX};
    table.limit = _i ? 8192 : 16;
    for (uint32_t i = 0; i < table.limit; i++)
        add(&table, objects, 0);
    ck_assert_int_eq(handle_add(&table, objects, 0, &(uint64_t){0}), ANYDSL_OUT_OF_MEMORY);
    ck_assert_ptr_nonnull(
        strstr(error_message(), _i ? "at most 8192 things" : "at most 16 things"));
    handle_remove(&table, 5);
    ck_assert_uint_eq(add(&table, objects, 0), table.limit + 5);
}
END_TEST

static struct handle_table growing = {.limit = 1 << 24, .last = UINT64_C(1) << 62};
static atomic_bool has_grown;

static void *fill(void *unused)
{
    for (int i = 0; i < 200000; i++)
        handle_add(&growing, &objects[1], 0, &(uint64_t){0});
    has_grown = true;
    return unused;
}

START_TEST(a_live_handle_is_found_while_the_table_grows)
{
    growing.next = (UINT64_C(1) << 40) - 1; // So that its entry moves each time.
    const uint64_t handle = add(&growing, &objects[0], 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, fill, NULL), 0);
    uint64_t misses = 0;
    do
        misses += handle_peek(&growing, handle) != &objects[0];
    while (!has_grown);
    pthread_join(thread, NULL);
    ck_assert_uint_eq(misses, 0);
    ck_assert_uint_eq(growing.live, 200001);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("handle table");
    TCase *tests = add_case(suite, "handles");
    tcase_add_test(tests, a_handle_is_unknown_then_live_then_stale);
    tcase_add_test(tests, numbers_wrap_around_and_skip_live_handles);
    tcase_add_loop_test(tests, a_full_table_states_its_limit, 0, 2);
    tcase_add_test(tests, a_live_handle_is_found_while_the_table_grows);
    return suite;
}
