// Device, pinned and unified memory, and releasing it.
#include "conformance/conformance.h"

enum { PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

START_TEST(host_memory_is_aligned)
{
    for (int64_t size = 1; size < 3000000; size = size * 5 + 2) {
        char *plain = anydsl_alloc(ANYDSL_HOST, size);
        char *pinned = anydsl_alloc_host(ANYDSL_HOST, size);
        char *unified = anydsl_alloc_unified(ANYDSL_HOST, size);
        ck_assert_uint_eq((uintptr_t)plain % CACHE_LINE_BYTES, 0);
        ck_assert_uint_eq((uintptr_t)pinned % PAGE_BYTES, 0);
        ck_assert_uint_eq((uintptr_t)unified % PAGE_BYTES, 0);
        plain[size - 1] = pinned[size - 1] = unified[size - 1] = 1;
        anydsl_release(ANYDSL_HOST, plain);
        anydsl_release_host(ANYDSL_HOST, pinned);
        anydsl_release(ANYDSL_HOST, unified);
    }
}
END_TEST

START_TEST(aligned_blocks_go_through_either_release)
{
    for (size_t align = 1; align <= 1 << 20; align *= 4) {
        void *first = anydsl_aligned_malloc(100, align),
             *second = anydsl_aligned_malloc(100, align);
        ck_assert(first && second);
        ck_assert_uint_eq(((uintptr_t)first | (uintptr_t)second) % align, 0);
        anydsl_aligned_free(first);
        anydsl_release(ANYDSL_HOST, second);
    }
    ck_assert_ptr_null(anydsl_aligned_malloc(0, CACHE_LINE_BYTES));
    anydsl_aligned_free(NULL);
    capture_errors();
    assert_reports(anydsl_aligned_malloc(100, 48), ANYDSL_INVALID_ARGUMENT, "48");
}
END_TEST

START_TEST(empty_buffers_are_legal)
{
    int32_t dev = device_at(_i);
    void *empty = anydsl_alloc(dev, 0);
    ck_assert_ptr_null(empty);
    ck_assert_ptr_null(anydsl_alloc_host(dev, 0));
    ck_assert_ptr_null(anydsl_alloc_unified(dev, 0));
    anydsl_copy(dev, empty, 0, ANYDSL_HOST, NULL, 0, 0);
    anydsl_copy_async(ANYDSL_HOST, NULL, 0, dev, empty, 0, 0);
    anydsl_release(dev, empty);
    anydsl_release_host(dev, NULL);
    ck_assert_str_eq(anydsl_last_error(), "");
}
END_TEST

START_TEST(live_buffers_are_distinct)
{
    enum { BUFFERS = 100 };
    int32_t dev = device_at(_i);
    void *buffers[BUFFERS];
    for (uint32_t i = 0; i < BUFFERS; i++) {
        buffers[i] = new_buffer(dev);
        launch_affine(dev, buffers[i], 1, i);
    }
    for (uint32_t i = 0; i < BUFFERS; i++) {
        assert_buffer(dev, buffers[i], 1, i);
        anydsl_release(dev, buffers[i]);
    }
}
END_TEST

START_TEST(kernels_use_pinned_memory)
{
    int32_t dev = device_at(_i);
    uint32_t *pinned = anydsl_alloc_host(dev, BUFFER_BYTES);
    void *on_device = anydsl_get_device_ptr(dev, pinned);
    for (uint32_t round = 2; round < 5; round++) {
        fill_with_indices(pinned);
        launch_affine(dev, on_device, round, 1);
        anydsl_synchronize(dev);
        assert_items(pinned, round, 1);
    }
    anydsl_release_host(dev, pinned);
}
END_TEST

START_TEST(pinned_memory_is_host_memory_to_copies)
{
    int32_t dev = device_at(_i);
    uint32_t *pinned = anydsl_alloc_host(dev, BUFFER_BYTES);
    void *buffer = anydsl_alloc(dev, BUFFER_BYTES);
    fill_with_indices(pinned);
    anydsl_copy_async(ANYDSL_HOST, pinned, 0, dev, buffer, 0, BUFFER_BYTES);
    launch_affine(dev, buffer, 2, 5);
    anydsl_copy_async(dev, buffer, 0, ANYDSL_HOST, pinned, 0, BUFFER_BYTES);
    anydsl_synchronize(dev);
    assert_items(pinned, 2, 5);
    anydsl_release(dev, buffer);
    anydsl_release_host(dev, pinned);
}
END_TEST

START_TEST(unified_memory_has_one_pointer)
{
    int32_t dev = device_at(_i);
    if (!anydsl_device_check_feature_support(dev, "unified"))
        SKIP("the device has no unified memory");
    uint32_t *unified = anydsl_alloc_unified(dev, BUFFER_BYTES);
    for (uint32_t round = 2; round < 5; round++) {
        fill_with_indices(unified);
        launch_affine(dev, unified, round, 1);
        anydsl_event_t done = new_record(dev);
        anydsl_sync_event(dev, done);
        assert_items(unified, round, 1);
        assert_buffer(dev, unified, round, 1);
        anydsl_destroy_event(dev, done);
    }
    void *buffer = new_buffer(dev);
    anydsl_copy(dev, buffer, 0, dev, unified, 0, BUFFER_BYTES);
    assert_items(unified, 1, 0);
    anydsl_release(dev, buffer);
    anydsl_release(dev, unified);
}
END_TEST

START_TEST(unified_memory_takes_interior_pointers)
{
    int32_t dev = device_at(_i);
    if (!anydsl_device_check_feature_support(dev, "unified"))
        SKIP("the device has no unified memory");
    uint32_t *unified = anydsl_alloc_unified(dev, (int64_t)3 * BUFFER_BYTES);
    // One item in, which is less than drivers want a buffer's start aligned to.
    uint32_t *first = unified + 1, *second = first + ITEMS;
    unified[0] = second[ITEMS] = 99;
    fill_with_indices(first);
    fill_with_indices(second);
    launch_affine(dev, first, 2, 1);
    launch_combine(dev, second, first);
    anydsl_synchronize(dev);
    assert_items(first, 2, 1);
    assert_items(second, 5, 1);
    assert_buffer(dev, second, 5, 1);
    ck_assert(unified[0] == 99 && second[ITEMS] == 99);
    anydsl_release(dev, unified);
}
END_TEST

START_TEST(device_memory_takes_interior_pointers)
{
    int32_t dev = device_at(_i);
    if (platform_of(dev) == ANYDSL_OPENCL)
        SKIP("OpenCL buffers are handles, except on 2.x devices, which have their own tests");
    uint32_t items[ITEMS];
    fill_with_indices(items);
    char *buffer = anydsl_alloc(dev, (int64_t)2 * BUFFER_BYTES);
    anydsl_copy(ANYDSL_HOST, items, 0, dev, buffer, BUFFER_BYTES, BUFFER_BYTES);
    launch_affine(dev, buffer + BUFFER_BYTES, 2, 1);
    assert_buffer(dev, buffer + BUFFER_BYTES, 2, 1);

    capture_errors();
    assert_reports(anydsl_copy(dev, buffer + BUFFER_BYTES, 4, ANYDSL_HOST, items, 0, BUFFER_BYTES),
                   ANYDSL_INVALID_ARGUMENT, "256");
    anydsl_release(dev, buffer);
    assert_ok(take_error());
}
END_TEST

START_TEST(host_kernels_take_any_pointer)
{
    uint32_t on_stack[ITEMS];
    fill_with_indices(on_stack);
    launch_affine(ANYDSL_HOST, on_stack, 2, 1);
    anydsl_synchronize(ANYDSL_HOST);
    assert_items(on_stack, 2, 1);
}
END_TEST

// Were the released buffer reused or freed early, `fresh` or the result would show it.
START_TEST(release_spares_memory_that_queued_work_uses)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    void *source = new_buffer(dev), *result = new_buffer(dev);
    struct gate *gate = gate_close(stream);
    launch_affine(stream, source, 2, 0);
    launch_combine(stream, result, source);
    anydsl_release(dev, source);

