// A device's cache of released blocks. Blocks are kept whole, since a pointer may be a handle.
#pragma once

#include "base/numbers.h"
#include "platforms/platform.h"

struct block;

enum {
    POOL_SIZE_BITS = 48,      // No block is larger.
    POOL_CLASS_STEP_BITS = 3, // Eight sizes to each doubling, so a block wastes an eighth at most.
    POOL_CLASS_COUNT = (POOL_SIZE_BITS + 1) << POOL_CLASS_STEP_BITS,
};

/// Guarded by `memory_lock`.
struct pool {
    anydsl_pool_stats_t stats;
    struct block *by_age; // Oldest first.
    struct block *by_class[MEMORY_KIND_COUNT][POOL_CLASS_COUNT];
};

void pool_init(struct pool *pool, uint64_t memory_bytes);

/// The size of the blocks that serve a request for `size` bytes.
size_t pool_round_up(size_t size);

/// A cached block of a size from `pool_round_up`, or NULL.
struct block *pool_take(struct pool *pool, enum memory_kind kind, size_t size);

// These two unindex the blocks that the pool does not keep, and add them to `*unwanted`, linked by
// `next`, for the caller to free once it has dropped the lock.

/// Takes a released block that no work can touch.
void pool_put(struct pool *pool, struct block *block, struct block **unwanted);
void pool_trim(struct pool *pool, uint64_t keep_bytes, struct block **unwanted);
