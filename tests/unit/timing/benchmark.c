// anydsl_benchmark_kernel on the host or, with TEST_PLATFORM, on that platform's first device.
#include "support/scratch.h"
#include "support/work.h"

enum { SLOW_SETUP_MS = 50, NS_PER_MS = 1000000, ARRAY_ITEMS = 1000, ITERATIONS = 7 };

static int32_t device;
static char order[256]; // A letter for each call of setup, kernel and cleanup.
static size_t calls;
static char failing; // The letter of the one that fails.
static uint64_t setup_ns;

static int32_t note(char letter)
{
    if (calls + 1 < sizeof order)
        order[calls++] = letter;
    return letter == failing ? FAILING_RESULT : 0;
}

static int32_t allocate(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    *(int **)args[0] = calloc(ARRAY_ITEMS, sizeof(int));
    *(uint32_t *)args[1] = ARRAY_ITEMS;
    return note('s');
}

static int32_t doze(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    const uint64_t start = anydsl_get_nano_time();
    sleep_ms(SLOW_SETUP_MS);
    setup_ns += anydsl_get_nano_time() - start;
    return 0;
}

static int32_t use(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    if (*(uint32_t *)args[1] > 0)
        (*(int **)args[0])[*(uint32_t *)args[1] - 1]++;
    return note('k');
}

static int last_item;

static int32_t release(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    last_item = (*(int **)args[0])[*(uint32_t *)args[1] - 1];
    free(*(int **)args[0]);
    return note('c');
}

static struct call call;
static anydsl_benchmark_options_t options;
static anydsl_timing_t timing;

static void register_kernels(void)
{
    assert_ok(anydsl_register_kernel("hooks.c", "allocate", allocate));
    assert_ok(anydsl_register_kernel("hooks.c", "doze", doze));
    assert_ok(anydsl_register_kernel("work.c", "use", use));
    assert_ok(anydsl_register_kernel("work.c", "release", release));
    call_init_single(&call, "work.c", "use");
    call_add_pointer(&call, NULL);
    call_add_u32(&call, 0);
    options = (anydsl_benchmark_options_t){.setup = {"hooks.c", "allocate", 2, 0, false},
                                           .cleanup = {NULL, "release", 2, 0, false},
                                           .iterations = ITERATIONS};
}

static anydsl_status_t benchmark(void)
{
    return anydsl_benchmark_kernel(device, &call.launch, &options, &timing);
}

START_TEST(hooks_surround_all_runs_and_share_the_arguments)
{
    assert_ok(benchmark());
    ck_assert_str_eq(order, "skkkkkkkkc");
    ck_assert_int_eq(last_item, ITERATIONS + 1);
    ck_assert_uint_eq(timing.iterations, ITERATIONS);
    ck_assert_ptr_null(*(void **)call.data[0]);
}

START_TEST(hooks_can_surround_each_run)
{
    options.setup.every_run = options.cleanup.every_run = true;
    assert_ok(benchmark());
    ck_assert_str_eq(order, "skcskcskcskcskcskcskcskc");
    ck_assert_int_eq(last_item, 1);
}

START_TEST(setup_is_not_timed)
{
    options = (anydsl_benchmark_options_t){.setup = {"hooks.c", "doze", 0, 0, true},
                                           .iterations = ITERATIONS};
    const uint64_t start = anydsl_get_nano_time();
    assert_ok(benchmark());
    // However slow the machine, the runs and the setups fit side by side into the wall time.
    ck_assert_uint_ge(setup_ns, (uint64_t)(ITERATIONS + 1) * SLOW_SETUP_MS * NS_PER_MS);
    ck_assert_uint_le((timing.mean_ns - 1) * ITERATIONS + setup_ns, anydsl_get_nano_time() - start);
}

START_TEST(cleanup_follows_a_failure_once)
{
    static const struct {
        char failing;
        const char *order, *words;
    } cases[] = {{'k', "skc", "4711"}, {'s', "sc", "setup: "}, {'c', "skc", "cleanup: "}};
    failing = cases[_i].failing;
    options.cleanup.every_run = failing == 'c';
    assert_fails(benchmark(), ANYDSL_KERNEL_FAILED, cases[_i].words);
    ck_assert_str_eq(order, cases[_i].order);
    ck_assert_uint_eq(timing.iterations, 0);
    failing = 0;
    options.cleanup.every_run = false;
    assert_ok(benchmark());
}

