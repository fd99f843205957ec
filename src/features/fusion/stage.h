// A stage is one launch of a sequence, with what it accesses. Fusion groups neighbouring stages.
#pragma once

#include "core/work/recording.h"
#include "features/fusion/rule.h"

/// Why a stage's own arguments keep it out of any group.
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_EMPTY_GRID,
    OBSTACLE_MANY_ACCESSES,
    OBSTACLE_STRUCT,
    OBSTACLE_NO_ACCESS,
    OBSTACLE_ADDRESS,
};

/// Counted and unchanging: an update makes another stage.
struct stage {
    atomic_uint references;
    uint32_t access_count;
    struct recording *recording; // NULL for an empty grid.
    struct pattern pattern;
    struct text uses;       // An array of `struct buffer_use`, whose `launch` is not set.
    size_t parameter_bytes; // What it adds to the parameters of a fused kernel.
    enum obstacle obstacle;
    uint32_t obstacle_argument;
    struct footprint footprints[]; // One for each access, the pattern's first.
};

/// What a launch touches, as the program has declared it.
struct accesses {
    anydsl_loop_order_t order;
    const anydsl_access_t *items;
    uint32_t count;
};

anydsl_status_t stage_create(struct device *device, const anydsl_launch_t *launch,
                             struct accesses accesses, struct stage **result);

/// These two make a stage that differs from `old` in one thing.
anydsl_status_t stage_with_accesses(const struct stage *old, struct accesses accesses,
                                    struct stage **result);
anydsl_status_t stage_with_argument(const struct stage *old, uint32_t argument,
                                    const anydsl_args_t *update, struct stage **result);

struct stage *stage_retain(struct stage *stage);

/// Takes NULL. It may unload code, so call it under no lock.
void stage_release(struct stage *stage);

/// Fails, with the reason, if the stage has an obstacle.
anydsl_status_t stage_check_obstacle(const struct stage *stage);

static inline const struct launch *stage_launch(const struct stage *stage)
{
    return recording_launch(stage->recording);
}

static inline const struct kernel *stage_kernel(const struct stage *stage)
{
    return recording_kernel(stage->recording);
}

static inline struct buffer_uses stage_uses(const struct stage *stage)
{
    return (struct buffer_uses){(const struct buffer_use *)(const void *)stage->uses.data,
                                stage->uses.size / sizeof(struct buffer_use)};
}
