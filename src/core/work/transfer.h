// Copies that no single queue can make: within the host, between platforms, or onto themselves.
#pragma once

#include "platforms/platform.h"

struct device;

struct transfer {
    struct copy copy;
    struct device *from, *to; // NULL for host memory.
};

bool transfer_overlaps(const struct transfer *transfer);

/// Whether the queues of `device` can make the copy in one step.
bool transfer_is_native(const struct transfer *transfer, const struct device *device);

/// Makes any copy now, and returns when it is done.
anydsl_status_t transfer_run(const struct transfer *transfer);
