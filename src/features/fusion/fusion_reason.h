// Putting a conflict between two launches into words.
#pragma once

#include "base/text.h"
#include "features/fusion/fusion_rule.h"

/// Appends why `later` stays apart from `earlier`, which is launch `index` of the sequence.
void fusion_describe(struct conflict conflict, const struct pattern *earlier, uint32_t index,
                     const struct pattern *later, struct text *reason);
