#include "core/memory/memory.h"

#include "base/clock.h"
#include "core/memory/block.h"
#include "core/stream/stream.h"

#include <inttypes.h>

// How long an allocation that does not fit waits for work to let go of released blocks.
#define RECLAIM_TIMEOUT_NS (30 * NS_PER_S)
#define RECLAIM_INTERVAL_NS (200 * NS_PER_US)
// A host overcommits and never refuses, so a loop that allocates, launches and releases could run
// ahead of its kernels until the process is killed. It waits once this share is pending.
enum { PENDING_SHARE_OF_MEMORY = 4 };

/// Keeps a released block from reuse until a stream has passed `ticket`.
struct hold {
    struct hold *next;
    struct block *block;
    uint64_t ticket;
};

_Alignas(CACHE_LINE) _Atomic uint64_t memory_epoch;
static atomic_size_t held_blocks;

static void free_blocks(struct block *blocks)
{
    if (!blocks)
        return;
    // Nothing says that a lost device is done with its memory.
    for (const struct block *block = blocks; block; block = block->next)
        if (!block->device->inherited && !block->device->lost)
            block->device->platform->free(block->device->native, &block->memory);
    leaf_lock(&memory_lock);
    for (struct block *next = NULL; blocks; blocks = next) {
        next = blocks->next;
        block_recycle(blocks);
    }
    leaf_unlock(&memory_lock);
}

/// Needs the lock.
static void drop_hold(struct block *block, struct block **unwanted)
{
    if (--block->holds > 0)
        return;
    held_blocks--;
    block->device->pool.stats.pending_bytes -= block->memory.size;
    pool_put(&block->device->pool, block, unwanted);
}

/// Needs the lock.
static void drop_passed_holds(struct stream *stream, struct block **unwanted)
{
    struct hold_list *holds = &stream->holds;
    while (holds->first && holds->first->ticket <= stream->progress.passed) {
        struct hold *hold = holds->first;
        struct block *block = hold->block;
        holds->first = hold->next;
        free(hold);
        if (block)
            drop_hold(block, unwanted);
    }
}

void memory_reclaim(void)
{
    if (atomic_load_explicit(&held_blocks, memory_order_relaxed) == 0)
        return;
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next) {
        uint64_t ticket = stream->holds.last_ticket;
        if (ticket > stream->progress.passed && !stream->device->inherited)
            stream_nudge(stream, ticket);
    }
    struct block *unwanted = NULL;
    leaf_lock(&memory_lock);
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next)
        drop_passed_holds(stream, &unwanted);
    leaf_unlock(&memory_lock);
    free_blocks(unwanted);
}

void memory_borrow(const struct location *location)
{
    if (location->block)
        location->block->borrowers++;
}

void memory_give_back(const struct location *location)
{
    struct block *block = location->block;
    if (!block || --block->borrowers > 0 || location_is_current(location))
        return;
    struct block *unwanted = NULL;
    leaf_lock(&memory_lock);
    if (block->held_for_borrowers && block->borrowers == 0) {
        block->held_for_borrowers = false;
        drop_hold(block, &unwanted);
    }
    leaf_unlock(&memory_lock);
    free_blocks(unwanted);
}

void memory_trim(struct device *device, uint64_t keep_bytes, bool as_limit)
{
    memory_reclaim();
    struct block *unwanted = NULL;
    leaf_lock(&memory_lock);
    if (as_limit)
        device->pool.stats.limit_bytes = keep_bytes;
    pool_trim(&device->pool, keep_bytes, &unwanted);
    leaf_unlock(&memory_lock);
    free_blocks(unwanted);
}

void memory_stats(struct device *device, anydsl_pool_stats_t *stats)
{
    memory_reclaim();
    leaf_lock(&memory_lock);
    *stats = device->pool.stats;
    leaf_unlock(&memory_lock);
}

/// Every pool may hold host memory: pinned blocks, or all those of a CPU device.
static void empty_all_pools(void)
{
    for (size_t id = 0; id < COUNT_OF(open_devices); id++)
        if (open_devices[id])
            memory_trim(open_devices[id], 0, false);
}

