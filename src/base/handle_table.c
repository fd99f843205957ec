#include "base/handle_table.h"

#include "base/error.h"

#include <stdlib.h>

// A table with a small limit is allocated whole, so that it skips few of its few numbers.
enum { FIRST_CAPACITY = 64, SMALL_LIMIT = 4096 };

/// Handles that differ in their low bits still do with one bit more, so none collide.
static anydsl_status_t grow(struct handle_table *table, size_t capacity)
{
    struct handle_array *old = table->array;
    struct handle_array *array = calloc(1, sizeof *array + capacity * sizeof *array->entries);
    if (!array)
        return fail_memory();
    array->outgrown = old;
    array->index_mask = capacity - 1;
    for (size_t i = 0; old && i <= old->index_mask; i++)
        if (old->entries[i].object)
            array->entries[old->entries[i].low_bits & array->index_mask] = old->entries[i];
    table->array = array;
    return ANYDSL_OK;
}

/// Keeps half the entries free, up to the limit, so that on average at most one number is skipped.
static anydsl_status_t make_room(struct handle_table *table)
{
    const struct handle_array *array = table->array;
    if (!array)
        return grow(table, table->limit <= SMALL_LIMIT ? table->limit : FIRST_CAPACITY);
    const size_t capacity = array->index_mask + 1;
    if (table->live < capacity / 2)
        return ANYDSL_OK;
    if (table->live == table->limit)
        return fail(ANYDSL_OUT_OF_MEMORY, "at most %u %s can exist at once", table->limit,
                    table->what);
    return capacity < table->limit ? grow(table, 2 * capacity) : ANYDSL_OK;
}

anydsl_status_t handle_add(struct handle_table *table, void *object, uint32_t part,
                           uint64_t *handle)
{
    TRY(make_room(table));
    struct handle_array *array = table->array;
    uint64_t number = table->first + table->next;
    for (;; number++) {
        if (number > table->last) {
            number = table->first;
            table->has_wrapped = true;
        }
        if (!array->entries[number & array->index_mask].object)
            break;
    }
    atomic_store_explicit(&table->next, number + 1 - table->first, memory_order_release);
    struct handle_entry *entry = &array->entries[number & array->index_mask];
    entry->part = part;
    entry->low_bits = (uint32_t)number;
    atomic_store_explicit(&entry->object, object, memory_order_release);
    table->live++;
    *handle = number;
    return ANYDSL_OK;
}

bool handle_was_issued(const struct handle_table *table, uint64_t handle)
{
    return handle >= table->first && handle <= table->last &&
           (handle - table->first < table->next || table->has_wrapped);
}
