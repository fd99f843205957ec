// Allocating and releasing memory, and telling what a pointer is.
#pragma once

#include "base/numbers.h"
#include "platforms/platform.h"

struct block;
struct device;
struct hold;

enum { HOST_ALIGNMENT = 64, HOST_PAGE_ALIGNMENT = 4096 };

/// Counts allocations. Work that was queued in an earlier epoch cannot know of a block.
extern IN_THIS_LIBRARY _Atomic uint64_t memory_epoch;

/// The released blocks that wait for one stream, in ticket order. Starts zeroed.
struct hold_list {
    struct hold *first, *last;
    _Atomic uint64_t last_ticket;
};

/// What a pointer was when it was looked up.
struct location {
    const void *pointer;
    struct block *block; // NULL for memory that is not the runtime's.
    uint64_t epoch;      // The block's birth, or else the epoch of the lookup.
    const _Atomic uint64_t *epoch_source;
    struct device *device;
    const struct memory *memory;
    size_t offset, size; // Within the block, and of it.
    enum memory_kind kind;
    bool copy_as_host;
};

/// `size` is not 0. `alignment` binds the host only.
anydsl_status_t memory_allocate(struct device *device, enum memory_kind kind, size_t size,
                                size_t alignment, void **pointer);
anydsl_status_t memory_release(struct device *device, void *pointer);

/// As `memory_release`, for a block that no stream ever learned of.
void memory_release_unused(struct device *device, void *pointer);

/// Between these two, a block that is still current after the first is not reused or freed.
void memory_borrow(const struct location *location);
void memory_give_back(const struct location *location);

/// Recycles the released blocks that work has passed. Never blocks.
void memory_reclaim(void);

/// Trims the pool to `keep_bytes`, and makes that its limit if `as_limit`.
void memory_trim(struct device *device, uint64_t keep_bytes, bool as_limit);
void memory_stats(struct device *device, anydsl_pool_stats_t *stats);

// ---- Pointers (location.c) ----------------------------------------------------------------------

/// Fails for a pointer into memory that was released.
anydsl_status_t location_find(const void *pointer, struct location *location);

/// Whether the pointer still is what it was.
static inline bool location_is_current(const struct location *location)
{
    return location->epoch == *location->epoch_source;
}

bool location_is_host_visible(const struct location *location);

/// Fails unless the pointer may be named with `device`.
anydsl_status_t location_check_use(const struct location *location, const struct device *device);

/// Also gives the device's kernels access to it, where it is another device's.
anydsl_status_t location_admit(const struct location *location, const struct device *device);
