// A range of at least 2^n and under 2^(n+1) bytes is on level n, and is hashed by the aligned cell
// of 2^n bytes in which it starts. No two ranges of a level start in one cell, and a pointer into
// one lies at most two cells further on. So a search looks at three cells for each level in use.
#include "core/memory/address_index.h"

#include "base/numbers.h"

#include <stdlib.h>

enum { LEVEL_COUNT = 64, CELLS_SPANNED = 3, FIRST_BUCKET_COUNT = 64, NEIGHBOUR_BITS = 10 };

static struct address_range **buckets; // A power of two of them, and no fewer than ranges.
static size_t bucket_count, range_count;
static uint64_t levels_used; // A bit for each.
static size_t level_counts[LEVEL_COUNT];

/// Neighbours in memory stay neighbours in the table, which saves cache misses.
static struct address_range **bucket_of(uint64_t cell, unsigned level)
{
    const uint64_t region = (cell >> NEIGHBOUR_BITS) * LEVEL_COUNT + level;
    return &buckets[(scatter(region, 32) + cell) & (bucket_count - 1)];
}

static struct address_range **home_of(const struct address_range *range)
{
    const unsigned level = floor_log2(range->size);
    return bucket_of(range->start >> level, level);
}

static void insert(struct address_range *range)
{
    struct address_range **bucket = home_of(range);
    range->same_bucket = *bucket;
    *bucket = range;
}

static bool grow(void)
{
    struct address_range **old = buckets;
    const size_t old_count = bucket_count;
    const size_t count = max_u64(2 * old_count, FIRST_BUCKET_COUNT);
    struct address_range **larger = calloc(count, sizeof(void *));
    if (!larger)
        return false;
    buckets = larger;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct address_range *range = old[i], *next = NULL; range; range = next) {
            next = range->same_bucket;
            insert(range);
        }
    }
    free(old);
    return true;
}

bool address_index_add(struct address_range *range, const void *start, size_t size)
{
    if (range_count == bucket_count && !grow())
        return false;
    *range = (struct address_range){.start = (uintptr_t)start, .size = size};
    insert(range);
    range_count++;
    level_counts[floor_log2(size)]++;
    levels_used |= UINT64_C(1) << floor_log2(size);
    return true;
}

void address_index_remove(struct address_range *range)
{
    struct address_range **link = home_of(range);
    while (*link != range)
        link = &(*link)->same_bucket;
    *link = range->same_bucket;
    range_count--;
    if (--level_counts[floor_log2(range->size)] == 0)
        levels_used &= ~(UINT64_C(1) << floor_log2(range->size));
}

struct address_range *address_index_find(const void *pointer)
{
    const uintptr_t address = (uintptr_t)pointer;
    // Most pointers are the start of their range, so each level's own cell comes first.
    for (unsigned back = 0; back < CELLS_SPANNED; back++) {
        for (uint64_t levels = levels_used; levels != 0; levels &= levels - 1) {
            const unsigned level = (unsigned)__builtin_ctzll(levels);
            struct address_range *range = *bucket_of((address >> level) - back, level);
            for (; range; range = range->same_bucket)
                if (address - range->start < range->size)
                    return range;
        }
    }
    return NULL;
}