static void wait_while_much_is_pending(struct device *device)
{
    const uint64_t deadline_ns = deadline_after(RECLAIM_TIMEOUT_NS);
    for (;;) {
        anydsl_pool_stats_t stats;
        memory_stats(device, &stats);
        if (stats.pending_bytes <= device->info->memory_bytes / PENDING_SHARE_OF_MEMORY ||
            clock_ns() > deadline_ns)
            return;
        nanosleep(&(struct timespec){.tv_nsec = RECLAIM_INTERVAL_NS}, NULL);
    }
}

/// Asks the driver, making room if it has none. May settle for a block of exactly `size` bytes.
static anydsl_status_t allocate_from_driver(struct device *device, size_t size,
                                            struct memory *memory)
{
    const struct platform *platform = device->platform;
    const struct memory request = *memory;
    if (held_blocks > 0 && !served_stream() && device->info->memory_bytes > 0)
        wait_while_much_is_pending(device);
    anydsl_status_t status = platform->alloc(device->native, memory);
    const uint64_t deadline_ns = deadline_after(RECLAIM_TIMEOUT_NS);
    while (status == ANYDSL_OUT_OF_MEMORY) {
        anydsl_pool_stats_t stats;
        memory_stats(device, &stats);
        empty_all_pools();
        *memory = request;
        memory->size = size;
        status = platform->alloc(device->native, memory);
        if (status != ANYDSL_OUT_OF_MEMORY || stats.pending_bytes == 0 || served_stream() ||
            size > device->info->memory_bytes || clock_ns() > deadline_ns)
            break;
        nanosleep(&(struct timespec){.tv_nsec = RECLAIM_INTERVAL_NS}, NULL);
    }
    if (status == ANYDSL_OUT_OF_MEMORY)
        return fail(status, "out of memory for %zu bytes: %s", size, error_message());
    return device_result(device, status);
}

/// Needs the lock.
static inline void *hand_out(struct block *block, size_t size)
{
    anydsl_pool_stats_t *stats = &block->device->pool.stats;
    stats->live_bytes += block->memory.size;
    stats->peak_bytes = max_u64(stats->peak_bytes, stats->live_bytes);
    block->size = size;
    uint64_t epoch = atomic_load_explicit(&memory_epoch, memory_order_relaxed) + 1;
    atomic_store_explicit(&memory_epoch, epoch, memory_order_release);
    atomic_store_explicit(&block->birth, epoch, memory_order_release);
    return block->memory.pointer;
}

anydsl_status_t memory_allocate(struct device *device, enum memory_kind kind, size_t size,
                                size_t alignment, void **pointer)
{
    TRY(device_check(device));
    if (size >> POOL_SIZE_BITS)
        return fail(ANYDSL_OUT_OF_MEMORY, "out of memory for %zu bytes", size);
    memory_reclaim();

    struct pool *pool = &device->pool;
    const size_t usual_alignment = kind == MEMORY_DEVICE ? HOST_ALIGNMENT : HOST_PAGE_ALIGNMENT;
    const size_t rounded = pool_round_up(size);
    leaf_lock(&memory_lock);
    bool poolable = alignment <= usual_alignment && rounded <= pool->stats.limit_bytes;
    struct block *block = poolable ? pool_take(pool, kind, rounded) : NULL;
    if (block) {
        pool->stats.hits++;
        *pointer = hand_out(block, size);
    }
    leaf_unlock(&memory_lock);
    if (block)
        return ANYDSL_OK;

    struct memory memory = {
        .kind = kind,
        .size = poolable ? rounded : size,
        .alignment = max_u64(alignment, usual_alignment),
    };
    TRY(allocate_from_driver(device, size, &memory));
    leaf_lock(&memory_lock);
    block = block_create(device, &memory);
    if (block) {
        pool->stats.misses++;
        block->poolable = poolable && memory.size == rounded;
        *pointer = hand_out(block, size);
    }
    leaf_unlock(&memory_lock);
    if (block)
        return ANYDSL_OK;
    device->platform->free(device->native, &memory);
    return fail_memory();
}

