#include "core/memory/pointer_cache.h"

#include "core/memory/access.h"

#include <stdlib.h>
#include <string.h>

// Half of the slots are used: twice the arguments that a launch may have, in 512 KiB.
enum { MAX_BITS = 14 };

void pointer_cache_init(struct pointer_cache *cache, const struct device *device)
{
    *cache = (struct pointer_cache){
        .device = device, .slots = cache->first_slots, .bits = POINTER_CACHE_FIRST_BITS};
}

void pointer_cache_free(struct pointer_cache *cache)
{
    if (cache->slots != cache->first_slots)
        free(cache->slots);
}

static size_t slot_count(const struct pointer_cache *cache)
{
    return (size_t)1 << cache->bits;
}

static bool is_current(const struct known_pointer *slot)
{
    return slot->pointer && slot->epoch == *slot->epoch_source;
}

/// The slot that has the pointer, or else the free one where it belongs.
static struct known_pointer *find_slot(const struct pointer_cache *cache, const void *pointer)
{
    size_t index = scatter((uintptr_t)pointer, cache->bits);
    while (cache->slots[index].pointer != pointer && cache->slots[index].pointer)
        index = (index + 1) & (slot_count(cache) - 1);
    return &cache->slots[index];
}

/// Empties a full cache. It doubles if most of its pointers are still live, and there is memory.
static void clear_or_grow(struct pointer_cache *cache)
{
    uint32_t current = 0;
    for (size_t i = 0; i < slot_count(cache); i++)
        current += is_current(&cache->slots[i]);
    const uint32_t bits = cache->bits + 1;
    struct known_pointer *larger = current > cache->used / 2 && bits <= MAX_BITS
                                       ? calloc((size_t)1 << bits, sizeof *larger)
                                       : NULL;
    if (larger) {
        pointer_cache_free(cache);
        cache->slots = larger;
        cache->bits = bits;
    } else {
        memset(cache->slots, 0, slot_count(cache) * sizeof *cache->slots);
    }
    cache->used = 0;
}

__attribute__((noinline)) static anydsl_status_t
learn(struct pointer_cache *cache, const void *pointer, const struct memory **memory)
{
    struct location location;
    TRY(location_find(pointer, &location));
    TRY(location_admit(&location, cache->device));
    struct known_pointer *slot = find_slot(cache, pointer);
    if (!slot->pointer && cache->used == slot_count(cache) / 2) {
        clear_or_grow(cache);
        slot = find_slot(cache, pointer);
    }
    cache->used += !slot->pointer;
    *slot = (struct known_pointer){pointer, location.epoch, location.epoch_source, location.memory};
    *memory = location.memory;
    return ANYDSL_OK;
}

anydsl_status_t pointer_cache_search(struct pointer_cache *cache, const void *pointer,
                                     const struct memory **memory)
{
    const struct known_pointer *slot = find_slot(cache, pointer);
    if (!is_current(slot))
        return learn(cache, pointer, memory);
    *memory = slot->memory;
    return ANYDSL_OK;
}
