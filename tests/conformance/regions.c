// Fills and strided copies, between every two devices and every kind of memory.
#include "conformance/conformance.h"

#include <stdio.h>

enum { WORD = sizeof(uint32_t), PAIR = 2 * WORD, MAX_PATTERN = 16 };

static uint64_t random_state;

static int64_t random_below(int64_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((random_state >> 33) % (uint64_t)limit);
}

// Memory of a device, and on the host what it should hold.
struct array {
    int32_t dev;
    int64_t size;
    char *buffer, *expected;
    bool has_interior, is_plain;
};

enum kind { DEVICE, PINNED, UNIFIED, KIND_COUNT };

// On the host, plain `malloc` memory takes the place of unified memory.
static struct array new_array(int32_t dev, enum kind kind, int64_t size)
{
    if (kind == UNIFIED && !anydsl_device_check_feature_support(dev, "unified"))
        kind = DEVICE;
    struct array array = {.dev = dev,
                          .size = size,
                          .expected = malloc(size + sizeof(uint64_t)),
                          .has_interior = kind != DEVICE || platform_of(dev) != ANYDSL_OPENCL,
                          .is_plain = kind == UNIFIED && platform_of(dev) == ANYDSL_HOST};
    array.buffer = array.is_plain   ? malloc(size)
                   : kind == DEVICE ? anydsl_alloc(dev, size)
                   : kind == PINNED ? anydsl_alloc_host(dev, size)
                                    : anydsl_alloc_unified(dev, size);
    ck_assert(array.buffer && array.expected);
    const uint64_t seed = random_below(INT32_MAX);
    for (int64_t i = 0; i <= size / 8; i++)
        ((uint64_t *)array.expected)[i] = (i + (seed << 32)) * 0x9e3779b97f4a7c15;
    anydsl_copy(ANYDSL_HOST, array.expected, 0, dev, array.buffer, 0, size);
    return array;
}

static void free_array(const struct array *array)
{
    if (array->is_plain)
        free(array->buffer);
    else
        anydsl_release(array->dev, array->buffer);
    free(array->expected);
}

static void assert_array(const struct array *array, const char *what)
{
    char *actual = malloc(array->size);
    ck_assert_ptr_nonnull(actual);
    anydsl_copy(array->dev, array->buffer, 0, ANYDSL_HOST, actual, 0, array->size);
    ck_assert_msg(memcmp(actual, array->expected, array->size) == 0, "wrong bytes after %s", what);
    free(actual);
}

// Where a region lies in its array.
struct place {
    int64_t offset, row_pitch, slice_pitch;
};

static int64_t row_start(struct place place, const int64_t extent[3], int64_t row)
{
    return place.offset + row % extent[1] * place.row_pitch + row / extent[1] * place.slice_pitch;
}

static anydsl_region_t region_of(const struct array *array, struct place place)
{
    const int64_t inside = array->has_interior ? random_below(place.offset + 1) : 0;
    return (anydsl_region_t){array->dev, array->buffer + inside, place.offset - inside,
                             place.row_pitch, place.slice_pitch};
}

static bool share_a_byte(struct place from, struct place to, const int64_t extent[3], int64_t size)
{
    char *is_read = calloc(size, 1);
    ck_assert_ptr_nonnull(is_read);
    bool shares = false;
    for (int64_t row = 0; row < extent[1] * extent[2]; row++)
        memset(is_read + row_start(from, extent, row), 1, extent[0]);
    for (int64_t row = 0; row < extent[1] * extent[2]; row++)
        shares |= memchr(is_read + row_start(to, extent, row), 1, extent[0]) != NULL;
    free(is_read);
    return shares;
}

