#include "core/memory/pool.h"

#include "base/environment.h"
#include "core/memory/block.h"

#include <dlfcn.h>
#include <string.h>
#include <utlist.h>

#define SMALLEST_BLOCK 64
#define DEFAULT_LIMIT GIB
enum { DEFAULT_SHARE_OF_MEMORY = 4 };

/// Such tools find a use after release only if the block is really freed.
static bool under_memory_checker(void)
{
    const char *preloaded = environment_string("LD_PRELOAD");
    return dlsym(RTLD_DEFAULT, "__asan_init") ||
           (preloaded && strstr(preloaded, "vgpreload_memcheck"));
}

void pool_init(struct pool *pool, uint64_t memory_bytes)
{
    uint64_t limit = min_u64(DEFAULT_LIMIT, memory_bytes / DEFAULT_SHARE_OF_MEMORY);
    pool->stats.limit_bytes =
        environment_size("ANYDSL_POOL_LIMIT", under_memory_checker() ? 0 : limit);
}

size_t pool_round_up(size_t size)
{
    uint64_t step = (UINT64_C(1) << floor_log2(size)) >> POOL_CLASS_STEP_BITS;
    return align_up(size, max_u64(step, SMALLEST_BLOCK));
}

static struct block **class_list(struct pool *pool, enum memory_kind kind, size_t size)
{
    unsigned bits = floor_log2(size);
    size_t step = (size >> (bits - POOL_CLASS_STEP_BITS)) & ((1U << POOL_CLASS_STEP_BITS) - 1);
    return &pool->by_class[kind][(bits << POOL_CLASS_STEP_BITS) + step];
}

static void remove_block(struct pool *pool, struct block *block)
{
    struct block **list = class_list(pool, block->memory.kind, block->memory.size);
    DL_DELETE(*list, block);
    DL_DELETE2(pool->by_age, block, older, newer);
    pool->stats.cached_bytes -= block->memory.size;
}

struct block *pool_take(struct pool *pool, enum memory_kind kind, size_t size)
{
    struct block *block = *class_list(pool, kind, size);
    if (block)
        remove_block(pool, block);
    return block;
}

static void discard(struct block *block, struct block **unwanted)
{
    block_unindex(block);
    LL_PREPEND(*unwanted, block);
}

void pool_put(struct pool *pool, struct block *block, struct block **unwanted)
{
    if (!block->poolable || block->memory.size > pool->stats.limit_bytes) {
        discard(block, unwanted);
        return;
    }
    // The newest is reused first, since it is the likeliest to be in a cache.
    struct block **list = class_list(pool, block->memory.kind, block->memory.size);
    DL_PREPEND(*list, block);
    DL_APPEND2(pool->by_age, block, older, newer);
    pool->stats.cached_bytes += block->memory.size;
    pool_trim(pool, pool->stats.limit_bytes, unwanted);
}

void pool_trim(struct pool *pool, uint64_t keep_bytes, struct block **unwanted)
{
    while (pool->by_age && pool->stats.cached_bytes > keep_bytes) {
        struct block *block = pool->by_age;
        remove_block(pool, block);
        discard(block, unwanted);
    }
}
