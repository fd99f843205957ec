// Allocations: the memory that the runtime owns, from the driver to the user, and back to a pool.
//
// An allocation is live until the user releases it. It is then pending while anything still refers
// to it, and afterwards cached in its device's pool or given back to the driver. Its record is
// reused but never freed, so a stale pointer to one is safe to read.
#pragma once

#include "core/device/device.h"
#include "os/fork.h"

struct allocation;
struct spoil;

enum { HOST_ALIGNMENT = 64, HOST_PAGE_ALIGNMENT = 4096, ALLOCATION_SIZE_BITS = 48 };

/// Guards all allocations and pools, and what refers to pending allocations.
extern IN_THIS_LIBRARY struct leaf_lock memory_lock;

/// Counts allocations. Work that was queued in an earlier epoch cannot know of an allocation.
extern IN_THIS_LIBRARY _Atomic uint64_t memory_epoch;

/// Starts an epoch for something other than an allocation, and gives it.
uint64_t memory_begin_epoch(void);

extern IN_THIS_LIBRARY atomic_size_t pending_allocations;

/// What a pointer was when it was looked up. A plain record.
struct location {
    const void *pointer;
    struct allocation *allocation; // NULL for memory that is not the runtime's.
    uint64_t epoch;                // In which that was allocated, or else the epoch of the lookup.
    const _Atomic uint64_t *epoch_source;
    struct device *device;
    const struct memory *memory;
    size_t offset, size; // Within the allocation, and of it.
    enum memory_kind kind;
    bool copy_as_host;
};

/// Fails for a pointer into memory that was released.
anydsl_status_t location_find(const void *pointer, struct location *location);

/// Whether the pointer still is what it was.
static inline bool location_is_current(const struct location *location)
{
    return location->epoch == *location->epoch_source;
}

/// Between these two, an allocation that is still current after the first is not reused or freed.
void location_borrow(const struct location *location);
void location_give_back(const struct location *location);

/// The size that the user asked for, of the live allocation that has `memory`.
size_t allocation_size(const struct memory *memory);

/// Hands out a cached allocation of `size` bytes, or gives NULL. Fills `request` with what to ask
/// of the driver in that case. `size` is not 0, and has at most `ALLOCATION_SIZE_BITS`.
void *allocation_reuse(const struct device *device, enum memory_kind kind, size_t size,
                       size_t alignment, struct memory *request);

/// Hands out `size` bytes of memory that has come from the driver. False without memory.
bool allocation_add(struct device *device, const struct memory *memory, size_t size);

/// Calls `allocation_retain` for all that may still use an allocation from `epoch`. Runs under
/// `memory_lock`. If it gives false, for lack of memory, the release is undone.
typedef bool (*release_hook)(struct allocation *allocation, uint64_t epoch, void *context);

anydsl_status_t allocation_release(const struct device *device, void *pointer, release_hook hook,
                                   void *context);

/// These count the references to a released allocation, and need `memory_lock`. What the pool does
/// not keep is added to the list `*unwanted`, for `allocation_free_all` once the lock is dropped.
void allocation_retain(struct allocation *allocation);
void allocation_drop(struct allocation *allocation, struct allocation **unwanted);
void allocation_free_all(struct allocation *unwanted);

/// For spoiled.c, under `memory_lock`: the live allocation that `pointer` points into, with its
/// size, or NULL; and where an allocation's spoil is kept.
struct allocation *allocation_find_live(const void *pointer, size_t *size);
struct spoil **allocation_spoil(struct allocation *allocation);

/// For a device with that much memory. NULL without memory.
struct pool *pool_create(uint64_t memory_bytes);

/// Gives back cached allocations above `keep_bytes`, and makes that the limit if `as_limit`.
void pool_trim(struct pool *pool, uint64_t keep_bytes, bool as_limit);

anydsl_pool_stats_t pool_stats(const struct pool *pool);
