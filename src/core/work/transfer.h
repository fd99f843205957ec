// Making any copy or fill from the host's side. One that no driver makes in one step, as between
// platforms or onto itself, is staged through pinned memory.
#pragma once

#include "core/device/device.h"
#include "platforms/copy.h"

/// A plain record.
struct transfer {
    struct copy copy;
    struct device *from, *to; // NULL for host memory.
};

/// Whether the driver of `device` can make the copy in one step.
bool transfer_is_native(const struct transfer *transfer, const struct device *device);

/// Returns when the copy is done.
anydsl_status_t transfer_run(const struct transfer *transfer);
