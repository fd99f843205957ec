// Copies, blocking and queued, between every two devices.
#include "conformance/conformance.h"

typedef void copy_function(int32_t, const void *, int64_t, int32_t, void *, int64_t, int64_t);
static copy_function *const copy_functions[] = {anydsl_copy, anydsl_copy_async};

// Several chunks of a staged copy, and a rest.
enum { LARGE_BYTES = (9 << 20) + 12345, MARGIN_BYTES = 72 };

// Device memory, and on the host what it should hold.
struct mirrored {
    int32_t dev;
    size_t size;
    void *buffer;
    char *expected;
};

static struct mirrored new_mirrored(int32_t dev, size_t size, uint64_t seed)
{
    size_t words = size / sizeof(uint64_t) + 1;
    uint64_t *pattern = malloc(words * sizeof *pattern);
    ck_assert_ptr_nonnull(pattern);
    for (size_t i = 0; i < words; i++)
        pattern[i] = (i + (seed << 32)) * 0x9e3779b97f4a7c15; // Odd, so no two words are equal.
    void *buffer = anydsl_alloc(dev, size);
    anydsl_copy(ANYDSL_HOST, pattern, 0, dev, buffer, 0, size);
    return (struct mirrored){dev, size, buffer, (char *)pattern};
}

static void free_mirrored(struct mirrored *mirrored)
{
    anydsl_release(mirrored->dev, mirrored->buffer);
    free(mirrored->expected);
}

static void copy_and_compare(copy_function *copy, struct mirrored *from, size_t from_offset,
                             struct mirrored *to, size_t to_offset, size_t size)
{
    memmove(to->expected + to_offset, from->expected + from_offset, size);
    copy(from->dev, from->buffer, from_offset, to->dev, to->buffer, to_offset, size);
    if (copy == anydsl_copy_async)
        anydsl_synchronize(to->dev == ANYDSL_HOST ? from->dev : to->dev);

    char *actual = malloc(to->size);
    ck_assert_ptr_nonnull(actual);
    anydsl_copy(to->dev, to->buffer, 0, ANYDSL_HOST, actual, 0, to->size);
    ck_assert_msg(memcmp(actual, to->expected, to->size) == 0,
                  "%zu bytes from device %d at %zu to device %d at %zu", size, from->dev,
                  from_offset, to->dev, to_offset);
    free(actual);
}

START_TEST(copy_moves_exactly_its_range)
{
    enum { SIZE = 5000 };
    static const size_t ranges[][3] = {{0, 0, 1},      {1, 0, 7},    {0, 3, 4096},
                                       {13, 64, 4097}, {0, 0, SIZE}, {SIZE - 1, 5, 1},
                                       {SIZE, SIZE, 0}};
    struct pair pair = pair_at(_i);
    for (int mode = 0; mode < 2; mode++) {
        struct mirrored from = new_mirrored(pair.from, SIZE, 1),
                        to = new_mirrored(pair.to, SIZE, 2);
        for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
            copy_and_compare(copy_functions[mode], &from, ranges[i][0], &to, ranges[i][1],
                             ranges[i][2]);
        free_mirrored(&from);
        free_mirrored(&to);
    }
}
END_TEST

START_TEST(large_copy_arrives_whole)
{
    struct pair pair = pair_at(_i);
    struct mirrored from = new_mirrored(pair.from, LARGE_BYTES + MARGIN_BYTES, 1);
    struct mirrored to = new_mirrored(pair.to, LARGE_BYTES + MARGIN_BYTES, 2);
    copy_and_compare(anydsl_copy, &from, 3, &to, 64, LARGE_BYTES);
    copy_and_compare(anydsl_copy_async, &from, 70, &to, 1, LARGE_BYTES);
    free_mirrored(&from);
    free_mirrored(&to);
}
END_TEST

START_TEST(ranges_may_overlap)
{
    static const size_t sizes[] = {100, LARGE_BYTES};
    for (int i = 0; i < 2; i++) {
        struct mirrored both = new_mirrored(device_at(_i), sizes[i] + MARGIN_BYTES, 1);
        for (int mode = 0; mode < 2; mode++) {
            copy_and_compare(copy_functions[mode], &both, 0, &both, 5, sizes[i]);
            copy_and_compare(copy_functions[mode], &both, 64, &both, 1, sizes[i]);
            copy_and_compare(copy_functions[mode], &both, 8, &both, 8, sizes[i]);
        }
        free_mirrored(&both);
    }
}
END_TEST

