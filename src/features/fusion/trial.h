// Whether a group is faster fused or apart. Its first replays take turns at the two forms, each
// between two marks, and the best times decide. The kernel cache remembers them.
#pragma once

#include "features/fusion/stage.h"

/// The trials of one sequence, which outlive its plans. Equal groups share one.
struct trials;
struct trial;

/// NULL without memory.
struct trials *trials_create(void);

/// Takes NULL. Ends the trials whose times have come in meanwhile.
void trials_free(struct trials *trials);

/// Finds or starts the trial of a group. One thread at a time.
anydsl_status_t trial_find(struct trials *trials, struct device *device,
                           struct stage *const *stages, uint32_t count, struct trial **trial);

enum verdict { VERDICT_OPEN, VERDICT_FUSED, VERDICT_APART };

struct trial_state {
    enum verdict verdict;
    uint64_t fused_ns, apart_ns; // The best so far, or 0.
};

/// Takes in the times that are ready. Never waits for the device.
struct trial_state trial_read(struct trial *trial);

/// One replay of a group. A plain record.
struct turn {
    bool is_fused;
    uint32_t sample;
    struct mark *start; // NULL if it is not timed.
};

/// These enclose queueing the group in the turn's form. The first may wait for earlier turns. A
/// turn that cannot be timed still runs.
struct turn trial_begin(struct trial *trial, struct stream *stream, int32_t id);
void trial_end(struct trial *trial, const struct turn *turn, struct stream *stream, int32_t id,
               bool was_queued);
