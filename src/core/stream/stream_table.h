// The streams of one device, by id.
#pragma once

#include "base/error.h"
#include "base/wait.h"

#include <stdatomic.h>

enum { MAX_STREAMS = 4096 };

struct stream;

/// Starts zeroed. Read without a lock.
struct stream_table {
    struct stream *first_free;
    _Atomic uint64_t serials_issued;
    atomic_int closing;            // Destroyed, with work left.
    atomic_bool is_fed_by_streams; // One stream's work has queued some on a created one here.
    struct event_count one_closed;
    _Atomic(struct stream *) slots[MAX_STREAMS]; // By serial number, modulo their count.
};

/// Whether a stream's id was ever given out.
bool stream_table_has_issued(const struct stream_table *table, int32_t id);
