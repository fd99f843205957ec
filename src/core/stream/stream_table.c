#include "core/stream/stream_table.h"

#include "base/handle_table.h"
#include "os/clock.h"

enum { MAX_STREAMS = 4096 };

struct stream_table {
    struct device *device;
    observer_maker make_observer;
    struct stream *own[STREAM_USE_COUNT]; // Also while their queues have failed to open.

    // Under `lock`.
    struct handle_table serials;
    struct stream *first_closed; // For reuse.

    atomic_int closing; // Destroyed, with work left.
    struct event_count one_closed;
};

static struct leaf_lock lock;

static uint32_t serial_of(int32_t id)
{
    return (uint32_t)(id & ~ID_STREAM_FLAG) >> ID_SERIAL_SHIFT;
}

static void forget_closing_streams(void)
{
    for (const struct stream *stream = stream_first(); stream; stream = stream_next(stream))
        stream_device(stream)->streams->closing = 0;
}

struct stream_table *stream_table_create(struct device *device, observer_maker make_observer)
{
    static struct fork_hook hook = {.in_child = forget_closing_streams};
    fork_hook_install(&hook);
    struct stream_table *table = malloc(sizeof *table);
    if (table)
        *table = (struct stream_table){
            .device = device,
            .make_observer = make_observer,
            .serials = {.what = "streams of a device",
                        .limit = MAX_STREAMS,
                        .last = ID_SERIAL_COUNT - 1},
        };
    return table;
}

bool stream_table_has_issued(const struct stream_table *table, int32_t id)
{
    return handle_was_issued(&table->serials, serial_of(id));
}

struct stream *stream_table_find(const struct stream_table *table, int32_t id)
{
    struct stream *stream = handle_peek(&table->serials, serial_of(id));
    return stream && stream_id(stream) == id ? stream : NULL;
}

anydsl_status_t stream_table_open_own(struct stream_table *table, enum stream_use use,
                                      struct stream **stream)
{
    struct device *device = table->device;
    const bool is_default = use == STREAM_DEFAULT;
    TRY(stream_open(device, use, is_default ? device->platform->default_queue : NULL,
                    is_default ? table->make_observer : NULL, &table->own[use]));
    stream_set_id(table->own[use], device->id);
    *stream = table->own[use];
    return ANYDSL_OK;
}

static void keep_for_reuse(struct stream_table *table, struct stream *stream)
{
    leaf_lock(&lock);
    *stream_reuse_link(stream) = table->first_closed;
    table->first_closed = stream;
    leaf_unlock(&lock);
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

static anydsl_status_t give_id(struct stream_table *table, struct stream *stream, int32_t *id)
{
    uint64_t serial = 0;
    leaf_lock(&lock);
    const anydsl_status_t status = handle_add(&table->serials, stream, 0, &serial);
    leaf_unlock(&lock);
    if (status != ANYDSL_OK) {
        stream_close(stream);
        return status;
    }
    *id = ID_STREAM_FLAG | (int32_t)(serial << ID_SERIAL_SHIFT) | table->device->id;
    stream_set_id(stream, *id);
    return ANYDSL_OK;
}

anydsl_status_t stream_create(struct stream_table *table, void *wrapped, int32_t *id)
{
    wait_while_many_are_closing(table);
    leaf_lock(&lock);
    struct stream *stream = table->first_closed;
    if (stream)
        table->first_closed = *stream_reuse_link(stream);
    leaf_unlock(&lock);

    anydsl_status_t status =
        stream_open(table->device, STREAM_CREATED, wrapped, table->make_observer, &stream);
    if (status == ANYDSL_OK)
        status = give_id(table, stream, id);
    if (status != ANYDSL_OK && stream)
        keep_for_reuse(table, stream);
    return status;
}

static void close_and_keep(void *stream)
{
    struct stream_table *table = stream_device(stream)->streams;
    stream_close(stream);
    keep_for_reuse(table, stream);
    table->closing--;
    event_count_notify(&table->one_closed);
}

anydsl_status_t stream_destroy(struct stream *stream, int32_t id)
{
    if (!id_is_stream(id))
        return fail(ANYDSL_INVALID_ARGUMENT, "a device's default stream cannot be destroyed");
    struct stream_table *table = stream_device(stream)->streams;
    uint64_t ticket = 0;
    TRY(stream_retire(stream, id, close_and_keep, &ticket));
    table->closing++;
    leaf_lock(&lock);
    handle_remove(&table->serials, serial_of(id));
    leaf_unlock(&lock);
    if (ticket != 0 && stream_wait_closed(stream, ticket, NO_DEADLINE) != ANYDSL_OK)
        return fail(ANYDSL_INVALID_ARGUMENT, "it is destroyed, but still uses its queue: %s",
                    error_message());
    return ANYDSL_OK;
}
