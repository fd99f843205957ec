// Back-pressure: a full stream makes its producers wait.
#include "conformance/conformance.h"

// Well past the 16,000 or so commands that a stream holds.
// Most are copies, which simulators run faster than kernels.
enum { FLOOD = 20000, COMMANDS_PER_LAUNCH = 50 };

struct producer {
    int32_t stream;
    void *slots;
    _Atomic uint32_t queued;
};

static void *flood(void *user)
{
    struct producer *producer = user;
    for (; producer->queued < FLOOD; producer->queued++)
        if (producer->queued % COMMANDS_PER_LAUNCH == 0)
            launch_add_job(producer->stream, producer->slots, 0, 1);
        else
            anydsl_copy_async(producer->stream, producer->slots, 0, producer->stream,
                              producer->slots, 4, 4);
    return NULL;
}

static void assert_all_ran(const struct producer *producer)
{
    uint32_t count = 0;
    anydsl_copy(producer->stream, producer->slots, 4, ANYDSL_HOST, &count, 0, sizeof count);
    ck_assert_uint_eq(count, FLOOD / COMMANDS_PER_LAUNCH);
    anydsl_release(producer->stream, producer->slots);
}

START_TEST(full_stream_makes_only_its_producer_wait)
{
    int32_t dev = device_at(_i);
    struct producer producer = {new_stream(dev), new_buffer(dev), 0};
    struct gate *gate = gate_close(producer.stream);
    anydsl_event_t held = new_record(producer.stream);
    pthread_t thread = start_thread(flood, &producer);
    uint32_t seen;
    do {
        seen = producer.queued;
        sleep_ms(5 * GRACE_MS);
    } while (seen == 0 || seen != producer.queued);
    ck_assert_uint_lt(seen, FLOOD);

    ck_assert(!anydsl_check_event(producer.stream, held));
    assert_device_works(dev);
    gate_open(gate);
    pthread_join(thread, NULL);
    assert_all_ran(&producer);
}
END_TEST

static void flood_from_callback(void *user)
{
    flood(user);
}

// Room could only come from the callback's own return.
START_TEST(callback_is_not_made_to_wait_for_its_own_stream)
{
    int32_t dev = device_at(_i);
    struct producer producer = {new_stream(dev), new_buffer(dev), 0};
    assert_ok(anydsl_enqueue_callback(producer.stream, flood_from_callback, &producer));
    anydsl_synchronize(producer.stream);
    assert_all_ran(&producer);
}
END_TEST

void add_pressure_tests(TCase *topic)
{
    add_device_test(topic, full_stream_makes_only_its_producer_wait);
    add_device_test(topic, callback_is_not_made_to_wait_for_its_own_stream);
}
