// However much work is queued behind slow work, memory stays bounded.
#include "support/scratch.h"
#include "support/work.h"

#include <stdio.h>
#include <unistd.h>

enum { CALLS = 200000, LAUNCH_BOUND_MIB = 64, RECORD_BOUND_MIB = 16, HOLD_MS = 1000 };

// A gate keeps the work in the runtime, and a slow kernel lets it reach the driver.
static const struct setup {
    int32_t dev;
    bool gated;
    const char *name;
} setups[] = {{ANYDSL_HOST, true, "the host, behind a callback"},
              {ANYDSL_OPENCL, true, "OpenCL, behind a callback"},
              {ANYDSL_OPENCL, false, "OpenCL, behind a slow kernel"}};

static double status_mib(const char *field)
{
    char *status = read_whole_file("/proc/self/status", NULL);
    double kib = strtod(strstr(status, field) + strlen(field), NULL);
    free(status);
    return kib / 1024;
}

static void hold(void *user)
{
    (void)user;
    sleep_ms(HOLD_MS);
}

static uint32_t rounds_for_hold(int32_t dev, void *buffer)
{
    enum { SAMPLE_ROUNDS = 1 << 18 };
    launch_churn(dev, buffer, 1);
    anydsl_event_t start = new_record(dev);
    launch_churn(dev, buffer, SAMPLE_ROUNDS);
    anydsl_event_t end = new_record(dev);
    anydsl_sync_event(dev, end);
    uint64_t sample_us = anydsl_query_us_event(dev, start, end) + 1;
    uint64_t rounds = (uint64_t)SAMPLE_ROUNDS * HOLD_MS * 1000 / sample_us;
    return rounds < UINT32_MAX ? (uint32_t)rounds : UINT32_MAX;
}

// The peak of resident memory while `CALLS` launches or records are queued, above that before.
static double added_mib(const struct setup *setup, bool records)
{
    int32_t dev = setup->dev;
    void *buffer = new_buffer(dev);
    launch_add_job(dev, buffer, 0, 1);
    uint32_t rounds = rounds_for_hold(dev, buffer);
    anydsl_event_t event = new_record(dev);
    write_text_file("/proc/self/clear_refs", "5"); // Resets the peak.
    double before_mib = status_mib("VmRSS:");

    if (setup->gated)
        assert_ok(anydsl_enqueue_callback(dev, hold, NULL));
    else
        launch_churn(dev, buffer, rounds);
    for (int i = 0; i < CALLS; i++)
        if (records)
            anydsl_record_event(dev, event);
        else
            launch_add_job(dev, buffer, 0, 1);
    anydsl_synchronize(dev);

    double added = status_mib("VmHWM:") - before_mib;
    printf("%d %s on %s: %.1f MiB\n", CALLS, records ? "records" : "launches", setup->name, added);
    return added;
}

START_TEST(launches_add_bounded_memory)
{
    if (!anydsl_device_check_feature_support(setups[_i].dev, "event"))
        SKIP("there is no OpenCL device");
    ck_assert_double_lt(added_mib(&setups[_i], false), LAUNCH_BOUND_MIB);
}
END_TEST

START_TEST(records_add_bounded_memory)
{
    if (!anydsl_device_check_feature_support(setups[_i].dev, "event"))
        SKIP("there is no OpenCL device");
    ck_assert_double_lt(added_mib(&setups[_i], true), RECORD_BOUND_MIB);
}
END_TEST

// Nothing touches the blocks, so they cost only addresses, and the system would grant any number.
START_TEST(released_blocks_do_not_pile_up_behind_slow_work)
{
    enum { BLOCKS = 40, BLOCKS_IN_MEMORY = 16 };
    uint64_t memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    assert_ok(anydsl_enqueue_callback(ANYDSL_HOST, hold, NULL));
    for (int i = 0; i < BLOCKS; i++) {
        void *block = anydsl_alloc(ANYDSL_HOST, (int64_t)(memory_bytes / BLOCKS_IN_MEMORY));
        if (!block)
            SKIP("the system does not overcommit");
        launch_affine(ANYDSL_HOST, block, 0, 1);
        anydsl_release(ANYDSL_HOST, block);
        anydsl_pool_stats_t stats;
        assert_ok(anydsl_get_pool_stats(ANYDSL_HOST, &stats));
        ck_assert_uint_lt(stats.pending_bytes, memory_bytes / 2);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("footprint");
    TCase *topic = add_case(suite, "footprint");
    tcase_add_loop_test(topic, launches_add_bounded_memory, 0, sizeof setups / sizeof *setups);
    tcase_add_loop_test(topic, records_add_bounded_memory, 0, sizeof setups / sizeof *setups);
    tcase_add_test(topic, released_blocks_do_not_pile_up_behind_slow_work);
    return suite;
}
