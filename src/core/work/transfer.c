#include "core/work/transfer.h"

#include "core/stream/stream.h"
#include "core/work/memory.h"
#include "os/clock.h"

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

static bool overlaps(const struct transfer *transfer)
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
    if ((transfer->from != device && transfer->to != device) || overlaps(transfer))
        return false;
    const struct device *other = transfer->from == device ? transfer->to : transfer->from;
    if (!other || other == device)
        return true;
    return other->platform == device->platform && device->platform->reaches &&
           device->platform->reaches(device->native, other->native);
}

/// A copy that has been started.
struct running_copy {
    struct device *device;
    struct mark *mark; // After it, on the service stream.
    void *pending;     // From `copy_start`.
};

/// Waits for the copy, if there is one.
static anydsl_status_t finish(struct running_copy *running)
{
    const struct running_copy copy = *running;
    *running = (struct running_copy){0};
    if (copy.pending)
        return device_result(copy.device, copy.device->platform->copy_finish(copy.pending));
    if (!copy.mark)
        return ANYDSL_OK;
    mark_wait(copy.mark, NO_DEADLINE);
    const struct failure *failure = mark_failure(copy.mark);
    const anydsl_status_t status = failure ? failure_raise(failure) : ANYDSL_OK;
    mark_release(copy.mark);
    return status;
}

/// Starts a copy that `device` can make in one step. With no device, makes it.
static anydsl_status_t start(struct device *device, const struct copy *copy,
                             struct running_copy *running)
{
    *running = (struct running_copy){.device = device};
    if (!device) {
        memmove(address(&copy->to), address(&copy->from), copy->size);
        return ANYDSL_OK;
    }
    if (device->platform->copy_start) {
        TRY(device_check(device));
        return device_result(device,
                             device->platform->copy_start(device->native, copy, &running->pending));
    }
    struct stream *stream = device->service_stream;
    struct command *command = NULL;
    TRY(stream_begin(stream, device->id, COMMAND_COPY, 0, &command));
    command->copy = *copy;
    TRY(stream_commit(stream, command));
    const anydsl_status_t status = stream_mark(stream, device->id, &running->mark);
    if (status != ANYDSL_OK)
        queue_drain(stream_queue(stream));
    return status;
}

/// Pinned memory for one chunk.
struct staging {
    struct region buffer;
    size_t offset, size; // Of the chunk.
    struct running_copy running;
};

static anydsl_status_t read_chunk(const struct transfer *transfer, struct staging *staging,
                                  size_t chunk)
{
    TRY(finish(&staging->running));
    staging->offset = chunk * CHUNK_BYTES;
    staging->size = min_u64(CHUNK_BYTES, transfer->copy.size - staging->offset);
    struct copy copy = {transfer->copy.from, staging->buffer, staging->size};
    copy.from.offset += staging->offset;
    return start(transfer->from, &copy, &staging->running);
}

static anydsl_status_t write_chunk(const struct transfer *transfer, struct staging *staging)
{
    TRY(finish(&staging->running));
    struct copy copy = {staging->buffer, transfer->copy.to, staging->size};
    copy.to.offset += staging->offset;
    return start(transfer->to, &copy, &staging->running);
}

static anydsl_status_t pipeline(const struct transfer *transfer, struct staging *stagings)
{
    const size_t count = (transfer->copy.size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    // As in memmove, no chunk may land on one that has yet to be read.
    const bool backwards = overlaps(transfer) && (uintptr_t)address(&transfer->copy.to) >
                                                     (uintptr_t)address(&transfer->copy.from);
    // A write to the host blocks, so the next read must have started before it.
    const size_t lead = transfer->to ? 0 : 1;
    for (size_t i = 0; i < count + lead; i++) {
        if (i < count)
            TRY(read_chunk(transfer, &stagings[i % CHUNKS_IN_FLIGHT],
                           backwards ? count - 1 - i : i));
        if (i >= lead)
            TRY(write_chunk(transfer, &stagings[(i - lead) % CHUNKS_IN_FLIGHT]));
    }
    return ANYDSL_OK;
}

static anydsl_status_t stage_through_host(const struct transfer *transfer)
{
    // A platform with `copy_start` takes only its own pinned memory. The others take any.
    const bool needs_own = transfer->to && transfer->to->platform->copy_start;
    struct device *owner = transfer->from && !needs_own ? transfer->from : transfer->to;
    void *buffer = NULL;
    TRY(memory_allocate(owner, MEMORY_PINNED,
                        min_u64(transfer->copy.size, CHUNKS_IN_FLIGHT * CHUNK_BYTES), 1, &buffer));
    struct staging stagings[CHUNKS_IN_FLIGHT] = {0};
    for (size_t i = 0; i < CHUNKS_IN_FLIGHT; i++)
        stagings[i].buffer = (struct region){.base = buffer, .offset = i * CHUNK_BYTES};
    anydsl_status_t status = pipeline(transfer, stagings);
    for (size_t i = 0; i < CHUNKS_IN_FLIGHT; i++) {
        anydsl_status_t finished = finish(&stagings[i].running);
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
    struct running_copy running;
    const anydsl_status_t status = start(device, &transfer->copy, &running);
    if (status == ANYDSL_UNSUPPORTED && device && device->platform->copy_start)
        return stage_through_host(transfer);
    return status == ANYDSL_OK ? finish(&running) : status;
}
