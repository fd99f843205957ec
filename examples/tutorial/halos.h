// Stage 3: two slabs give each other their edges.
#pragma once

#include "slab.h"

static inline void send_column(struct slab *from, int from_x, struct slab *to, int to_x)
{
    anydsl_region_t edge = at_column(from, from_x), halo = at_column(to, to_x);
    must(anydsl_enqueue_copy_3d(&edge, &halo, (int64_t[]){sizeof(float), HEIGHT, 1}));
    anydsl_record_event(to->stream, to->received);
    must(anydsl_enqueue_wait(from->stream, to->received));
}

static inline void exchange(struct slab *left, struct slab *right)
{
    send_column(left, left->width, right, 0);
    send_column(right, 1, left, left->width + 1);
}
