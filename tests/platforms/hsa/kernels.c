// Code objects, argument blocks and dispatch packets.
#include "platforms/hsa/topics.h"
#include "support/scratch.h"

enum { LDS_BYTES = 65536, STATIC_LDS_BYTES = 64 };

static const char *const versions[] = {VERSION_4, VERSION_5};

static void run(const struct call *call)
{
    assert_ok(anydsl_enqueue_launch(GPU, &call->launch));
    anydsl_synchronize(GPU);
}

static void show_hidden(const char *file, void *out, uint32_t bytes)
{
    struct call call;
    call_init_pair(&call, file, "show_hidden", out, bytes);
    memcpy(call.launch.grid, (uint32_t[]){8, 6, 10}, sizeof call.launch.grid);
    memcpy(call.launch.block, (uint32_t[]){4, 2, 2}, sizeof call.launch.block);
    call.launch.shared_bytes = 48;
    run(&call);
}

START_TEST(version_4_has_zeros_for_hidden_arguments)
{
    static const char zeros[56];
    void *out = anydsl_alloc_host(GPU, sizeof zeros);
    show_hidden(VERSION_4, out, sizeof zeros);
    ck_assert_mem_eq(out, zeros, sizeof zeros);
}
END_TEST

START_TEST(version_5_finds_its_grid_in_hidden_arguments)
{
    const uint16_t expected[128] = {2, 0, 3, 0, 5, 0, 4, 2, 2, [32] = 3, [60] = 48};
    uint16_t *out = anydsl_alloc_host(GPU, sizeof expected);
    show_hidden(VERSION_5, out, sizeof expected);
    // The queue's address follows, which the simulator checks.
    ck_assert_mem_eq(out, expected, 200);
}
END_TEST

START_TEST(dynamic_lds_follows_the_static_up_to_the_limit)
{
    uint32_t *out = anydsl_alloc_host(GPU, sizeof *out);
    const uint32_t bytes = LDS_BYTES - STATIC_LDS_BYTES;
    struct call call;
    call_init_pair(&call, versions[_i], "both_shared", out, bytes / 4 - 1);
    call.launch.shared_bytes = bytes;
    run(&call);
    ck_assert_uint_eq(*out, 3);
    ck_assert_uint_eq(sim_hsa_census().latest_dispatch.group_segment_size, LDS_BYTES);
    call.launch.shared_bytes++;
    assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT,
                 "shared memory");
}
END_TEST

START_TEST(local_pointer_takes_no_argument_and_gets_aligned_lds)
{
    struct call call;
    call_init_single(&call, versions[_i], "local_pointer");
    call.launch.shared_bytes = 100;
    run(&call);
    ck_assert_uint_eq(sim_hsa_census().latest_dispatch.group_segment_size, 128 + 100);
    call.launch.shared_bytes = LDS_BYTES - STATIC_LDS_BYTES;
    assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT,
                 "shared memory");
}
END_TEST

START_TEST(recursion_gets_a_stack)
{
    uint32_t *out = anydsl_alloc_host(GPU, sizeof *out);
    struct call call;
    call_init_pair(&call, versions[_i], "recurse", out, 10);
    run(&call);
    ck_assert_uint_eq(*out, 55);
    ck_assert_uint_ge(sim_hsa_census().latest_dispatch.private_segment_size, 16384);
}
END_TEST

START_TEST(kernel_may_have_no_arguments)
{
    struct call call;
    call_init_single(&call, versions[_i], "nothing");
    run(&call);
    call_add_u32(&call, 1);
    assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT, "nothing");
}
END_TEST

START_TEST(each_launch_in_flight_has_its_own_block_and_blocks_are_reused)
{
    enum { LAUNCHES = 3000 };
    setenv("SIM_HSA_PACKETS", "4096", 1);
    uint32_t *out = anydsl_alloc_host(GPU, LAUNCHES * sizeof *out);
    uint64_t allocations = 0;
    for (uint32_t round = 0; round < 4; round++) {
        sim_hsa_hold(true);
        for (uint32_t i = 0; i < LAUNCHES; i++)
            assert_ok(launch_put(GPU, &out[i], i + round));
        sim_hsa_hold(false);
        anydsl_synchronize(GPU);
        uint32_t right = 0;
        for (uint32_t i = 0; i < LAUNCHES; i++)
            right += out[i] == i + round;
        ck_assert_uint_eq(right, LAUNCHES);
        if (round == 1)
            allocations = sim_hsa_census().allocations;
    }
    ck_assert_uint_eq(sim_hsa_census().allocations, allocations);
}
END_TEST

START_TEST(large_arguments_mix_with_small_ones)
{
    static uint32_t large[20000];
    uint32_t *out = anydsl_alloc_host(GPU, 6 * sizeof *out);
    for (uint32_t i = 0; i < 6; i += 2) {
        assert_ok(launch_put(GPU, &out[i], i));
        anydsl_synchronize(GPU);
        struct call call;
        call_init_single(&call, VERSION_4, "put_last");
        call_add_pointer(&call, &out[i + 1]);
        large[19999] = i + 1;
        call_add_struct(&call, large, sizeof large, sizeof *large);
        assert_ok(anydsl_enqueue_launch(GPU, &call.launch));
    }
    anydsl_synchronize(GPU);
    for (uint32_t i = 0; i < 6; i++)
        ck_assert_uint_eq(out[i], i);
}
END_TEST

