// The limits of the library's calls: the largest job is done, and the next is refused.
#include "hardening/limits/caps.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>

enum { MIB = 1 << 20, MOST_ARGUMENTS = 4096, SPARE_MIB = 24 };

static atomic_uint runs;

static int32_t count_run(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    runs++;
    return 0;
}

static anydsl_launch_t plain_launch(void)
{
    assert_ok(anydsl_register_kernel("file", "kernel", count_run));
    return (anydsl_launch_t){
        .file = "file", .name = "kernel", .grid = {1, 1, 1}, .block = {1, 1, 1}};
}

static void assert_runs(const anydsl_launch_t *launch)
{
    const unsigned before = runs;
    assert_ok(anydsl_enqueue_launch(ANYDSL_HOST, launch));
    anydsl_synchronize(ANYDSL_HOST);
    ck_assert_uint_eq(runs, before + 1);
}

// ---- Fixed limits -------------------------------------------------------------------------------

START_TEST(streams)
{
    int32_t stream = 0;
    for (int i = 0; i < 4096; i++)
        assert_ok(anydsl_create_stream(ANYDSL_HOST, &stream));
    assert_fails(anydsl_create_stream(ANYDSL_HOST, &(int32_t){0}), ANYDSL_OUT_OF_MEMORY,
                 "at most 4096 streams");
    assert_ok(anydsl_destroy_stream(stream));
    assert_ok(anydsl_create_stream(ANYDSL_HOST, &stream));
}
END_TEST

START_TEST(events)
{
    uint32_t count = 0;
    while (anydsl_create_event(ANYDSL_HOST) != 0)
        count++;
    assert_fails(take_error(), ANYDSL_OUT_OF_MEMORY, "at most 16777216 events");
    ck_assert_uint_eq(count, 16777216);
}
END_TEST

START_TEST(arguments_and_shared_memory)
{
    static char value[MIB];
    static void *data[MOST_ARGUMENTS + 1];
    static uint32_t sizes[MOST_ARGUMENTS + 1];
    static uint8_t kinds[MOST_ARGUMENTS + 1];
    for (int i = 0; i <= MOST_ARGUMENTS; i++) {
        data[i] = value;
        sizes[i] = 1;
    }
    anydsl_launch_t launch = plain_launch();
    launch.args = (anydsl_args_t){data, sizes, .kinds = kinds, .count = MOST_ARGUMENTS};
    assert_runs(&launch);
    launch.args.count++;
    assert_fails(anydsl_enqueue_launch(0, &launch), ANYDSL_INVALID_ARGUMENT, "limit of 4096");

    uint32_t alignment = 1;
    launch.args = (anydsl_args_t){data, sizes, &alignment, .kinds = kinds, .count = 1};
    sizes[0] = MIB;
    assert_runs(&launch);
    sizes[0]++;
    assert_fails(anydsl_enqueue_launch(0, &launch), ANYDSL_INVALID_ARGUMENT, "limit of 1048576");
    sizes[0] = 1;
    alignment = 4096;
    assert_runs(&launch);
    alignment *= 2;
    assert_fails(anydsl_enqueue_launch(0, &launch), ANYDSL_INVALID_ARGUMENT, "up to 4096");

    launch = plain_launch();
    launch.shared_bytes = 256 * MIB;
    assert_runs(&launch);
    launch.shared_bytes++;
    assert_fails(anydsl_enqueue_launch(0, &launch), ANYDSL_INVALID_ARGUMENT, "limit of 268435456");
}
END_TEST

static int32_t count_arguments(anydsl_value_t *args, int32_t *codes, int32_t count,
                               anydsl_value_t *result, int32_t *code, void *resource)
{
    (void)args, (void)codes, (void)result, (void)code, (void)resource;
    runs += (unsigned)count;
    return 0;
}

static anydsl_status_t call_packed(const anydsl_value_t *args, const int32_t *codes, int32_t count)
{
    assert_ok(anydsl_register_kernel("file", "packed", (anydsl_kernel_t)(void *)count_arguments));
    return anydsl_call_packed(ANYDSL_HOST, "file", "packed", args, codes, count, NULL, NULL);
}

START_TEST(packed_arguments)
{
    static anydsl_value_t args[MOST_ARGUMENTS + 1];
    static int32_t codes[MOST_ARGUMENTS + 1];
    static char text[16 * MIB + 1];
    assert_ok(call_packed(args, codes, MOST_ARGUMENTS));
    assert_fails(call_packed(args, codes, MOST_ARGUMENTS + 1), ANYDSL_INVALID_ARGUMENT, "and 4096");
    args[0].p = memset(text, 'a', sizeof text - 1);
    codes[0] = ANYDSL_PACKED_STRING;
    assert_fails(call_packed(args, codes, 1), ANYDSL_INVALID_ARGUMENT, "limit of 16777216 bytes");
    args[0].p = text + 1024;
    assert_ok(call_packed(args, codes, 1));
    anydsl_synchronize(ANYDSL_HOST);
    ck_assert_uint_eq(runs, MOST_ARGUMENTS + 1);
}
END_TEST

