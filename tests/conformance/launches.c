// Grids, arguments and order of launches.
#include "conformance/conformance.h"
#include "support/scratch.h"

struct record {
    uint8_t small;
    uint64_t wide;
    uint32_t last;
};
enum { RECORD_DATA_BYTES = offsetof(struct record, last) + sizeof(uint32_t), ECHOED_VALUES = 7 };

START_TEST(launches_run_in_order)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    uint32_t factor = 1, addend = 0;
    for (uint32_t i = 0; i < 200; i++) {
        launch_affine(dev, buffer, 3, i);
        factor *= 3;
        addend = addend * 3 + i;
    }
    assert_buffer(dev, buffer, factor, addend);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(launch_does_not_wait)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    void *buffer = new_buffer(dev);
    struct gate *gate = gate_close(stream);
    launch_affine(stream, buffer, 2, 1);
    assert_buffer(dev, buffer, 1, 0);
    gate_open(gate);
    assert_buffer(stream, buffer, 2, 1);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(grid_counts_items_in_three_dimensions)
{
    enum { WIDTH = 12, HEIGHT = 4, DEPTH = 15 };
    int32_t dev = device_at(_i);
    uint32_t found[DEPTH][HEIGHT][WIDTH];
    void *buffer = anydsl_alloc(dev, sizeof found);
    struct call call;
    call_init(&call, kernel_file(dev), "locate");
    call_add_pointer(&call, buffer);
    memcpy(call.launch.grid, (uint32_t[]){WIDTH, HEIGHT, DEPTH}, sizeof call.launch.grid);
    memcpy(call.launch.block, (uint32_t[]){4, 2, 3}, sizeof call.launch.block);
    call_launch(dev, &call);
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, found, 0, sizeof found);
    for (uint32_t z = 0; z < DEPTH; z++)
        for (uint32_t y = 0; y < HEIGHT; y++)
            for (uint32_t x = 0; x < WIDTH; x++)
                ck_assert_uint_eq(found[z][y][x], z / 3 << 20 | y / 2 << 16 | x / 4 << 12 |
                                                      z % 3 << 8 | y % 2 << 4 | x % 4);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(zero_grid_does_nothing)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev);
    for (int axis = 0; axis < 3; axis++) {
        struct call call;
        call_init_affine(&call, kernel_file(dev), buffer, 0, 77);
        call.launch.grid[axis] = 0;
        assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    }
    assert_buffer(dev, buffer, 1, 0);
    anydsl_release(dev, buffer);
}
END_TEST

static void init_echo(struct call *call, int32_t dev, void *out, void *record)
{
    call_init_single(call, kernel_file(dev), "echo");
    call_add_value(call, &(uint8_t){0xa1}, sizeof(uint8_t));
    call_add_pointer(call, out);
    call_add_value(call, &(uint16_t){0xb2b3}, sizeof(uint16_t));
    call_add_struct(call, record, RECORD_DATA_BYTES, _Alignof(struct record));
    call_add_value(call, &(float){1234}, sizeof(float));
    call_add_value(call, &(uint64_t){0xf1f2f3f4f5f6f7f8}, sizeof(uint64_t));
}

static const struct record echoed_record = {0xc4, 0xd1d2d3d4d5d6d7d8, 0xe1e2e3e4};

static void assert_echo(int32_t dev, void *out)
{
    const uint64_t expected[ECHOED_VALUES] = {0xa1,
                                              0xb2b3,
                                              echoed_record.small,
                                              echoed_record.wide,
                                              echoed_record.last,
                                              1234,
                                              0xf1f2f3f4f5f6f7f8};
    uint64_t values[ECHOED_VALUES];
    anydsl_copy(dev, out, 0, ANYDSL_HOST, values, 0, sizeof values);
    for (int i = 0; i < ECHOED_VALUES; i++)
        ck_assert_uint_eq(values[i], expected[i]);
}

// The struct's data ends at an unreadable page, and so is not even aligned.
START_TEST(arguments_are_padded_without_reading_past_them)
{
    int32_t dev = device_at(_i);
    void *record =
        memcpy(end_of_readable_page() - RECORD_DATA_BYTES, &echoed_record, RECORD_DATA_BYTES);
    void *out = new_buffer(dev);
    struct call call;
    init_echo(&call, dev, out, record);
    call_launch(dev, &call);
    assert_echo(dev, out);
    anydsl_release(dev, out);
}
END_TEST

START_TEST(alignments_and_padded_sizes_are_optional)
{
    int32_t dev = device_at(_i);
    struct record record = echoed_record;
    void *out = new_buffer(dev);
    struct call call;
    init_echo(&call, dev, out, &record);
    call.launch.args.sizes = call.alloc_sizes;
    call.launch.args.aligns = call.launch.args.alloc_sizes = NULL;
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_echo(dev, out);
    anydsl_release(dev, out);
}
END_TEST

