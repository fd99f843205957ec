// One launch of a sequence, as it was appended.
#pragma once

#include "core/work/recording.h"
#include "features/fusion/fusion_rule.h"

/// Unchanging once it is in a sequence.
struct entry {
    struct recording *recording; // NULL for an empty grid.
    struct pattern pattern;
    struct text uses;  // An array of `struct buffer_use`, whose `launch` is not set.
    const char *alone; // Why its arguments keep it out of any group, or NULL. Never freed.
};

anydsl_status_t entry_create(struct device *device, const anydsl_launch_t *launch,
                             anydsl_loop_order_t order, const anydsl_access_t *accesses,
                             uint32_t count, struct entry **result);
void entry_free(struct entry *entry);

static inline const struct launch *entry_launch(const struct entry *entry)
{
    return &entry->recording->command.launch;
}

static inline const struct kernel *entry_kernel(const struct entry *entry)
{
    return entry->recording->command.kernel;
}

/// Makes this thread's message a reason that is never freed.
anydsl_status_t keep_reason(const char **reason);