static anydsl_status_t try_bytes(const char *name, const void *data, size_t size)
{
    struct call call;
    call_init_single(&call, name, "nothing");
    assert_ok(anydsl_register_file(name, data, size));
    return anydsl_enqueue_launch(GPU, &call.launch);
}

START_TEST(only_whole_code_objects_for_this_gpu_load)
{
    const anydsl_status_t invalid = ANYDSL_INVALID_ARTIFACT;
    size_t size = 0;
    char *data = read_whole_file("/proc/self/exe", &size);
    assert_fails(try_bytes("host.hsaco", data, size), invalid, "'host.hsaco' is no AMD GPU code");
    free(data);
    data = read_whole_file(CODE_OBJECT_DIR "/xnack.hsaco", &size);
    assert_fails(try_bytes("xnack.hsaco", data, size), invalid, "gfx906:xnack+");
    free(data);
    assert_fails(launch_put(OTHER_GPU, NULL, 0), invalid, "gfx906, but the device is a gfx1030");
    data = read_whole_file(VERSION_5, &size);
    assert_fails(try_bytes("cut.hsaco", data, size - 1), invalid, "'cut.hsaco' is truncated");
    ck_assert_uint_eq(sim_hsa_census().readers + sim_hsa_census().executables, 0);

    assert_ok(try_bytes("whole.GCN", data, size));
    free(data);
    anydsl_synchronize(GPU);
}
END_TEST

START_TEST(unloading_leaves_nothing_in_the_driver_once_the_work_is_done)
{
    anydsl_module_t module = 0;
    anydsl_function_t function = 0;
    const uint32_t one[3] = {1, 1, 1};
    assert_ok(anydsl_load_module(GPU, &(anydsl_source_t){.name = VERSION_4}, &module));
    assert_ok(anydsl_get_function(module, "nothing", &function));
    sim_hsa_hold(true);
    assert_ok(anydsl_enqueue_function(GPU, function, one, one, 0, NULL));
    assert_ok(anydsl_unload_module(module));
    ck_assert_uint_eq(sim_hsa_census().executables, 1);
    sim_hsa_hold(false);
    anydsl_synchronize(GPU);
    assert_ok(anydsl_load_module(GPU, &(anydsl_source_t){.name = VERSION_5}, &module));
    assert_ok(anydsl_unload_module(module));
    ck_assert_uint_eq(sim_hsa_census().readers + sim_hsa_census().executables, 0);
}
END_TEST

START_TEST(struct_for_a_pointer_must_be_as_large_as_one)
{
    uint32_t *out[2] = {anydsl_alloc_host(GPU, sizeof **out)};
    struct call call;
    for (uint32_t count = 2; count > 0; count--) {
        call_init_single(&call, VERSION_4, "put");
        call_add_struct(&call, out, count * sizeof *out, sizeof *out);
        call_add_u32(&call, 7);
        if (count == 2)
            assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT,
                         "size 16");
    }
    run(&call);
    ck_assert_uint_eq(*out[0], 7);
}
END_TEST

// The product is 1 + 2^-11 + 2^-24, whose last term is lost if it is rounded by itself.
START_TEST(multiply_add_is_rounded_once)
{
    const char source[] = "define amdgpu_kernel void @square(ptr addrspace(1) %at) {\n"
                          "  %x = load float, ptr addrspace(1) %at\n"
                          "  %product = fmul float %x, %x\n"
                          "  %sum = fadd float %product, -1.00048828125\n"
                          "  store float %sum, ptr addrspace(1) %at\n"
                          "  ret void\n"
                          "}\n";
    assert_ok(anydsl_register_file("square.amdgpu", source, strlen(source)));
    float *value = anydsl_alloc_host(GPU, sizeof *value);
    *value = 1 + 0x1p-12F;
    struct call call;
    call_init_single(&call, "square.amdgpu", "square");
    call_add_pointer(&call, value);
    run(&call);
    ck_assert_float_eq(*value, 0x1p-24F);
}
END_TEST

void add_kernel_tests(TCase *topic)
{
    tcase_add_test(topic, version_4_has_zeros_for_hidden_arguments);
    tcase_add_test(topic, version_5_finds_its_grid_in_hidden_arguments);
    tcase_add_loop_test(topic, dynamic_lds_follows_the_static_up_to_the_limit, 0, 2);
    tcase_add_loop_test(topic, local_pointer_takes_no_argument_and_gets_aligned_lds, 0, 2);
    tcase_add_loop_test(topic, recursion_gets_a_stack, 0, 2);
    tcase_add_loop_test(topic, kernel_may_have_no_arguments, 0, 2);
    tcase_add_test(topic, each_launch_in_flight_has_its_own_block_and_blocks_are_reused);
    tcase_add_test(topic, large_arguments_mix_with_small_ones);
    tcase_add_test(topic, only_whole_code_objects_for_this_gpu_load);
    tcase_add_test(topic, unloading_leaves_nothing_in_the_driver_once_the_work_is_done);
    tcase_add_test(topic, struct_for_a_pointer_must_be_as_large_as_one);
    tcase_add_test(topic, multiply_add_is_rounded_once);
}
