// Copies, and memory that is pageable or another GPU's.
#include "platforms/hsa/topics.h"

#include "base/numbers.h"

// Around the size of a staging buffer, and several of them.
static const size_t sizes[] = {1, 2 * MIB, 2 * MIB + 1, 9 * MIB + 5};

START_TEST(pageable_copies_are_queued_and_keep_their_order)
{
    const size_t size = sizes[_i];
    char *source = malloc(size), *middle = calloc(1, size), *target = calloc(1, size);
    ck_assert(source && middle && target);
    for (size_t i = 0; i < size; i += 251)
        memset(source + i, (int)(i % 239) + 1, min_u64(251, size - i));
    void *first = anydsl_alloc(GPU, (int64_t)size), *second = anydsl_alloc(GPU, (int64_t)size);

    sim_hsa_hold(true);
    anydsl_copy_async(ANYDSL_HOST, source, 0, GPU, first, 0, (int64_t)size);
    anydsl_copy_async(GPU, first, 0, ANYDSL_HOST, middle, 0, (int64_t)size);
    anydsl_copy_async(ANYDSL_HOST, middle, 0, GPU, second, 0, (int64_t)size);
    anydsl_copy_async(GPU, second, 0, ANYDSL_HOST, target, 0, (int64_t)size);
    ck_assert_int_eq(target[0], 0);
    sim_hsa_hold(false);
    anydsl_synchronize(GPU);
    ck_assert_int_eq(memcmp(source, target, size), 0);
    free(source);
    free(middle);
    free(target);
}
END_TEST

START_TEST(pinned_memory_is_copied_in_one_piece_by_any_gpu)
{
    const int64_t size = 9 * MIB;
    char *pinned = anydsl_alloc_host(OTHER_GPU, size);
    void *buffer = anydsl_alloc(GPU, size);
    memset(pinned, 7, size);
    anydsl_copy(ANYDSL_HOST, pinned, 0, GPU, buffer, 0, size);
    memset(pinned, 0, size);
    anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, pinned, 0, size);
    ck_assert_int_eq(pinned[size - 1], 7);
    ck_assert_uint_eq(sim_hsa_census().copies, 2);
}
END_TEST

START_TEST(fills_and_rows_take_one_call_where_rocr_has_it)
{
    const int64_t size = 5 * MIB, rows = ITEMS / 2;
    void *buffer = anydsl_alloc(GPU, size);
    assert_ok(anydsl_enqueue_fill(GPU, buffer, 0, size, (uint32_t[]){5, 5}, 8));
    assert_ok(anydsl_enqueue_fill(GPU, buffer, 4, 4, &(uint32_t){6}, 4));
    // As a GPU does whose copy engines are off.
    if (_i)
        sim_hsa_fail_call("hsa_amd_memory_async_copy_rect", 0, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    assert_ok(anydsl_enqueue_copy_3d(&(anydsl_region_t){GPU, buffer, 0, 8, 0},
                                     &(anydsl_region_t){GPU, buffer, 4, 8, 0},
                                     (int64_t[]){4, rows, 1}));
    anydsl_synchronize(GPU);
    ck_assert_uint_eq(sim_hsa_census().copies, 2 + (_i ? rows : 1));
    assert_buffer(GPU, buffer, 0, 5);
}
END_TEST

START_TEST(peers_copy_directly_and_keep_each_others_access)
{
    setenv("SIM_HSA_AGENTS", "cpu,gfx906,gfx906,gfx906", 1);
    const int32_t third_gpu = ANYDSL_DEVICE(ANYDSL_HSA, 3);
    void *source = new_buffer(GPU);
    void *second = anydsl_alloc(OTHER_GPU, BUFFER_BYTES);
    void *third = anydsl_alloc(third_gpu, BUFFER_BYTES);
    uint64_t copies = sim_hsa_census().copies;
    sim_hsa_hold(true);
    anydsl_copy_async(GPU, source, 0, OTHER_GPU, second, 0, BUFFER_BYTES);
    anydsl_copy_async(GPU, source, 0, third_gpu, third, 0, BUFFER_BYTES);
    sim_hsa_hold(false);
    anydsl_synchronize(OTHER_GPU);
    anydsl_synchronize(third_gpu);
    ck_assert_uint_eq(sim_hsa_census().copies - copies, 2);
    launch_combine(third_gpu, third, second);
    assert_buffer(third_gpu, third, 4, 0);
}
END_TEST

START_TEST(gpus_that_cannot_reach_each_other_copy_through_the_host)
{
    setenv("SIM_HSA_PEERS", "0", 1);
    void *source = new_buffer(GPU), *target = anydsl_alloc(OTHER_GPU, BUFFER_BYTES);
    anydsl_copy_async(GPU, source, 0, OTHER_GPU, target, 0, BUFFER_BYTES);
    assert_buffer(OTHER_GPU, target, 1, 0);
    assert_fails(launch_put(GPU, target, 1), ANYDSL_INVALID_ARGUMENT, "cannot reach");
    assert_device_works(GPU);
}
END_TEST

void add_transfer_tests(TCase *topic)
{
    tcase_add_loop_test(topic, pageable_copies_are_queued_and_keep_their_order, 0, COUNT_OF(sizes));
    tcase_add_test(topic, pinned_memory_is_copied_in_one_piece_by_any_gpu);
    tcase_add_loop_test(topic, fills_and_rows_take_one_call_where_rocr_has_it, 0, 2);
    tcase_add_test(topic, peers_copy_directly_and_keep_each_others_access);
    tcase_add_test(topic, gpus_that_cannot_reach_each_other_copy_through_the_host);
}
