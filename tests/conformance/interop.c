// Native handles and wrapped queues, as far as they can be checked without a vendor's header.
#include "conformance/conformance.h"

START_TEST(host_has_no_native_queues)
{
    anydsl_native_t native;
    int32_t stream;
    assert_fails(anydsl_get_native_handles(ANYDSL_HOST, &native), ANYDSL_UNSUPPORTED, "host");
    assert_fails(anydsl_wrap_stream(ANYDSL_HOST, &native, &stream), ANYDSL_UNSUPPORTED, "host");
}
END_TEST

START_TEST(streams_have_their_own_queue_in_one_context)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    if (dev == ANYDSL_HOST)
        SKIP("the host has no native queues");
    anydsl_native_t plain, own, again;
    assert_ok(anydsl_get_native_handles(dev, &plain));
    assert_ok(anydsl_get_native_handles(stream, &own));
    assert_ok(anydsl_get_native_handles(stream, &again));
    ck_assert(plain.queue && own.queue && own.queue != plain.queue && own.queue == again.queue);
    ck_assert(own.context == plain.context && own.device == plain.device);
    ck_assert_int_eq(own.context == NULL, platform_of(dev) == ANYDSL_HSA);

    assert_fails(anydsl_get_native_handles(stream, NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_fails(anydsl_wrap_stream(dev, NULL, &stream), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_fails(anydsl_wrap_stream(dev, own.queue, NULL), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_ok(anydsl_destroy_stream(stream));
    assert_fails(anydsl_get_native_handles(stream, &own), ANYDSL_INVALID_HANDLE, "stream");
}
END_TEST

// The queue of one stream stands in for a queue of the caller's.
START_TEST(wrapped_queue_runs_after_what_was_on_it_and_stays_usable)
{
    int32_t dev = device_at(_i), owner = new_stream(dev), wrapped;
    if (dev == ANYDSL_HOST)
        SKIP("the host has no native queues");
    uint32_t items[ITEMS] = {0};
    void *buffer = new_buffer(dev);
    struct gate *gate = gate_close(owner);
    launch_affine(owner, buffer, 2, 1);
    gate_open_soon(gate);
    anydsl_native_t native, seen;
    assert_ok(anydsl_get_native_handles(owner, &native));

    assert_ok(anydsl_wrap_stream(dev, native.queue, &wrapped));
    assert_ok(anydsl_get_native_handles(wrapped, &seen));
    ck_assert_ptr_eq(seen.queue, native.queue);
    gate = gate_close(wrapped);
    launch_affine(wrapped, buffer, 3, 0);
    anydsl_copy_async(wrapped, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    gate_open_soon(gate);
    assert_ok(anydsl_destroy_stream(wrapped));
    assert_items(items, 6, 3);
    assert_device_works(owner);
    anydsl_release(dev, buffer);
}
END_TEST

void add_interop_tests(TCase *topic)
{
    tcase_add_test(topic, host_has_no_native_queues);
    add_device_test(topic, streams_have_their_own_queue_in_one_context);
    add_device_test(topic, wrapped_queue_runs_after_what_was_on_it_and_stays_usable);
}
