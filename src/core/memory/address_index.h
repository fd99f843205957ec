// Finds the allocation that any pointer points into, at a cost that does not depend on their
// number. There is one index, and its user guards it with a lock.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// An entry of the index, as part of what it stands for.
struct address_range {
    uintptr_t start;
    size_t size;
    struct address_range *same_bucket;
};

/// `size` is not 0, and the range overlaps no other. False without memory.
bool address_index_add(struct address_range *range, const void *start, size_t size);

void address_index_remove(struct address_range *range);

/// The range that holds `pointer`, or NULL.
struct address_range *address_index_find(const void *pointer);
