// The table behind every handle and id: events, streams, sequences, threads, graphs and tasks.
//
// Handles count up from `first` to `last` and then start again, so a destroyed one stays invalid
// for a whole round. A handle's low bits are the index of its entry, and the bits above are that
// entry's generation. Numbers whose entry is in use are skipped.
//
// The table has no lock of its own. Its user guards it with a leaf lock, which also keeps it whole
// across `fork`. Only `handle_peek` and `handle_was_issued` may be called without that lock.
#pragma once

#include <anydsl_runtime.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct handle_entry {
    _Atomic(void *) object; // NULL in a free entry.
    uint32_t part;          // For the user: which part of `object` the handle names.
    uint32_t low_bits;      // Of the handle.
};

struct handle_array {
    struct handle_array *outgrown; // Never freed, since `handle_peek` may still be reading it.
    uint64_t index_mask;
    struct handle_entry entries[];
};

/// The user sets the first four fields and zeroes the rest.
struct handle_table {
    const char *what;     // Such as "events", for the message at the limit.
    uint32_t limit;       // Of live handles. A power of two, and fewer than there are handles.
    uint64_t first, last; // The range of handles.

    uint32_t live;
    _Atomic(struct handle_array *) array;
    _Atomic uint64_t next; // Counted from `first`.
    atomic_bool has_wrapped;
};

/// Makes a handle for `part` of `object`, which is not NULL. Writes `handle` only on success.
anydsl_status_t handle_add(struct handle_table *table, void *object, uint32_t part,
                           uint64_t *handle);

/// `handle` is live.
static inline void handle_remove(struct handle_table *table, uint64_t handle)
{
    struct handle_array *array = table->array;
    atomic_store_explicit(&array->entries[handle & array->index_mask].object, NULL,
                          memory_order_release);
    table->live--;
}

/// Tells a destroyed handle from a made-up one. A number that was skipped counts as issued.
bool handle_was_issued(const struct handle_table *table, uint64_t handle);

/// The entry of a live handle, valid until the next `handle_add`, or else NULL. For tables whose
/// handles differ only in their low 32 bits.
static inline const struct handle_entry *handle_find(const struct handle_table *table,
                                                     uint64_t handle)
{
    const struct handle_array *array = table->array;
    if (!array || (handle ^ table->first) > UINT32_MAX)
        return NULL;
    const struct handle_entry *entry = &array->entries[handle & array->index_mask];
    return entry->low_bits == (uint32_t)handle && entry->object ? entry : NULL;
}

/// The lookup without a lock, for objects that are never freed and that store their own handle.
/// Gives the object of a live handle. For any other number it gives NULL or some other object, so
/// the caller compares the handles.
static inline void *handle_peek(const struct handle_table *table, uint64_t handle)
{
    const struct handle_array *array = table->array;
    return array ? array->entries[handle & array->index_mask].object : NULL;
}
