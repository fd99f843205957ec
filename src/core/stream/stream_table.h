// The streams of one device: creating and destroying them, and finding one by its id.
#pragma once

#include "core/stream/stream.h"

/// Gives NULL without memory.
struct stream_table *stream_table_create(struct device *device, observer_maker make_observer);

/// Opens the device's default or service stream. May be tried again.
anydsl_status_t stream_table_open_own(struct stream_table *table, enum stream_use use,
                                      struct stream **stream);

/// `wrapped` is the user's queue, or NULL.
anydsl_status_t stream_create(struct stream_table *table, void *wrapped, int32_t *id);
anydsl_status_t stream_destroy(struct stream *stream, int32_t id);

// These two take the id of a created stream, and no lock.

/// NULL unless it is live.
struct stream *stream_table_find(const struct stream_table *table, int32_t id);

bool stream_table_has_issued(const struct stream_table *table, int32_t id);
