#include "platforms/copy.h"

#include "base/numbers.h"
#include "os/processor.h"

#include <string.h>

// A fill repeats a block that stays in the first-level cache.
#define FILL_BLOCK_BYTES (16 * KIB)

// ---- Shapes -------------------------------------------------------------------------------------

/// Makes each slice, which is one row, a row.
static void turn_slices_into_rows(struct copy *copy)
{
    copy->extent[1] = copy->extent[2];
    copy->extent[2] = 1;
    copy->from.row_pitch = copy->from.slice_pitch;
    copy->to.row_pitch = copy->to.slice_pitch;
}

void copy_simplify(struct copy *copy)
{
    size_t *extent = copy->extent;
    struct region *from = &copy->from;
    struct region *to = &copy->to;
    if (copy_is_one_row(copy)) {
        from->row_pitch = to->row_pitch = from->slice_pitch = to->slice_pitch = 0;
        return;
    }
    if (extent[1] == 1)
        turn_slices_into_rows(copy);
    if (from->slice_pitch == extent[1] * from->row_pitch &&
        to->slice_pitch == extent[1] * to->row_pitch) {
        extent[1] *= extent[2];
        extent[2] = 1;
    }
    if (from->row_pitch == extent[0] && to->row_pitch == extent[0]) {
        extent[0] *= extent[1];
        turn_slices_into_rows(copy);
    }
    if (extent[1] == 1)
        from->row_pitch = to->row_pitch = 0;
    if (extent[2] == 1)
        from->slice_pitch = to->slice_pitch = 0;
}

static size_t count_parts(size_t extent, size_t limit)
{
    return (extent + limit - 1) / limit;
}

size_t copy_part_count(const struct copy *copy, const size_t limit[3])
{
    return count_parts(copy->extent[0], limit[0]) * count_parts(copy->extent[1], limit[1]) *
           count_parts(copy->extent[2], limit[2]);
}

struct copy copy_part(const struct copy *copy, const size_t limit[3], size_t index)
{
    struct copy part = *copy;
    size_t first[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t count = count_parts(copy->extent[axis], limit[axis]);
        first[axis] = index % count * limit[axis];
        part.extent[axis] = min_u64(limit[axis], copy->extent[axis] - first[axis]);
        index /= count;
    }
    part.from.offset +=
        first[0] + first[1] * part.from.row_pitch + first[2] * part.from.slice_pitch;
    part.to.offset += first[0] + first[1] * part.to.row_pitch + first[2] * part.to.slice_pitch;
    return part;
}

bool copy_has_whole_rows(const struct copy *copy)
{
    return copy->extent[2] == 1 || (copy->from.slice_pitch % copy->from.row_pitch == 0 &&
                                    copy->to.slice_pitch % copy->to.row_pitch == 0);
}

// ---- Overlap ------------------------------------------------------------------------------------

/// For two series of runs of `length` bytes, one at each `pitch`, which start `distance` apart.
static bool fits_in_gaps(size_t distance, size_t length, size_t pitch)
{
    return pitch > 0 && distance % pitch >= length && distance % pitch + length <= pitch;
}

/// Spares a look at each row where the ends have the same pitches, as columns of one array do.
static bool lies_in_gaps(const struct copy *copy)
{
    const struct region *end = &copy->to;
    if (copy->from.row_pitch != end->row_pitch || copy->from.slice_pitch != end->slice_pitch)
        return false;
    const uintptr_t from = (uintptr_t)region_address(&copy->from);
    const uintptr_t to = (uintptr_t)region_address(end);
    const size_t distance = from < to ? to - from : from - to;
    const size_t slice_span = (copy->extent[1] - 1) * end->row_pitch + copy->extent[0];
    return (copy_has_whole_rows(copy) && fits_in_gaps(distance, copy->extent[0], end->row_pitch)) ||
           fits_in_gaps(distance, slice_span, end->slice_pitch);
}

