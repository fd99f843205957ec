// Functions registered as CPU kernels, and what any CPU kernel is given.
#include "support/work.h"

#include <fenv.h>

static void init_registered(struct call *call, anydsl_kernel_t kernel, uint32_t blocks)
{
    assert_ok(anydsl_register_kernel("no file", "kernel", kernel));
    call_init_single(call, "no file", "kernel");
    call->launch.grid[0] = blocks;
}

static void run(const struct call *call)
{
    assert_ok(anydsl_enqueue_launch(ANYDSL_HOST, &call->launch));
    anydsl_synchronize(ANYDSL_HOST);
}

static atomic_int visits[3][5][7];

static int32_t visit(void *const *args, const anydsl_block_t *block)
{
    (void)args;
    visits[block->id[2]][block->id[1]][block->id[0]]++;
    return memcmp(block->size, (uint32_t[]){2, 3, 4}, sizeof block->size) != 0 ||
           memcmp(block->count, (uint32_t[]){7, 5, 3}, sizeof block->count) != 0 || block->context;
}

START_TEST(kernel_is_called_once_per_block)
{
    struct call call;
    init_registered(&call, visit, 1);
    memcpy(call.launch.grid, (uint32_t[]){14, 15, 12}, sizeof call.launch.grid);
    memcpy(call.launch.block, (uint32_t[]){2, 3, 4}, sizeof call.launch.block);
    run(&call);
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 5; y++)
            for (int x = 0; x < 7; x++)
                ck_assert_int_eq(visits[z][y][x], 1);
}
END_TEST

static atomic_int arrived;

// Both blocks are inside at once, each with scratch of its own.
static int32_t meet(void *const *args, const anydsl_block_t *block)
{
    uint32_t size = *(uint32_t *)args[0];
    char *shared = memset(block->shared, (int)block->id[0], size);
    for (arrived++; arrived < 2;)
        sleep_ms(1);
    return (uintptr_t)shared % 64 != 0 || memchr(shared, !block->id[0], size);
}

START_TEST(blocks_run_in_parallel_with_their_own_scratch)
{
    static const uint32_t sizes[] = {1, 1000, 1 << 20};
    setenv("ANYDSL_NUM_THREADS", "2", 1);
    struct call call;
    init_registered(&call, meet, 2);
    call.launch.shared_bytes = sizes[_i];
    call_add_u32(&call, sizes[_i]);
    run(&call);
    ck_assert_int_eq(arrived, 2);
}
END_TEST

enum { LARGE_BYTES = 100000, LARGE_ALIGNMENT = 128 };

static int32_t inspect_large(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    const char *large = args[1];
    arrived += large[0] == 1 && large[LARGE_BYTES - 1] == 1;
    return (uintptr_t)large % LARGE_ALIGNMENT != 0;
}

START_TEST(large_struct_arrives_whole_and_aligned)
{
    enum { LAUNCHES = 300 }; // More bytes than a stream holds.
    static char large[LARGE_BYTES];
    memset(large, 1, sizeof large);
    struct call call;
    init_registered(&call, inspect_large, 1);
    call_add_u32(&call, 0);
    call_add_struct(&call, large, sizeof large, LARGE_ALIGNMENT);
    gate_open_soon(gate_close(ANYDSL_HOST));
    for (int i = 1; i < LAUNCHES; i++)
        call_launch(ANYDSL_HOST, &call);
    run(&call);
    ck_assert_int_eq(arrived, LAUNCHES);
}
END_TEST

static int32_t add_three(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    const int *terms = args[0];
    arrived += terms[0] + terms[1] + terms[2];
    return 0;
}

// A kernel keeps only its first few layouts, and compares each launch with them.
START_TEST(one_kernel_takes_many_layouts_and_sizes_as_alignments)
{
    int terms[12] = {1, 20, 300};
    for (uint32_t launch = 0; launch < 20; launch++) {
        uint32_t size = (3 + launch % 10) * sizeof *terms;
        struct call call;
        init_registered(&call, add_three, 1);
        call_add_struct(&call, terms, size, size);
        run(&call);
    }
    ck_assert_int_eq(arrived, 6420);
}
END_TEST

static int32_t add_one(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    arrived += 1;
    return 0;
}

static int32_t add_ten(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    arrived += 10;
    return 0;
}

START_TEST(registering_again_changes_later_launches_only)
{
    struct call call;
    struct gate *gate = gate_close(ANYDSL_HOST);
    init_registered(&call, add_one, 1);
    call_launch(ANYDSL_HOST, &call);
    init_registered(&call, add_ten, 1);
    gate_open(gate);
    run(&call);
    ck_assert_int_eq(arrived, 11);
}
END_TEST

START_TEST(registered_kernel_hides_only_its_namesake_in_a_file)
{
    void *buffer = new_buffer(ANYDSL_HOST);
    launch_affine(ANYDSL_HOST, buffer, 2, 0);
    assert_ok(anydsl_register_kernel(kernel_file(ANYDSL_HOST), "affine", add_one));
    launch_affine(ANYDSL_HOST, buffer, 0, 77);
    launch_combine(ANYDSL_HOST, buffer, buffer);
    assert_buffer(ANYDSL_HOST, buffer, 8, 0);
    ck_assert_int_eq(arrived, ITEMS / BLOCK_ITEMS);
    anydsl_release(ANYDSL_HOST, buffer);
}
END_TEST

