#include "core/stream/stream_table.h"

#include "base/clock.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"

#include <string.h>

_Atomic(struct stream *) all_streams;
static struct leaf_lock tables_lock;

static uint32_t serial_of(int32_t id)
{
    return (uint32_t)(id & ~ID_STREAM_FLAG) >> ID_SERIAL_SHIFT;
}

bool stream_table_has_issued(const struct stream_table *table, int32_t id)
{
    return serial_of(id) < table->serials_issued;
}

anydsl_status_t stream_find(int32_t id, struct stream **stream)
{
    struct device *device = id_is_stream(id) ? open_devices[id & ID_DEVICE_MASK] : NULL;
    *stream = device ? device->streams.slots[serial_of(id) % MAX_STREAMS] : NULL;
    if (*stream && (*stream)->id == id)
        return ANYDSL_OK;
    TRY(device_get(id, &device));
    if (id_is_stream(id))
        return fail(ANYDSL_INVALID_HANDLE, "stream %d was destroyed", id);
    *stream = device->default_stream;
    return ANYDSL_OK;
}

/// Forgets the work of a stream that has none left, or whose work stays with a parent process.
static void forget_work(struct stream *stream, uint64_t ticket)
{
    memset(stream->windows, 0, sizeof stream->windows);
    stream->window_load = 0;
    stream->release_fence = NULL;
    stream->arena = (struct arena){0};
    stream->backlog = NULL;
    stream->taken = NULL;
    stream->has_thread = false;
    stream->has_many_submitters = false;
    stream->submitter = NO_THREAD;
    stream->is_blocked = false;
    stream->exposed = false;
    stream->failure = NULL;
    stream->context = (struct stream_context){0};
    stream->last_work = stream->last_callback = ticket;
    stream->last_backlogged = ticket;
    stream->left_backlog = ticket;
    stream->progress.passed = ticket;
}

static void reset_streams_in_child(void)
{
    if (served_stream())
        thread_waiter = NULL;
    // Other threads may have been halfway through anything here, so it is left behind, not freed.
    for (struct stream *stream = all_streams; stream; stream = stream->next) {
        // Other devices refuse all of a child's calls.
        if (device_is_host(stream->device) &&
            stream->progress.passed < max_u64(stream->last_work, stream->last_callback))
            unreported_cancel(stream);
        if (stream->id == STREAM_CLOSED)
            unreported_close(stream);
        stream->spans = (struct span_list){.id = stream->id};
        pointer_cache_init(&stream->pointers, stream->device);
        stream->device->streams.closing = 0;
        // One more ticket passes what was released while a command was being taken back.
        forget_work(stream, ++stream->submitted);
    }
}

static struct stream *allocate(struct device *device)
{
    struct stream *stream = aligned_alloc(CACHE_LINE, sizeof *stream);
    if (stream) {
        memset(stream, 0, sizeof *stream);
        stream->device = device;
        stream->id = STREAM_CLOSED;
        stream->waiter.stream = stream;
        pointer_cache_init(&stream->pointers, stream->device);
    }
    return stream;
}

static anydsl_status_t open_queue(struct stream *stream, void *wrapped)
{
    struct device *device = stream->device;
    stream->wrapped = wrapped != NULL;
    if (device_is_host(device))
        return wrapped ? fail(ANYDSL_UNSUPPORTED, "the host has no native queues") : ANYDSL_OK;
    TRY(device_check(device));
    return device_result(device, device->platform->queue_open(device->native, wrapped,
                                                              &stream->progress, &stream->queue));
}

static void recycle(struct stream *stream)
{
    struct stream_table *table = &stream->device->streams;
    leaf_lock(&tables_lock);
    stream->next_free = table->first_free;
    table->first_free = stream;
    leaf_unlock(&tables_lock);
}

/// A listed stream with an open queue and no id yet.
static anydsl_status_t prepare(struct device *device, void *wrapped, struct stream **result)
{
    static struct fork_hook hook = {.in_child = reset_streams_in_child};
    fork_hook_install(&hook);
    bool observed = span_wanted();

    struct stream_table *table = &device->streams;
    leaf_lock(&tables_lock);
    struct stream *stream = table->first_free;
    if (stream) {
        table->first_free = stream->next_free;
    } else {
        stream = allocate(device);
        if (stream) {
            // So that no launch has to. If this fails, the first mark tries again.
            mark_add_batch(stream);
            stream->observed = observed;
            stream->lends_memory = device->info->lends_memory;
            stream->next = all_streams;
            all_streams = stream;
        }
    }
    leaf_unlock(&tables_lock);
    if (!stream)
        return fail_memory();

    anydsl_status_t status = open_queue(stream, wrapped);
    if (status != ANYDSL_OK)
        recycle(stream);
    *result = stream;
    return status;
}

