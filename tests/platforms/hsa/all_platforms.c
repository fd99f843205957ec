// Waits and copies through streams of all four platforms. CUDA and HSA are simulated.
#include "support/work.h"

enum { PLATFORMS = 4, STEPS = 3 * PLATFORMS };

static const int32_t orders[][PLATFORMS] = {
    {ANYDSL_HOST, ANYDSL_OPENCL, ANYDSL_CUDA, ANYDSL_DEVICE(ANYDSL_HSA, 1)},
    {ANYDSL_DEVICE(ANYDSL_HSA, 1), ANYDSL_CUDA, ANYDSL_OPENCL, ANYDSL_HOST},
    {ANYDSL_OPENCL, ANYDSL_DEVICE(ANYDSL_HSA, 2), ANYDSL_HOST, ANYDSL_CUDA},
};

// The items pass through plain host memory, so nothing but the waits orders the streams.
START_TEST(waits_chain_through_every_platform)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    const int32_t *devices = orders[_i];
    int32_t streams[PLATFORMS];
    void *buffers[PLATFORMS];
    for (int i = 0; i < PLATFORMS; i++) {
        streams[i] = new_stream(devices[i]);
        buffers[i] = anydsl_alloc(devices[i], BUFFER_BYTES);
    }
    uint32_t items[ITEMS], factor = 1, addend = 0;
    fill_with_indices(items);

    struct gate *gate = gate_close(streams[0]);
    anydsl_event_t events[STEPS + 1] = {new_record(streams[0])};
    for (uint32_t step = 0; step < STEPS; step++) {
        int32_t stream = streams[step % PLATFORMS];
        void *buffer = buffers[step % PLATFORMS];
        assert_ok(anydsl_enqueue_wait(stream, events[step]));
        anydsl_copy_async(ANYDSL_HOST, items, 0, stream, buffer, 0, BUFFER_BYTES);
        launch_affine(stream, buffer, 3, step);
        anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        events[step + 1] = new_record(stream);
        factor *= 3;
        addend = addend * 3 + step;
    }
    const anydsl_event_t last = events[STEPS];
    ck_assert_int_eq(anydsl_wait_event(last, GRACE_MS * UINT64_C(1000000)), ANYDSL_TIMEOUT);
    assert_items(items, 1, 0);
    gate_open(gate);
    assert_ok(anydsl_wait_event(last, UINT64_MAX));
    assert_items(items, factor, addend);
    for (int step = 0; step < STEPS; step++)
        ck_assert(anydsl_check_event(devices[step % PLATFORMS], events[step + 1]));
}
END_TEST

// One platform's pinned memory is pageable to another, and HSA's engines cannot copy that.
START_TEST(copies_go_through_every_platform)
{
    if (anydsl_device_count(ANYDSL_OPENCL) == 0)
        SKIP("there is no OpenCL device");
    const int32_t *devices = orders[_i];
    void *source = new_buffer(devices[0]);
    for (int step = 0; step < PLATFORMS; step++) {
        const int32_t from = devices[step], to = devices[(step + 1) % PLATFORMS];
        void *target = anydsl_alloc(to, BUFFER_BYTES);
        anydsl_copy(from, source, 0, to, target, 0, BUFFER_BYTES);
        launch_affine(to, target, 1, 1);
        source = target;
    }
    assert_buffer(devices[0], source, 1, PLATFORMS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("all platforms");
    tcase_add_loop_test(add_case(suite, "waits"), waits_chain_through_every_platform, 0,
                        sizeof orders / sizeof *orders);
    tcase_add_loop_test(add_case(suite, "copies"), copies_go_through_every_platform, 0,
                        sizeof orders / sizeof *orders);
    return suite;
}
