// Pinned and unified memory on devices without fine-grained SVM. Runs with the shim.
#include "base/numbers.h"
#include "platforms/opencl/shim.h"
#include "support/scratch.h"
#include "support/work.h"

#include <semaphore.h>
#include <stdio.h>

static const int32_t dev = ANYDSL_OPENCL;

enum { ALIGNED = 1024 }; // An offset that a sub-buffer can have.

static const char source[] =
    // Item i has the four words from `by + 4 * i` on, and reaches them through both pointers.
    "kernel void both_ways(global uint *low, global uint *high, uint by) {\n"
    "    uint i = 4 * get_global_id(0);\n"
    "    low[by + i] += 1000;\n"
    "    high[i + 1] += 2000;\n"
    "    high[i + 2] = high[i];\n"
    "}\n"
    "kernel void even_bytes(global uchar *to, global const uchar *from, int by) {\n"
    "    int i = 2 * get_global_id(0);\n"
    "    to[i] = from[by + i] + 1;\n"
    "}\n"
    "kernel void count(global uint *total) { atomic_inc(total); }\n";

static void call_init_on(struct call *call, const char *name, void *data)
{
    assert_ok(anydsl_register_file("mirrors.cl", source, strlen(source)));
    call_init(call, "mirrors.cl", name);
    call_add_pointer(call, data);
}

static const struct driver {
    const char *poses;
    bool aliases_at_any_distance;
} drivers[] = {
    {"pausing coarse strict", true},
    {"pausing coarse discrete strict", true},
    {"pausing 1.2 discrete strict", false},
    {"pausing 1.2 caching", false},
    {"pausing 1.2", true},
};

START_TEST(pointers_into_one_allocation_keep_all_writes)
{
    enum { WORDS = 2 * ALIGNED + 4 * ITEMS + 1 };
    static const struct {
        uint32_t start, distance;
    } cases[] = {{0, ALIGNED}, {ALIGNED, ALIGNED}, {0, 1}, {1, 3}, {1, 0}, {ALIGNED, 0}};
    pose_as(drivers[_i].poses);
    uint32_t *block = anydsl_alloc_unified(dev, WORDS * sizeof *block);
    for (size_t n = 0; n < COUNT_OF(cases); n++) {
        const uint32_t high = cases[n].start + cases[n].distance;
        const bool aliases =
            drivers[_i].aliases_at_any_distance || cases[n].distance % ALIGNED == 0;
        uint32_t expected[WORDS];
        for (uint32_t i = 0; i < WORDS; i++)
            block[i] = expected[i] = i;
        for (uint32_t i = high; i < high + 4 * ITEMS; i += 4) {
            expected[i] += 1000;
            expected[i + 1] += 2000;
            expected[i + 2] = aliases ? expected[i] : i;
        }
        struct call call;
        call_init_on(&call, "both_ways", block + cases[n].start);
        call_add_pointer(&call, block + high);
        call_add_u32(&call, cases[n].distance);
        call_launch(dev, &call);
        anydsl_synchronize(dev);
        ck_assert_msg(memcmp(block, expected, sizeof expected) == 0, "case %zu differs", n);
    }
    anydsl_release(dev, block);
}
END_TEST

enum { SPAN = 2 * ITEMS, BLOCK_BYTES = 3 * ALIGNED };
static uint8_t *bytes;

static void launch_even_bytes(int32_t stream, void *to, const void *from, int32_t by)
{
    struct call call;
    call_init_on(&call, "even_bytes", to);
    call_add_pointer(&call, from);
    call_add_u32(&call, (uint32_t)by);
    call_launch(stream, &call);
}

static struct placement {
    int to, from;
} placed;

static bool is_written(int byte)
{
    return byte >= placed.to && byte < placed.to + SPAN && (byte - placed.to) % 2 == 0;
}

static bool is_read(int byte)
{
    return byte >= placed.from && byte < placed.from + SPAN && (byte - placed.from) % 2 == 0;
}

static void fill_the_rest(void)
{
    for (int i = 0; i < BLOCK_BYTES; i++)
        if (!is_written(i) && !is_read(i))
            bytes[i] = 42;
}

START_TEST(the_host_keeps_what_it_writes_between_the_bytes_of_a_kernel)
{
    static const struct placement placements[] = {
        {0, 0}, {ALIGNED, ALIGNED}, {3, 3}, {0, ALIGNED}, {ALIGNED, 0}, {1, 500}, {501, 4}};
    pose_as(drivers[_i].poses);
    bytes = anydsl_alloc_host(dev, BLOCK_BYTES);
    for (size_t n = 0; n < COUNT_OF(placements); n++) {
        placed = placements[n];
        memset(bytes, 7, BLOCK_BYTES);
        SHIM(shim_before_kernel)(fill_the_rest);
        launch_even_bytes(dev, bytes + placed.to, bytes + placed.from, 0);
        anydsl_synchronize(dev);
        for (int i = 0; i < BLOCK_BYTES; i++) {
            const int expected = is_written(i) ? 8 : is_read(i) ? 7 : 42;
            if (bytes[i] != expected)
                ck_abort_msg("case %zu: byte %d is %d, not %d", n, i, bytes[i], expected);
        }
    }
}
END_TEST

static sem_t paused, resumed;

static void pause_kernel(void)
{
    sem_post(&paused);
    sem_wait(&resumed);
}

