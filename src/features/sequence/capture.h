// Capture: between its beginning and its end, a stream's launches and copies go to a sequence.
#pragma once

#include "core/life/open.h"
#include "core/stream/stream.h"
#include "core/work/copy.h"
#include "core/work/launch.h"

anydsl_status_t capture_begin(int32_t id, anydsl_sequence_t sequence);
anydsl_status_t capture_end(int32_t id);

anydsl_status_t capture_launch(anydsl_sequence_t sequence, const anydsl_launch_t *launch);

/// These two queue the work, or append it if its stream is being captured.
static inline anydsl_status_t enqueue_or_capture_launch(int32_t id, const anydsl_launch_t *launch)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    const anydsl_sequence_t sequence = stream_capture(stream);
    return sequence ? capture_launch(sequence, launch) : launch_enqueue(stream, id, launch);
}

anydsl_status_t enqueue_or_capture_copy(const struct copy_request *request);
