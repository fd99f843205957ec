// A stage is one launch of a sequence, with what it accesses. Fusion groups neighbouring stages.
#pragma once

#include "core/work/recording.h"
#include "features/fusion/rule.h"

/// Read-only once it is created.
struct stage {
    struct recording *recording; // NULL for an empty grid.
    struct pattern pattern;
    struct text uses;              // An array of `struct buffer_use`, whose `launch` is not set.
    size_t parameter_bytes;        // What it adds to the parameters of a fused kernel.
    const char *why_alone;         // If its arguments keep it out of any group. Never freed.
    struct footprint footprints[]; // The pattern's.
};

anydsl_status_t stage_create(struct device *device, const anydsl_launch_t *launch,
                             anydsl_loop_order_t order, const anydsl_access_t *accesses,
                             uint32_t count, struct stage **result);
void stage_free(struct stage *stage);

static inline const struct launch *stage_launch(const struct stage *stage)
{
    return recording_launch(stage->recording);
}

static inline const struct kernel *stage_kernel(const struct stage *stage)
{
    return recording_kernel(stage->recording);
}
