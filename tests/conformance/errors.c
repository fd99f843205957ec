// Mistakes: each gets a message that names its cause, changes nothing, and leaves the device
// working.
#include "conformance/conformance.h"

#include <stdio.h>

static void assert_names_device(int32_t dev)
{
    char words[32];
    snprintf(words, sizeof words, "device %d", dev);
    assert_message(words);
}

#define assert_no_device(call, name)                                                               \
    do {                                                                                           \
        assert_fails(call, ANYDSL_NO_DEVICE, name);                                                \
        assert_names_device(bad);                                                                  \
    } while (0)
#define assert_gives(function, arguments, result)                                                  \
    do {                                                                                           \
        ck_assert(function arguments == (result));                                                 \
        assert_no_device(take_error(), #function);                                                 \
    } while (0)
#define assert_refuses(function, arguments)                                                        \
    assert_no_device((function arguments, take_error()), #function)
#define assert_returns(function, arguments) assert_no_device(function arguments, #function)

static void do_nothing(void *user)
{
    (void)user;
}

static void assert_every_call_refuses(int32_t bad, int32_t good)
{
    uint32_t items[ITEMS];
    anydsl_event_t event = new_record(good);
    anydsl_pool_stats_t stats;
    anydsl_native_t native;
    int32_t stream;
    struct call call;
    call_init_affine(&call, kernel_file(good), items, 1, 1);

    assert_gives(anydsl_device_name, (bad), NULL);
    assert_gives(anydsl_alloc, (bad, 4), NULL);
    assert_gives(anydsl_alloc_host, (bad, 4), NULL);
    assert_gives(anydsl_alloc_unified, (bad, 4), NULL);
    assert_gives(anydsl_get_device_ptr, (bad, items), NULL);
    assert_gives(anydsl_create_event, (bad), 0);
    assert_gives(anydsl_check_event, (bad, event), false);
    assert_gives(anydsl_query_us_event, (bad, event, event), UINT64_MAX);
    assert_gives(anydsl_query_ns_event, (bad, event, event), UINT64_MAX);
    assert_refuses(anydsl_release, (bad, items));
    assert_refuses(anydsl_release_host, (bad, items));
    assert_refuses(anydsl_copy, (bad, items, 0, ANYDSL_HOST, items, 4, 4));
    assert_refuses(anydsl_copy, (ANYDSL_HOST, items, 0, bad, items, 4, 4));
    assert_refuses(anydsl_copy_async, (bad, items, 0, ANYDSL_HOST, items, 4, 4));
    assert_refuses(anydsl_copy_async, (ANYDSL_HOST, items, 0, bad, items, 4, 4));
    assert_refuses(anydsl_synchronize, (bad));
    assert_refuses(anydsl_record_event, (bad, event));
    assert_refuses(anydsl_sync_event, (bad, event));
    assert_refuses(anydsl_destroy_event, (bad, event));
    assert_no_device((call_launch(bad, &call), take_error()), "anydsl_launch_kernel");
    assert_returns(anydsl_enqueue_launch, (bad, &call.launch));
    assert_returns(anydsl_create_stream, (bad, &stream));
    assert_returns(anydsl_destroy_stream, (bad));
    assert_returns(anydsl_enqueue_wait, (bad, event));
    assert_returns(anydsl_enqueue_callback, (bad, do_nothing, NULL));
    assert_returns(anydsl_get_native_handles, (bad, &native));
    assert_returns(anydsl_wrap_stream, (bad, items, &stream));
    assert_returns(anydsl_get_pool_stats, (bad, &stats));
    assert_returns(anydsl_set_pool_limit, (bad, 0));
    assert_returns(anydsl_trim_pool, (bad, 0));
    // Calls that return a status have left the handler alone.
    ck_assert_int_eq(take_error(), ANYDSL_OK);
}

START_TEST(bad_device_id)
{
    int32_t dev = device_at(_i), platform = platform_of(dev);
    const int32_t bad_ids[] = {ANYDSL_DEVICE(platform, anydsl_device_count(platform)),
                               ANYDSL_DEVICE(platform, 99),
                               ANYDSL_PAL,
                               15,
                               -1,
                               INT32_MIN | platform,
                               INT32_MAX};
    capture_errors();
    for (size_t i = 0; i < sizeof bad_ids / sizeof *bad_ids; i++)
        assert_every_call_refuses(bad_ids[i], dev);
    assert_device_works(dev);
}
END_TEST

START_TEST(bad_size)
{
    int32_t dev = device_at(_i);
    capture_errors();
    assert_reports(anydsl_alloc(dev, -77), ANYDSL_INVALID_ARGUMENT, "-77");
    assert_names_device(dev);
    assert_reports(anydsl_alloc_host(dev, -78), ANYDSL_INVALID_ARGUMENT, "-78");
    assert_reports(anydsl_alloc_unified(dev, INT64_MIN), ANYDSL_INVALID_ARGUMENT, "-9223372");
    assert_reports(anydsl_alloc(dev, INT64_MAX), ANYDSL_OUT_OF_MEMORY, "9223372036854775807");
    assert_reports(anydsl_alloc_host(dev, INT64_MAX), ANYDSL_OUT_OF_MEMORY, "9223372036854775807");
    assert_reports(anydsl_aligned_malloc(SIZE_MAX, 64), ANYDSL_OUT_OF_MEMORY, "bytes");
    assert_device_works(dev);
}
END_TEST

START_TEST(bad_range)
{
    static const struct {
        int64_t offset, size;
        const char *words;
    } ranges[] = {{0, BUFFER_BYTES + 1, "257"},
                  {253, 4, "253"},
                  {999, 1, "999"},
                  {-12, 4, "-12"},
                  {0, -13, "-13"},
                  {INT64_MAX, INT64_MAX, "9223372036854775807"}};
    int32_t dev = device_at(_i);
    uint32_t items[2 * ITEMS] = {0};
    void *buffer = new_buffer(dev);
    const anydsl_status_t invalid = ANYDSL_INVALID_ARGUMENT;
    capture_errors();
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        int64_t offset = ranges[i].offset, size = ranges[i].size;
        assert_reports(anydsl_copy(ANYDSL_HOST, items, 0, dev, buffer, offset, size), invalid,
                       ranges[i].words);
        assert_reports(anydsl_copy_async(dev, buffer, offset, ANYDSL_HOST, items, 0, size), invalid,
                       ranges[i].words);
    }
    void *small = anydsl_alloc(ANYDSL_HOST, 100), *pinned = anydsl_alloc_host(dev, 101);
    assert_reports(anydsl_copy(dev, buffer, 0, ANYDSL_HOST, small, 0, 128), invalid, "100");
    assert_reports(anydsl_copy(dev, buffer, 0, ANYDSL_HOST, pinned, 0, 128), invalid, "101");
    assert_reports(anydsl_copy(dev, buffer, 0, ANYDSL_HOST, NULL, 0, 4), invalid, "NULL");
    assert_reports(anydsl_copy(dev, NULL, 0, ANYDSL_HOST, items, 0, 4), invalid, "NULL");
    assert_items(items, 0, 0);
    assert_buffer(dev, buffer, 1, 0);
    anydsl_release(ANYDSL_HOST, small);
    anydsl_release_host(dev, pinned);
    anydsl_release(dev, buffer);
}
END_TEST

static const char *address_of(const void *pointer)
{
    static char text[32];
    snprintf(text, sizeof text, "%p", pointer);
    return text;
}

START_TEST(bad_release)
{
    int32_t dev = device_at(_i);
    char *live = new_buffer(dev), *gone = new_buffer(dev), on_stack;
    void *pinned = anydsl_alloc_host(dev, 4);
    anydsl_release(dev, gone);
    anydsl_release_host(dev, pinned);
    capture_errors();
    assert_reports(anydsl_release(dev, gone), ANYDSL_INVALID_HANDLE, address_of(gone));
    assert_reports(anydsl_release_host(dev, pinned), ANYDSL_INVALID_HANDLE, address_of(pinned));
    anydsl_release(dev, live + 4);
    ck_assert_int_ne(take_error(), ANYDSL_OK);
    assert_message(address_of(live + 4));
    assert_reports(anydsl_release(dev, &on_stack), ANYDSL_INVALID_HANDLE, address_of(&on_stack));
    assert_buffer(dev, live, 1, 0);
    anydsl_release(dev, live);
    assert_device_works(dev);
}
END_TEST

START_TEST(buffer_of_another_device)
{
    struct pair pair = pair_at(_i);
    if (pair.from == pair.to)
        return;
    uint32_t items[ITEMS];
    void *buffer = new_buffer(pair.from);
    const anydsl_status_t invalid = ANYDSL_INVALID_ARGUMENT;
    capture_errors();
    anydsl_release(pair.to, buffer);
    ck_assert_int_ne(take_error(), ANYDSL_OK);
    assert_message(address_of(buffer));
    // Within CUDA or HSA, devices may reach each other's memory.
    if (platform_of(pair.from) != platform_of(pair.to) || driver_of(pair.to) == ANYDSL_OPENCL) {
        assert_reports(launch_affine(pair.to, buffer, 0, 77), invalid, address_of(buffer));
        assert_reports(anydsl_copy(pair.to, buffer, 0, ANYDSL_HOST, items, 0, 4), invalid,
                       address_of(buffer));
    }
    assert_buffer(pair.from, buffer, 1, 0);
    anydsl_release(pair.from, buffer);
    assert_device_works(pair.to);
}
END_TEST

START_TEST(unknown_pointer_on_opencl)
{
    int32_t dev = device_at(_i);
    if (driver_of(dev) != ANYDSL_OPENCL)
        SKIP("this platform takes pointers of other libraries");
    uint32_t items[ITEMS];
    void *gone = new_buffer(dev);
    anydsl_release(dev, gone);
    void *pointers[] = {items, gone};
    capture_errors();
    for (int i = 0; i < 2; i++) {
        const char *address = address_of(pointers[i]);
        assert_reports(launch_affine(dev, pointers[i], 1, 1), ANYDSL_INVALID_ARGUMENT, address);
        assert_reports(anydsl_copy(dev, pointers[i], 0, ANYDSL_HOST, items, 4, 4),
                       ANYDSL_INVALID_ARGUMENT, address);
        assert_reports(anydsl_get_device_ptr(dev, pointers[i]), ANYDSL_INVALID_ARGUMENT, address);
    }
    assert_device_works(dev);
}
END_TEST

// Spoils a good launch in one way, and expects it to be refused.
#define assert_refused_with(change, status, words)                                                 \
    do {                                                                                           \
        struct call call;                                                                          \
        call_init_affine(&call, kernel_file(dev), buffer, 0, 77);                                  \
        change;                                                                                    \
        assert_fails(anydsl_enqueue_launch(dev, &call.launch), status, words);                     \
        assert_names_device(dev);                                                                  \
    } while (0)

START_TEST(bad_launch)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    const anydsl_status_t invalid = ANYDSL_INVALID_ARGUMENT;
    assert_fails(anydsl_enqueue_launch(dev, NULL), invalid, "NULL");
    assert_refused_with(call.launch.name = "afine", ANYDSL_NOT_FOUND, "afine");
    assert_message(strrchr(kernel_file(dev), '/') + 1);
    assert_refused_with(call.launch.name = NULL, invalid, "NULL");
    assert_refused_with(call.launch.file = NULL, invalid, "NULL");
    assert_refused_with(call.launch.next = &call, invalid, "next");
    assert_refused_with(call.launch.grid[0] = 63, invalid, "63");
    assert_refused_with(call.launch.block[2] = 7, invalid, "7");
    assert_refused_with(call.launch.block[1] = 0, invalid, "block");
    assert_refused_with(memset(call.launch.grid, 0xf0, sizeof call.launch.grid), invalid,
                        "grid of");
    assert_refused_with(call.launch.args.data = NULL, invalid, "NULL");
    assert_refused_with(call.launch.args.sizes = NULL, invalid, "NULL");
    assert_refused_with(call.launch.args.kinds = NULL, invalid, "NULL");
    assert_refused_with(call.data[1] = NULL, invalid, "argument 1");
    assert_refused_with(call.kinds[2] = 9, invalid, "argument 2");
    assert_refused_with(call.sizes[0] = call.alloc_sizes[0] = 4, invalid, "argument 0");
    assert_refused_with(call.alloc_sizes[1] = 2, invalid, "argument 1");
    assert_refused_with(call.aligns[1] = 3, invalid, "argument 1");
    assert_refused_with(call.launch.shared_bytes = UINT32_MAX, invalid, "4294967295");
    if (dev != ANYDSL_HOST)
        assert_refused_with(call.launch.grid[0] = call.launch.block[0] = 1 << 20, invalid,
                            "1048576");

    capture_errors();
    assert_reports(anydsl_launch_kernel(dev, kernel_file(dev), "affine", NULL, NULL, NULL, NULL,
                                        NULL, NULL, NULL, 0),
                   invalid, "NULL");
    assert_buffer(dev, buffer, 1, 0);
    anydsl_release(dev, buffer);
    assert_device_works(dev);
}
END_TEST

