// Random programs over the streams of all devices give the same memory as their serial run.
//
// Each step is queued and, at the same time, applied to a model on the host. A step first orders
// its stream after the last one that used its buffers, and does nothing more to help the runtime.
#include "conformance/conformance.h"

enum {
    MAX_DEVICES = 4, // The host and three more; programs take turns where there are more.
    STREAMS_PER_DEVICE = 3,
    BUFFERS_PER_DEVICE = 3,
    STEPS = 200,
    DEFAULT_PROGRAMS = 30,
};

struct lane {
    int32_t id;
    anydsl_event_t event; // Recorded again and again, while earlier records are waited for.
    struct gate *gate;
};

struct buffer {
    void *memory;
    struct lane *last_user;
    uint32_t model[ITEMS];
};

struct device {
    int32_t id;
    struct lane lanes[STREAMS_PER_DEVICE]; // The first is the default stream.
    struct buffer buffers[BUFFERS_PER_DEVICE];
};

static struct device devices[MAX_DEVICES];
static uint32_t device_count;
static uint32_t seed;

static uint32_t pick(uint32_t bound)
{
    return (uint32_t)(anydsl_random_val_u64() % bound);
}

static struct device *pick_device(void)
{
    return &devices[pick(device_count)];
}

static struct lane *pick_lane(struct device *device)
{
    return &device->lanes[pick(STREAMS_PER_DEVICE)];
}

static struct buffer *pick_buffer(struct device *device)
{
    return &device->buffers[pick(BUFFERS_PER_DEVICE)];
}

static void open_gate(struct lane *lane)
{
    if (lane->gate)
        gate_open(lane->gate);
    lane->gate = NULL;
}

// Comes before every call that blocks.
static void open_all_gates(void)
{
    for (uint32_t i = 0; i < device_count; i++)
        for (int j = 0; j < STREAMS_PER_DEVICE; j++)
            open_gate(&devices[i].lanes[j]);
}

static void order_after(int32_t stream, struct lane *earlier)
{
    uint32_t way = pick(32);
    if (way == 0) {
        open_all_gates();
        anydsl_synchronize(earlier->id);
    } else if (way == 1) {
        anydsl_record_event(earlier->id, earlier->event);
        open_all_gates();
        anydsl_sync_event(earlier->id, earlier->event);
    } else if (way % 2) {
        anydsl_record_event(earlier->id, earlier->event);
        if (way > 8 || !anydsl_check_event(earlier->id, earlier->event))
            assert_ok(anydsl_enqueue_wait(stream, earlier->event));
    } else {
        anydsl_event_t event = new_record(earlier->id);
        assert_ok(anydsl_enqueue_wait(stream, event));
        anydsl_destroy_event(earlier->id, event);
    }
}

static void use(struct lane *lane, struct buffer *buffer)
{
    if (buffer->last_user && buffer->last_user != lane)
        order_after(lane->id, buffer->last_user);
    buffer->last_user = lane;
}

static void apply_affine(struct lane *lane, struct buffer *buffer, uint32_t factor)
{
    uint32_t addend = pick(UINT32_MAX);
    use(lane, buffer);
    launch_affine(lane->id, buffer->memory, factor, addend);
    for (int i = 0; i < ITEMS; i++)
        buffer->model[i] = buffer->model[i] * factor + addend;
}

static void step_affine(struct device *device)
{
    struct lane *lane = pick_lane(device);
    struct buffer *buffer = pick_buffer(device);
    apply_affine(lane, buffer, pick(UINT32_MAX) | 1);
}

static void apply_combine(struct lane *lane, struct buffer *to, struct buffer *from)
{
    use(lane, to);
    use(lane, from);
    launch_combine(lane->id, to->memory, from->memory);
    for (int i = 0; i < ITEMS; i++)
        to->model[i] = to->model[i] * 3 + from->model[i];
}

static void step_combine(struct device *device)
{
    struct lane *lane = pick_lane(device);
    struct buffer *to = pick_buffer(device);
    apply_combine(lane, to, pick_buffer(device));
}

static void step_add_job(struct device *device)
{
    struct lane *lane = pick_lane(device);
    struct buffer *buffer = pick_buffer(device);
    uint32_t slot = pick(ITEMS), value = pick(UINT32_MAX);
    use(lane, buffer);
    launch_add_job(lane->id, buffer->memory, slot, value);
    buffer->model[slot] += value;
}

static void step_copy(struct device *device)
{
    struct device *target = pick_device();
    struct lane *from_lane = pick_lane(device), *to_lane = pick_lane(target);
    struct buffer *from = pick_buffer(device), *to = pick_buffer(target);
    uint32_t size = 1 + pick(BUFFER_BYTES / 2);
    uint32_t from_offset = pick(BUFFER_BYTES - size + 1), to_offset = pick(BUFFER_BYTES - size + 1);
    use(from_lane, from);
    use(to_lane, to);
    memmove((char *)to->model + to_offset, (char *)from->model + from_offset, size);
    if (pick(8) == 0) {
        open_all_gates();
        anydsl_copy(from_lane->id, from->memory, from_offset, to_lane->id, to->memory, to_offset,
                    size);
        from->last_user = to->last_user = NULL;
    } else {
        anydsl_copy_async(from_lane->id, from->memory, from_offset, to_lane->id, to->memory,
                          to_offset, size);
        from->last_user = to->last_user = to_lane->id == ANYDSL_HOST ? from_lane : to_lane;
    }
}