/// Whether another library may be using the device's memory on a default queue of its platform.
/// Asking the driver lets a block be used again at once, where a mark would have to be waited for.
static bool has_shared_work(const struct device *device)
{
    const struct platform *platform = device->platform;
    if (!platform->default_queue)
        return false;
    for (const struct stream *stream = busy_streams; stream; stream = stream->busy.next)
        if (stream->device->platform == platform && stream->is_shared && !stream->device->lost &&
            !platform->queue_is_idle(stream->queue))
            return true;
    return false;
}

/// The ticket after which a stream cannot touch a block born in `birth`; 0 if that is so now.
static uint64_t last_possible_use(const struct stream *stream, uint64_t birth, bool shared_work)
{
    uint64_t ticket = stream->submitted;
    if (stream->exposed || (shared_work && stream->is_shared))
        return ticket + 1;
    return stream->progress.passed < ticket && stream->memory_epoch >= birth ? ticket : 0;
}

/// Needs the lock. Pointers hide in structs and buffers, so any busy stream may be using a block.
static bool hold_for_streams(struct block *block, uint64_t birth, bool shared_work,
                             uint32_t *vain_looks)
{
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next) {
        uint64_t ticket = last_possible_use(stream, birth, shared_work);
        if (ticket == 0) {
            ++*vain_looks;
            continue;
        }
        struct hold *hold = malloc(sizeof *hold);
        if (!hold)
            return false;
        *hold = (struct hold){.block = block, .ticket = ticket};
        struct hold_list *holds = &stream->holds;
        *(holds->first ? &holds->last->next : &holds->first) = hold;
        holds->last = hold;
        holds->last_ticket = max_u64(holds->last_ticket, ticket);
        block->holds++;
    }
    return true;
}

/// Needs the lock.
static void cancel_holds(struct block *block)
{
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next)
        if (stream->holds.first && stream->holds.last->block == block)
            stream->holds.last->block = NULL;
    block->holds = 0;
}

/// Needs the lock.
static anydsl_status_t release(struct device *device, void *pointer, bool shared_work,
                               struct block **unwanted, uint32_t *vain_looks)
{
    struct block *block = block_find(pointer);
    if (!block)
        return fail(ANYDSL_INVALID_HANDLE,
                    "pointer %p was already released, or not allocated by the runtime", pointer);
    if (block->birth == 0)
        return fail(ANYDSL_INVALID_HANDLE, "pointer %p was already released", pointer);
    if (block->memory.pointer != pointer)
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p is inside the allocation at %p", pointer,
                    block->memory.pointer);
    if (block->device != device)
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p belongs to device %d", pointer,
                    block->device->id);

    // A command takes its ticket before it checks `birth`, so one side always sees the other.
    uint64_t birth = atomic_exchange(&block->birth, 0);
    if (!hold_for_streams(block, birth, shared_work, vain_looks)) {
        cancel_holds(block);
        block->birth = birth;
        return fail_memory();
    }
    if (block->spoil)
        spoiled_forget(block);
    device->pool.stats.live_bytes -= block->memory.size;
    block->held_for_borrowers = block->borrowers > 0;
    block->holds += block->held_for_borrowers;
    if (block->holds == 0) {
        pool_put(&device->pool, block, unwanted);
    } else {
        held_blocks++;
        device->pool.stats.pending_bytes += block->memory.size;
    }
    return ANYDSL_OK;
}

anydsl_status_t memory_release(struct device *device, void *pointer)
{
    struct block *unwanted = NULL;
    uint32_t vain_looks = 0;
    const bool shared_work = has_shared_work(device);
    leaf_lock(&memory_lock);
    anydsl_status_t status = release(device, pointer, shared_work, &unwanted, &vain_looks);
    leaf_unlock(&memory_lock);
    free_blocks(unwanted);
    if (status != ANYDSL_OK)
        return status;
    memory_reclaim();
    if (vain_looks > 0)
        busy_note_vain_looks(vain_looks);
    return ANYDSL_OK;
}

void memory_release_unused(struct device *device, void *pointer)
{
    struct block *unwanted = NULL;
    leaf_lock(&memory_lock);
    struct block *block = block_find(pointer);
    block->birth = 0;
    device->pool.stats.live_bytes -= block->memory.size;
    pool_put(&device->pool, block, &unwanted);
    leaf_unlock(&memory_lock);
    free_blocks(unwanted);
}