START_TEST(arguments_that_do_not_fit_the_kernel)
{
    int32_t dev = device_at(_i);
    if (dev == ANYDSL_HOST)
        SKIP("a CPU kernel does not declare its parameters");
    void *buffer = new_buffer(dev);
    const anydsl_status_t invalid = ANYDSL_INVALID_ARGUMENT;
    // The driver now has arguments that a short launch could fall back on.
    launch_affine(dev, buffer, 2, 1);
    assert_refused_with(call.launch.args.count = 2, invalid, "affine");
    assert_message("3 arguments");
    assert_refused_with(call_add_u32(&call, 1), invalid, "3 arguments");
    assert_refused_with(call.sizes[1] = call.alloc_sizes[1] = 8, invalid, "argument 1");
    assert_refused_with(call.sizes[2] = call.alloc_sizes[2] = call.aligns[2] = 1, invalid,
                        "argument 2");
    assert_refused_with((call.kinds[0] = ANYDSL_ARG_VALUE, call.sizes[0] = call.alloc_sizes[0] = 4),
                        invalid, "argument 0");
    assert_buffer(dev, buffer, 2, 1);
    anydsl_release(dev, buffer);
    assert_device_works(dev);
}
END_TEST

struct heard {
    int calls;
    anydsl_status_t status;
    char message[256];
};

