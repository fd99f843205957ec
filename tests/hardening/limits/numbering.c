// The limits of ids and edges. Filling them takes 16 GiB, so these tests start one short of the
// limit, with memory only behind the entries that they touch.
#include "hardening/limits/caps.h"

#include "base/error.h"
#include "base/handle_table.h"
#include "sched/task_graph.h"

START_TEST(ids)
{
    enum { LIMIT = 536870912 };
    struct handle_array *array = calloc(1, sizeof *array + 8 * sizeof *array->entries);
    array->index_mask = LIMIT - 1;
    struct handle_table table = {"ids", LIMIT, 1, INT32_MAX, .live = LIMIT - 1, .array = array};
    uint64_t last = 0;
    ck_assert_int_eq(handle_add(&table, &table, 0, &last), ANYDSL_OK);
    ck_assert_int_eq(handle_add(&table, &table, 0, &(uint64_t){0}), ANYDSL_OUT_OF_MEMORY);
    ck_assert_ptr_nonnull(strstr(error_message(), "at most 536870912"));
    ck_assert_ptr_nonnull(handle_find(&table, last));

    handle_remove(&table, last);
    ck_assert_int_eq(handle_add(&table, &table, 0, &last), ANYDSL_OK);
    ck_assert_uint_eq(table.live, LIMIT);
    free(array);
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
    struct task_graph graph = {
        .edges = (struct edge *)((uintptr_t)last_edges - (limit - 2) * sizeof(struct edge)),
        .edge_count = limit - 2,
        .edge_capacity = limit,
    };
    for (int32_t id = 1; id <= 3; id++)
        ck_assert_int_eq(task_graph_add_task(&graph, (Closure){append_digit, (uint64_t)id}, id),
                         ANYDSL_OK);
    ck_assert_int_eq(task_graph_add_edge(&graph, 0, 2), ANYDSL_OK);
    ck_assert_int_eq(task_graph_add_edge(&graph, 2, 1), ANYDSL_OK);
    ck_assert_int_eq(task_graph_add_edge(&graph, 1, 0), ANYDSL_OUT_OF_MEMORY);
    ck_assert_ptr_nonnull(strstr(error_message(), "at most 2147483648 edges"));

    struct task_schedule *schedule = NULL;
    ck_assert_int_eq(task_graph_schedule(&graph, 0, &schedule), ANYDSL_OK);
    ck_assert_int_eq(task_schedule_run(schedule), ANYDSL_OK);
    ck_assert_uint_eq(trail, 132);
    task_schedule_release(schedule);
    graph.edges = NULL;
    task_graph_free(&graph);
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