START_TEST(a_launch_returns_early_and_other_streams_keep_their_writes)
{
    pose_as(drivers[_i].poses);
    const int32_t stream = new_stream(dev), copier = new_stream(dev);
    void *indices = new_buffer(dev);
    uint32_t *block = anydsl_alloc_unified(dev, (int64_t)3 * BUFFER_BYTES);
    uint32_t *second = block + ITEMS, *third = second + ITEMS;
    fill_with_indices(third);
    sem_init(&paused, 0, 0);
    sem_init(&resumed, 0, 0);
    SHIM(shim_before_kernel)(pause_kernel);
    anydsl_copy_async(stream, indices, 0, ANYDSL_HOST, block, 0, BUFFER_BYTES);
    launch_affine(stream, block, 2, 1);
    anydsl_copy_async(stream, block, 0, stream, indices, 0, BUFFER_BYTES);
    sem_wait(&paused);

    const int32_t host = new_stream(ANYDSL_HOST);
    launch_affine(host, third, 5, 4);
    anydsl_synchronize(host);
    void *more = anydsl_alloc(dev, BUFFER_BYTES);
    anydsl_copy(host, third, 0, copier, more, 0, BUFFER_BYTES);
    anydsl_copy(copier, more, 0, host, second, 0, BUFFER_BYTES);
    launch_affine(copier, second, 2, 0);
    sem_post(&resumed);
    anydsl_synchronize(dev);
    assert_items(block, 2, 1);
    assert_items(second, 10, 8);
    assert_items(third, 5, 4);
    assert_buffer(dev, indices, 2, 1);
}
END_TEST

START_TEST(streams_take_turns_so_that_atomics_add_up)
{
    enum { LAUNCHES = 40 };
    pose_as("coarse discrete");
    const int32_t streams[] = {new_stream(dev), new_stream(dev)};
    uint32_t *total = anydsl_alloc_unified(dev, sizeof *total);
    *total = 0;
    struct call call;
    call_init_on(&call, "count", total);
    for (int i = 0; i < LAUNCHES; i++)
        call_launch(streams[i % 2], &call);
    anydsl_synchronize(dev);
    ck_assert_uint_eq(*total, (uintmax_t)LAUNCHES * ITEMS);
}
END_TEST

START_TEST(a_kernel_reaches_what_lies_before_its_pointer)
{
    pose_as(_i ? "1.2" : "coarse discrete");
    bytes = anydsl_alloc_host(dev, BLOCK_BYTES);
    memset(bytes, 7, ALIGNED);
    launch_even_bytes(dev, bytes + ALIGNED, bytes + ALIGNED, -ALIGNED);
    anydsl_synchronize(dev);
    ck_assert_uint_eq(bytes[ALIGNED], 8);
}
END_TEST

START_TEST(the_users_own_wait_on_a_shared_queue_covers_the_way_back)
{
    pose_as("coarse discrete");
    anydsl_native_t native;
    assert_ok(anydsl_get_native_handles(dev, &native));
    uint32_t *block = anydsl_alloc_unified(dev, BUFFER_BYTES);
    fill_with_indices(block);
    launch_affine(dev, block, 2, 1);
    int32_t (*finish)(void *) = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clFinish");
    ck_assert_int_eq(finish(native.queue), 0);
    assert_items(block, 2, 1);
}
END_TEST

START_TEST(a_launch_mirrors_many_allocations)
{
    enum { COUNT = 40 };
    pose_as("1.2");
    char text[2048] = "kernel void k(";
    int *blocks[COUNT];
    void *data[COUNT];
    uint32_t sizes[COUNT];
    uint8_t kinds[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const size_t length = strlen(text);
        snprintf(text + length, sizeof text - length, "global int *p%d%s", i,
                 i + 1 < COUNT ? "," : ") { *p0 = *p39; }");
        blocks[i] = anydsl_alloc_unified(dev, sizeof(int));
        *blocks[i] = i;
        data[i] = &blocks[i];
        sizes[i] = sizeof(void *);
        kinds[i] = ANYDSL_ARG_POINTER;
    }
    assert_ok(anydsl_register_file("many.cl", text, strlen(text)));
    const anydsl_launch_t launch = {"many.cl",
                                    "k",
                                    {1, 1, 1},
                                    {1, 1, 1},
                                    .args = {data, sizes, .kinds = kinds, .count = COUNT}};
    assert_ok(anydsl_enqueue_launch(dev, &launch));
    anydsl_synchronize(dev);
    ck_assert_int_eq(*blocks[0], COUNT - 1);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("mirrors", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL mirrored memory");
    TCase *topic = add_case(suite, "mirrors");
    const int count = COUNT_OF(drivers);
    tcase_add_loop_test(topic, pointers_into_one_allocation_keep_all_writes, 0, count);
    tcase_add_loop_test(topic, the_host_keeps_what_it_writes_between_the_bytes_of_a_kernel, 0,
                        count);
    tcase_add_loop_test(topic, a_launch_returns_early_and_other_streams_keep_their_writes, 0,
                        count);
    tcase_add_test(topic, streams_take_turns_so_that_atomics_add_up);
    tcase_add_loop_test(topic, a_kernel_reaches_what_lies_before_its_pointer, 0, 2);
    tcase_add_test(topic, the_users_own_wait_on_a_shared_queue_covers_the_way_back);
    tcase_add_test(topic, a_launch_mirrors_many_allocations);
    return suite;
}
