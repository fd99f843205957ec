// Queued copies between the user's own barrier packets.
#include "platforms/hsa/topics.h"

// The host's memory is pageable or pinned, and the queue the runtime's or the user's.
START_TEST(copies_only_queue_behind_the_users_barrier)
{
    enum { ROUNDS = 4 };
    raw_start();
    void *buffer = new_buffer(GPU);
    uint32_t pageable[ITEMS];
    uint32_t *items = _i / 2 ? anydsl_alloc_host(GPU, BUFFER_BYTES) : pageable;
    fill_with_indices(items);
    int32_t stream = GPU;
    anydsl_native_t native;
    if (_i % 2)
        assert_ok(anydsl_wrap_stream(GPU, raw_queue(gpu, HSA_QUEUE_TYPE_SINGLE), &stream));
    assert_ok(anydsl_get_native_handles(stream, &native));
    hsa_signal_t go = raw_signal(), done = raw_signal();
    raw_submit(native.queue, raw_barrier(go, (hsa_signal_t){0}));
    for (int round = 0; round < ROUNDS; round++) {
        anydsl_copy_async(ANYDSL_HOST, items, 0, stream, buffer, 0, BUFFER_BYTES);
        launch_affine(stream, buffer, 1, 1);
        anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    }
    raw_submit(native.queue, raw_barrier((hsa_signal_t){0}, done));
    assert_items(items, 1, 0);
    hsa_signal_store_screlease(go, 0);
    raw_wait(done);
    assert_items(items, 1, ROUNDS);
    anydsl_synchronize(stream);
}
END_TEST

void add_barrier_tests(TCase *topic)
{
    tcase_add_loop_test(topic, copies_only_queue_behind_the_users_barrier, 0, 4);
}
