// The C++ types, on the CPU and on OpenCL.
extern "C" {
#include "support/harness.h"
}

#include <future>
#include <numeric>
#include <vector>

using namespace anydsl;

static const Platform platforms[] = {Platform::Host, Platform::OpenCL};
static const int64_t COUNT = 64;

#define ON_EACH_PLATFORM()                                                                         \
    const Platform platform = platforms[_i];                                                       \
    const int32_t dev = make_device(platform, 0);                                                  \
    if (anydsl_device_count(static_cast<int32_t>(platform)) == 0)                                  \
    SKIP("there is no OpenCL device")

static Array<int32_t> counting_from(int32_t first)
{
    Array<int32_t> array(COUNT);
    std::iota(array.begin(), array.end(), first);
    return array;
}

static uint64_t live_bytes(int32_t dev)
{
    anydsl_pool_stats_t stats;
    assert_ok(anydsl_get_pool_stats(dev, &stats));
    return stats.live_bytes;
}

/// Holds back the stream's later work until `gate` is set.
static void hold(const Stream &stream, std::promise<void> &gate)
{
    auto wait = [](void *opened) {
        std::unique_ptr<std::future<void>>(static_cast<std::future<void> *>(opened))->wait();
    };
    assert_ok(anydsl_enqueue_callback(stream.id(), wait, new std::future<void>(gate.get_future())));
}

START_TEST(copies_count_elements)
{
    ON_EACH_PLATFORM();
    Array<int32_t> there(platform, 0, COUNT), back = counting_from(0);
    ck_assert(there.device() == dev && there.size() == COUNT && back.device() == ANYDSL_HOST);
    const Array<int32_t> first = counting_from(100), second = counting_from(200);
    copy(first, there);
    copy(second, there, 2);
    copy(second, 10, there, 3, 1);
    copy(there, back);
    ck_assert(back[1] == 201 && back[2] == 102 && back[3] == 210 && back[COUNT - 1] == 163);

    copy_async(second, there);
    copy_async(first, there, 2);
    copy_async(first, 10, there, 3, 1);
    copy_async(there, back);
    anydsl_synchronize(dev);
    ck_assert(back[1] == 101 && back[2] == 202 && back[3] == 110 && back[COUNT - 1] == 263);

    Array<int32_t> empty, nothing(platform, 0, 0);
    copy(empty, nothing);
    copy_async(nothing, empty);
    ck_assert(nothing.begin() == nothing.end() && !empty.data());
}
END_TEST

START_TEST(an_array_is_released_once)
{
    ON_EACH_PLATFORM();
    const uint64_t before = live_bytes(dev);
    {
        std::vector<Array<float>> arrays;
        for (int i = 0; i < 3; i++)
            arrays.emplace_back(platform, 0, COUNT);
        Array<float> &same = arrays[0];
        arrays[0] = std::move(same);
        arrays[1] = std::move(arrays[0]);
        ck_assert(!arrays[0].data() && arrays[0].size() == 0 && arrays[1].size() == COUNT);
        Array<float> heir(dev, arrays[2].release(), COUNT);
        ck_assert(heir.data() && !arrays[2].data() && arrays[2].device() == ANYDSL_HOST);
        ck_assert_uint_gt(live_bytes(dev), before);
    }
    ck_assert_uint_eq(live_bytes(dev), before);
}
END_TEST

START_TEST(bad_counts_are_reported)
{
    ON_EACH_PLATFORM();
    capture_errors();
    // In bytes, this wraps around to 4.
    const int64_t wrapping = (INT64_C(1) << 62) + 1;
    Array<int32_t> negative(platform, 0, -1);
    ck_assert(take_error() == ANYDSL_INVALID_ARGUMENT && negative.size() == 0);
    Array<int32_t> huge(platform, 0, wrapping);
    ck_assert(take_error() == ANYDSL_OUT_OF_MEMORY && huge.size() == 0);

    Array<int32_t> host(COUNT), small(dev, nullptr, 0);
    small = Array<int32_t>(platform, 0, COUNT - 1);
    assert_reports(copy(host, small), ANYDSL_INVALID_ARGUMENT, "anydsl_copy");
    assert_reports(copy(host, small, wrapping), ANYDSL_INVALID_ARGUMENT, "anydsl_copy");
    assert_reports(copy_async(host, wrapping, small, 0, 1), ANYDSL_INVALID_ARGUMENT, "copy_async");
}
END_TEST