// Gives whether the copy was legal.
static bool copy_and_compare(const struct array *from, struct place source, const struct array *to,
                             struct place target, const int64_t extent[3])
{
    char what[256];
    snprintf(what, sizeof what, "%ld x %ld x %ld from %d (%ld, %ld, %ld) to %d (%ld, %ld, %ld)",
             extent[0], extent[1], extent[2], from->dev, source.offset, source.row_pitch,
             source.slice_pitch, to->dev, target.offset, target.row_pitch, target.slice_pitch);
    const anydsl_region_t ends[] = {region_of(from, source), region_of(to, target)};
    const bool is_legal = from != to || !share_a_byte(source, target, extent, to->size);
    const anydsl_status_t status = anydsl_enqueue_copy_3d(&ends[0], &ends[1], extent);
    ck_assert_msg(status == (is_legal ? ANYDSL_OK : ANYDSL_INVALID_ARGUMENT), "%s gave %d: %s",
                  what, status, anydsl_last_error());
    for (int64_t row = 0; is_legal && row < extent[1] * extent[2]; row++)
        memcpy(to->expected + row_start(target, extent, row),
               from->expected + row_start(source, extent, row), extent[0]);
    if (to->dev == ANYDSL_HOST)
        anydsl_synchronize(from->dev);
    assert_array(to, what);
    return is_legal;
}

static void fill_and_compare(const struct array *array, int64_t offset, int64_t size,
                             uint32_t pattern_size)
{
    // Drivers have other calls for a pattern that repeats itself.
    const int64_t period = random_below(2) ? pattern_size : 1U << random_below(4);
    char pattern[MAX_PATTERN];
    for (int64_t i = 0; i < pattern_size; i++)
        pattern[i] = (char)(i < period ? random_below(256) : pattern[i - period]);
    for (int64_t i = 0; i < size; i += pattern_size)
        memcpy(array->expected + offset + i, pattern, pattern_size);
    const anydsl_region_t to = region_of(array, (struct place){.offset = offset});
    assert_ok(anydsl_enqueue_fill(to.dev, to.base, to.offset, size, pattern, pattern_size));
    memset(pattern, 0, sizeof pattern);
    char what[128];
    snprintf(what, sizeof what, "filling %ld bytes at %ld of %d with %u", size, offset, array->dev,
             pattern_size);
    assert_array(array, what);
}

// ---- Random regions -----------------------------------------------------------------------------

enum { ARRAY_BYTES = 2048, ROUNDS = 60 };

static int64_t span_of(struct place place, const int64_t extent[3])
{
    return row_start(place, extent, extent[1] * extent[2] - 1) + extent[0] - place.offset;
}

// Drivers treat words, rows without gaps and slices of whole rows differently from the rest.
static struct place random_pitches(const int64_t extent[3], int64_t unit)
{
    struct place place = {.row_pitch = extent[0] + unit * random_below(3) * random_below(6)};
    place.slice_pitch = random_below(3) ? place.row_pitch * (extent[1] + random_below(4))
                                        : span_of(place, extent) + unit * random_below(9);
    return place;
}

static bool copy_at_random(const struct array *from, const struct array *to)
{
    const int64_t unit = random_below(2) ? WORD : 1;
    const int64_t extent[3] = {unit * (1 + random_below(5)), 1 + random_below(4),
                               1 + random_below(3)};
    struct place source = random_pitches(extent, unit);
    struct place target = random_below(2) ? source : random_pitches(extent, unit);
    source.offset = random_below(64);
    target.offset = random_below(64);
    if (random_below(4) == 0) {
        source.offset = from->size - span_of(source, extent);
        target.offset = to->size - span_of(target, extent) - (from == to ? random_below(64) : 0);
    }
    return copy_and_compare(from, source, to, target, extent);
}

static void fill_at_random(const struct array *array)
{
    const uint32_t pattern_size = 1U << random_below(5);
    const int64_t count = array->size / pattern_size;
    const int64_t first = random_below(count);
    fill_and_compare(array, first * pattern_size, random_below(count - first + 1) * pattern_size,
                     pattern_size);
}

static void seed(int index)
{
    const char *setting = getenv("TEST_SEED");
    random_state = (setting ? strtoull(setting, NULL, 0) : 1) << 16 | (uint64_t)index;
}

