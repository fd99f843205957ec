// How the launches of a sequence are grouped and replayed.
#pragma once

#include "features/sequence/sequence_entry.h"

/// What became of one launch.
struct verdict {
    uint32_t group;
    size_t why_split; // Where it starts in the plan's `reasons`, or 0 for none.
};

/// One group, which is one launch.
struct step {
    struct recording *recording; // NULL for an empty grid.
    bool is_fused;               // Else the recording is its entry's.
    struct buffer_uses uses;
};

/// Counted and unchanging, so a replay that waits for room holds no lock. Needs its entries.
struct replay_plan {
    atomic_uint references;
    struct device *device;
    uint32_t launch_count, step_count;
    struct verdict *verdicts;
    struct text reasons; // Each follows a NUL.
    struct step *steps;
    struct buffer_use *uses; // Of all steps, in their order.
    size_t use_count;
    void *graph; // The platform's, of all steps, or NULL.
};

/// Builds wrappers, which may take as long as a compiler does.
anydsl_status_t replay_plan_create(struct device *device, struct entry *const *entries,
                                   uint32_t count, bool fuse, struct replay_plan **result);

/// Takes NULL.
void replay_plan_release(struct replay_plan *plan);

anydsl_status_t replay_plan_enqueue(const struct replay_plan *plan, struct stream *stream,
                                    int32_t id);
