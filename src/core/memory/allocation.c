#include "core/memory/allocation.h"

#include "base/environment.h"
#include "core/memory/address_index.h"
#include "os/library.h"

#include <string.h>
#include <utlist.h>

#define DEFAULT_POOL_LIMIT GIB
enum {
    DEFAULT_SHARE_OF_MEMORY = 4,
    SMALLEST_CLASS = 64,
    CLASS_STEP_BITS = 3, // Eight sizes to each doubling, which wastes an eighth at most.
    CLASS_COUNT = (ALLOCATION_SIZE_BITS + 1) << CLASS_STEP_BITS,
};

struct allocation {
    struct address_range range;
    struct memory memory;
    struct device *device;
    size_t size;                // What the user asked for.
    _Atomic uint64_t epoch;     // In which it was handed out; 0 once released.
    uint32_t references;        // That keep it pending.
    atomic_uint borrowers;      // Threads that are copying from or to it.
    bool is_kept_for_borrowers; // They count as one of `references`.
    bool is_poolable;
    struct spoil *spoil;
    struct allocation *prev, *next;   // Among those cached in its class, or the unwanted.
    struct allocation *older, *newer; // Among all that its pool has cached.
};

/// Allocations are cached whole, since a pointer may be a handle.
struct pool {
    anydsl_pool_stats_t stats;
    struct allocation *by_age; // Oldest first.
    struct allocation *by_class[MEMORY_KIND_COUNT][CLASS_COUNT];
};

struct leaf_lock memory_lock;
_Alignas(CACHE_LINE) _Atomic uint64_t memory_epoch;
atomic_size_t pending_allocations;
static struct allocation *free_records;

// ---- The pool. The static functions need the lock. ----------------------------------------------

static size_t round_to_class(size_t size)
{
    const uint64_t step = (UINT64_C(1) << floor_log2(size)) >> CLASS_STEP_BITS;
    return align_up(size, max_u64(step, SMALLEST_CLASS));
}

static struct allocation **class_of(struct pool *pool, const struct memory *memory)
{
    const unsigned bits = floor_log2(memory->size);
    const size_t step = (memory->size >> (bits - CLASS_STEP_BITS)) & ((1U << CLASS_STEP_BITS) - 1);
    return &pool->by_class[memory->kind][(bits << CLASS_STEP_BITS) + step];
}

static void uncache(struct pool *pool, struct allocation *allocation)
{
    struct allocation **list = class_of(pool, &allocation->memory);
    DL_DELETE(*list, allocation);
    DL_DELETE2(pool->by_age, allocation, older, newer);
    pool->stats.cached_bytes -= allocation->memory.size;
}

static void discard(struct allocation *allocation, struct allocation **unwanted)
{
    address_index_remove(&allocation->range);
    LL_PREPEND(*unwanted, allocation);
}

static void evict(struct pool *pool, uint64_t keep_bytes, struct allocation **unwanted)
{
    while (pool->by_age && pool->stats.cached_bytes > keep_bytes) {
        struct allocation *oldest = pool->by_age;
        uncache(pool, oldest);
        discard(oldest, unwanted);
    }
}

static void cache(struct allocation *allocation, struct allocation **unwanted)
{
    struct pool *pool = allocation->device->pool;
    if (!allocation->is_poolable || allocation->memory.size > pool->stats.limit_bytes) {
        discard(allocation, unwanted);
        return;
    }
    // The newest is reused first, since it is the likeliest to be in the processor's cache.
    struct allocation **list = class_of(pool, &allocation->memory);
    DL_PREPEND(*list, allocation);
    DL_APPEND2(pool->by_age, allocation, older, newer);
    pool->stats.cached_bytes += allocation->memory.size;
    evict(pool, pool->stats.limit_bytes, unwanted);
}

/// Such tools find a use after release only if the memory is really freed.
static bool under_memory_checker(void)
{
    const char *preloaded = environment_string("LD_PRELOAD");
    return os_library_symbol(NULL, "__asan_init") ||
           (preloaded && strstr(preloaded, "vgpreload_memcheck"));
}

struct pool *pool_create(uint64_t memory_bytes)
{
    const uint64_t limit = min_u64(DEFAULT_POOL_LIMIT, memory_bytes / DEFAULT_SHARE_OF_MEMORY);
    struct pool *pool = calloc(1, sizeof *pool);
    if (pool)
        pool->stats.limit_bytes =
            environment_size("ANYDSL_POOL_LIMIT", under_memory_checker() ? 0 : limit);
    return pool;
}

