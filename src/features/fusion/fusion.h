// Deciding which stages may run as one launch, and making that launch.
//
// The host needs no compiler for that: each block calls the stages' functions in turn. Other
// devices get a fused kernel, which is written in the language of the stages (writer.h) and
// compiled.
#pragma once

#include "features/fusion/stage.h"
#include "features/fusion/stage_check.h"

/// Whether `stages[index]` can join the group that has those from `first` up to it. If `first` is
/// `index`, whether it can be in any group. If not, the failure's message is the reason.
anydsl_status_t fusion_check(const struct device *device, struct stage *const *stages,
                             uint32_t first, uint32_t index, struct checked_file **files);

/// Makes one launch of a group, which may run a compiler. The caller frees `*fused`.
anydsl_status_t fusion_fuse(struct device *device, struct stage *const *stages, uint32_t count,
                            struct recording **fused);
