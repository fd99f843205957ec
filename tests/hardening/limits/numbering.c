// The limits of ids and edges. Filling them takes 16 GiB, so these tests start one short of the
// limit, with memory only behind the entries that they touch.
#include "hardening/limits/caps.h"

#include "base/error.h"
#include "sched/ids.h"
#include "sched/plan.h"

START_TEST(ids)
{
    enum { LIMIT = 536870912 };
    static struct id_entry first_entries[8];
    struct id_table table = {.entries = first_entries, .capacity = 2U * LIMIT, .count = LIMIT - 1};
    int32_t last = 0;
    ck_assert_int_eq(id_add(&table, &table, 0, &last), ANYDSL_OK);
    ck_assert_int_eq(id_add(&table, &table, 0, &(int32_t){0}), ANYDSL_OUT_OF_MEMORY);
    ck_assert_ptr_nonnull(strstr(error_message(), "at most 536870912"));
    ck_assert_ptr_nonnull(id_find(&table, last));

    id_remove(&table, last);
    ck_assert_int_eq(id_add(&table, &table, 0, &last), ANYDSL_OK);
    ck_assert_uint_eq(table.count, LIMIT);
}
END_TEST

static uint64_t trail;

static void append_digit(uint64_t digit)
{
    trail = 10 * trail + digit;
}

START_TEST(edges)
{
    const uint32_t limit = 2147483648U;
    struct edge last_edges[2];
    struct topology topology = {
        .edges = (struct edge *)((uintptr_t)last_edges - (limit - 2) * sizeof(struct edge)),
        .edge_count = limit - 2,
        .edge_capacity = limit,
    };
    for (int32_t id = 1; id <= 3; id++)
        ck_assert_int_eq(topology_add_task(&topology, (Closure){append_digit, (uint64_t)id}, id),
                         ANYDSL_OK);
    ck_assert_int_eq(topology_add_edge(&topology, 0, 2), ANYDSL_OK);
    ck_assert_int_eq(topology_add_edge(&topology, 2, 1), ANYDSL_OK);
    ck_assert_int_eq(topology_add_edge(&topology, 1, 0), ANYDSL_OUT_OF_MEMORY);
    ck_assert_ptr_nonnull(strstr(error_message(), "at most 2147483648 edges"));

    struct plan *plan = NULL;
    ck_assert_int_eq(plan_create(&topology, 0, &plan), ANYDSL_OK);
    ck_assert_int_eq(plan_run(plan), ANYDSL_OK);
    ck_assert_uint_eq(trail, 132);
    plan_release(plan);
    free(topology.tasks);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits of numbering");
    TCase *tests = add_capped_case(suite, "numbering");
    tcase_add_test(tests, ids);
    tcase_add_test(tests, edges);
    return suite;
}
