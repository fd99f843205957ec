// The streams of all devices that may have work, so that synchronizing and releasing cost nothing
// for the others. A stream joins with its first command, and is pruned some time after its last.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct stream;

/// A stream's place in the list. Starts zeroed.
struct busy_link {
    _Atomic(struct stream *) next;
    _Atomic uint64_t turn;        // Rises with each joining, and so falls along the list.
    _Atomic uint64_t seen_ticket; // Its latest at the last pruning.
    bool is_listed;               // Changes under both the stream's lock and `memory_lock`.
};

/// Changes under `memory_lock`. A stream that leaves keeps its link, so a walk without the lock
/// misses none. If it joins again, such a walk is led back to the front.
extern _Atomic(struct stream *) busy_streams;

/// Needs the stream's lock. When it leaves, it loses its `submitter`, so that its next command
/// comes back here.
void busy_join(struct stream *stream);

/// Notes that a walk had no use for `count` streams, and prunes the list once that has cost enough.
/// Never blocks, but takes `memory_lock`.
void busy_note_vain_looks(uint32_t count);
