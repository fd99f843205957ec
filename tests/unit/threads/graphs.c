// Task graphs.
#include "team.h"

#include <sched.h>
#include <stdio.h>

static void increment(uint64_t value)
{
    ++*(int *)(uintptr_t)value;
}

static int32_t add_task(int32_t graph, void (*function)(uint64_t), void *payload)
{
    return anydsl_create_task(graph, (Closure){function, (uintptr_t)payload});
}

// ---- Random graphs ------------------------------------------------------------------------------

enum { MAX_NODES = 300, MAX_INPUTS = 4 };

/// Plain memory, so that ThreadSanitizer checks that edges order it.
static struct node {
    int32_t id;
    int input_count, inputs[MAX_INPUTS];
    bool reached;
    int runs;
    bool ran_early;
} nodes[MAX_NODES];

static void run_node(uint64_t index)
{
    struct node *node = &nodes[index];
    node->runs++;
    for (int i = 0; i < node->input_count; i++) {
        const struct node *input = &nodes[node->inputs[i]];
        node->ran_early |= input->reached && input->runs != node->runs;
    }
    if (index % 64 == 1)
        sched_yield();
}

/// Edges run from lower to higher nodes, some twice. Tasks are created in the opposite order.
static int32_t build_random_graph(uint64_t *seed, int count)
{
    int32_t graph = anydsl_create_graph();
    for (int i = count - 1; i >= 0; i--)
        nodes[i] = (struct node){.id = anydsl_create_task(graph, (Closure){run_node, (uint64_t)i})};
    uint32_t span = 1 + random_below(seed, (uint32_t)count);
    for (int i = 1; i < count; i++) {
        nodes[i].input_count = 1 + (int)random_below(seed, MAX_INPUTS);
        for (int j = 0; j < nodes[i].input_count; j++) {
            nodes[i].inputs[j] = (int)random_below(seed, span < (uint32_t)i ? span : (uint32_t)i);
            anydsl_create_edge(nodes[nodes[i].inputs[j]].id, nodes[i].id);
        }
    }
    return graph;
}

static void check_executions(int32_t graph, int count, int root)
{
    enum { REPEATS = 3 };
    for (int i = 0; i < count; i++) {
        nodes[i].runs = 0;
        nodes[i].reached = i == root;
        for (int j = 0; j < nodes[i].input_count; j++)
            nodes[i].reached |= nodes[nodes[i].inputs[j]].reached;
    }
    for (int repeat = 0; repeat < REPEATS; repeat++)
        anydsl_execute_graph(graph, nodes[root].id);
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += nodes[i].ran_early || nodes[i].runs != (nodes[i].reached ? REPEATS : 0);
    ck_assert_int_eq(wrong, 0);
}

START_TEST(what_the_root_reaches_runs_once_per_execution_and_in_order)
{
    use_threads(pool_sizes[_i]);
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        int count = 1 + (int)random_below(&seed, MAX_NODES);
        int32_t graph = build_random_graph(&seed, count);
        check_executions(graph, count, 0);
        check_executions(graph, count, (int)random_below(&seed, (uint32_t)count / 8 + 1));
        anydsl_destroy_graph(graph);
    }
}
END_TEST

// ---- Shapes -------------------------------------------------------------------------------------

static void increment_atomically(uint64_t value)
{
    atomic_fetch_add((atomic_int *)(uintptr_t)value, 1);
}

// A comb: each link of the chain also has a leaf, which defeats any recursive scheme.
START_TEST(long_chains_need_no_stack)
{
    enum { LINKS = 100000 };
    use_threads(2);
    int links = 0;
    atomic_int leaves = 0;
    int32_t graph = anydsl_create_graph();
    int32_t root = add_task(graph, increment, &links);
    for (int32_t i = 1, last = root; i < LINKS; i++) {
        int32_t next = add_task(graph, increment, &links);
        anydsl_create_edge(last, add_task(graph, increment_atomically, &leaves));
        anydsl_create_edge(last, next);
        last = next;
    }
    anydsl_execute_graph(graph, root);
    ck_assert_int_eq(links, LINKS);
    ck_assert_int_eq(leaves, LINKS - 1);
}
END_TEST

