// Recorded sequences, by handle. Each function is the public call of that name. Those with a `dev`
// set it to the sequence's device, once the handle has proved live.
#pragma once

#include "core/work/copy_check.h"
#include "features/fusion/stage.h"

anydsl_status_t sequence_create(int32_t id, anydsl_sequence_t *handle);
anydsl_status_t sequence_destroy(anydsl_sequence_t handle);

/// Fails unless the handle is live and, where `device` is not NULL, belongs to that.
anydsl_status_t sequence_check(anydsl_sequence_t handle, const struct device *device);

anydsl_status_t sequence_append(anydsl_sequence_t handle, const anydsl_launch_t *launch,
                                struct accesses accesses, int64_t *dev);
anydsl_status_t sequence_append_copy(anydsl_sequence_t handle, const struct copy_request *request);

anydsl_status_t sequence_set_argument(anydsl_sequence_t handle, uint32_t launch, uint32_t argument,
                                      const anydsl_args_t *update, int64_t *dev);
anydsl_status_t sequence_set_accesses(anydsl_sequence_t handle, uint32_t launch,
                                      struct accesses accesses, int64_t *dev);

anydsl_status_t sequence_enqueue(int32_t id, anydsl_sequence_t handle);

anydsl_status_t sequence_explain(anydsl_sequence_t handle, uint32_t launch, uint32_t *group,
                                 const char **why_split, int64_t *dev);
anydsl_status_t sequence_get_times(anydsl_sequence_t handle, uint32_t launch, uint64_t *fused_ns,
                                   uint64_t *unfused_ns, int64_t *dev);
