// A stream's open ranges, as a stack. Each becomes one slice of the trace when it ends.
#pragma once

#include <stdint.h>

struct range;

/// A range with a copy of `name`, and with `depth` others around it. NULL without memory.
struct range *range_create(const char *name, uint32_t depth);

/// Frees a range that has not begun, or nothing for NULL.
void range_discard(struct range *range);

/// Takes over `range`, which is `*innermost` from now on.
void range_begin(struct range **innermost, struct range *range, uint32_t track, uint64_t ns);

/// Ends those at `depth` or deeper. So a beginning or an end that was lost harms no other range.
void ranges_end(struct range **innermost, uint32_t depth, uint64_t ns);