static void meet(uint64_t barrier)
{
    pthread_barrier_wait((pthread_barrier_t *)(uintptr_t)barrier);
}

static void let_workers_fall_asleep(uint64_t unused)
{
    (void)unused;
    sleep_ms(5);
}

START_TEST(independent_tasks_run_in_parallel)
{
    use_threads(TEAM);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, TEAM);
    int finished = 0;
    int32_t graph = anydsl_create_graph();
    int32_t root = add_task(graph, let_workers_fall_asleep, NULL);
    int32_t sink = add_task(graph, increment, &finished);
    for (int i = 0; i < TEAM; i++) {
        int32_t task = add_task(graph, meet, &barrier);
        anydsl_create_edge(root, task);
        anydsl_create_edge(task, sink);
    }
    anydsl_execute_graph(graph, root);
    ck_assert_int_eq(finished, 1);
}
END_TEST

START_TEST(a_graph_can_grow_between_executions)
{
    int runs[2] = {0};
    int32_t graph = anydsl_create_graph();
    int32_t root = add_task(graph, increment, &runs[0]);
    anydsl_execute_graph(graph, root);
    anydsl_create_edge(root, add_task(graph, increment, &runs[1]));
    anydsl_execute_graph(graph, root);
    ck_assert(runs[0] == 2 && runs[1] == 1);
}
END_TEST

struct shared_graph {
    int32_t graph, root;
    atomic_int runs;
};

enum { FAN = 100, CALLERS = 4 };

static void build_fan(struct shared_graph *fan)
{
    fan->graph = anydsl_create_graph();
    fan->root = add_task(fan->graph, increment_atomically, &fan->runs);
    for (int i = 1; i < FAN; i++)
        anydsl_create_edge(fan->root, add_task(fan->graph, increment_atomically, &fan->runs));
}

static void execute_shared(uint64_t context)
{
    const struct shared_graph *shared = (void *)(uintptr_t)context;
    anydsl_execute_graph(shared->graph, shared->root);
}

static void execute_shared_from_own_graph(void *shared, int32_t item)
{
    (void)item;
    int32_t graph = anydsl_create_graph();
    anydsl_execute_graph(graph, add_task(graph, execute_shared, shared));
    anydsl_destroy_graph(graph);
}

START_TEST(graphs_nest_and_run_from_many_threads_at_once)
{
    use_threads(TEAM);
    struct shared_graph fan = {0};
    build_fan(&fan);
    meet_in_loop(0, CALLERS, execute_shared_from_own_graph, &fan);
    ck_assert_int_eq(fan.runs, (intmax_t)CALLERS * FAN);
}
END_TEST

static void destroy_graph(uint64_t graph)
{
    anydsl_destroy_graph((int32_t)graph);
}

START_TEST(an_execution_outlives_its_graph)
{
    struct shared_graph fan = {0};
    build_fan(&fan);
    int32_t root = anydsl_create_task(fan.graph, (Closure){destroy_graph, (uint64_t)fan.graph});
    anydsl_create_edge(root, fan.root);
    anydsl_execute_graph(fan.graph, root);
    ck_assert_int_eq(fan.runs, FAN);
}
END_TEST

static void widen_fan(uint64_t context)
{
    struct shared_graph *fan = (void *)(uintptr_t)context;
    for (int i = 0; i < FAN; i++)
        anydsl_create_edge(fan->root, add_task(fan->graph, increment_atomically, &fan->runs));
}

START_TEST(changes_during_an_execution_count_from_the_next)
{
    struct shared_graph fan = {0};
    build_fan(&fan);
    int32_t root = add_task(fan.graph, widen_fan, &fan);
    anydsl_create_edge(root, fan.root);
    anydsl_execute_graph(fan.graph, root);
    ck_assert_int_eq(fan.runs, FAN);
    fan.runs = 0;
    anydsl_execute_graph(fan.graph, fan.root);
    ck_assert_int_eq(fan.runs, FAN + FAN);
}
END_TEST

// ---- Mistakes -----------------------------------------------------------------------------------

