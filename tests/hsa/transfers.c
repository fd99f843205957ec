// Copies, and memory that is pageable, another library's or another GPU's.
#include "hsa/topics.h"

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

START_TEST(another_librarys_device_memory_works_within_its_bounds)
{
    raw_start();
    char *foreign = raw_alloc(gpu, COARSE_POOL);
    uint32_t items[ITEMS];
    fill_with_indices(items);
    anydsl_copy(ANYDSL_HOST, items, 0, GPU, foreign + 64, 0, BUFFER_BYTES);
    launch_affine(GPU, foreign + 64, 2, 3);
    assert_buffer(GPU, foreign + 64, 2, 3);
    assert_buffer(OTHER_GPU, foreign + 64, 2, 3);

    capture_errors();
    assert_reports(anydsl_copy(GPU, foreign, RAW_BYTES - 4, ANYDSL_HOST, items, 0, 8),
                   ANYDSL_INVALID_ARGUMENT, "allocation of 4096 bytes");
    assert_reports(anydsl_copy(GPU, items, 0, GPU, foreign, 0, 8), ANYDSL_INVALID_ARGUMENT,
                   "not memory of an HSA device");
    assert_device_works(GPU);
}
END_TEST

START_TEST(another_librarys_host_memory_works_with_or_without_access)
{
    raw_start();
    uint32_t *items = _i ? raw_shared(FINE_POOL) : raw_alloc(cpu, FINE_POOL);
    anydsl_copy(GPU, new_buffer(GPU), 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    assert_items(items, 1, 0);
}
END_TEST

START_TEST(locked_memory_has_an_address_of_its_own_on_the_gpu)
{
    raw_start();
    static uint32_t items[3 * ITEMS];
    uint32_t *on_gpu = NULL;
    assert_hsa(hsa_amd_memory_lock(items, sizeof items - BUFFER_BYTES, &gpu, 1, (void **)&on_gpu));
    ck_assert_ptr_eq(anydsl_get_device_ptr(GPU, items + ITEMS), on_gpu + ITEMS);
    void *buffer = new_buffer(GPU);
    anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, items + ITEMS, 0, BUFFER_BYTES);
    launch_affine(GPU, on_gpu + ITEMS, 3, 1);
    assert_buffer(GPU, on_gpu + ITEMS, 3, 1);
    assert_items(items + ITEMS, 3, 1);

    // Half within the lock.
    anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, items + ITEMS + ITEMS / 2, 0, BUFFER_BYTES);
    assert_items(items + ITEMS + ITEMS / 2, 1, 0);
    capture_errors();
    assert_reports(anydsl_get_device_ptr(OTHER_GPU, items), ANYDSL_INVALID_ARGUMENT, "pinned");
    assert_hsa(hsa_amd_memory_unlock(items));
    assert_reports(anydsl_get_device_ptr(GPU, items), ANYDSL_INVALID_ARGUMENT, "pinned");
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
    tcase_add_test(topic, another_librarys_device_memory_works_within_its_bounds);
    tcase_add_loop_test(topic, another_librarys_host_memory_works_with_or_without_access, 0, 2);
    tcase_add_test(topic, locked_memory_has_an_address_of_its_own_on_the_gpu);
    tcase_add_test(topic, peers_copy_directly_and_keep_each_others_access);
    tcase_add_test(topic, gpus_that_cannot_reach_each_other_copy_through_the_host);
}
