#include "core/work/transfer.h"

#include "core/stream/stream.h"
#include "core/work/memory.h"
#include "os/clock.h"

// A staged copy reads one chunk while it writes the one before.
#define CHUNK_BYTES (2 * MIB)
enum { CHUNKS_IN_FLIGHT = 2 };

/// `other` is NULL for the host.
static bool reaches(const struct device *device, const struct device *other)
{
    return !other || other == device ||
           (other->platform == device->platform && device->platform->reaches &&
            device->platform->reaches(device->native, other->native));
}

/// Only for ends that the device reaches: a platform takes their devices for its own.
static bool takes(const struct device *device, const struct copy *copy)
{
    return copy_is_one_row(copy) || !device->platform->takes || device->platform->takes(copy);
}

bool transfer_is_native(const struct transfer *transfer, const struct device *device)
{
    const struct copy *copy = &transfer->copy;
    if (transfer->from != device && transfer->to != device)
        return false;
    return reaches(device, transfer->from == device ? transfer->to : transfer->from) &&
           takes(device, copy) && !(copy_is_one_row(copy) && copy_overlaps(copy));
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

/// Gives `ANYDSL_UNSUPPORTED` unless the driver can make the copy in one step.
static anydsl_status_t start_whole(struct device *device, const struct copy *copy,
                                   struct running_copy *running)
{
    *running = (struct running_copy){.device = device};
    if (!takes(device, copy))
        return fail(ANYDSL_UNSUPPORTED, "the driver has no call for the copy");
    if (device->platform->copy_start) {
        TRY(device_check(device));
        return device_result(device,
                             device->platform->copy_start(device->native, copy, &running->pending));
    }
    struct stream *stream = device->service_stream;
    struct command *command = NULL;
    TRY(stream_begin(stream, device->id, COMMAND_COPY, sizeof *copy, &command));
    command->copy = memcpy(command + 1, copy, sizeof *copy);
    TRY(stream_commit(stream, command));
    const anydsl_status_t status = stream_mark(stream, device->id, &running->mark);
    if (status != ANYDSL_OK)
        queue_drain(stream_queue(stream));
    return status;
}

/// Starts a copy with ends that `device` reaches. If need be, it goes slice by slice or row by row,
/// and only the last is left running. With no device, makes it.
static anydsl_status_t start(struct device *device, struct copy copy, struct running_copy *running)
{
    TRY(finish(running));
    copy_simplify(&copy);
    if (!device) {
        copy_on_host(&copy, region_address(&copy.to),
                     copy_is_fill(&copy) ? NULL : region_address(&copy.from));
        return ANYDSL_OK;
    }
    const anydsl_status_t status = start_whole(device, &copy, running);
    if (status != ANYDSL_UNSUPPORTED || copy_is_one_row(&copy))
        return status;
    const size_t limit[3] = {copy.extent[0], copy.extent[2] > 1 ? copy.extent[1] : 1, 1};
    const size_t count = copy_part_count(&copy, limit);
    for (size_t i = 0; i < count; i++)
        TRY(start(device, copy_part(&copy, limit, i), running));
    return ANYDSL_OK;
}

/// Pinned memory for one chunk, which lies there without gaps.
struct staging {
    struct region buffer;
    struct copy chunk;
    struct running_copy running;
};

static anydsl_status_t read_chunk(const struct transfer *transfer, struct staging *staging,
                                  struct copy chunk)
{
    staging->chunk = chunk;
    staging->buffer.row_pitch = chunk.extent[0];
    staging->buffer.slice_pitch = chunk.extent[0] * chunk.extent[1];
    chunk.to = staging->buffer;
    return start(transfer->from, chunk, &staging->running);
}

static anydsl_status_t write_chunk(const struct transfer *transfer, struct staging *staging)
{
    struct copy chunk = staging->chunk;
    chunk.from = staging->buffer;
    chunk.pattern_size = 0;
    return start(transfer->to, chunk, &staging->running);
}

static anydsl_status_t pipeline(const struct transfer *transfer, struct staging *stagings)
{
    const struct copy *copy = &transfer->copy;
    // A chunk is a part of a row, or whole rows, or whole slices.
    const size_t rows = CHUNK_BYTES / copy->extent[0];
    const size_t limit[3] = {CHUNK_BYTES, max_u64(rows, 1), max_u64(rows / copy->extent[1], 1)};
    const size_t count = copy_part_count(copy, limit);
    // As in memmove, no chunk may land on one that has yet to be read.
    const bool backwards =
        copy_is_one_row(copy) && copy_overlaps(copy) &&
        (uintptr_t)region_address(&copy->to) > (uintptr_t)region_address(&copy->from);
    // A write to the host blocks, so the next read must have started before it.
    const size_t lead = transfer->to ? 0 : 1;
    for (size_t i = 0; i < count + lead; i++) {
        if (i < count)
            TRY(read_chunk(transfer, &stagings[i % CHUNKS_IN_FLIGHT],
                           copy_part(copy, limit, backwards ? count - 1 - i : i)));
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
    const size_t bytes = copy_bytes(&transfer->copy);
    TRY(memory_allocate(owner, MEMORY_PINNED,
                        bytes <= CHUNK_BYTES ? bytes : CHUNKS_IN_FLIGHT * CHUNK_BYTES, 1, &buffer));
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
    struct running_copy running = {0};
    const anydsl_status_t status = start(device, transfer->copy, &running);
    if (status == ANYDSL_UNSUPPORTED && device && device->platform->copy_start)
        return stage_through_host(transfer);
    return status == ANYDSL_OK ? finish(&running) : status;
}