    void *fresh = new_buffer(dev);
    launch_affine(dev, fresh, 0, 9);
    assert_buffer(dev, fresh, 0, 9);
    gate_open(gate);
    assert_buffer(stream, result, 5, 0);
    assert_buffer(dev, fresh, 0, 9);
    anydsl_release(dev, fresh);
    anydsl_release(dev, result);
}
END_TEST

START_TEST(release_spares_memory_that_another_device_copies)
{
    struct pair pair = pair_at(_i);
    int32_t stream = new_stream(pair.to);
    void *source = new_buffer(pair.from), *result = anydsl_alloc(pair.to, BUFFER_BYTES);
    struct gate *gate = gate_close(stream);
    anydsl_copy_async(pair.from, source, 0, stream, result, 0, BUFFER_BYTES);
    anydsl_release(pair.from, source);

    void *fresh = anydsl_alloc(pair.from, BUFFER_BYTES);
    ck_assert_ptr_ne(fresh, source);
    gate_open(gate);
    assert_buffer(stream, result, 1, 0);
    anydsl_release(pair.from, fresh);
    anydsl_release(pair.to, result);
}
END_TEST

START_TEST(release_spares_memory_that_the_driver_is_using)
{
    enum { ROUNDS = 2000 };
    int32_t dev = device_at(_i), busy = new_stream(dev);
    assert_ok(anydsl_set_pool_limit(dev, 1 << 20));
    for (int i = 0; i < 10; i++) {
        void *doomed = new_buffer(dev);
        launch_churn(busy, doomed, ROUNDS);
        anydsl_release(dev, doomed);
        void *fresh = new_buffer(dev);
        anydsl_synchronize(busy);
        assert_buffer(dev, fresh, 1, 0);
        anydsl_release(dev, fresh);
    }
}
END_TEST

void add_memory_tests(TCase *topic)
{
    tcase_add_test(topic, host_memory_is_aligned);
    tcase_add_test(topic, aligned_blocks_go_through_either_release);
    tcase_add_test(topic, host_kernels_take_any_pointer);
    add_device_test(topic, empty_buffers_are_legal);
    add_device_test(topic, live_buffers_are_distinct);
    add_device_test(topic, kernels_use_pinned_memory);
    add_device_test(topic, pinned_memory_is_host_memory_to_copies);
    add_device_test(topic, unified_memory_has_one_pointer);
    add_device_test(topic, unified_memory_takes_interior_pointers);
    add_device_test(topic, device_memory_takes_interior_pointers);
    add_device_test(topic, release_spares_memory_that_queued_work_uses);
    add_pair_test(topic, release_spares_memory_that_another_device_copies);
    add_device_test(topic, release_spares_memory_that_the_driver_is_using);
}
