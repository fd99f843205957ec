// Putting a conflict between two launches into words.
#pragma once

#include "features/fusion/rule.h"

/// Gives `ANYDSL_UNSUPPORTED`, and why `later` stays apart from `earlier`, which is launch `index`.
anydsl_status_t fail_conflict(struct conflict conflict, const struct pattern *earlier,
                              uint32_t index, const struct pattern *later);
