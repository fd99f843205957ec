#include "platforms/simulators/common/memory.h"

#include "base/numbers.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    DEVICE_ALIGNMENT = 256,
    PAGE_BYTES = 4096,
    POISON = 0xa5,
    REMEMBERED_ACCESSES = 32, // For each block; a race with an older one goes unseen.
};
#define POISONED_BYTES (256 * KIB) // Filling more would make large allocations slow.
#define ARENA_BYTES (4 * GIB)

struct access {
    uintptr_t start, end;
    uint32_t slot;
    uint64_t step;
    bool writes;
};

struct sim_history {
    uint32_t count;
    struct access accesses[REMEMBERED_ACCESSES];
};

/// Addresses that are reserved and never mapped.
static struct arena {
    uintptr_t start, next, end;
    struct arena *older;
} * arenas;

static void *blocks; // A search tree, in which ranges that overlap are equal.

static int compare_ranges(const void *left, const void *right)
{
    const struct sim_block *a = left;
    const struct sim_block *b = right;
    if (a->address < b->address)
        return b->address - a->address >= a->size ? -1 : 0;
    return a->address - b->address >= b->size ? 1 : 0;
}

static uintptr_t reserve_addresses(size_t size)
{
    // The gap keeps an overrun out of the next block.
    size_t span = align_up(size, DEVICE_ALIGNMENT) + PAGE_BYTES;
    if (!arenas || arenas->end - arenas->next < span) {
        size_t bytes = max_u64(span, ARENA_BYTES);
        void *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED)
            return 0;
        struct arena *arena = sim_allocate(sizeof *arena);
        uintptr_t first = (uintptr_t)start;
        *arena = (struct arena){first, first, first + bytes, arenas};
        arenas = arena;
    }
    arenas->next += span;
    return arenas->next - span;
}

bool sim_is_device_address(uintptr_t address)
{
    for (const struct arena *arena = arenas; arena; arena = arena->older) {
        if (address >= arena->start && address < arena->end)
            return true;
    }
    return false;
}

static struct sim_block *insert(enum sim_block_kind kind, uintptr_t address, void *bytes,
                                size_t size)
{
    struct sim_block *block = sim_allocate(sizeof *block);
    *block = (struct sim_block){.address = address, .size = size, .bytes = bytes, .kind = kind};
    struct sim_block **entry = block->address ? tsearch(block, &blocks, compare_ranges) : NULL;
    if (entry && *entry == block)
        return block;
    free(block);
    return NULL;
}

struct sim_block *sim_block_create(enum sim_block_kind kind, size_t size)
{
    void *bytes = NULL;
    bool on_device = kind == SIM_DEVICE_MEMORY;
    if (posix_memalign(&bytes, on_device ? DEVICE_ALIGNMENT : PAGE_BYTES, size) != 0)
        return NULL;
    memset(bytes, POISON, min_u64(size, POISONED_BYTES));
    struct sim_block *block =
        insert(kind, on_device ? reserve_addresses(size) : (uintptr_t)bytes, bytes, size);
    if (!block)
        free(bytes);
    return block;
}

struct sim_block *sim_block_borrow(void *bytes, size_t size, bool same_address)
{
    return sim_block_map(same_address ? (uintptr_t)bytes : reserve_addresses(size), bytes, size);
}

struct sim_block *sim_block_map(uintptr_t address, void *bytes, size_t size)
{
    return insert(SIM_BORROWED_MEMORY, address, bytes, size);
}

void sim_block_destroy(struct sim_block *block)
{
    if (block->running_kernels > 0) {
        sim_violation("lifetime", "%#zx is freed while a kernel uses it", block->address);
        return;
    }
    tdelete(block, &blocks, compare_ranges);
    if (block->kind != SIM_BORROWED_MEMORY)
        free(block->bytes);
    free(block->history);
    free(block);
}

struct sim_block *sim_block_find(uintptr_t address)
{
    struct sim_block **entry =
        tfind(&(struct sim_block){.address = address, .size = 1}, &blocks, compare_ranges);
    return entry ? *entry : NULL;
}

void sim_block_touch(struct sim_block *block, const struct sim_actor *actor, uintptr_t address,
                     size_t size, bool writes)
{
    if (!block->history)
        block->history = sim_allocate(sizeof *block->history);
    struct sim_history *history = block->history;
    struct access now = {address, address + size, actor->slot, actor->step, writes};
    uint32_t kept = 0;
    for (uint32_t i = history->count == REMEMBERED_ACCESSES; i < history->count; i++) {
        struct access old = history->accesses[i];
        bool ordered = sim_actor_follows(actor, old.slot, old.step);
        if (!ordered && (writes || old.writes) && old.start < now.end && now.start < old.end)
            sim_violation("race", "queue %u %s %zu bytes at %#zx, unordered with a %s by queue %u",
                          actor->slot, writes ? "writes" : "reads", size, address,
                          old.writes ? "write" : "read", old.slot);
        bool superseded =
            ordered && (writes || !old.writes) && now.start <= old.start && old.end <= now.end;
        if (!superseded)
            history->accesses[kept++] = old;
    }
    history->accesses[kept] = now;
    history->count = kept + 1;
}

static void *copy_end(const struct sim_actor *actor, uintptr_t address, size_t size, bool writes)
{
    struct sim_block *block = sim_block_find(address);
    if (!block && sim_is_device_address(address)) {
        sim_violation("lifetime", "a copy uses %#zx, which is not allocated", address);
        return NULL;
    }
    if (!block)
        return (void *)address;
    size_t offset = address - block->address;
    if (size > block->size - offset) {
        sim_violation("bounds", "a copy of %zu bytes starts at byte %zu of %zu", size, offset,
                      block->size);
        return NULL;
    }
    sim_block_touch(block, actor, address, size, writes);
    return block->bytes + offset;
}

bool sim_copy(const struct sim_actor *actor, uintptr_t to, uintptr_t from, size_t size)
{
    const void *source = copy_end(actor, from, size, false);
    void *target = copy_end(actor, to, size, true);
    if (!source || !target)
        return false;
    if (from < to + size && to < from + size)
        sim_violation("overlap", "the ends of a copy of %zu bytes overlap", size);
    memmove(target, source, size);
    return true;
}

static uintptr_t row_at(struct sim_rows rows, const size_t extent[3], size_t index)
{
    return rows.address + index % extent[1] * rows.row_pitch + index / extent[1] * rows.slice_pitch;
}

size_t sim_span(struct sim_rows rows, const size_t extent[3])
{
    return row_at(rows, extent, extent[1] * extent[2] - 1) - rows.address + extent[0];
}

bool sim_copy_rows(const struct sim_actor *actor, struct sim_rows to, struct sim_rows from,
                   const size_t extent[3])
{
    for (size_t i = 0; i < extent[1] * extent[2]; i++)
        if (!sim_copy(actor, row_at(to, extent, i), row_at(from, extent, i), extent[0]))
            return false;
    return true;
}

bool sim_fill(const struct sim_actor *actor, uintptr_t to, size_t pitch, size_t count,
              uint32_t value, size_t size)
{
    char *target = copy_end(actor, to, (count - 1) * pitch + size, true);
    for (size_t i = 0; target && i < count; i++)
        memcpy(target + i * pitch, &value, size);
    return target != NULL;
}