START_TEST(random_regions_match_a_plain_loop)
{
    seed(_i);
    const struct pair pair = pair_at(_i);
    const int32_t ids[] = {pair.from, pair.to, new_stream(pair.from), new_stream(pair.to)};
    struct array arrays[2][KIND_COUNT + 1];
    for (int end = 0; end < 2; end++)
        for (int i = 0; i <= KIND_COUNT; i++)
            arrays[end][i] = new_array(ids[end + 2 * random_below(2)], i % KIND_COUNT, ARRAY_BYTES);
    for (int round = 0; round < ROUNDS; round++) {
        const struct array *from = &arrays[0][random_below(KIND_COUNT + 1)];
        const struct array *to = &arrays[1][random_below(KIND_COUNT + 1)];
        if (round % 2)
            fill_at_random(from);
        copy_at_random(from, to);
    }
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i <= KIND_COUNT; i++) {
            assert_array(&arrays[end][i], "all rounds");
            free_array(&arrays[end][i]);
        }
    }
}
END_TEST

START_TEST(regions_of_one_array_may_interleave_but_not_overlap)
{
    seed(_i);
    const struct array array = new_array(device_at(_i), DEVICE, ARRAY_BYTES);
    const int rounds = device_at(_i) == ANYDSL_HOST ? 100 * ROUNDS : 5 * ROUNDS;
    int legal = 0;
    for (int round = 0; round < rounds; round++)
        legal += copy_at_random(&array, &array);
    ck_assert(legal > rounds / 10 && legal < rounds - rounds / 10);
    free_array(&array);
}
END_TEST

// Mesa's driver takes these rows for one.
START_TEST(pitch_may_equal_the_number_of_rows)
{
    const struct pair pair = pair_at(_i);
    const struct array from = new_array(pair.from, DEVICE, ARRAY_BYTES);
    const struct array to = new_array(pair.to, DEVICE, ARRAY_BYTES);
    copy_and_compare(&from, (struct place){0, 32, 0}, &to, (struct place){8, 32, 0},
                     (int64_t[]){WORD, 32, 1});
    free_array(&from);
    free_array(&to);
}
END_TEST

// A staged copy goes in chunks of 2 MiB: parts of a row, whole rows, or whole slices.
START_TEST(large_regions_arrive_whole)
{
    enum { BYTES = 5 << 20, WIDE = (2 << 20) + 100 };
    seed(_i);
    const struct pair pair = pair_at(_i);
    const struct array from = new_array(pair.from, DEVICE, BYTES);
    const struct array to = new_array(pair.to, DEVICE, BYTES);
    copy_and_compare(&from, (struct place){3, WIDE + 4, 0}, &to, (struct place){8, WIDE + 64, 0},
                     (int64_t[]){WIDE, 2, 1});
    copy_and_compare(&from, (struct place){0, 100004, 2400096}, &to,
                     (struct place){4, 100008, 2500200}, (int64_t[]){100000, 23, 2});
    copy_and_compare(&from, (struct place){16, 60000, 480000}, &to,
                     (struct place){0, 50004, 450036}, (int64_t[]){50000, 8, 10});
    if (pair.from == pair.to) {
        fill_and_compare(&to, 16, BYTES - 48, 16);
        fill_and_compare(&to, 3, BYTES - 8, 1);
    }
    free_array(&from);
    free_array(&to);
}
END_TEST

// ---- Mistakes -----------------------------------------------------------------------------------