START_TEST(mistakes_show_before_anything_runs)
{
    assert_fails(anydsl_benchmark_kernel(0, NULL, NULL, &timing), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_fails(anydsl_benchmark_kernel(0, &call.launch, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                 "`out`");
    assert_fails(anydsl_benchmark_kernel(-1, &call.launch, NULL, &timing), ANYDSL_NO_DEVICE, "-1");
    options.cleanup.num_args = 3;
    assert_fails(benchmark(), ANYDSL_INVALID_ARGUMENT, "cleanup: it asks for 3 arguments");
    options.cleanup = (anydsl_hook_t){.name = "absent"};
    assert_fails(benchmark(), ANYDSL_NOT_FOUND, "absent");
    options.cleanup.name = NULL;
    call.data[1] = NULL;
    assert_fails(benchmark(), ANYDSL_INVALID_ARGUMENT, "argument 1 is NULL");
    call.launch.block[0] = 2;
    assert_fails(benchmark(), ANYDSL_INVALID_ARGUMENT, "multiple");
    call.launch.grid[0] = 0;
    assert_fails(benchmark(), ANYDSL_INVALID_ARGUMENT, "empty");
    options.next = &options;
    assert_fails(benchmark(), ANYDSL_INVALID_ARGUMENT, "`next`");
    ck_assert_str_eq(order, "");
}

START_TEST(without_options_it_stops_by_itself)
{
    assert_ok(anydsl_benchmark_kernel(new_stream(0), &call.launch, NULL, &timing));
    ck_assert_uint_ge(timing.iterations, 1);
    ck_assert(timing.min_ns <= timing.median_ns && timing.median_ns <= timing.max_ns);
}

static uint64_t seen_ns[3];

static int32_t keep_three(void *user, uint32_t run, uint64_t ns)
{
    (void)user;
    note('o');
    if (run < 3)
        seen_ns[run] = ns;
    return run >= 3;
}

START_TEST(an_observer_sees_each_run_and_can_cancel)
{
    options.iterations = 2;
    assert_ok(anydsl_observe_benchmark(0, &call.launch, &options, keep_three, NULL, &timing));
    ck_assert_uint_eq(seen_ns[0], 0);
    ck_assert_uint_eq(timing.min_ns + timing.max_ns, seen_ns[1] + seen_ns[2]);
    ck_assert_uint_eq(timing.median_ns, (seen_ns[1] + seen_ns[2]) / 2);
    ck_assert_uint_eq(timing.stddev_ns, (timing.max_ns - timing.min_ns + 1) / 2);
    options.iterations = ITERATIONS;
    calls = 0;
    assert_fails(anydsl_observe_benchmark(0, &call.launch, &options, keep_three, NULL, &timing),
                 ANYDSL_CANCELLED, "run 3");
    ck_assert_str_eq(order, "skokokokoc");
}

static int32_t prepare_two(void *user, uint32_t run)
{
    (void)user;
    note('p');
    return run >= 2;
}

START_TEST(a_run_is_prepared_after_its_setup)
{
    options.setup.every_run = options.cleanup.every_run = true;
    assert_fails(
        anydsl_control_benchmark(0, &call.launch, &options, prepare_two, keep_three, NULL, &timing),
        ANYDSL_CANCELLED, "before run 2");
    ck_assert_str_eq(order, "spkocspkocspc");
}

START_TEST(hooks_and_kernel_work_on_the_same_device_memory)
{
    void *buffer = new_buffer(device);
    call_init_affine(&call, kernel_file(device), buffer, 1, 1);
    const anydsl_hook_t hook = {NULL, call.launch.name, call.launch.args.count, ITEMS, false};
    options = (anydsl_benchmark_options_t){hook, hook, ITERATIONS, NULL};
    assert_ok(benchmark());
    assert_buffer(device, buffer, 1, 1 + 8 + 1);
    options.setup.every_run = options.cleanup.every_run = true;
    assert_ok(benchmark());
    assert_buffer(device, buffer, 1, 10 + 3 * 8);
    ck_assert(timing.min_ns <= timing.mean_ns && timing.mean_ns <= timing.max_ns);
    ck_assert_uint_gt(timing.max_ns, 0);
    anydsl_release(device, buffer);
}

START_TEST(limits_are_those_of_a_launch)
{
    uint64_t limit = 0;
    assert_ok(anydsl_get_device_limit(device, ANYDSL_LIMIT_SHARED_BYTES, &limit));
    call_init_affine(&call, kernel_file(device), NULL, 1, 1);
    call.launch.shared_bytes = (uint32_t)limit + 1;
    assert_fails(anydsl_enqueue_launch(device, &call.launch), ANYDSL_INVALID_ARGUMENT, "shared");
    assert_fails(anydsl_get_device_limit(device, ANYDSL_LIMIT_BLOCKS_Z + 1, &limit),
                 ANYDSL_INVALID_ARGUMENT, "no limit");
    assert_fails(anydsl_get_device_limit(device, ANYDSL_LIMIT_BLOCK_X, NULL),
                 ANYDSL_INVALID_ARGUMENT, "`value`");
    assert_fails(anydsl_get_device_limit(ANYDSL_PAL, ANYDSL_LIMIT_BLOCK_X, &limit),
                 ANYDSL_NO_DEVICE, "no devices");
}

Suite *test_suite(void)
{
    const char *platform = getenv("TEST_PLATFORM");
    device = platform ? (int32_t)strtol(platform, NULL, 10) : ANYDSL_HOST;
    if (!device_is_usable(device))
        skip_program("benchmark", "the platform has no device");
    Suite *suite = suite_create("benchmark");
    TCase *any = add_case(suite, "any device");
    tcase_add_test(any, hooks_and_kernel_work_on_the_same_device_memory);
    tcase_add_test(any, limits_are_those_of_a_launch);
    if (device != ANYDSL_HOST)
        return suite;
    TCase *host = add_case(suite, "host");
    tcase_add_checked_fixture(host, register_kernels, NULL);
    tcase_add_test(host, hooks_surround_all_runs_and_share_the_arguments);
    tcase_add_test(host, hooks_can_surround_each_run);
    tcase_add_test(host, setup_is_not_timed);
    tcase_add_loop_test(host, cleanup_follows_a_failure_once, 0, 3);
    tcase_add_test(host, mistakes_show_before_anything_runs);
    tcase_add_test(host, without_options_it_stops_by_itself);
    tcase_add_test(host, an_observer_sees_each_run_and_can_cancel);
    tcase_add_test(host, a_run_is_prepared_after_its_setup);
    return suite;
}
