// Numbering agents and choosing pools.
#include "platforms/hsa/topics.h"
#include "support/scratch.h"

#include <stdio.h>

START_TEST(cpu_agent_keeps_its_index_and_names_the_first_gpu)
{
    ck_assert_int_eq(anydsl_device_count(ANYDSL_HSA), 3);
    ck_assert(!anydsl_device_check_feature_support(CPU_AGENT, "event"));
    ck_assert(anydsl_device_check_feature_support(GPU, "event"));
    ck_assert(anydsl_device_check_feature_support(GPU, "unified"));
    ck_assert_str_eq(anydsl_device_name(OTHER_GPU), "Simulated AMD GPU (gfx1030)");
    capture_errors();
    assert_reports(anydsl_alloc(CPU_AGENT, 4), ANYDSL_NO_DEVICE, "CPU agent");
    assert_message("the first GPU has index 1 (device id 19)");
}
END_TEST

// The seed shuffles each agent's pools.
START_TEST(nodes_are_compute_units_and_a_cpu_agent_has_none)
{
    ck_assert_int_eq(anydsl_device_nodes(ANYDSL_DEVICE(ANYDSL_HSA, 1)), 104);
    ck_assert_int_eq(anydsl_device_threads(ANYDSL_DEVICE(ANYDSL_HSA, 1)), 212992);
    ck_assert_int_eq(anydsl_device_nodes(ANYDSL_HSA), 0);
}
END_TEST

START_TEST(agents_and_pools_come_in_any_order)
{
    char seed[16];
    snprintf(seed, sizeof seed, "%d", _i + 1);
    setenv("SIM_SEED", seed, 1);
    setenv("SIM_HSA_AGENTS", "bare-cpu,dsp,gfx906,cpu,gfx906", 1);
    for (int32_t index = 0; index < 5; index++) {
        int32_t dev = ANYDSL_DEVICE(ANYDSL_HSA, index);
        bool is_gpu = index == 2 || index == 4;
        ck_assert_int_eq(anydsl_device_check_feature_support(dev, "stream"), is_gpu);
        if (is_gpu)
            assert_device_works(dev);
    }
}
END_TEST

START_TEST(gpus_can_be_numbered_alone)
{
    setenv("ANYDSL_HSA_GPUS_ONLY", "1", 1);
    ck_assert_int_eq(anydsl_device_count(ANYDSL_HSA), 2);
    assert_device_works(ANYDSL_DEVICE(ANYDSL_HSA, 0));
}
END_TEST

START_TEST(gpu_without_a_pool_uses_the_hosts)
{
    setenv("SIM_HSA_AGENTS", "cpu,gfx902", 1);
    assert_device_works(GPU);
}
END_TEST

static void print_info(void)
{
    anydsl_info();
    printf("%d devices\n", anydsl_device_count(ANYDSL_HSA));
}

static void assert_no_devices(const char *reason)
{
    struct outcome outcome;
    run_in_child(print_info, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "\n0 devices\n");
    assert_output(&outcome, reason);
}

START_TEST(useless_systems_have_no_devices_and_a_reason)
{
    setenv("SIM_HSA_AGENTS", "cpu", 1);
    assert_no_devices("no GPU");
    setenv("SIM_HSA_AGENTS", "bare-cpu,gfx906", 1);
    assert_no_devices("kernarg");
    unsetenv("SIM_HSA_AGENTS");
    sim_hsa_fail_call("hsa_init", 0, HSA_STATUS_ERROR);
    assert_no_devices("hsa_init failed");
    sim_hsa_fail_call("hsa_amd_memory_pool_get_info", 5, HSA_STATUS_ERROR);
    assert_no_devices("hsa_iterate_agents failed");
}
END_TEST

START_TEST(a_grid_is_limited_in_blocks_and_not_by_the_agents_total)
{
    enum { MOST_BLOCKS = UINT16_MAX };
    struct call call;
    call_init_affine(&call, kernel_file(GPU), new_buffer(GPU), 1, 0);
    call.launch.block[1] = 2;
    call.launch.grid[0] = 1U << 31;
    call.launch.grid[1] = 2 * (MOST_BLOCKS + 1);
    assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT,
                 "limit of 65535");
    call.launch.grid[1] = 2 * MOST_BLOCKS;
    // The fault shows that the packet has reached the GPU, and spares it the work.
    sim_hsa_inject(SIM_HSA_QUEUE_ERROR);
    assert_ok(anydsl_enqueue_launch(GPU, &call.launch));
    capture_errors();
    assert_reports(anydsl_synchronize(GPU), ANYDSL_DEVICE_LOST, "stopped a queue");
}
END_TEST

void add_agent_tests(TCase *topic)
{
    tcase_add_test(topic, cpu_agent_keeps_its_index_and_names_the_first_gpu);
    tcase_add_loop_test(topic, agents_and_pools_come_in_any_order, 0, 6);
    tcase_add_test(topic, nodes_are_compute_units_and_a_cpu_agent_has_none);
    tcase_add_test(topic, gpus_can_be_numbered_alone);
    tcase_add_test(topic, gpu_without_a_pool_uses_the_hosts);
    tcase_add_test(topic, a_grid_is_limited_in_blocks_and_not_by_the_agents_total);
    tcase_add_test(topic, useless_systems_have_no_devices_and_a_reason);
}
