// Rounds of random calls, after which the process must hold no more than it did early on.
#include "hardening/stress/stress.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum {
    SHORT_ROUNDS = 4,
    SHORT_STEPS = 150, // For each thread in each round.
    LONG_ROUNDS = 20,
    // Streams, marks and drivers keep what they needed at their busiest, which creeps up.
    HEAP_SLACK_KIB = 4096,
    RESIDENT_SLACK_KIB = 8192,
    MAPPING_SLACK = 64,
    SPARE_TIME_S = 500,
};

static void print_usage(const char *when, uint64_t steps, struct usage usage)
{
    printf("%-8s %10" PRIu64 " steps: heap %ld KiB, resident %ld KiB, %ld mappings, "
           "%ld descriptors, %ld threads\n",
           when, steps, usage.heap_kib, usage.resident_kib, usage.mappings, usage.descriptors,
           usage.threads);
    fflush(stdout);
}

/// Makes all that is made once, so that chance does not leave it for a later round.
static void warm_up(struct actor *actor, int32_t dev)
{
    enum { STREAMS = 8, REPEATS = 3 };
    struct lane lanes[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        lane_open(actor, &lanes[i], dev);
        for (int j = 0; j < REPEATS; j++) {
            launch_one(actor, &lanes[i]);
            swap_program(actor, &lanes[i]);
            replay_sequence(actor, &lanes[i]);
        }
    }
    // Each of HSA's hardware queues gets buffers with its first copy between plain and device
    // memory. An overlapping copy does that for core's own queue.
    char *on_device = anydsl_alloc(dev, 4);
    for (int i = 0; i < STREAMS; i++)
        anydsl_copy(ANYDSL_HOST, "abc", 0, lanes[i].stream, on_device, 0, 4);
    anydsl_copy(dev, on_device, 0, dev, on_device, 1, 2);
    anydsl_release(dev, on_device);
    // A simulated GPU starts a thread for each direction of copies.
    for (int i = 0; i < STREAMS; i++)
        for (int j = 0; j < STREAMS; j++)
            anydsl_copy(lanes[i].stream, lanes[i].buffer, 0, lanes[j].stream, lanes[j].buffer, 0,
                        1);
    save_program(actor, &lanes[0]);
    for (int i = 0; i < STREAMS; i++)
        lane_close(&lanes[i]);
    let_go(hold_stream(dev));
}

static void meet(void *barrier, int32_t begin, int32_t end)
{
    for (int32_t i = begin; i < end; i++)
        pthread_barrier_wait(barrier);
}

static void start_whole_pool(void)
{
    const int32_t threads = (int32_t)setting("ANYDSL_NUM_THREADS", 1);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, threads);
    anydsl_parallel_for(0, 0, threads, &barrier, (void *)meet);
    pthread_barrier_destroy(&barrier);
}

static void assert_all_is_released(int32_t dev)
{
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_trim_pool(dev, 0));
    assert_ok(anydsl_get_pool_stats(dev, &stats));
    ck_assert_uint_eq(stats.live_bytes, 0);
    ck_assert_uint_eq(stats.pending_bytes, 0);
}

static void assert_platforms_are_there(const struct load *load)
{
    const char *wanted = getenv("STRESS_REQUIRED_PLATFORMS");
    for (const char *digit = wanted ? wanted : ""; *digit; digit++)
        ck_assert_msg(anydsl_device_count(*digit - '0') > 0, "%s", anydsl_last_error());
    for (uint32_t i = 0; i < load->device_count; i++)
        printf("device %d: %s\n", load->devices[i], anydsl_device_name(load->devices[i]));
}

START_TEST(random_calls_give_right_results_and_leave_nothing)
{
    prepare_process();
    const bool all_platforms = !setting("STRESS_HOST_ONLY", 0);
    const uint64_t seconds = setting("STRESS_SECONDS", 0), seed = setting("STRESS_SEED", 1);
    const int rounds = seconds ? LONG_ROUNDS : SHORT_ROUNDS;
    int32_t devices[MAX_DEVICES];
    const uint32_t device_count = load_list_devices(all_platforms, devices);

    struct load *idle = load_start(seed, all_platforms, 0, 0);
    assert_platforms_are_there(idle);
    for (uint32_t i = 0; i < device_count; i++)
        warm_up(&(struct actor){.load = idle}, devices[i]);
    load_finish(idle);
    start_whole_pool();

    struct usage early = {0};
    uint64_t steps = 0;
    for (int round = 1; round <= rounds; round++) {
        steps += load_finish(load_start(seed + round - 1, all_platforms,
                                        seconds ? UINT64_MAX : SHORT_STEPS,
                                        seconds ? (double)seconds / rounds : NO_HURRY_S));
        for (uint32_t i = 0; i < device_count; i++)
            assert_all_is_released(devices[i]);
        if (round == rounds / 4)
            print_usage("early", steps, early = usage_at_rest(LONG_MAX));
        else if (seconds)
            print_usage("", steps, usage_now());
    }
    const struct usage late = usage_at_rest(early.threads);
    print_usage("late", steps, late);
    ck_assert_int_le(late.threads, early.threads);
    ck_assert_int_le(late.descriptors, early.descriptors);
    ck_assert_int_le(late.heap_kib, early.heap_kib + HEAP_SLACK_KIB);
    // A sanitizer keeps freed memory and the history of threads.
    if (!IS_SANITIZED) {
        ck_assert_int_le(late.resident_kib, early.resident_kib + RESIDENT_SLACK_KIB);
        ck_assert_int_le(late.mappings, early.mappings + MAPPING_SLACK);
    }
}
END_TEST

void add_random_tests(TCase *topic)
{
    tcase_set_timeout(topic, (double)setting("STRESS_SECONDS", 0) + SPARE_TIME_S);
    tcase_add_test(topic, random_calls_give_right_results_and_leave_nothing);
}
