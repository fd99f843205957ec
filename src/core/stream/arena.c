#include "core/stream/arena.h"

#include "base/numbers.h"

#include <sys/mman.h>

// Mapped, so that a stream costs only the pages it has touched and gives them back when it ends.
#define CHUNK_BYTES (128 * KIB)
enum { HEADER_BYTES = CACHE_LINE };

// LeakSanitizer looks into no mapping unless told. It would report what only a queued command
// points to, such as a callback's data, in a program that exits with work in flight.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): its names.
extern void __lsan_register_root_region(const void *, size_t) __attribute__((weak));
extern void __lsan_unregister_root_region(const void *, size_t) __attribute__((weak));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static struct arena_chunk *map_chunk(size_t capacity)
{
    void *chunk = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        return NULL;
    if (__lsan_register_root_region)
        __lsan_register_root_region(chunk, capacity);
    return chunk;
}

static void unmap_chunk(struct arena_chunk *chunk)
{
    if (__lsan_unregister_root_region)
        __lsan_unregister_root_region(chunk, chunk->capacity);
    munmap(chunk, chunk->capacity);
}

static struct arena_chunk *take_oldest(struct arena *arena)
{
    struct arena_chunk *chunk = arena->oldest;
    arena->oldest = chunk->newer;
    if (!arena->oldest)
        *arena = (struct arena){0};
    return chunk;
}

void *arena_take_from_next_chunk(struct arena *arena, size_t size, uint64_t ticket,
                                 uint64_t reusable)
{
    size_t capacity = align_up(HEADER_BYTES + size, CHUNK_BYTES);
    struct arena_chunk *chunk = NULL;
    if (arena->oldest && arena->oldest->last_ticket <= reusable) {
        chunk = take_oldest(arena);
        if (chunk->capacity != capacity) {
            unmap_chunk(chunk);
            chunk = NULL;
        }
    }
    if (!chunk)
        chunk = map_chunk(capacity);
    if (!chunk)
        return NULL;

    *chunk = (struct arena_chunk){.capacity = capacity};
    *(arena->newest ? &arena->newest->newer : &arena->oldest) = chunk;
    arena->newest = chunk;
    arena->next = (char *)chunk + HEADER_BYTES;
    arena->end = (char *)chunk + capacity;
    return arena_take(arena, size, ticket);
}

void arena_free(struct arena *arena)
{
    while (arena->oldest) {
        struct arena_chunk *chunk = take_oldest(arena);
        unmap_chunk(chunk);
    }
}
