#include "core/stream/arena.h"

#include "base/numbers.h"
#include "os/memory.h"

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
            os_pages_unmap(chunk, chunk->capacity);
            chunk = NULL;
        }
    }
    if (!chunk)
        chunk = os_pages_map(capacity);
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
        os_pages_unmap(chunk, chunk->capacity);
    }
}