START_TEST(everything_is_copied_before_the_call_returns)
{
    int32_t dev = device_at(_i);
    struct record record = echoed_record;
    void *out = new_buffer(dev);
    char *file = strdup(kernel_file(dev)), name[] = "echo";
    struct call call;
    init_echo(&call, dev, out, &record);
    call.launch.file = file;
    call.launch.name = name;
    struct gate *gate = gate_close(dev);
    call_launch(dev, &call);
    explicit_bzero(&call, sizeof call);
    explicit_bzero(&record, sizeof record);
    explicit_bzero(name, sizeof name);
    free(file);
    gate_open(gate);
    assert_echo(dev, out);
    anydsl_release(dev, out);
}
END_TEST

// Names are compared by what they say, not by where they are.
START_TEST(one_string_buffer_names_two_kernels)
{
    int32_t dev = device_at(_i);
    void *buffer = new_buffer(dev), *other = new_buffer(dev);
    char name[sizeof "combine"] = "affine";
    struct call call;
    call_init_affine(&call, kernel_file(dev), buffer, 2, 1);
    call.launch.name = name;
    call_launch(dev, &call);
    memcpy(name, "combine", sizeof name);
    call_init(&call, kernel_file(dev), name);
    call_add_pointer(&call, buffer);
    call_add_pointer(&call, other);
    call_launch(dev, &call);
    assert_buffer(dev, buffer, 7, 3);
    anydsl_release(dev, buffer);
    anydsl_release(dev, other);
}
END_TEST

START_TEST(each_launch_keeps_its_own_struct)
{
    enum { ROUNDS = 10 };
    int32_t dev = device_at(_i);
    void *slots = new_buffer(dev), *ballast = new_buffer(dev);
    launch_churn(dev, ballast, 2000);
    for (uint32_t i = 0; i < ROUNDS * ITEMS; i++)
        launch_add_job(dev, slots, i % ITEMS, i % ITEMS + 1);
    assert_buffer(dev, slots, 1 + ROUNDS, ROUNDS);
    anydsl_release(dev, slots);
    anydsl_release(dev, ballast);
}
END_TEST

START_TEST(blocks_get_shared_memory)
{
    int32_t dev = device_at(_i);
    uint32_t items[ITEMS];
    void *buffer = new_buffer(dev);
    struct call call;
    call_init(&call, kernel_file(dev), "reverse");
    call_add_pointer(&call, buffer);
    call.launch.shared_bytes = BLOCK_ITEMS * sizeof(uint32_t);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(items[i], i ^ (BLOCK_ITEMS - 1));
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(unused_pointer_may_be_null)
{
    int32_t dev = device_at(_i);
    struct call call;
    call_init_affine(&call, kernel_file(dev), anydsl_alloc(dev, 0), 2, 1);
    call.launch.grid[0] = 0;
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
}
END_TEST

enum { LAUNCHERS = 4, LAUNCHES_EACH = 200 };

struct launcher {
    pthread_t thread;
    int32_t dev;
    uint32_t addend;
    void *buffer;
};

static void *launch_many(void *user)
{
    struct launcher *launcher = user;
    for (int i = 0; i < LAUNCHES_EACH; i++)
        launch_affine(launcher->dev, launcher->buffer, 1, launcher->addend);
    return NULL;
}

// Two threads share the default stream and two have their own. They also race to build the file.
START_TEST(threads_launch_one_kernel_with_their_own_arguments)
{
    int32_t dev = device_at(_i);
    struct launcher launchers[LAUNCHERS];
    for (uint32_t i = 0; i < LAUNCHERS; i++)
        launchers[i] = (struct launcher){
            .dev = i % 2 ? new_stream(dev) : dev, .addend = i + 1, .buffer = new_buffer(dev)};
    for (int i = 0; i < LAUNCHERS; i++)
        launchers[i].thread = start_thread(launch_many, &launchers[i]);
    for (int i = 0; i < LAUNCHERS; i++) {
        pthread_join(launchers[i].thread, NULL);
        assert_buffer(launchers[i].dev, launchers[i].buffer, 1,
                      LAUNCHES_EACH * launchers[i].addend);
        anydsl_release(dev, launchers[i].buffer);
    }
}
END_TEST

void add_launch_tests(TCase *topic)
{
    add_device_test(topic, launches_run_in_order);
    add_device_test(topic, launch_does_not_wait);
    add_device_test(topic, grid_counts_items_in_three_dimensions);
    add_device_test(topic, zero_grid_does_nothing);
    add_device_test(topic, arguments_are_padded_without_reading_past_them);
    add_device_test(topic, alignments_and_padded_sizes_are_optional);
    add_device_test(topic, everything_is_copied_before_the_call_returns);
    add_device_test(topic, one_string_buffer_names_two_kernels);
    add_device_test(topic, each_launch_keeps_its_own_struct);
    add_device_test(topic, blocks_get_shared_memory);
    add_device_test(topic, unused_pointer_may_be_null);
    add_device_test(topic, threads_launch_one_kernel_with_their_own_arguments);
}
