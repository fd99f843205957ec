#include "core/stream/busy.h"

#include "core/memory/block.h"
#include "core/stream/stream.h"

// Leaving and joining again costs a stream that is in steady use little beside this many looks.
enum { VAIN_LOOKS_PER_PRUNING = 64 };

_Atomic(struct stream *) busy_streams;

void busy_join(struct stream *stream)
{
    static uint64_t turns;
    // A service stream works only while another stream, or a caller, waits and keeps its blocks.
    if (stream->busy.is_listed || stream == stream->device->service_stream)
        return;
    leaf_lock(&memory_lock);
    stream->busy.is_listed = true;
    stream->busy.turn = ++turns;
    stream->busy.next = busy_streams;
    busy_streams = stream;
    leaf_unlock(&memory_lock);
}

/// A driver does not tell unasked that work is done, and the program may never wait for it.
static void ask_after_quiet_streams(void)
{
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next) {
        const uint64_t ticket = stream->submitted;
        if (stream->progress.passed < ticket && !stream->exposed && !stream->device->inherited &&
            atomic_exchange(&stream->busy.seen_ticket, ticket) == ticket)
            stream_nudge(stream, ticket);
    }
}

static bool has_nothing_left(struct stream *stream)
{
    return stream_is_idle(stream) && !stream->is_shared && !stream->holds.first &&
           (!stream->observed || span_all_collected(&stream->spans));
}

/// Needs `memory_lock`. It only tries other locks, and so cannot deadlock.
static bool try_to_leave(struct stream *stream)
{
    if (!stream_is_idle(stream) || !work_try_lock(&stream->lock))
        return false;
    const bool leaves = has_nothing_left(stream);
    if (leaves) {
        stream->busy.is_listed = false;
        stream->submitter = NO_THREAD;
    }
    work_unlock(&stream->lock);
    return leaves;
}

static void prune(void)
{
    ask_after_quiet_streams();
    leaf_lock(&memory_lock);
    _Atomic(struct stream *) *link = &busy_streams;
    for (struct stream *stream = *link; stream; stream = *link) {
        if (try_to_leave(stream))
            *link = stream->busy.next;
        else
            link = &stream->busy.next;
    }
    leaf_unlock(&memory_lock);
}

void busy_note_vain_looks(uint32_t count)
{
    // A count that is lost between two threads only delays the pruning.
    static _Atomic uint32_t looks;
    count += atomic_load_explicit(&looks, memory_order_relaxed);
    atomic_store_explicit(&looks, count < VAIN_LOOKS_PER_PRUNING ? count : 0, memory_order_relaxed);
    if (count >= VAIN_LOOKS_PER_PRUNING)
        prune();
}
