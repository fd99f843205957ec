// A double-buffered pipeline over three streams: the CPU produces chunks, one OpenCL stream uploads
// them, and another adds them up. Events order the stages, so the program waits only at its end.
// Run it with ANYDSL_TRACE=pipeline.json to see them overlap.
#include <anydsl_runtime.h>

#include <stdio.h>

enum { CHUNKS = 8, SLOTS = 2, ITEMS = 1 << 20, BLOCK_ITEMS = 256, BYTES = ITEMS * sizeof(float) };
enum { DEVICE = ANYDSL_DEVICE(ANYDSL_OPENCL, 0), EXIT_SKIPPED = 77 };

/// The memory of one chunk in flight, and how far that chunk has come.
struct slot {
    void *on_host, *on_device;
    anydsl_event_t produced, uploaded, consumed;
};

struct pipeline {
    int32_t produce, upload, consume; // Streams.
    struct slot slots[SLOTS];
    void *sums;
};

static float sums[ITEMS];

static void check(anydsl_status_t status)
{
    if (status != ANYDSL_OK) {
        fprintf(stderr, "%s\n", anydsl_last_error());
        exit(EXIT_FAILURE);
    }
}

/// A small whole number, so that the sums are exact.
static float sample(uint32_t chunk, uint32_t item)
{
    return (float)(item * (chunk + 1) % 1000);
}

static int32_t produce_kernel(void *const *args, const anydsl_block_t *block)
{
    uint32_t chunk = *(uint32_t *)args[0];
    float *samples = *(float **)args[1];
    uint32_t first = block->id[0] * block->size[0];
    for (uint32_t i = first; i < first + block->size[0]; i++)
        samples[i] = sample(chunk, i);
    return 0;
}

static void launch(int32_t stream, const char *file, const char *name, anydsl_args_t args)
{
    anydsl_launch_t launch = {file, name, {ITEMS, 1, 1}, {BLOCK_ITEMS, 1, 1}, .args = args};
    check(anydsl_enqueue_launch(stream, &launch));
}

static void launch_produce(int32_t stream, uint32_t chunk, void *samples)
{
    anydsl_args_t args = {
        .count = 2,
        .data = (void *[]){&chunk, &samples},
        .sizes = (uint32_t[]){sizeof chunk, sizeof samples},
        .kinds = (uint8_t[]){ANYDSL_ARG_VALUE, ANYDSL_ARG_POINTER},
    };
    launch(stream, "pipeline", "produce", args);
}

static void launch_saxpy(int32_t stream, float a, float *x, float *y)
{
    anydsl_args_t args = {
        .count = 3,
        .data = (void *[]){&a, &x, &y},
        .sizes = (uint32_t[]){sizeof a, sizeof x, sizeof y},
        .kinds = (uint8_t[]){ANYDSL_KIND_OF(a), ANYDSL_KIND_OF(x), ANYDSL_KIND_OF(y)},
    };
    launch(stream, "saxpy.cl", "saxpy", args);
}

static void enqueue_chunk(const struct pipeline *pipeline, uint32_t chunk)
{
    const struct slot *slot = &pipeline->slots[chunk % SLOTS];
    if (chunk >= SLOTS) {
        // Each buffer is free again once the slot's last chunk has left it.
        check(anydsl_enqueue_wait(pipeline->produce, slot->uploaded));
        check(anydsl_enqueue_wait(pipeline->upload, slot->consumed));
    }

    launch_produce(pipeline->produce, chunk, slot->on_host);
    anydsl_record_event(pipeline->produce, slot->produced);

    check(anydsl_enqueue_wait(pipeline->upload, slot->produced));
    anydsl_copy_async(ANYDSL_HOST, slot->on_host, 0, pipeline->upload, slot->on_device, 0, BYTES);
    anydsl_record_event(pipeline->upload, slot->uploaded);

    check(anydsl_enqueue_wait(pipeline->consume, slot->uploaded));
    launch_saxpy(pipeline->consume, 1, slot->on_device, pipeline->sums);
    anydsl_record_event(pipeline->consume, slot->consumed);
}

static void pipeline_open(struct pipeline *pipeline)
{
    check(anydsl_register_kernel("pipeline", "produce", produce_kernel));
    check(anydsl_create_stream(ANYDSL_HOST, &pipeline->produce));
    check(anydsl_create_stream(DEVICE, &pipeline->upload));
    check(anydsl_create_stream(DEVICE, &pipeline->consume));
    for (int i = 0; i < SLOTS; i++) {
        pipeline->slots[i] = (struct slot){
            .on_host = anydsl_alloc_host(DEVICE, BYTES),
            .on_device = anydsl_alloc(DEVICE, BYTES),
            .produced = anydsl_create_event(ANYDSL_HOST),
            .uploaded = anydsl_create_event(DEVICE),
            .consumed = anydsl_create_event(DEVICE),
        };
    }
    pipeline->sums = anydsl_alloc(DEVICE, BYTES);
    anydsl_copy(ANYDSL_HOST, sums, 0, DEVICE, pipeline->sums, 0, BYTES);
}

static void pipeline_close(const struct pipeline *pipeline)
{
    anydsl_release(DEVICE, pipeline->sums);
    for (const struct slot *slot = pipeline->slots; slot < pipeline->slots + SLOTS; slot++) {
        anydsl_release_host(DEVICE, slot->on_host);
        anydsl_release(DEVICE, slot->on_device);
        anydsl_destroy_event(ANYDSL_HOST, slot->produced);
        anydsl_destroy_event(DEVICE, slot->uploaded);
        anydsl_destroy_event(DEVICE, slot->consumed);
    }
    check(anydsl_destroy_stream(pipeline->produce));
    check(anydsl_destroy_stream(pipeline->upload));
    check(anydsl_destroy_stream(pipeline->consume));
}

static int count_wrong_sums(void)
{
    int wrong = 0;
    for (uint32_t i = 0; i < ITEMS; i++) {
        float expected = 0;
        for (uint32_t chunk = 0; chunk < CHUNKS; chunk++)
            expected += sample(chunk, i);
        wrong += sums[i] != expected;
    }
    return wrong;
}

int main(void)
{
    if (!anydsl_device_check_feature_support(DEVICE, "stream")) {
        puts("skipped pipeline: there is no OpenCL device");
        return EXIT_SKIPPED;
    }

    struct pipeline pipeline;
    pipeline_open(&pipeline);
    for (uint32_t chunk = 0; chunk < CHUNKS; chunk++)
        enqueue_chunk(&pipeline, chunk);
    anydsl_copy(pipeline.consume, pipeline.sums, 0, ANYDSL_HOST, sums, 0, BYTES);
    pipeline_close(&pipeline);

    int wrong = count_wrong_sums();
    printf("%d chunks from the CPU to %s: %d of %d sums wrong\n", CHUNKS,
           anydsl_device_name(DEVICE), wrong, ITEMS);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