#ifdef HAVE_DLPACK
#include <dlpack/dlpack.h>

START_TEST(dimensions_of_a_tensor)
{
    int64_t shape[65];
    for (int i = 0; i < 65; i++)
        shape[i] = 1;
    DLTensor tensor = {
        anydsl_alloc(ANYDSL_HOST, 1), {kDLCPU, 0}, 64, {kDLInt, 8, 1}, .shape = shape};
    const anydsl_value_t value = {.p = &tensor};
    const int32_t code = ANYDSL_PACKED_TENSOR;
    assert_ok(call_packed(&value, &code, 1));
    tensor.ndim++;
    assert_fails(call_packed(&value, &code, 1), ANYDSL_INVALID_ARGUMENT, "between 0 and 64");
}
END_TEST
#endif

/// The group of the last of these launches, each with accesses to `ranges` sizes of one buffer.
static uint32_t last_group(uint32_t launches, uint32_t count, uint32_t ranges, const char **why)
{
    void *buffer = anydsl_alloc(ANYDSL_HOST, ranges);
    anydsl_access_t *accesses = calloc(count, sizeof *accesses);
    ck_assert_ptr_nonnull(accesses);
    for (uint32_t i = 0; i < count; i++)
        accesses[i] = (anydsl_access_t){.mode = ANYDSL_READ, .bytes = 1 + i % ranges};
    static const char source[] = "int kernel(void *args, void *block) { return 0; }";
    assert_ok(anydsl_register_file("stateless.c", source, strlen(source)));
    anydsl_launch_t launch = plain_launch();
    launch.file = "stateless.c";
    launch.args = (anydsl_args_t){(void *[]){&buffer}, (uint32_t[]){sizeof buffer},
                                  .kinds = (uint8_t[]){ANYDSL_ARG_POINTER}, .count = 1};
    anydsl_sequence_t sequence = 0;
    uint32_t group = 0;
    assert_ok(anydsl_create_sequence(ANYDSL_HOST, &sequence));
    for (uint32_t i = 0; i < launches; i++)
        assert_ok(anydsl_append_launch(sequence, &launch, ANYDSL_K_PARALLEL, accesses, count));
    assert_ok(anydsl_explain_sequence(sequence, launches - 1, &group, why));
    assert_ok(anydsl_destroy_sequence(sequence));
    free(accesses);
    return group;
}

START_TEST(fused_groups)
{
    const char *why = NULL;
    ck_assert_uint_eq(last_group(256, 2000, 1, &why), 0);
    ck_assert_uint_eq(last_group(257, 1, 1, &why), 1);
    ck_assert_ptr_nonnull(strstr(why, "full with 256 launches"));
    ck_assert_uint_eq(last_group(2, 4096, 4096, &why), 0);
    ck_assert_uint_eq(last_group(2, 4097, 4097, &why), 1);
    ck_assert_ptr_nonnull(strstr(why, "more than 4096 different accesses"));
}
END_TEST

// ---- What only memory limits --------------------------------------------------------------------

START_TEST(long_names_and_many_kernels)
{
    static char name[MIB];
    anydsl_launch_t launch = plain_launch();
    launch.file = launch.name = memset(name, 'n', sizeof name - 1);
    assert_ok(anydsl_register_kernel(name, name, count_run));
    assert_runs(&launch);
    for (int i = 0; i < 100000; i++) {
        snprintf(name, sizeof name, "%d", i);
        if (anydsl_register_kernel(name, name, count_run) || anydsl_enqueue_launch(0, &launch))
            break;
    }
    anydsl_synchronize(ANYDSL_HOST);
    ck_assert_uint_eq(runs, 1 + 100000);
}
END_TEST

static void nest(void *depth, int32_t lower, int32_t upper)
{
    for (int32_t i = lower; i < upper; i++) {
        runs++;
        if (i == 0 && (intptr_t)depth > 1)
            anydsl_parallel_for(0, 0, 2, (void *)((intptr_t)depth - 1), (void *)nest);
    }
}

START_TEST(loops_nest_past_the_jobs_of_the_pool)
{
    anydsl_parallel_for(0, 0, 2, (void *)1000, (void *)nest);
    ck_assert_uint_eq(runs, 2000);
}
END_TEST