void pool_trim(struct pool *pool, uint64_t keep_bytes, bool as_limit)
{
    struct allocation *unwanted = NULL;
    leaf_lock(&memory_lock);
    if (as_limit)
        pool->stats.limit_bytes = keep_bytes;
    evict(pool, keep_bytes, &unwanted);
    leaf_unlock(&memory_lock);
    allocation_free_all(unwanted);
}

anydsl_pool_stats_t pool_stats(const struct pool *pool)
{
    leaf_lock(&memory_lock);
    const anydsl_pool_stats_t stats = pool->stats;
    leaf_unlock(&memory_lock);
    return stats;
}

// ---- Handing out --------------------------------------------------------------------------------

static size_t usual_alignment(enum memory_kind kind)
{
    return kind == MEMORY_DEVICE ? HOST_ALIGNMENT : HOST_PAGE_ALIGNMENT;
}

uint64_t memory_begin_epoch(void)
{
    leaf_lock(&memory_lock);
    const uint64_t epoch = ++memory_epoch;
    leaf_unlock(&memory_lock);
    return epoch;
}

/// Needs the lock.
static inline void *hand_out(struct allocation *allocation, size_t size)
{
    anydsl_pool_stats_t *stats = &allocation->device->pool->stats;
    stats->live_bytes += allocation->memory.size;
    stats->peak_bytes = max_u64(stats->peak_bytes, stats->live_bytes);
    allocation->size = size;
    // The lock orders the writers, and whoever gets the pointer does so after these stores.
    const uint64_t epoch = atomic_load_explicit(&memory_epoch, memory_order_relaxed) + 1;
    atomic_store_explicit(&memory_epoch, epoch, memory_order_release);
    atomic_store_explicit(&allocation->epoch, epoch, memory_order_release);
    return allocation->memory.pointer;
}

void *allocation_reuse(const struct device *device, enum memory_kind kind, size_t size,
                       size_t alignment, struct memory *request)
{
    struct pool *pool = device->pool;
    *request = (struct memory){.kind = kind,
                               .size = round_to_class(size),
                               .alignment = max_u64(alignment, usual_alignment(kind))};
    void *pointer = NULL;
    leaf_lock(&memory_lock);
    struct allocation *cached = *class_of(pool, request);
    if (alignment > usual_alignment(kind) || request->size > pool->stats.limit_bytes) {
        request->size = size;
    } else if (cached) {
        uncache(pool, cached);
        pool->stats.hits++;
        pointer = hand_out(cached, size);
    }
    leaf_unlock(&memory_lock);
    return pointer;
}

bool allocation_add(struct device *device, const struct memory *memory, size_t size)
{
    leaf_lock(&memory_lock);
    if (!free_records)
        free_records = calloc(1, sizeof *free_records);
    struct allocation *allocation = free_records;
    const size_t span = memory->opaque ? 1 : memory->size + memory->has_end;
    const bool is_added =
        allocation && address_index_add(&allocation->range, memory->pointer, span);
    if (is_added) {
        free_records = allocation->next;
        allocation->memory = *memory;
        allocation->device = device;
        allocation->is_poolable = memory->alignment == usual_alignment(memory->kind) &&
                                  memory->size == round_to_class(size);
        device->pool->stats.misses++;
        hand_out(allocation, size);
    }
    leaf_unlock(&memory_lock);
    return is_added;
}

// ---- Finding ------------------------------------------------------------------------------------

/// Needs the lock.
static struct allocation *find(const void *pointer)
{
    _Static_assert(offsetof(struct allocation, range) == 0, "the cast needs it");
    return (struct allocation *)address_index_find(pointer);
}

struct allocation *allocation_find_live(const void *pointer, size_t *size)
{
    struct allocation *allocation = find(pointer);
    if (!allocation || allocation->epoch == 0)
        return NULL;
    *size = allocation->size;
    return allocation;
}

struct spoil **allocation_spoil(struct allocation *allocation)
{
    return &allocation->spoil;
}

size_t allocation_size(const struct memory *memory)
{
    const char *record = (const char *)memory - offsetof(struct allocation, memory);
    return ((const struct allocation *)record)->size;
}

