// Steps whose work is the host's.
#include "hardening/faults/step.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

static atomic_uint total;

static void add_range(void *unused, int32_t lower, int32_t upper)
{
    (void)unused;
    total += (uint32_t)(upper - lower);
}

static void add_nested(void *unused, int32_t lower, int32_t upper)
{
    for (int32_t i = lower; i < upper; i++)
        anydsl_parallel_for(0, 0, ITEMS, unused, (void *)add_range);
}

static void add_fiber(void *unused, int32_t block, int32_t warp)
{
    (void)unused, (void)block, (void)warp;
    total++;
}

static void loops(void)
{
    total = 0;
    CALL(HANDLED(anydsl_parallel_for(0, 0, ITEMS, NULL, (void *)add_nested)));
    CALL(HANDLED(anydsl_fibers_spawn(0, ITEMS, 2, NULL, (void *)add_fiber)));
    EXPECT(total == ITEMS * ITEMS + ITEMS * 2);
}

static void add_one(void *unused)
{
    (void)unused;
    total++;
}

static void spawn(void)
{
    total = 0;
    int32_t thread = 0;
    CALL(HANDLED(thread = anydsl_spawn_thread(NULL, (void *)add_one)));
    CALL(HANDLED(anydsl_sync_thread(thread)));
    EXPECT(total == 1);
}

static void add_payload(uint64_t payload)
{
    total += (uint32_t)payload;
}

static anydsl_status_t release_graph(int32_t graph, uint64_t unused)
{
    (void)unused;
    return HANDLED(anydsl_destroy_graph(graph));
}

static void graphs(void)
{
    enum { TASKS = 40 };
    int32_t graph = 0;
    int32_t tasks[TASKS];
    total = 0;
    CALL(HANDLED(graph = anydsl_create_graph()));
    step_hold(release_graph, graph, 0);
    for (int i = 0; i < TASKS; i++) {
        CALL(HANDLED(tasks[i] = anydsl_create_task(graph, (Closure){add_payload, 1})));
        if (i > 0)
            CALL(HANDLED(anydsl_create_edge(tasks[i / 2], tasks[i])));
    }
    CALL(HANDLED(anydsl_execute_graph(graph, tasks[0])));
    EXPECT(total == TASKS);
}

static anydsl_status_t release_aligned(int32_t dev, uint64_t pointer)
{
    (void)dev;
    return HANDLED(anydsl_aligned_free((void *)(uintptr_t)pointer));
}

static void print_all(void)
{
    anydsl_print_i16(1);
    anydsl_print_i32(1);
    anydsl_print_i64(1);
    anydsl_print_u16(1);
    anydsl_print_u32(1);
    anydsl_print_u64(1);
    anydsl_print_char('1');
    anydsl_print_string("1");
    CALL(HANDLED(anydsl_print_f32(1)));
    CALL(HANDLED(anydsl_print_f64(1)));
    anydsl_print_flush();
}

static void utilities(void)
{
    enum { ALIGNMENT = 512 };
    void *aligned = NULL;
    CALL(HANDLED(aligned = anydsl_aligned_malloc(1, ALIGNMENT)));
    step_hold(release_aligned, 0, (uintptr_t)aligned);
    EXPECT(aligned && (uintptr_t)aligned % ALIGNMENT == 0);

    anydsl_status_t caught = ANYDSL_OK;
    anydsl_catch_errors(&caught);
    anydsl_random_seed(1);
    anydsl_catch_errors(NULL);
    WAIT(caught);
    const uint64_t first = anydsl_random_val_u64();
    anydsl_random_seed(1);
    EXPECT(anydsl_random_val_u64() == first && anydsl_random_val_f32() < 1);
    const uint64_t us = anydsl_get_micro_time();
    EXPECT(us <= anydsl_get_nano_time());
    EXPECT(anydsl_isinff(INFINITY) && anydsl_isnanf(NAN) && anydsl_isfinitef(1));
    EXPECT(anydsl_isinf(INFINITY) && anydsl_isnan(NAN) && anydsl_isfinite(1));
    print_all();
}

static void cache(void)
{
    mkdir("scratch/cache.anydsl", S_IRWXU);
    FILE *entry = fopen("scratch/cache.anydsl/0123456789abcdef0123456789abcdef.anydsl", "w");
    EXPECT(entry && fputs("x", entry) >= 0 && fclose(entry) == 0);
    CALL(HANDLED(anydsl_set_cache_directory("scratch/cache.anydsl")));
    EXPECT(strcmp(anydsl_get_cache_directory(), "scratch/cache.anydsl") == 0);
    anydsl_cache_stats_t stats;
    CALL(anydsl_get_cache_stats(&stats));
    EXPECT(stats.entries == 1 && stats.bytes == 1);
    CALL(anydsl_trim_cache(0));
    CALL(anydsl_get_cache_stats(&stats));
    EXPECT(stats.entries == 0);
}