START_TEST(bad_fills_change_nothing)
{
    static const struct {
        int64_t offset, size;
        uint32_t pattern_size;
        const char *words;
    } cases[] = {
        {-4, 4, 4, "offset -4 is negative"},
        {-4, 0, 4, "offset -4 is negative"},
        {0, -4, 4, "size -4 is negative"},
        {0, 12, 0, "pattern size 0"},
        {0, 12, 3, "pattern size 3"},
        {0, 64, 32, "pattern size 32"},
        {0, 12, 8, "not a multiple"},
        {2, 8, 4, "misaligned"},
        {8, 16, 16, "misaligned"},
        {4, BUFFER_BYTES, 4, "exceeds"},
        {INT64_MAX, INT64_MAX, 1, "exceeds"},
    };
    const char pattern[2 * MAX_PATTERN] = {1};
    const int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(anydsl_enqueue_fill(dev, buffer, cases[i].offset, cases[i].size, pattern,
                                         cases[i].pattern_size),
                     ANYDSL_INVALID_ARGUMENT, cases[i].words);
    assert_fails(anydsl_enqueue_fill(dev, buffer, 0, 4, NULL, 4), ANYDSL_INVALID_ARGUMENT,
                 "`pattern` is NULL");
    assert_fails(anydsl_enqueue_fill(dev, NULL, 0, 4, pattern, 4), ANYDSL_INVALID_ARGUMENT, "NULL");
    assert_ok(anydsl_enqueue_fill(dev, NULL, 0, 0, pattern, 4));
    assert_buffer(dev, buffer, 1, 0);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(bad_regions_change_nothing)
{
    static const struct {
        struct place place;
        int64_t extent[3];
        const char *words;
    } cases[] = {
        {{-1, 16, 64}, {4, 2, 2}, "offset -1 is negative"},
        {{64, -16, 64}, {4, 2, 2}, "row pitch -16 is negative"},
        {{64, 16, -64}, {4, 2, 2}, "slice pitch -64 is negative"},
        {{0, 16, 64}, {-4, 2, 2}, "extent -4 is negative"},
        {{0, 16, 64}, {0, 2, -2}, "extent -2 is negative"},
        {{0, 3, 64}, {4, 2, 2}, "rows of 4 bytes overlap"},
        {{0, 0, 0}, {4, 2, 1}, "rows of 4 bytes overlap"},
        {{0, 16, 19}, {4, 2, 2}, "slices of 20 bytes overlap"},
        {{BUFFER_BYTES - 83, 16, 64}, {4, 2, 2}, "exceeds"},
        {{0, INT64_MAX, 0}, {4, 2, 1}, "overflows"},
        {{0, 16, INT64_C(1) << 62}, {4, 2, 5}, "overflows"},
        {{0, 4, 0}, {4, INT64_MAX, 1}, "overflows"},
    };
    const int32_t dev = device_at(_i);
    void *first = new_buffer(dev), *second = new_buffer(dev);
    const anydsl_region_t good = {dev, first, 4, 8, 16};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct place place = cases[i].place;
        const anydsl_region_t bad = {dev, second, place.offset, place.row_pitch, place.slice_pitch};
        assert_fails(anydsl_enqueue_copy_3d(&bad, &good, cases[i].extent), ANYDSL_INVALID_ARGUMENT,
                     cases[i].words);
        assert_fails(anydsl_enqueue_copy_3d(&good, &bad, cases[i].extent), ANYDSL_INVALID_ARGUMENT,
                     cases[i].words);
    }
    const int64_t row[3] = {4, 1, 1};
    assert_fails(anydsl_enqueue_copy_3d(&good, &good, row), ANYDSL_INVALID_ARGUMENT, "overlap");
    assert_fails(anydsl_enqueue_copy_3d(NULL, &good, row), ANYDSL_INVALID_ARGUMENT, "`from`");
    assert_fails(anydsl_enqueue_copy_3d(&good, NULL, row), ANYDSL_INVALID_ARGUMENT, "`to`");
    assert_fails(anydsl_enqueue_copy_3d(&good, &good, NULL), ANYDSL_INVALID_ARGUMENT, "`extent`");
    assert_ok(anydsl_enqueue_copy_3d(&good, &good, (int64_t[]){4, 0, 1}));
    assert_buffer(dev, first, 1, 0);
    assert_buffer(dev, second, 1, 0);
    anydsl_release(dev, first);
    anydsl_release(dev, second);
}
END_TEST

