#include "core/arena.h"

#include "base/numbers.h"

#include <sys/mman.h>

// Mapped, so that a stream costs only the pages it has touched and gives them back when it ends.
#define CHUNK_BYTES (128 * KIB)
enum { HEADER_BYTES = CACHE_LINE };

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
            munmap(chunk, chunk->capacity);
            chunk = NULL;
        }
    }
    if (!chunk)
        chunk = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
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
        munmap(chunk, chunk->capacity);
    }
}
