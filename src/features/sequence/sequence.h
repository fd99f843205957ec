// Recorded sequences of launches, by handle. Each function is the public call of that name.
#pragma once

#include <anydsl_runtime.h>

anydsl_status_t sequence_create(int32_t id, anydsl_sequence_t *handle);
anydsl_status_t sequence_destroy(anydsl_sequence_t handle);

/// Sets `*dev` to the sequence's device, once the handle has proved live.
anydsl_status_t sequence_append(anydsl_sequence_t handle, const anydsl_launch_t *launch,
                                anydsl_loop_order_t order, const anydsl_access_t *accesses,
                                uint32_t count, int64_t *dev);
anydsl_status_t sequence_enqueue(int32_t id, anydsl_sequence_t handle);

/// Sets `*dev` as `sequence_append` does.
anydsl_status_t sequence_explain(anydsl_sequence_t handle, uint32_t launch, uint32_t *group,
                                 const char **why_split, int64_t *dev);