static void listen(anydsl_status_t status, const char *message, void *user)
{
    struct heard *heard = user;
    // The handler may call the runtime.
    anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 4));
    heard->calls++;
    heard->status = status;
    snprintf(heard->message, sizeof heard->message, "%s", message);
}

static void *fail_elsewhere(void *user)
{
    (void)user;
    ck_assert_str_eq(anydsl_last_error(), "");
    anydsl_alloc(ANYDSL_HOST, -2222);
    assert_message("-2222");
    return NULL;
}

START_TEST(handler_serves_all_threads_and_each_has_its_last_error)
{
    struct heard heard = {0};
    anydsl_set_error_handler(listen, &heard);
    ck_assert_ptr_null(anydsl_alloc(ANYDSL_HOST, -1111));
    ck_assert(heard.calls == 1 && heard.status == ANYDSL_INVALID_ARGUMENT);
    ck_assert_str_eq(heard.message, anydsl_last_error());
    pthread_join(start_thread(fail_elsewhere, NULL), NULL);
    ck_assert_int_eq(heard.calls, 2);
    anydsl_synchronize(ANYDSL_HOST);
    assert_message("-1111");
}
END_TEST

void add_error_tests(TCase *topic)
{
    add_device_test(topic, bad_device_id);
    add_device_test(topic, bad_size);
    add_device_test(topic, bad_range);
    add_device_test(topic, bad_release);
    add_pair_test(topic, buffer_of_another_device);
    add_device_test(topic, unknown_pointer_on_opencl);
    add_device_test(topic, bad_launch);
    add_device_test(topic, arguments_that_do_not_fit_the_kernel);
    tcase_add_test(topic, handler_serves_all_threads_and_each_has_its_last_error);
}
