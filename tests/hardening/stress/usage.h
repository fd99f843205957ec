// What the process holds.
#pragma once

struct usage {
    long heap_kib; // Allocated and not freed, by the allocator's own count.
    long resident_kib, mappings, descriptors, threads;
};

struct usage usage_now(void);

/// Spawned functions' threads stay for a second, and a destroyed stream's for a moment. Waits until
/// none of the first kind is left and there are at most `threads`, or for half a minute.
struct usage usage_at_rest(long threads);
