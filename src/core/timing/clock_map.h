// Mapping a device's clock to the host's.
//
// An anchor is a mark on an idle queue, bracketed by two readings of the host's clock. A mark that
// is well past the newest anchor gets a fresh one, and so lies between two. Interpolating between
// them cancels the difference in the clocks' rates, however long ago the mark completed.
#pragma once

#include "core/stream/mark.h"

/// Takes the first anchor on `service`, while its device is sure to be idle.
anydsl_status_t clock_map_create(struct stream *service, struct clock_map **map);

/// When a done mark without a failure completed. Every call gives the same answer.
anydsl_status_t clock_map_locate(struct mark *mark, struct host_time *time);