/// The cache's folder comes from the environment.
static void default_cache(void)
{
    mkdir("scratch/default.anydsl", S_IRWXU);
    FILE *entry = fopen("scratch/default.anydsl/0123456789abcdef0123456789abcdef.anydsl", "w");
    EXPECT(entry && fclose(entry) == 0);
    anydsl_cache_stats_t stats;
    CALL(anydsl_get_cache_stats(&stats));
    EXPECT(stats.entries == 1);
    const char *folder = NULL;
    CALL(HANDLED(folder = anydsl_get_cache_directory()));
    EXPECT(strcmp(folder, "scratch/default.anydsl") == 0);
}

static int32_t count_block(void *const *args, const anydsl_block_t *block)
{
    (void)args;
    total += block->shared != NULL;
    return 0;
}

static int32_t fail_block(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 1;
}

static void functions(void)
{
    enum { MORE_THAN_A_STACK_TAKES = 1 << 20 };
    total = 0;
    CALL(anydsl_register_kernel("built-in", "count", count_block));
    CALL(anydsl_register_kernel("built-in", "fail", fail_block));
    struct call call;
    call_init(&call, "built-in", "count");
    call.launch.shared_bytes = MORE_THAN_A_STACK_TAKES;
    CALL(anydsl_enqueue_launch(device, &call.launch));
    WAIT(HANDLED(anydsl_synchronize(device)));
    EXPECT(total == ITEMS / BLOCK_ITEMS);

    const int32_t stream = hold_stream(device);
    call_init(&call, "built-in", "fail");
    CALL(anydsl_enqueue_launch(stream, &call.launch));
    REFUSED(HANDLED(anydsl_synchronize(stream)), ANYDSL_KERNEL_FAILED);
}

static int32_t count_hook(void *unused)
{
    (void)unused;
    total++;
    return 0;
}

static void call_packed(int32_t stream, const char *name, int64_t first, int64_t second,
                        anydsl_value_t *result)
{
    static const int32_t codes[] = {ANYDSL_PACKED_INT, ANYDSL_PACKED_INT};
    const anydsl_value_t values[] = {{.i = first}, {.i = second}};
    CALL(anydsl_call_packed(stream, KERNEL_DIR "/packed.c", name, values, codes, 2, result, NULL));
}

static void packed(void)
{
    static anydsl_value_t sum;
    const anydsl_context_t context = {NULL, count_hook, count_hook, count_hook, count_hook, NULL};
    const int32_t stream = hold_stream(device);
    total = 0;
    sum.i = 0;
    CALL(anydsl_begin_context(stream, &context));
    call_packed(stream, "add", 3, 4, &sum);
    CALL(anydsl_end_context(stream));
    WAIT(HANDLED(anydsl_synchronize(stream)));
    EXPECT(sum.i == 7 && total == 4);
    if (device == ANYDSL_HOST) {
        call_packed(stream, "give_up", 0, 0, NULL);
        REFUSED(HANDLED(anydsl_synchronize(stream)), ANYDSL_KERNEL_FAILED);
    }
}

/// Loads every driver.
static void info(void)
{
    CALL(HANDLED(anydsl_info()));
}

const struct step host_steps[] = {
    {"loops", loops, ON_HOST, FROM_NOTHING, {0}, NULL},
    {"spawn", spawn, ON_HOST, FROM_NOTHING, {0}, NULL},
    {"graphs", graphs, ON_HOST, FROM_NOTHING, {"ANYDSL_NUM_THREADS=3"}, NULL},
    {"utilities", utilities, ON_HOST, FROM_NOTHING, {0}, NULL},
    {"trim", cache, ON_HOST, FROM_NOTHING, {0}, NULL},
    {"folder",
     default_cache,
     ON_HOST,
     FROM_NOTHING,
     {"ANYDSL_CACHE_DIR=scratch/default.anydsl"},
     NULL},
    {"functions", functions, ON_HOST, FROM_DEVICES, {0}, NULL},
    {"packed", packed, ON_ALL | THOROUGH, FROM_DEVICES, {0}, NULL},
    {"info", info, ON_HOST, FROM_NOTHING, {"OCL_ICD_VENDORS=/no-drivers"}, NULL},
    {0},
};
