#include "core/work/transfer.h"

#include "base/clock.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"

#include <string.h>

// A staged copy reads one chunk while it writes the one before.
#define CHUNK_BYTES (2 * MIB)
enum { CHUNKS_IN_FLIGHT = 2 };

static char *address(const struct region *region)
{
    return (char *)region->base + region->offset;
}

static bool is_opaque(const struct region *region)
{
    return region->memory && region->memory->opaque;
}

bool transfer_overlaps(const struct transfer *transfer)
{
    const struct copy *copy = &transfer->copy;
    if ((is_opaque(&copy->from) || is_opaque(&copy->to)) && copy->from.base != copy->to.base)
        return false;
    uintptr_t from = (uintptr_t)address(&copy->from);
    uintptr_t to = (uintptr_t)address(&copy->to);
    return (from < to ? to - from : from - to) < copy->size;
}

bool transfer_is_native(const struct transfer *transfer, const struct device *device)
{
    if ((transfer->from != device && transfer->to != device) || transfer_overlaps(transfer))
        return false;
    const struct device *other = transfer->from == device ? transfer->to : transfer->from;
    if (!other || other == device)
        return true;
    return other->platform == device->platform && device->platform->reaches &&
           device->platform->reaches(device->native, other->native);
}

/// Waits for `*mark`, if there is one, and releases it.
static anydsl_status_t finish(struct mark **mark)
{
    if (!*mark)
        return ANYDSL_OK;
    mark_wait(*mark, NO_DEADLINE);
    anydsl_status_t status = (*mark)->failure ? failure_raise((*mark)->failure) : ANYDSL_OK;
    mark_release(*mark);
    *mark = NULL;
    return status;
}

/// Starts a copy between `device` and the host. With no device, makes it.
static anydsl_status_t start(struct device *device, const struct copy *copy, struct mark **done)
{
    if (!device) {
        memmove(address(&copy->to), address(&copy->from), copy->size);
        return ANYDSL_OK;
    }
    struct stream *stream = device->service_stream;
    struct command *command = NULL;
    TRY(stream_begin(stream, device->id, COMMAND_COPY, 0, &command));
    command->transfer.copy = *copy;
    TRY(stream_commit(stream, command));
    anydsl_status_t status = stream_mark(stream, device->id, done);
    if (status != ANYDSL_OK)
        device->platform->queue_finish(stream->queue);
    return status;
}

struct stage {
    struct region buffer;
    size_t offset, size; // Of the chunk that it holds.
    struct mark *busy;
};

static anydsl_status_t read_chunk(const struct transfer *transfer, struct stage *stage,
                                  size_t chunk)
{
    TRY(finish(&stage->busy));
    stage->offset = chunk * CHUNK_BYTES;
    stage->size = min_u64(CHUNK_BYTES, transfer->copy.size - stage->offset);
    struct copy copy = {transfer->copy.from, stage->buffer, stage->size};
    copy.from.offset += stage->offset;
    return start(transfer->from, &copy, &stage->busy);
}

static anydsl_status_t write_chunk(const struct transfer *transfer, struct stage *stage)
{
    TRY(finish(&stage->busy));
    struct copy copy = {stage->buffer, transfer->copy.to, stage->size};
    copy.to.offset += stage->offset;
    return start(transfer->to, &copy, &stage->busy);
}

static anydsl_status_t pipeline(const struct transfer *transfer, struct stage *stages)
{
    const size_t count = (transfer->copy.size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    // As in memmove, no chunk may land on one that has yet to be read.
    const bool backwards =
        transfer_overlaps(transfer) &&
        (uintptr_t)address(&transfer->copy.to) > (uintptr_t)address(&transfer->copy.from);
    for (size_t i = 0; i < count; i++) {
        struct stage *stage = &stages[i % CHUNKS_IN_FLIGHT];
        TRY(read_chunk(transfer, stage, backwards ? count - 1 - i : i));
        TRY(write_chunk(transfer, stage));
    }
    return ANYDSL_OK;
}

static anydsl_status_t stage_through_host(const struct transfer *transfer)
{
    struct device *owner = transfer->from ? transfer->from : transfer->to;
    void *buffer = NULL;
    TRY(memory_allocate(owner, MEMORY_PINNED,
                        min_u64(transfer->copy.size, CHUNKS_IN_FLIGHT * CHUNK_BYTES), 1, &buffer));
    struct stage stages[CHUNKS_IN_FLIGHT] = {0};
    for (size_t i = 0; i < CHUNKS_IN_FLIGHT; i++)
        stages[i].buffer = (struct region){.base = buffer, .offset = i * CHUNK_BYTES};
    anydsl_status_t status = pipeline(transfer, stages);
    for (size_t i = 0; i < CHUNKS_IN_FLIGHT; i++) {
        anydsl_status_t finished = finish(&stages[i].busy);
        status = finished == ANYDSL_OK ? status : finished;
    }
    memory_release_unused(owner, buffer);
    return status;
}

anydsl_status_t transfer_run(const struct transfer *transfer)
{
    struct device *device = transfer->to ? transfer->to : transfer->from;
    if (device && !transfer_is_native(transfer, device))
        return stage_through_host(transfer);
    struct mark *done = NULL;
    TRY(start(device, &transfer->copy, &done));
    return finish(&done);
}