static void add_neighbours(void *user)
{
    uint32_t *items = user;
    for (int i = 1; i < ITEMS; i++)
        items[i] += items[i - 1];
}

static void step_callback(struct device *device)
{
    struct lane *lane = pick_lane(device);
    struct buffer *buffer = pick_buffer(&devices[0]);
    use(lane, buffer);
    assert_ok(anydsl_enqueue_callback(lane->id, add_neighbours, buffer->memory));
    add_neighbours(buffer->model);
}

// Folds a buffer into its neighbour, releases it with that work in flight, and overwrites the new
// one, which nothing orders after the old.
static void step_release(struct device *device)
{
    uint32_t index = pick(BUFFERS_PER_DEVICE);
    struct buffer *buffer = &device->buffers[index];
    apply_combine(pick_lane(device), &device->buffers[(index + 1) % BUFFERS_PER_DEVICE], buffer);
    anydsl_release(pick_lane(device)->id, buffer->memory);
    buffer->memory = anydsl_alloc(pick_lane(device)->id, BUFFER_BYTES);
    buffer->last_user = NULL;
    apply_affine(pick_lane(device), buffer, 0);
}

static void step_gate(struct device *device)
{
    struct lane *lane = pick_lane(device);
    if (lane->gate)
        open_gate(lane);
    else
        lane->gate = gate_close(lane->id);
}

static void step_replace_stream(struct device *device)
{
    struct lane *lane = &device->lanes[1 + pick(STREAMS_PER_DEVICE - 1)];
    int32_t successor = new_stream(device->id);
    order_after(successor, lane);
    assert_ok(anydsl_destroy_stream(lane->id));
    lane->id = successor;
}

// A step that is listed more often is taken more often.
static void (*const steps[])(struct device *) = {
    step_affine, step_affine,   step_affine,   step_combine,       step_combine, step_add_job,
    step_copy,   step_copy,     step_copy,     step_copy,          step_release, step_release,
    step_gate,   step_callback, step_callback, step_replace_stream};

static void add_device(int32_t id)
{
    struct device *device = &devices[device_count++];
    *device = (struct device){.id = id};
    assert_ok(anydsl_set_pool_limit(id, pick(2) ? 1 << 20 : 0));
    for (int i = 0; i < STREAMS_PER_DEVICE; i++)
        device->lanes[i] = (struct lane){i ? new_stream(id) : id, anydsl_create_event(id), NULL};
    for (int i = 0; i < BUFFERS_PER_DEVICE; i++) {
        device->buffers[i].memory = new_buffer(id);
        fill_with_indices(device->buffers[i].model);
    }
}

static void compare_buffers(struct device *device)
{
    for (int i = 0; i < BUFFERS_PER_DEVICE; i++) {
        struct buffer *buffer = &device->buffers[i];
        uint32_t items[ITEMS];
        use(&device->lanes[0], buffer);
        anydsl_copy(device->id, buffer->memory, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
        ck_assert_msg(memcmp(items, buffer->model, BUFFER_BYTES) == 0,
                      "buffer %d of device %d differs with TEST_SEED=%u", i, device->id, seed);
    }
}

static void free_device(struct device *device)
{
    for (int i = 0; i < BUFFERS_PER_DEVICE; i++)
        anydsl_release(device->id, device->buffers[i].memory);
    for (int i = 0; i < STREAMS_PER_DEVICE; i++) {
        anydsl_destroy_event(device->id, device->lanes[i].event);
        if (i > 0)
            assert_ok(anydsl_destroy_stream(device->lanes[i].id));
    }
}

static void run_program(void)
{
    anydsl_random_seed(seed);
    device_count = 0;
    add_device(ANYDSL_HOST);
    for (int i = 0; i < device_total() && device_count < MAX_DEVICES; i++) {
        int32_t id = device_at((int)((seed + i) % device_total()));
        if (id != ANYDSL_HOST)
            add_device(id);
    }
    for (int i = 0; i < STEPS; i++) {
        struct device *device = pick_device();
        steps[pick(sizeof steps / sizeof *steps)](device);
    }
    open_all_gates();
    for (uint32_t i = 0; i < device_count; i++)
        compare_buffers(&devices[i]);
    for (uint32_t i = 0; i < device_count; i++)
        free_device(&devices[i]);
}

static uint32_t setting(const char *name, uint32_t fallback)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 0) : fallback;
}

START_TEST(random_programs_equal_their_serial_run)
{
    uint32_t programs = setting("TEST_PROGRAMS", DEFAULT_PROGRAMS);
    seed = setting("TEST_SEED", 1);
    for (uint32_t i = 0; i < programs; i++, seed++)
        run_program();
}
END_TEST

void add_program_tests(TCase *topic)
{
    if (getenv("TEST_PROGRAMS"))
        tcase_set_timeout(topic, 0); // Any number may be asked for, so there is no limit.
    tcase_add_test(topic, random_programs_equal_their_serial_run);
}
