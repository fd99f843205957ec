// Launches that are checked and copied once, and queued any number of times.
#pragma once

#include "core/stream/command.h"

struct kernel;
struct stream;

/// It keeps its kernel loaded. Each replay takes its own copy, so queued work does not need it.
struct recording;

/// Checks a launch as `launch_enqueue` does, and copies it. An empty grid gives NULL. The caller
/// frees the recording, also after a failure.
anydsl_status_t recording_create(struct device *device, const anydsl_launch_t *launch,
                                 struct recording **recording);

/// The same for a kernel that the caller has found, and a grid that is not empty.
anydsl_status_t recording_create_with(const struct kernel *kernel, const anydsl_launch_t *launch,
                                      struct recording **recording);

/// Copies a launch that is put together from checked ones. Failures carry the diagnostic id of
/// `kernel`, and the launch's name must never be freed.
anydsl_status_t recording_assemble(const struct launch *launch, const struct kernel *kernel,
                                   struct recording **recording);

/// The caller frees the copy, also after a failure.
anydsl_status_t recording_copy(const struct recording *original, struct recording **copy);

/// Replaces an argument by the one in `update`, whose sizes and kinds may be NULL. After a failure,
/// only free the recording.
anydsl_status_t recording_set_argument(struct recording *recording, uint32_t index,
                                       const anydsl_args_t *update);

/// What was recorded. Both live as long as the recording.
const struct launch *recording_launch(const struct recording *recording);
const struct kernel *recording_kernel(const struct recording *recording);

/// Takes NULL.
void recording_free(struct recording *recording);

#define USE_BY_COPY UINT32_MAX

/// An allocation that a recorded argument or copy points into.
struct buffer_use {
    const void *pointer;
    uint64_t epoch; // These three are as in `struct location`.
    const _Atomic uint64_t *epoch_source;
    uint32_t launch, argument; // For the message. Or the number of a copy, and `USE_BY_COPY`.
};

static inline struct buffer_use buffer_use_of(const struct location *location, uint32_t launch,
                                              uint32_t argument)
{
    return (struct buffer_use){location->pointer, location->epoch, location->epoch_source, launch,
                               argument};
}

struct buffer_uses {
    const struct buffer_use *items;
    size_t count;
};

/// Fails if one of the allocations was released, even if its address is in use again.
anydsl_status_t buffer_uses_check(struct buffer_uses uses);

/// Queues the launch, unless a buffer was released.
anydsl_status_t recording_replay(const struct recording *recording, struct buffer_uses uses,
                                 struct stream *stream, int32_t id);

/// Hands a platform's graph to the driver, unless a buffer was released. Leaves `*queued` false
/// where the stream is traced or has a backlog, which take single launches only.
anydsl_status_t recording_replay_graph(void *graph, struct buffer_uses uses, struct stream *stream,
                                       int32_t id, bool *queued);