static void give_id(struct stream *stream, int32_t id)
{
    work_lock(&stream->lock);
    span_rename(&stream->spans, id);
    stream->exposed = stream->wrapped && !stream->is_shared;
    if (stream->wrapped)
        busy_join(stream);
    stream->latest_id = id;
    stream->id = id;
    work_unlock(&stream->lock);
}

anydsl_status_t stream_create_default(struct device *device)
{
    struct stream *stream = NULL;
    TRY(prepare(device, device->platform->default_queue, &stream));
    stream->is_shared = stream->wrapped;
    give_id(stream, device->id);
    device->default_stream = stream;
    return ANYDSL_OK;
}

anydsl_status_t stream_create_service(struct device *device)
{
    struct stream *stream = allocate(device);
    if (!stream)
        return fail_memory();
    anydsl_status_t status = open_queue(stream, NULL);
    if (status != ANYDSL_OK) {
        free(stream);
        return status;
    }
    stream->id = device->id;
    device->service_stream = stream;
    return ANYDSL_OK;
}

/// Puts the stream in the next free slot. Serial numbers run on, so ids come back late.
static bool take_slot(struct stream *stream, int32_t *id)
{
    struct stream_table *table = &stream->device->streams;
    bool found = false;
    leaf_lock(&tables_lock);
    for (uint32_t tries = 0; tries < MAX_STREAMS && !found; tries++) {
        uint32_t serial = (uint32_t)(table->serials_issued++ % ID_SERIAL_COUNT);
        found = !table->slots[serial % MAX_STREAMS];
        if (found) {
            table->slots[serial % MAX_STREAMS] = stream;
            *id = ID_STREAM_FLAG | (int32_t)(serial << ID_SERIAL_SHIFT) | stream->device->id;
        }
    }
    leaf_unlock(&tables_lock);
    return found;
}

/// Back-pressure for a program that makes a stream for each piece of work: until that is done, each
/// keeps a thread and a queue.
static void wait_while_many_are_closing(struct stream_table *table)
{
    while (table->closing >= MAX_STREAMS && !served_stream()) {
        const uint32_t token = event_count_prepare(&table->one_closed);
        if (table->closing >= MAX_STREAMS)
            event_count_wait(&table->one_closed, token, NO_DEADLINE);
    }
}

anydsl_status_t stream_create(struct device *device, void *wrapped, int32_t *id)
{
    wait_while_many_are_closing(&device->streams);
    struct stream *stream = NULL;
    TRY(prepare(device, wrapped, &stream));
    if (!take_slot(stream, id)) {
        if (!device_is_host(device))
            device->platform->queue_close(stream->queue);
        recycle(stream);
        return fail(ANYDSL_OUT_OF_MEMORY, "a device has at most %d streams", MAX_STREAMS);
    }
    give_id(stream, *id);
    return ANYDSL_OK;
}

anydsl_status_t stream_destroy(int32_t id)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    if (!id_is_stream(id))
        return fail(ANYDSL_INVALID_ARGUMENT, "a device's default stream cannot be destroyed");
    TRY(stream_lock(stream, id));
    // The user may destroy a wrapped queue as soon as this returns.
    bool waits = stream->wrapped && stream != served_stream();
    anydsl_status_t status = stream_submit_close(stream);
    uint64_t ticket = stream->submitted;
    if (status == ANYDSL_OK) {
        stream->id = STREAM_CLOSED;
        stream->device->streams.closing++;
        stream->device->streams.slots[serial_of(id) % MAX_STREAMS] = NULL;
    }
    work_unlock(&stream->lock);
    if (status == ANYDSL_OK && waits && stream_await_closed(stream, ticket) != ANYDSL_OK)
        return fail(ANYDSL_INVALID_ARGUMENT, "it is destroyed, but still uses its queue: %s",
                    error_message());
    return status;
}

void stream_close(struct stream *stream, const struct command *command)
{
    const uint64_t ticket = command->ticket;
    struct device *device = stream->device;
    // A kernel that never ends on a device must not keep `exit` waiting for this.
    stream->is_blocked = true;
    stream_finish_queue(stream, ticket - 1);
    anydsl_status_t status = context_leave(stream);
    if (status != ANYDSL_OK && !stream_failure_at(stream, ticket))
        stream_fail(stream, command, failure_capture(status));
    if (stream->observed)
        span_publish(stream);
    while (stream->finishers > 0)
        sched_yield();

    work_lock(&stream->lock);
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        mark_release(stream->windows[i]);
    mark_release(stream->release_fence);
    if (!device_is_host(device))
        device->platform->queue_close(stream->queue);
    arena_free(&stream->arena);
    pointer_cache_reset(&stream->pointers);

    failure_release(stream->failure);
    unreported_close(stream);
    // One more ticket passes what was released while the stream was exposed and closing.
    stream->exposed = false;
    forget_work(stream, ++stream->submitted);
    work_unlock(&stream->lock);
    event_count_notify(&stream->closed);
    recycle(stream);
    device->streams.closing--;
    event_count_notify(&device->streams.one_closed);
}
