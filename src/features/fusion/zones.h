// A summary of the memory that a group touches, so that most launches need no comparison with each
// of its members. It is only a filter: where it has any doubt, the rule decides.
#pragma once

#include "features/fusion/rule.h"

enum { MAX_ZONES = 2048 };

/// The union of footprints that overlap.
struct zone {
    uintptr_t handle;
    uint64_t start, end;
    bool is_written;
    bool is_own; // Each of those footprints is own, and has exactly this range.
};

struct zones {
    uint32_t count;
    struct zone items[MAX_ZONES]; // They ascend, and do not overlap.
};

void zones_clear(struct zones *zones);

/// Adds a launch's footprints. False only if none conflicts with any that was added before.
bool zones_add(struct zones *zones, const struct pattern *pattern);
