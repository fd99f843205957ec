// Allocating and releasing memory while streams may be using it.
#pragma once

#include "core/device/device.h"

/// `size` is not 0. `alignment` binds the host only.
anydsl_status_t memory_allocate(struct device *device, enum memory_kind kind, size_t size,
                                size_t alignment, void **pointer);

/// Never blocks. The memory is reused once the work that may know of it is done.
anydsl_status_t memory_release(struct device *device, void *pointer);

/// As `memory_release`, for memory that no stream ever learned of.
void memory_release_unused(struct device *device, void *pointer);

/// Recycles the released memory that work has passed. Never blocks.
void memory_reclaim(void);

/// Trims the pool to `keep_bytes`, and makes that its limit if `as_limit`.
void memory_trim(struct device *device, uint64_t keep_bytes, bool as_limit);

anydsl_pool_stats_t memory_stats(struct device *device);
