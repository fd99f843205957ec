// Blocks: the allocations that the runtime owns, and the index that finds one from any pointer.
#pragma once

#include "base/fork.h"
#include "platforms/platform.h"

struct device;
struct spoil;

/// Never freed, only reused, so a stale pointer to one is safe to check against `birth`.
struct block {
    struct memory memory;
    struct device *device;
    size_t size;             // What the user asked for.
    _Atomic uint64_t birth;  // The memory epoch of its allocation; 0 once released.
    uint32_t holds;          // Streams that may still touch it after its release.
    atomic_uint borrowers;   // Threads that are copying from or to it.
    bool held_for_borrowers; // They count as one of `holds`.
    bool poolable;
    struct spoil *spoil;         // See spoiled.h. Usually NULL.
    struct block *prev, *next;   // Among cached blocks of its size.
    struct block *older, *newer; // Among all cached blocks of its device.
    uint64_t cell;
    struct block *same_bucket;
};

/// Guards the index, every pool and every stream's holds. All functions here need it.
extern struct leaf_lock memory_lock;

/// Makes a block of `memory` and indexes it. NULL without memory.
struct block *block_create(struct device *device, const struct memory *memory);

/// Takes a block out of the index, before its memory goes back to the driver.
void block_unindex(struct block *block);

/// Lets an unindexed block's record be reused.
void block_recycle(struct block *block);

/// The block, live or released, that `pointer` points into. NULL if there is none.
struct block *block_find(const void *pointer);
