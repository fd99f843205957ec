// A stream's device context: the user's pointer and hooks for the work that the host runs.
#pragma once

#include <anydsl_runtime.h>

struct stream;

/// Starts zeroed.
struct stream_context {
    bool begun; // As of the latest command that was queued. Under the stream's lock.
    // As of the command that is running. For whoever runs the stream's commands.
    anydsl_context_t *current; // NULL, or `hooks`.
    anydsl_context_t hooks;
};

/// Each queues a change of context, which also takes place after a failure.
anydsl_status_t context_begin(int32_t id, const anydsl_context_t *hooks);
anydsl_status_t context_end(int32_t id);

/// Deactivates the current context, if any. For whoever runs the stream's commands.
anydsl_status_t context_leave(struct stream *stream);
