// Fits the traces of several processes together. They may come from different machines, and each
// numbers its arrows from 1.
#pragma once

#include "support.h"

/// Starts zeroed. All but `processes` and the first clock describe the process being read.
struct stitching {
    json_t *processes; // The ids that are taken, as keys.
    json_int_t first_boot_us;
    double shift_us;
    json_int_t new_id; // 0 if the process keeps its own.
    json_int_t arrow_base, last_arrow;
    bool has_rank;
    json_int_t rank;
};

/// Takes every event in the order of the files. True if it changed this one.
bool stitch_event(struct stitching *stitching, json_t *event);

void stitch_free(struct stitching *stitching);
