// A replay plan says how the launches of a sequence are grouped, and queues the groups and copies.
#pragma once

#include "core/work/copy_check.h"
#include "features/fusion/trial.h"

/// A copy or a fill in a sequence.
struct listed_copy {
    struct copy_request request;
    uint32_t launches_before;
};

enum fusion_mode { FUSION_OFF, FUSION_IF_FASTER, FUSION_ALWAYS };

/// What a sequence holds. A plain record.
struct contents {
    struct device *device;
    enum fusion_mode fusion;
    struct trials *trials;
    struct stage **stages;
    struct listed_copy *copies;
    uint32_t stage_count, copy_count;
};

/// Counted, and unchanging while it is shared. So a replay that waits for room needs no lock.
struct replay_plan;

/// Builds fused kernels, which takes as long as a compiler does. Of `contents`, only the trials
/// must outlive the plan.
anydsl_status_t replay_plan_create(const struct contents *contents, struct replay_plan **result);
struct replay_plan *replay_plan_retain(struct replay_plan *plan);

/// Takes NULL.
void replay_plan_release(struct replay_plan *plan);

/// Takes in the verdicts of trials and, if `has_updates`, stages with other arguments. If it gives
/// false, the plan must be made anew. No other thread may retain the plan meanwhile.
bool replay_plan_refresh(struct replay_plan *plan, const struct contents *contents,
                         bool has_updates);

/// Without `may_time`, groups that are still on trial run fused.
anydsl_status_t replay_plan_enqueue(const struct replay_plan *plan, struct stream *stream,
                                    int32_t id, bool may_time);

/// These two are as the public calls, for a launch that exists.
anydsl_status_t replay_plan_explain(const struct replay_plan *plan, uint32_t launch,
                                    uint32_t *group, const char **why_split);
struct trial_state replay_plan_times(const struct replay_plan *plan, uint32_t launch);