START_TEST(mistakes_in_registering_and_naming_are_reported)
{
    assert_fails(anydsl_register_kernel(NULL, "a", add_one), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_fails(anydsl_register_kernel("a", NULL, add_one), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_fails(anydsl_register_kernel("a", "a", NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
    struct call call;
    init_registered(&call, add_one, 1);
    call.launch.name = "misspelt";
    assert_fails(anydsl_enqueue_launch(ANYDSL_HOST, &call.launch), ANYDSL_NOT_FOUND, "misspelt");
}
END_TEST

static int32_t fail_in_one_block(void *const *args, const anydsl_block_t *block)
{
    (void)args;
    return block->id[0] == 777 ? -31 : 0;
}

START_TEST(one_failing_block_fails_the_launch)
{
    struct call call;
    init_registered(&call, fail_in_one_block, 1000);
    capture_errors();
    assert_reports(run(&call), ANYDSL_KERNEL_FAILED, "-31");
    assert_message("kernel");
    assert_device_works(ANYDSL_HOST);
}
END_TEST

static void count_range(void *args, int32_t lower, int32_t upper)
{
    (void)args;
    arrived += upper - lower;
}

static int32_t use_runtime(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    void *scratch = anydsl_alloc(ANYDSL_HOST, 100);
    anydsl_parallel_for(0, 0, 100, NULL, (void *)count_range);
    anydsl_release(ANYDSL_HOST, scratch);
    return 0;
}

START_TEST(kernel_may_allocate_and_run_parallel_loops)
{
    struct call call;
    init_registered(&call, use_runtime, 50);
    run(&call);
    ck_assert_int_eq(arrived, 5000);
}
END_TEST

static int32_t fill_scratch(void *const *args, const anydsl_block_t *block)
{
    memset(block->shared, 1, *(uint32_t *)args[0]);
    arrived++;
    return 0;
}

START_TEST(scratch_may_be_larger_than_the_stack)
{
#ifdef __SANITIZE_THREAD__
    SKIP("ThreadSanitizer's own data does not fit a small stack");
#endif
    enum { STACK_BYTES = 128 << 10, BLOCKS = 8 };
    pthread_attr_t small;
    pthread_attr_init(&small);
    ck_assert_int_eq(pthread_attr_setstacksize(&small, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_setattr_default_np(&small), 0);
    struct call call;
    init_registered(&call, fill_scratch, BLOCKS);
    call.launch.shared_bytes = 2 * STACK_BYTES;
    call_add_u32(&call, call.launch.shared_bytes);
    run(&call);
    ck_assert_int_eq(arrived, BLOCKS);
}
END_TEST

static int32_t expect_rounding_and_change_it(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    const bool is_wrong = fegetround() != *(int *)args[0];
    fesetround(FE_TOWARDZERO);
    return is_wrong;
}

static void note_rounding(void *rounding)
{
    *(int *)rounding = fegetround();
}

START_TEST(work_runs_in_the_floating_point_mode_in_which_it_was_queued)
{
    static const int modes[] = {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_TONEAREST, FE_TONEAREST};
    enum { COUNT = sizeof modes / sizeof *modes };
    int seen[COUNT];
    fesetround(FE_UPWARD);
    struct gate *gate = gate_close(ANYDSL_HOST);
    for (int i = 0; i < COUNT; i++) {
        struct call call;
        init_registered(&call, expect_rounding_and_change_it, 1);
        call_add_u32(&call, (uint32_t)modes[i]);
        fesetround(modes[i]);
        assert_ok(anydsl_enqueue_launch(ANYDSL_HOST, &call.launch));
        assert_ok(anydsl_enqueue_callback(ANYDSL_HOST, note_rounding, &seen[i]));
    }
    gate_open(gate);
    anydsl_synchronize(ANYDSL_HOST);
    ck_assert_mem_eq(seen, modes, sizeof modes);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("registered kernels");
    TCase *topic = add_case(suite, "registered kernels");
    tcase_add_test(topic, kernel_is_called_once_per_block);
    tcase_add_loop_test(topic, blocks_run_in_parallel_with_their_own_scratch, 0, 3);
    tcase_add_test(topic, large_struct_arrives_whole_and_aligned);
    tcase_add_test(topic, one_kernel_takes_many_layouts_and_sizes_as_alignments);
    tcase_add_test(topic, registering_again_changes_later_launches_only);
    tcase_add_test(topic, registered_kernel_hides_only_its_namesake_in_a_file);
    tcase_add_test(topic, mistakes_in_registering_and_naming_are_reported);
    tcase_add_test(topic, one_failing_block_fails_the_launch);
    tcase_add_test(topic, kernel_may_allocate_and_run_parallel_loops);
    tcase_add_test(topic, scratch_may_be_larger_than_the_stack);
    tcase_add_test(topic, work_runs_in_the_floating_point_mode_in_which_it_was_queued);
    return suite;
}
