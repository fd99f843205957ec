// A replay plan says how the launches of a sequence are grouped, and queues the groups.
#pragma once

#include "features/fusion/stage.h"

/// Counted and unchanging, so a replay that waits for room in a stream needs no lock.
struct replay_plan;

/// Builds fused kernels, which takes as long as a compiler does. The stages must outlive the plan,
/// but their array need not.
anydsl_status_t replay_plan_create(struct device *device, struct stage *const *stages,
                                   uint32_t count, bool fuse, struct replay_plan **result);
struct replay_plan *replay_plan_retain(struct replay_plan *plan);

/// Takes NULL.
void replay_plan_release(struct replay_plan *plan);

anydsl_status_t replay_plan_enqueue(const struct replay_plan *plan, struct stream *stream,
                                    int32_t id);

/// As `anydsl_explain_sequence`.
anydsl_status_t replay_plan_explain(const struct replay_plan *plan, uint32_t launch,
                                    uint32_t *group, const char **why_split);
