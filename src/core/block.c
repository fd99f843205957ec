// A block of at least 2^n and under 2^(n+1) bytes is on level n, and is filed under the aligned
// cell of 2^n bytes in which it starts. No two blocks of a level start in one cell, and a pointer
// into one lies at most two cells on. So a search costs the same however many blocks there are.
#include "core/block.h"

#include "base/numbers.h"

enum { LEVEL_BITS = 6, CELLS_SPANNED = 3 };

struct leaf_lock memory_lock;

static struct block *cells;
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

struct block *block_create(struct device *device, const struct memory *memory)
{
    struct block *block = free_records ? free_records : calloc(1, sizeof *block);
    if (!block)
        return NULL;
    free_records = block->next;
    block->memory = *memory;
    block->device = device;
    unsigned level = floor_log2(extent(block));
    block->cell = cell_key((uintptr_t)memory->pointer >> level, level);
    HASH_ADD(hh, cells, cell, sizeof block->cell, block);
    if (!MAP_ADDED(block)) {
        block_recycle(block);
        return NULL;
    }
    level_counts[level]++;
    levels_used |= UINT64_C(1) << level;
    return block;
}

void block_unindex(struct block *block)
{
    HASH_DELETE(hh, cells, block);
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
            struct block *block = NULL;
            HASH_FIND(hh, cells, &key, sizeof key, block);
            if (block && address - (uintptr_t)block->memory.pointer < extent(block))
                return block;
        }
    }
    return NULL;
}
