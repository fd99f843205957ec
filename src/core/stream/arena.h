// Storage for a stream's commands, handed out and recycled in ticket order.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ARENA_ALIGNMENT = 16 };

struct arena_chunk {
    struct arena_chunk *newer;
    size_t capacity;
    uint64_t last_ticket;
};

/// Starts zeroed. Grows to the most that was ever in use at once.
struct arena {
    struct arena_chunk *oldest, *newest;
    char *next, *end; // The free part of `newest`.
};

/// `size` bytes for the command with `ticket`, or NULL if the newest chunk has no room for them.
/// `size` is a positive multiple of `ARENA_ALIGNMENT`, to which the result is aligned.
static inline void *arena_take(struct arena *arena, size_t size, uint64_t ticket)
{
    char *start = arena->next;
    if (size > (uintptr_t)arena->end - (uintptr_t)start)
        return NULL;
    arena->next = start + size;
    arena->newest->last_ticket = ticket;
    if (!start)
        __builtin_unreachable(); // An empty arena has no room. This saves callers a second test.
    return start;
}

/// As `arena_take`, from a fresh chunk or one whose tickets are all at most `reusable`. NULL
/// without memory.
void *arena_take_from_next_chunk(struct arena *arena, size_t size, uint64_t ticket,
                                 uint64_t reusable);

/// Gives back what was taken last.
static inline void arena_undo(struct arena *arena, void *start)
{
    arena->next = start;
}

void arena_free(struct arena *arena);
