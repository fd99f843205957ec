// Deciding which stages may run as one launch, and making that launch.
//
// The host needs no compiler for that: each block calls the stages' functions in turn. Other
// devices get a fused kernel, which is written in the stages' language (writer.h) and compiled.
#pragma once

#include "features/fusion/stage.h"

/// One pass over the stages of a sequence, which remembers their files and the latest group.
struct grouper;

/// NULL without memory.
struct grouper *grouper_create(const struct device *device, struct stage *const *stages);

/// Takes NULL.
void grouper_free(struct grouper *grouper);

/// Adds the next stage to the latest group. If it fails, the stage starts a new group and the
/// message is the reason. The first stage fails only if it can be in no group. `why_split` is
/// NULL, or the caller's own reason.
anydsl_status_t grouper_next(struct grouper *grouper, const char *why_split);

/// Whether stage `changed` stands to the other `count` as it did before an update of its arguments.
bool grouper_would_agree(struct stage *const *old, struct stage *const *stages, uint32_t count,
                         uint32_t changed);

/// Makes one launch of a group, which may run a compiler. The caller frees `*fused`.
anydsl_status_t fusion_fuse(struct device *device, struct stage *const *stages, uint32_t count,
                            struct recording **fused);

/// Gives that launch the arguments that the stages have now. False if it must be made anew.
bool fusion_update(struct stage *const *stages, uint32_t count, struct recording **fused);