/// Goes through the rows of one end.
struct row_cursor {
    const struct region *end;
    size_t row, slice;
};

static uintptr_t row_address(const struct row_cursor *at)
{
    return (uintptr_t)region_address(at->end) + at->row * at->end->row_pitch +
           at->slice * at->end->slice_pitch;
}

static bool is_opaque(const struct region *region)
{
    return region->memory && region->memory->opaque;
}

bool copy_overlaps(const struct copy *copy)
{
    if (copy_is_fill(copy) ||
        ((is_opaque(&copy->from) || is_opaque(&copy->to)) && copy->from.base != copy->to.base))
        return false;
    struct row_cursor from = {.end = &copy->from};
    struct row_cursor to = {.end = &copy->to};
    if (row_address(&from) + copy_span(copy, from.end) <= row_address(&to) ||
        row_address(&to) + copy_span(copy, to.end) <= row_address(&from) || lies_in_gaps(copy))
        return false;
    // The rows of each end rise, so a row that lies before the other end's next one meets none.
    for (;;) {
        struct row_cursor *lower = row_address(&from) < row_address(&to) ? &from : &to;
        if (row_address(lower) + copy->extent[0] > row_address(lower == &to ? &from : &to))
            return true;
        if (++lower->row < copy->extent[1])
            continue;
        lower->row = 0;
        if (++lower->slice == copy->extent[2])
            return false;
    }
}

// ---- On the host --------------------------------------------------------------------------------

uint32_t fill_period(const struct copy *fill)
{
    uint32_t period = fill->pattern_size;
    while (period > 1 && memcmp(fill->pattern, fill->pattern + period / 2, period / 2) == 0)
        period /= 2;
    return period;
}

static void fill_on_host(const struct copy *fill, char *to)
{
    const size_t size = fill->extent[0];
    const uint32_t period = fill_period(fill);
    if (period == 1) {
        memset(to, fill->pattern[0], size);
        return;
    }
    // Up to an aligned address. That is whole periods, since `to` is aligned to one.
    size_t done = min_u64(size, sizeof fill->pattern - (uintptr_t)to % sizeof fill->pattern);
    memcpy(to, fill->pattern, done);
    if (period <= sizeof(uint64_t))
        done += processor_fill_words(to + done, size - done, fill->pattern);
    while (done < size) {
        const size_t step = min_u64(min_u64(done, FILL_BLOCK_BYTES), size - done);
        memcpy(to + done, to, step);
        done += step;
    }
}

/// With a constant `width`, a row takes no call.
__attribute__((always_inline)) static inline void copy_rows(const struct copy *copy, char *to,
                                                            const char *from, size_t width)
{
    const size_t rows = copy->extent[1];
    const size_t to_pitch = copy->to.row_pitch;
    const size_t from_pitch = copy->from.row_pitch;
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_pitch, from + row * from_pitch, width);
}

static void copy_slices(const struct copy *copy, char *to, const char *from)
{
    // Columns of numbers are the usual narrow rows. Where all rows fall into a few sets of the
    // cache, the tighter loop was measured to be slower.
    const size_t inlined_width = copy->to.row_pitch % (8 * KIB) ? copy->extent[0] : 0;
    for (size_t slice = 0; slice < copy->extent[2]; slice++) {
        char *target = to + slice * copy->to.slice_pitch;
        const char *source = from + slice * copy->from.slice_pitch;
        if (inlined_width == sizeof(float))
            copy_rows(copy, target, source, sizeof(float));
        else if (inlined_width == sizeof(double))
            copy_rows(copy, target, source, sizeof(double));
        else
            copy_rows(copy, target, source, copy->extent[0]);
    }
}

void copy_on_host(const struct copy *copy, char *to, const char *from)
{
    if (copy_is_fill(copy))
        fill_on_host(copy, to);
    else if (copy_is_one_row(copy))
        memmove(to, from, copy->extent[0]);
    else
        copy_slices(copy, to, from);
}
