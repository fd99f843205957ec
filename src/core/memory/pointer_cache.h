// A stream's cache of what its launches' pointers point into, so that a launch takes no shared
// lock.
#pragma once

#include "base/numbers.h"
#include "platforms/platform.h"

struct device;

enum { POINTER_CACHE_FIRST_BITS = 6 };

/// What a launch needs of a `struct location`.
struct known_pointer {
    const void *pointer; // NULL in a free slot.
    uint64_t epoch;
    const _Atomic uint64_t *epoch_source;
    const struct memory *memory;
};

/// A hash table that grows with the pointers in use. Guarded by its stream's lock.
struct pointer_cache {
    const struct device *device;
    struct known_pointer *slots; // `first_slots`, until it has grown.
    uint32_t bits, used;
    struct known_pointer first_slots[1 << POINTER_CACHE_FIRST_BITS];
};

void pointer_cache_init(struct pointer_cache *cache, const struct device *device);

/// Frees what the cache has grown by.
void pointer_cache_free(struct pointer_cache *cache);

anydsl_status_t pointer_cache_search(struct pointer_cache *cache, const void *pointer,
                                     const struct memory **memory);

/// The memory behind a kernel's pointer argument, or NULL where it is not the runtime's. Fails if
/// the device may not use it. `pointer` is not NULL.
static inline anydsl_status_t pointer_cache_find(struct pointer_cache *cache, const void *pointer,
                                                 const struct memory **memory)
{
    const struct known_pointer *slot = &cache->slots[scatter((uintptr_t)pointer, cache->bits)];
    if (slot->pointer != pointer || slot->epoch != *slot->epoch_source)
        return pointer_cache_search(cache, pointer, memory);
    *memory = slot->memory;
    return ANYDSL_OK;
}
