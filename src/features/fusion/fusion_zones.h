// The memory that a group's launches touch, so that one search for each access of a further launch
// tells whether the rule objects to it.
#pragma once

#include "features/fusion/fusion_rule.h"

/// Two trees of ranges that do not overlap. Starts zeroed.
struct zones {
    void *touched, *written;
};

anydsl_status_t zones_add(struct zones *zones, const struct pattern *pattern);

/// Whether `fusion_conflict` finds accesses that keep `later` from any of the patterns.
bool zones_conflict(const struct zones *zones, const struct pattern *later);

void zones_free(struct zones *zones);