START_TEST(a_cycle_is_an_error_and_nothing_runs)
{
    capture_errors();
    int runs = 0;
    int32_t graph = anydsl_create_graph();
    int32_t tasks[4];
    for (int i = 0; i < 4; i++) {
        tasks[i] = add_task(graph, increment, &runs);
        if (i > 0)
            anydsl_create_edge(tasks[i - 1], tasks[i]);
    }
    anydsl_create_edge(tasks[2], tasks[_i]);
    char message[96];
    snprintf(message, sizeof message,
             "anydsl_execute_graph: the edge from task %d to task %d closes a cycle", tasks[2],
             tasks[_i]);
    assert_reports(anydsl_execute_graph(graph, tasks[0]), ANYDSL_INVALID_ARGUMENT, message);
    ck_assert_int_eq(runs, 0);

    // The last task does not reach the cycle.
    anydsl_execute_graph(graph, tasks[3]);
    assert_ok(take_error());
    ck_assert_int_eq(runs, 1);
}
END_TEST

START_TEST(task_ids_are_global_and_graphs_stay_apart)
{
    capture_errors();
    int runs[2] = {0};
    int32_t graphs[2] = {anydsl_create_graph(), anydsl_create_graph()};
    int32_t first = add_task(graphs[0], increment, &runs[0]);
    int32_t second = add_task(graphs[1], increment, &runs[1]);
    ck_assert_int_ne(first, second);
    assert_reports(anydsl_create_edge(first, second), ANYDSL_INVALID_ARGUMENT, "different graphs");
    assert_reports(anydsl_execute_graph(graphs[0], second), ANYDSL_INVALID_ARGUMENT,
                   "does not belong to graph");
    anydsl_destroy_graph(graphs[1]);
    anydsl_execute_graph(graphs[0], first);
    ck_assert(runs[0] == 1 && runs[1] == 0);
}
END_TEST

START_TEST(bad_ids_are_errors)
{
    capture_errors();
    int runs = 0;
    int32_t dead_graph = anydsl_create_graph();
    int32_t dead_task = add_task(dead_graph, increment, &runs);
    anydsl_destroy_graph(dead_graph);
    int32_t graph = anydsl_create_graph();
    int32_t task = add_task(graph, increment, &runs);

    const int32_t bad_graphs[] = {0, -1, 12345, INT32_MIN, dead_graph, task};
    const int32_t bad_tasks[] = {0, -1, 12345, INT32_MIN, dead_task, graph};
    for (size_t i = 0; i < sizeof bad_graphs / sizeof *bad_graphs; i++) {
        const anydsl_status_t invalid = ANYDSL_INVALID_HANDLE;
        char id[32];
        snprintf(id, sizeof id, "id %d ", bad_graphs[i]);
        ck_assert_int_eq(add_task(bad_graphs[i], increment, &runs), -1);
        assert_fails(take_error(), invalid, id);
        assert_reports(anydsl_execute_graph(bad_graphs[i], task), invalid, id);
        assert_reports(anydsl_destroy_graph(bad_graphs[i]), invalid, id);
        snprintf(id, sizeof id, "id %d ", bad_tasks[i]);
        assert_reports(anydsl_create_edge(bad_tasks[i], task), invalid, id);
        assert_reports(anydsl_create_edge(task, bad_tasks[i]), invalid, id);
        assert_reports(anydsl_execute_graph(graph, bad_tasks[i]), invalid, id);
    }
    assert_reports(add_task(graph, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                   "anydsl_create_task: the function is NULL");
    anydsl_execute_graph(graph, task);
    ck_assert_int_eq(runs, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("graphs");
    TCase *tests = add_case(suite, "graphs");
    tcase_add_loop_test(tests, what_the_root_reaches_runs_once_per_execution_and_in_order, 0,
                        POOL_SIZES);
    tcase_add_test(tests, long_chains_need_no_stack);
    tcase_add_test(tests, independent_tasks_run_in_parallel);
    tcase_add_test(tests, a_graph_can_grow_between_executions);
    tcase_add_test(tests, graphs_nest_and_run_from_many_threads_at_once);
    tcase_add_test(tests, an_execution_outlives_its_graph);
    tcase_add_test(tests, changes_during_an_execution_count_from_the_next);
    tcase_add_loop_test(tests, a_cycle_is_an_error_and_nothing_runs, 0, 3);
    tcase_add_test(tests, task_ids_are_global_and_graphs_stay_apart);
    tcase_add_test(tests, bad_ids_are_errors);
    return suite;
}