START_TEST(events_have_a_time_once_done)
{
    ON_EACH_PLATFORM();
    Stream stream(platform, 0);
    Event start(dev), end(stream);
    ck_assert(Event::elapsedTimeMS(start, end) == -1);
    std::promise<void> gate;
    ck_assert(start.record() && start.wait());
    hold(stream, gate);
    end.record();
    ck_assert(Event::elapsedTimeMS(start, end) == -1);
    sleep_ms(2);
    gate.set_value();
    end.wait();

    const uint64_t us = anydsl_query_us_event(dev, start.handle(), end.handle());
    ck_assert_uint_gt(us, 0);
    ck_assert_double_eq_tol(Event::elapsedTimeMS(start, end), us / 1e3, 0.002 + us / 1e9);
    ck_assert(Event::elapsedTimeMS(end, start) == -1);
}
END_TEST

START_TEST(a_stream_waits_for_another)
{
    ON_EACH_PLATFORM();
    Stream producer(dev), consumer(ANYDSL_HOST);
    Array<int32_t> input = counting_from(7), there(producer, COUNT), back = counting_from(0);
    Array<int32_t> output(consumer, COUNT);
    Event copied(producer), consumed(consumer);
    std::promise<void> gate;
    hold(producer, gate);
    copy_async(input, there);
    copy_async(there, back);
    copied.record();
    assert_ok(consumer.wait(copied));
    copy_async(back, output);
    consumed.record();
    ck_assert_int_eq(anydsl_wait_event(consumed.handle(), 0), ANYDSL_TIMEOUT);
    gate.set_value();
    consumer.synchronize();
    ck_assert_int_eq(output[COUNT - 1], 7 + COUNT - 1);
}
END_TEST

START_TEST(handles_end_with_their_last_owner)
{
    ON_EACH_PLATFORM();
    Stream stream(dev), other(dev);
    Event event(stream), end(stream), spare(dev);
    Array<float> array(stream, COUNT);
    const int32_t id = stream.id();
    const anydsl_event_t handle = spare.handle();
    event.record();
    end.record();
    stream.synchronize();

    spare = Event(std::move(event));
    ck_assert(event.handle() == 0 && spare.handle() != handle);
    ck_assert_int_eq(anydsl_wait_event(handle, 0), ANYDSL_INVALID_HANDLE);
    stream = Stream(std::move(other));
    ck_assert(stream.status() == ANYDSL_OK && other.status() == ANYDSL_INVALID_HANDLE);
    ck_assert_int_eq(anydsl_enqueue_wait(id, end.handle()), ANYDSL_INVALID_HANDLE);

    // Events and arrays outlive their stream.
    ck_assert(end.wait() && Event::elapsedTimeMS(spare, end) >= 0);
}
END_TEST

START_TEST(a_missing_device_is_never_taken_for_the_host)
{
    capture_errors();
    Stream stream(Platform::PAL, 0);
    ck_assert_int_eq(stream.status(), ANYDSL_NO_DEVICE);
    assert_message("anydsl_create_stream");
    assert_reports(stream.synchronize(), ANYDSL_NO_DEVICE, "anydsl_synchronize");
    ck_assert(Array<int>(stream, COUNT).size() == 0 && take_error() == ANYDSL_NO_DEVICE);
    ck_assert(Event(stream).handle() == 0 && take_error() == ANYDSL_NO_DEVICE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cxx");
    TCase *tests = add_case(suite, "types");
    for (const TTest *test : {copies_count_elements, an_array_is_released_once,
                              bad_counts_are_reported, events_have_a_time_once_done,
                              a_stream_waits_for_another, handles_end_with_their_last_owner})
        tcase_add_loop_test(tests, test, 0, sizeof platforms / sizeof *platforms);
    tcase_add_test(tests, a_missing_device_is_never_taken_for_the_host);
    return suite;
}