// The same bytes are named once as the host's and once as the device's.
START_TEST(unified_ranges_may_overlap)
{
    int32_t dev = device_at(_i);
    if (!anydsl_device_check_feature_support(dev, "unified"))
        SKIP("the device has no unified memory");
    uint32_t *unified = anydsl_alloc_unified(dev, (int64_t)2 * BUFFER_BYTES);
    fill_with_indices(unified);
    anydsl_copy(ANYDSL_HOST, unified, 0, dev, unified + 1, 0, BUFFER_BYTES);
    assert_items(unified + 1, 1, 0);
    anydsl_copy(dev, unified, 4, dev, unified + 2, 4, BUFFER_BYTES);
    assert_items(unified + 3, 1, 0);
    anydsl_release(dev, unified);
}
END_TEST

// Holds back one end at a time, so that waiting for the other end alone is not enough.
START_TEST(copy_starts_after_the_work_on_both_ids)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    for (int variant = 0; variant < 4; variant++) {
        void *source = new_buffer(from), *target = new_buffer(to);
        struct gate *gate = gate_close(variant % 2 ? from : to);
        launch_affine(from, source, 2, 1);
        launch_affine(to, target, 0, 77);
        gate_open_soon(gate);
        copy_functions[variant / 2](from, source, 0, to, target, 0, BUFFER_BYTES);
        assert_buffer(to, target, 2, 1);
        anydsl_release(from, source);
        anydsl_release(to, target);
    }
}
END_TEST

START_TEST(copy_from_the_host_starts_after_host_kernels)
{
    int32_t dev = device_at(_i);
    for (int mode = 0; mode < 2; mode++) {
        void *source = new_buffer(ANYDSL_HOST), *target = new_buffer(dev);
        struct gate *gate = gate_close(ANYDSL_HOST);
        launch_affine(ANYDSL_HOST, source, 2, 1);
        gate_open_soon(gate);
        copy_functions[mode](ANYDSL_HOST, source, 0, dev, target, 0, BUFFER_BYTES);
        assert_buffer(dev, target, 2, 1);
        anydsl_release(ANYDSL_HOST, source);
        anydsl_release(dev, target);
    }
}
END_TEST

START_TEST(blocking_copy_is_done_with_its_source)
{
    int32_t dev = device_at(_i);
    uint32_t *pinned = anydsl_alloc_host(dev, BUFFER_BYTES);
    void *buffer = new_buffer(dev);
    fill_with_indices(pinned);
    launch_churn(dev, buffer, 2000);
    anydsl_copy(ANYDSL_HOST, pinned, 0, dev, buffer, 0, BUFFER_BYTES);
    memset(pinned, 0, BUFFER_BYTES);
    assert_buffer(dev, buffer, 1, 0);
    anydsl_release_host(dev, pinned);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(queued_copy_goes_on_the_destination)
{
    struct pair pair = pair_at(_i);
    int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    void *source = new_buffer(from), *target = anydsl_alloc(to, BUFFER_BYTES);
    struct gate *gate = gate_close(to);
    anydsl_copy_async(from, source, 0, to, target, 0, BUFFER_BYTES);
    anydsl_synchronize(from);
    launch_affine(to, target, 2, 1);
    gate_open(gate);
    assert_buffer(to, target, 2, 1);

    gate = gate_close(from);
    anydsl_copy_async(from, source, 0, to, target, 0, BUFFER_BYTES);
    anydsl_event_t copied = new_record(to);
    ck_assert_int_eq(anydsl_wait_event(copied, GRACE_NS), ANYDSL_TIMEOUT);
    gate_open(gate);
    assert_buffer(to, target, 1, 0);
    anydsl_release(from, source);
    anydsl_release(to, target);
}
END_TEST

START_TEST(queued_copy_to_the_plain_host_goes_on_the_source)
{
    int32_t stream = new_stream(device_at(_i));
    uint32_t items[ITEMS] = {0};
    void *buffer = new_buffer(stream);
    struct gate *gate = gate_close(stream);
    anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    launch_affine(stream, buffer, 0, 77);
    anydsl_sync_event(ANYDSL_HOST, new_record(ANYDSL_HOST));
    assert_items(items, 0, 0);
    gate_open(gate);
    anydsl_synchronize(stream);
    assert_items(items, 1, 0);
    anydsl_release(stream, buffer);
}
END_TEST

void add_copy_tests(TCase *topic)
{
    add_pair_test(topic, copy_moves_exactly_its_range);
    add_pair_test(topic, large_copy_arrives_whole);
    add_device_test(topic, ranges_may_overlap);
    add_device_test(topic, unified_ranges_may_overlap);
    add_pair_test(topic, copy_starts_after_the_work_on_both_ids);
    add_device_test(topic, copy_from_the_host_starts_after_host_kernels);
    add_device_test(topic, blocking_copy_is_done_with_its_source);
    add_pair_test(topic, queued_copy_goes_on_the_destination);
    add_device_test(topic, queued_copy_to_the_plain_host_goes_on_the_source);
}