anydsl_status_t location_find(const void *pointer, struct location *location)
{
    *location = (struct location){.pointer = pointer};
    leaf_lock(&memory_lock);
    struct allocation *allocation = find(pointer);
    location->allocation = allocation;
    location->epoch_source = allocation ? &allocation->epoch : &memory_epoch;
    location->epoch = *location->epoch_source;
    if (allocation) {
        location->device = allocation->device;
        location->memory = &allocation->memory;
        location->offset = (uintptr_t)pointer - (uintptr_t)allocation->memory.pointer;
        location->size = allocation->size;
        location->kind = allocation->memory.kind;
        location->copy_as_host = allocation->memory.copy_as_host;
    }
    leaf_unlock(&memory_lock);
    if (allocation && location->epoch == 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p was released", pointer);
    if (allocation && location->device->inherited)
        return fail(ANYDSL_NO_DEVICE, "pointer %p was allocated on device %d before fork", pointer,
                    location->device->id);
    return ANYDSL_OK;
}

// ---- Releasing ----------------------------------------------------------------------------------

void allocation_retain(struct allocation *allocation)
{
    if (allocation->references++ == 0) {
        pending_allocations++;
        allocation->device->pool->stats.pending_bytes += allocation->memory.size;
    }
}

void allocation_drop(struct allocation *allocation, struct allocation **unwanted)
{
    if (--allocation->references == 0) {
        pending_allocations--;
        allocation->device->pool->stats.pending_bytes -= allocation->memory.size;
        cache(allocation, unwanted);
    }
}

void allocation_free_all(struct allocation *unwanted)
{
    for (struct allocation *next = NULL; unwanted; unwanted = next) {
        next = unwanted->next;
        const struct device *device = unwanted->device;
        // Nothing says that a lost device is done with its memory.
        if (!device->inherited && !device->lost)
            device->platform->free(device->native, &unwanted->memory);
        leaf_lock(&memory_lock);
        LL_PREPEND(free_records, unwanted);
        leaf_unlock(&memory_lock);
    }
}

/// Needs the lock.
static anydsl_status_t release(const struct device *device, void *pointer, release_hook hook,
                               void *context, struct allocation **unwanted)
{
    struct allocation *allocation = find(pointer);
    if (!allocation)
        return fail(ANYDSL_INVALID_HANDLE,
                    "pointer %p was already released, or not allocated by the runtime", pointer);
    if (allocation->epoch == 0)
        return fail(ANYDSL_INVALID_HANDLE, "pointer %p was already released", pointer);
    if (allocation->memory.pointer != pointer)
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p is inside the allocation at %p", pointer,
                    allocation->memory.pointer);
    if (allocation->device != device)
        return fail(ANYDSL_INVALID_ARGUMENT, "pointer %p belongs to device %d", pointer,
                    allocation->device->id);

    // A command takes its ticket before it checks `epoch`, so one side always sees the other.
    const uint64_t epoch = atomic_exchange(&allocation->epoch, 0);
    if (!hook(allocation, epoch, context)) {
        allocation->epoch = epoch;
        return fail_memory();
    }
    device->pool->stats.live_bytes -= allocation->memory.size;
    allocation->is_kept_for_borrowers = allocation->borrowers > 0;
    if (allocation->is_kept_for_borrowers)
        allocation_retain(allocation);
    if (allocation->references == 0)
        cache(allocation, unwanted);
    return ANYDSL_OK;
}

anydsl_status_t allocation_release(const struct device *device, void *pointer, release_hook hook,
                                   void *context)
{
    struct allocation *unwanted = NULL;
    leaf_lock(&memory_lock);
    const anydsl_status_t status = release(device, pointer, hook, context, &unwanted);
    leaf_unlock(&memory_lock);
    allocation_free_all(unwanted);
    return status;
}

void location_borrow(const struct location *location)
{
    if (location->allocation)
        location->allocation->borrowers++;
}

void location_give_back(const struct location *location)
{
    struct allocation *allocation = location->allocation;
    if (!allocation || --allocation->borrowers > 0 || location_is_current(location))
        return;
    struct allocation *unwanted = NULL;
    leaf_lock(&memory_lock);
    if (allocation->is_kept_for_borrowers && allocation->borrowers == 0) {
        allocation->is_kept_for_borrowers = false;
        allocation_drop(allocation, &unwanted);
    }
    leaf_unlock(&memory_lock);
    allocation_free_all(unwanted);
}