// ---- Among other work ---------------------------------------------------------------------------

START_TEST(regions_keep_their_order_and_their_buffers)
{
    const struct pair pair = pair_at(_i);
    const int32_t from = new_stream(pair.from), to = new_stream(pair.to);
    void *source = new_buffer(from), *target = new_buffer(to);
    const uint32_t five = 5;
    struct gate *gate = gate_close(from);
    assert_ok(anydsl_enqueue_fill(from, source, 0, BUFFER_BYTES, &five, WORD));
    launch_affine(from, source, 2, 1);
    for (int64_t offset = 0; offset < PAIR; offset += WORD)
        assert_ok(anydsl_enqueue_copy_3d(&(anydsl_region_t){from, source, offset, PAIR, 0},
                                         &(anydsl_region_t){to, target, offset, PAIR, 0},
                                         (int64_t[]){WORD, ITEMS / 2, 1}));
    launch_affine(to, target, 3, 0);
    anydsl_release(from, source);
    void *next = new_buffer(pair.from);
    ck_assert_ptr_ne(next, source);
    gate_open(gate);
    assert_buffer(to, target, 0, 33);
    assert_buffer(from, next, 1, 0);
    anydsl_release(from, next);
    anydsl_release(to, target);
}
END_TEST

START_TEST(skipped_regions_spoil_their_buffers_until_a_whole_fill)
{
    const int32_t dev = device_at(_i);
    const int32_t stream = new_stream(dev), failing = new_stream(ANYDSL_HOST);
    void *filled = new_buffer(dev), *copied = new_buffer(dev), *source = new_buffer(dev);
    const uint32_t five = 5;
    const int64_t column[3] = {WORD, ITEMS / 2, 1};
    capture_errors();
    launch_failing(failing);
    assert_ok(anydsl_enqueue_wait(stream, new_record(failing)));
    assert_ok(anydsl_enqueue_fill(stream, filled, 0, WORD, &five, WORD));
    assert_ok(anydsl_enqueue_copy_3d(&(anydsl_region_t){stream, source, 0, PAIR, 0},
                                     &(anydsl_region_t){stream, copied, WORD, PAIR, 0}, column));
    anydsl_synchronize(stream);
    const anydsl_status_t failure = take_error();
    ck_assert_int_ne(failure, ANYDSL_OK);
    anydsl_synchronize(failing);
    ck_assert_int_eq(take_error(), failure);
    assert_ok(anydsl_get_buffer_status(source));
    ck_assert_int_eq(anydsl_get_buffer_status(filled), failure);

    // The first and the last byte of `copied` are written, but not all between them.
    assert_ok(anydsl_enqueue_copy_3d(&(anydsl_region_t){stream, source, 0, WORD, 0},
                                     &(anydsl_region_t){stream, copied, 0, BUFFER_BYTES - WORD, 0},
                                     (int64_t[]){WORD, 2, 1}));
    assert_ok(anydsl_enqueue_fill(stream, filled, 0, BUFFER_BYTES, &five, WORD));
    assert_buffer(stream, filled, 0, 5);
    assert_ok(anydsl_get_buffer_status(filled));
    ck_assert_int_eq(anydsl_get_buffer_status(copied), failure);
    anydsl_release(dev, filled);
    anydsl_release(dev, copied);
    anydsl_release(dev, source);
}
END_TEST

void add_region_tests(TCase *topic)
{
    add_pair_test(topic, random_regions_match_a_plain_loop);
    add_device_test(topic, regions_of_one_array_may_interleave_but_not_overlap);
    add_pair_test(topic, pitch_may_equal_the_number_of_rows);
    add_pair_test(topic, large_regions_arrive_whole);
    add_device_test(topic, bad_fills_change_nothing);
    add_device_test(topic, bad_regions_change_nothing);
    add_pair_test(topic, regions_keep_their_order_and_their_buffers);
    add_device_test(topic, skipped_regions_spoil_their_buffers_until_a_whole_fill);
}