START_TEST(loops_nest_until_the_stack_ends)
{
    setenv("ANYDSL_NUM_THREADS", "1", 1);
    const rlim_t stack_bytes = (rlim_t)8 * MIB;
    ck_assert_int_eq(setrlimit(RLIMIT_STACK, &(struct rlimit){stack_bytes, stack_bytes}), 0);
    if (_i == 1)
        allow_only(10); // Enough for the stack, but not for a spare.
    anydsl_parallel_for(0, 0, 2, (void *)INTPTR_MAX, (void *)nest);
    assert_fails(take_error(), ANYDSL_OUT_OF_MEMORY, "nested too deep");
    ck_assert_uint_ge(runs, 10000);
}
END_TEST

static sem_t gate;
static int32_t graph, task;
static anydsl_sequence_t sequence;
static anydsl_launch_t appended;

static void do_nothing(uint64_t payload)
{
    (void)payload;
}

static void wait_at_gate(void *unused)
{
    (void)unused;
    sem_wait(&gate);
}

enum { BUFFER, CONTENTS, KERNEL, GRAPH, TASK, EDGE, THREAD, SEQUENCE, LAUNCH, KIND_COUNT };

static anydsl_status_t add_one(int kind, uint32_t number)
{
    char name[16];
    snprintf(name, sizeof name, "%u", number);
    switch (kind) {
    case CONTENTS:
        return anydsl_register_file(name, "text", strlen("text"));
    case KERNEL:
        return anydsl_register_kernel("file", name, count_run);
    case SEQUENCE:
        return anydsl_create_sequence(ANYDSL_HOST, &(anydsl_sequence_t){0});
    case LAUNCH:
        return anydsl_append_launch(sequence, &appended, ANYDSL_K_PARALLEL, NULL, 0);
    case BUFFER:
        anydsl_alloc(ANYDSL_HOST, 1);
        break;
    case GRAPH:
        anydsl_create_graph();
        break;
    case TASK:
        anydsl_create_task(graph, (Closure){do_nothing, 0});
        break;
    case EDGE:
        anydsl_create_edge(task, task);
        break;
    default:
        anydsl_spawn_thread(NULL, (void *)wait_at_gate);
    }
    return take_error();
}

START_TEST(objects_end_with_memory)
{
    sem_init(&gate, 0, 0);
    graph = anydsl_create_graph();
    task = anydsl_create_task(graph, (Closure){do_nothing, 0});
    appended = plain_launch();
    assert_ok(anydsl_create_sequence(ANYDSL_HOST, &sequence));
    void *volatile reserve = malloc(MIB); // For Check.
    allow_only(SPARE_MIB);
    uint32_t count = 0;
    anydsl_status_t status = ANYDSL_OK;
    while ((status = add_one(_i, count)) == ANYDSL_OK)
        count++;
    free(reserve);
    assert_fails(status, ANYDSL_OUT_OF_MEMORY, _i == THREAD ? "cannot start a thread" : "memory");
    ck_assert_uint_ge(count, _i == THREAD ? 1 : 10000);
}
END_TEST

START_TEST(sizes_that_no_memory_holds)
{
    assert_reports(anydsl_alloc(ANYDSL_HOST, INT64_MAX), ANYDSL_OUT_OF_MEMORY, "out of memory");
    assert_reports(anydsl_alloc(ANYDSL_HOST, INT64_C(1) << 40), ANYDSL_OUT_OF_MEMORY,
                   "1099511627776 bytes");
    assert_fails(anydsl_register_file("file", "", 256 * MIB + 1), ANYDSL_INVALID_ARGUMENT,
                 "limit is 268435456");
    const anydsl_launch_t launch = plain_launch();
    assert_runs(&launch);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *fixed = add_capped_case(suite, "fixed");
    tcase_add_test(fixed, streams);
    tcase_add_test(fixed, events);
    tcase_add_test(fixed, arguments_and_shared_memory);
    tcase_add_test(fixed, packed_arguments);
#ifdef HAVE_DLPACK
    tcase_add_test(fixed, dimensions_of_a_tensor);
#endif
    tcase_add_test(fixed, fused_groups);
    TCase *memory = add_capped_case(suite, "memory");
    tcase_add_test(memory, long_names_and_many_kernels);
    tcase_add_test(memory, loops_nest_past_the_jobs_of_the_pool);
    tcase_add_loop_test(memory, loops_nest_until_the_stack_ends, 0, 2);
    tcase_add_loop_test(memory, objects_end_with_memory, 0, KIND_COUNT);
    tcase_add_test(memory, sizes_that_no_memory_holds);
    return suite;
}
