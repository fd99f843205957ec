// A block of at least 2^n and under 2^(n+1) bytes is on level n, and is filed under the aligned
// cell of 2^n bytes in which it starts. No two blocks of a level start in one cell, and a pointer
// into one lies at most two cells on. So a search costs the same however many blocks there are.
#include "core/memory/block.h"

#include "base/numbers.h"

enum { LEVEL_BITS = 6, CELLS_SPANNED = 3, FIRST_BUCKET_COUNT = 64, NEIGHBOUR_BITS = 10 };

struct leaf_lock memory_lock;

static struct block **buckets; // A power of two of them, and no fewer than there are blocks.
static size_t bucket_count, block_count;
static struct block *free_records;
static uint64_t levels_used; // A bit for each.
static size_t level_counts[1 << LEVEL_BITS];

static size_t extent(const struct block *block)
{
    return block->memory.opaque ? 1 : block->memory.size;
}

static uint64_t cell_key(uint64_t cell, unsigned level)
{
    return cell << LEVEL_BITS | level;
}

/// Neighbours in memory stay neighbours in the table, where a general hash map would miss the cache
/// on every step of a walk through a million blocks.
static struct block **bucket_of(uint64_t key)
{
    const uint64_t cell = key >> LEVEL_BITS;
    const uint64_t region = cell_key(cell >> NEIGHBOUR_BITS, key % (1 << LEVEL_BITS));
    return &buckets[(scatter(region, 32) + cell) & (bucket_count - 1)];
}

static void file_block(struct block *block)
{
    struct block **bucket = bucket_of(block->cell);
    block->same_bucket = *bucket;
    *bucket = block;
}

static bool make_room(void)
{
    if (block_count < bucket_count)
        return true;
    struct block **old = buckets;
    const size_t old_count = bucket_count;
    const size_t count = max_u64(2 * old_count, FIRST_BUCKET_COUNT);
    struct block **larger = calloc(count, sizeof(void *));
    if (!larger)
        return false;
    buckets = larger;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct block *block = old[i], *next = NULL; block; block = next) {
            next = block->same_bucket;
            file_block(block);
        }
    }
    free(old);
    return true;
}

struct block *block_create(struct device *device, const struct memory *memory)
{
    if (!make_room())
        return NULL;
    struct block *block = free_records ? free_records : calloc(1, sizeof *block);
    if (!block)
        return NULL;
    free_records = block->next;
    block->memory = *memory;
    block->device = device;
    unsigned level = floor_log2(extent(block));
    block->cell = cell_key((uintptr_t)memory->pointer >> level, level);
    file_block(block);
    block_count++;
    level_counts[level]++;
    levels_used |= UINT64_C(1) << level;
    return block;
}

void block_unindex(struct block *block)
{
    struct block **link = bucket_of(block->cell);
    while (*link != block)
        link = &(*link)->same_bucket;
    *link = block->same_bucket;
    block_count--;
    unsigned level = floor_log2(extent(block));
    if (--level_counts[level] == 0)
        levels_used &= ~(UINT64_C(1) << level);
}

void block_recycle(struct block *block)
{
    block->next = free_records;
    free_records = block;
}

struct block *block_find(const void *pointer)
{
    const uintptr_t address = (uintptr_t)pointer;
    // Most pointers are the start of their block, so each level's own cell comes first.
    for (unsigned back = 0; back < CELLS_SPANNED; back++) {
        for (uint64_t levels = levels_used; levels != 0; levels &= levels - 1) {
            unsigned level = (unsigned)__builtin_ctzll(levels);
            uint64_t key = cell_key((address >> level) - back, level);
            struct block *block = *bucket_of(key);
            while (block && block->cell != key)
                block = block->same_bucket;
            if (block && address - (uintptr_t)block->memory.pointer < extent(block))
                return block;
        }
    }
    return NULL;
}
