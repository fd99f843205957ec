// What steps share: memory, streams and the like that last until the step ends, and checks.
#include "hardening/faults/step.h"

static anydsl_status_t release_memory(int32_t dev, uint64_t pointer)
{
    return HANDLED(anydsl_release(dev, (void *)(uintptr_t)pointer));
}

void *hold_memory(void *(*allocate)(int32_t, int64_t), int32_t dev, int64_t size)
{
    void *pointer = NULL;
    CALL(HANDLED(pointer = allocate(dev, size)));
    EXPECT(pointer);
    step_hold(release_memory, dev, (uintptr_t)pointer);
    return pointer;
}

void *hold_indices(int32_t dev)
{
    // A lost device may never be done with what it was given.
    static uint32_t items[ITEMS];
    fill_with_indices(items);
    void *buffer = hold_memory(anydsl_alloc, dev, BUFFER_BYTES);
    WAIT(HANDLED(anydsl_copy(ANYDSL_HOST, items, 0, dev, buffer, 0, BUFFER_BYTES)));
    return buffer;
}

anydsl_status_t release_stream(int32_t dev, uint64_t unused)
{
    (void)unused;
    return anydsl_destroy_stream(dev);
}

int32_t hold_stream(int32_t dev)
{
    int32_t stream = 0;
    CALL(anydsl_create_stream(dev, &stream));
    step_hold(release_stream, stream, 0);
    return stream;
}

static anydsl_status_t release_event(int32_t dev, uint64_t event)
{
    return HANDLED(anydsl_destroy_event(dev, event));
}

anydsl_event_t hold_record(int32_t dev)
{
    anydsl_event_t event = 0;
    CALL(HANDLED(event = anydsl_create_event(dev)));
    step_hold(release_event, dev, event);
    CALL(HANDLED(anydsl_record_event(dev, event)));
    return event;
}

static anydsl_status_t release_sequence(int32_t dev, uint64_t sequence)
{
    (void)dev;
    return anydsl_destroy_sequence(sequence);
}

anydsl_sequence_t hold_sequence(int32_t dev)
{
    anydsl_sequence_t sequence = 0;
    CALL(anydsl_create_sequence(dev, &sequence));
    step_hold(release_sequence, dev, sequence);
    return sequence;
}

void queue_affine(int32_t dev, const char *file, void *data, uint32_t factor, uint32_t addend)
{
    struct call call;
    call_init_affine(&call, file, data, factor, addend);
    CALL(anydsl_enqueue_launch(dev, &call.launch));
}

void expect_items(const uint32_t *items, uint32_t factor, uint32_t addend)
{
    for (uint32_t i = 0; i < ITEMS; i++)
        if (items[i] != i * factor + addend)
            step_fail("item %u is %u, not %u", i, items[i], i * factor + addend);
}

void expect_buffer(int32_t dev, const void *buffer, uint32_t factor, uint32_t addend)
{
    static uint32_t items[ITEMS];
    memset(items, 0, sizeof items);
    WAIT(HANDLED(anydsl_copy(dev, buffer, 0, ANYDSL_HOST, items, 0, BUFFER_BYTES)));
    expect_items(items, factor, addend);
}
