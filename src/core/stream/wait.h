// Waiting for streams, and reporting their failures.
#pragma once

#include "core/stream/stream.h"

/// Waits for the work of `id`, also if that was destroyed meanwhile.
anydsl_status_t stream_wait(struct stream *stream, int32_t id, enum wait_kind kind);

/// The same, or `ANYDSL_TIMEOUT`.
anydsl_status_t stream_wait_until(struct stream *stream, int32_t id, enum wait_kind kind,
                                  uint64_t deadline_ns);

/// Waits for all the device's streams, destroyed ones too, and reports the first failure.
anydsl_status_t streams_wait_for_device(const struct device *device);

/// Fails if this thread would wait for itself by waiting for the mark.
anydsl_status_t stream_check_may_wait(const struct mark *mark);

/// Ends a wait for a mark that is done, by reporting a failure of the work before it.
anydsl_status_t stream_end_wait(const struct mark *mark);

/// Notes that a walk of the busy list had no use for `count` streams. Prunes the list once such
/// visits have cost enough. Never blocks.
void streams_note_idle_visits(uint32_t count);
