// The functions that TVM's modules import.
#include "packed.h"

static anydsl_status_t run(const char *name, int64_t first, int64_t second, anydsl_value_t *result)
{
    const anydsl_value_t args[] = {{.i = first}, {.i = second}};
    const int32_t codes[] = {ANYDSL_PACKED_INT, ANYDSL_PACKED_INT};
    assert_ok(anydsl_call_packed(0, FUNCTIONS, name, args, codes, 2, result, NULL));
    return finish(0);
}

START_TEST(an_operators_own_text_reaches_the_user)
{
    OPEN_STREAM(stream);
    enqueue(stream, "raise_old");
    assert_fails(finish(stream), ANYDSL_KERNEL_FAILED, "the old way");
    enqueue(stream, "raise_new");
    assert_fails(finish(stream), ANYDSL_KERNEL_FAILED, "ValueError: the new way");
    enqueue(stream, "raise_parts");
    assert_fails(finish(stream), ANYDSL_KERNEL_FAILED, "TypeError: in parts");
    assert_fails(run("f", 0, 0, NULL), ANYDSL_KERNEL_FAILED, "'f' on device 0: it failed with 1");
}

START_TEST(workspace_comes_from_the_pool)
{
    anydsl_value_t address;
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_set_pool_limit(0, 1 << 20));
    assert_ok(run("use_workspace", kDLCPU, 5000, &address));
    assert_ok(run("use_workspace", kDLCPU, 5000, &address));
    assert_ok(anydsl_get_pool_stats(0, &stats));
    ck_assert(address.i % 64 == 0 && stats.hits == 1 && stats.live_bytes == 0);
    assert_fails(run("use_workspace", kDLCPU, INT64_MAX, NULL), ANYDSL_KERNEL_FAILED, "memory");
    assert_fails(run("use_workspace", kDLCUDA, 1, NULL), ANYDSL_KERNEL_FAILED, "TVM's own runtime");
    assert_fails(run("free_workspace_twice", 0, 0, NULL), ANYDSL_KERNEL_FAILED, "released");
}

START_TEST(tasks_meet_at_barriers_on_a_pool_of_any_size)
{
    enum { TASKS = 7, ID_SUM = TASKS * (TASKS + 1) / 2 };
    setenv("ANYDSL_NUM_THREADS", _i == 0 ? "1" : "3", 1);
    anydsl_value_t sum;
    assert_ok(run("run_tasks", 0, TASK_USES_BARRIER, &sum));
    ck_assert_int_eq(sum.i, _i == 0 ? 1 : 6);
    const int64_t flags[] = {0, TASK_USES_BARRIER, TASK_USES_BARRIER | TASK_LEAVES_EARLY};
    for (int i = 0; i < 3; i++) {
        assert_ok(run("run_tasks", TASKS, flags[i], &sum));
        ck_assert_int_eq(sum.i, ID_SUM);
        assert_fails(run("run_tasks", TASKS, flags[i] | TASK_FAILS, NULL), ANYDSL_KERNEL_FAILED,
                     "the last task gave up");
    }
}

START_TEST(launches_that_nest_past_the_stack_fail)
{
    assert_fails(run("nest_without_end", 0, 0, NULL), ANYDSL_KERNEL_FAILED, "nested too deep");
}

static anydsl_status_t call_source(const char *source)
{
    assert_ok(anydsl_register_file("module.c", source, strlen(source)));
    return anydsl_call_packed(0, "module.c", "f", NULL, NULL, 0, NULL, NULL);
}

START_TEST(modules_that_need_tvm_say_so)
{
    assert_fails(run("call_by_name", 0, 0, NULL), ANYDSL_KERNEL_FAILED, "TVM's own runtime");
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(call_source("int TVMFuncCall(void); int f(void) { return TVMFuncCall(); }"),
                     ANYDSL_UNSUPPORTED, "TVM's own runtime");
    assert_fails(call_source("char __tvm_dev_mblob[8]; int f(void) { return 0; }"),
                 ANYDSL_UNSUPPORTED, "embeds GPU code");
}

START_TEST(a_module_loads_as_an_artifact)
{
    anydsl_artifact_t *artifact = NULL;
    static const char source[] = "void TVMAPISetLastError(const char *);\n"
                                 "int f(void) { TVMAPISetLastError(\"loaded\"); return -1; }";
    const anydsl_compile_options_t options = {.diagnostic_id = "net/layer"};
    assert_ok(anydsl_register_file("module.c", source, strlen(source)));
    assert_ok(anydsl_create_artifact(0, "module.c", &options, &artifact));
    assert_ok(anydsl_load_artifact(0, artifact, "layer"));
    free(artifact);
    assert_ok(anydsl_call_packed(0, "layer", "f", NULL, NULL, 0, NULL, NULL));
    assert_fails(finish(0), ANYDSL_KERNEL_FAILED, "loaded");
    assert_message("net/layer");
}

void add_backend_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "backend");
    tcase_add_loop_test(tests, an_operators_own_text_reaches_the_user, 0, STREAM_KINDS);
    tcase_add_test(tests, workspace_comes_from_the_pool);
    tcase_add_loop_test(tests, tasks_meet_at_barriers_on_a_pool_of_any_size, 0, 2);
    tcase_add_test(tests, launches_that_nest_past_the_stack_fail);
    tcase_add_test(tests, modules_that_need_tvm_say_so);
    tcase_add_test(tests, a_module_loads_as_an_artifact);
}
