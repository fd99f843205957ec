// The shape of a `struct copy`, and making one in host memory.
#pragma once

#include "platforms/platform.h"

static inline char *region_address(const struct region *region)
{
    return (char *)region->base + region->offset;
}

static inline bool copy_is_fill(const struct copy *copy)
{
    return copy->pattern_size > 0;
}

static inline bool copy_is_one_row(const struct copy *copy)
{
    return copy->extent[1] == 1 && copy->extent[2] == 1;
}

/// How many bytes it writes.
static inline size_t copy_bytes(const struct copy *copy)
{
    return copy->extent[0] * copy->extent[1] * copy->extent[2];
}

/// From the first byte of one of its ends to past the last.
static inline size_t copy_span(const struct copy *copy, const struct region *end)
{
    return (copy->extent[2] - 1) * end->slice_pitch + (copy->extent[1] - 1) * end->row_pitch +
           copy->extent[0];
}

/// Joins rows and slices that follow each other evenly at both ends, and zeroes unused pitches.
void copy_simplify(struct copy *copy);

/// Cuts a copy into parts with at most the extent `limit`, in the order of their addresses.
size_t copy_part_count(const struct copy *copy, const size_t limit[3]);
struct copy copy_part(const struct copy *copy, const size_t limit[3], size_t index);

/// Whether each end's slices are a whole number of rows apart, as drivers want.
bool copy_has_whole_rows(const struct copy *copy);

/// Whether the ends share a byte.
bool copy_overlaps(const struct copy *copy);

/// The size of the shortest pattern that gives the same fill.
uint32_t fill_period(const struct copy *fill);

/// Makes the copy between these addresses, or the fill at `to`. A single row may overlap itself.
void copy_on_host(const struct copy *copy, char *to, const char *from);
