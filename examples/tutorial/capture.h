// Stage 4: a step is captured once, and replayed with the torch somewhere else.
#pragma once

#include "halos.h"

enum { FLOW, ADVANCE, TORCH }; // The launches of a step.

static inline void capture(struct slab *s)
{
    must(anydsl_create_sequence(s->stream, &s->sequence));
    must(anydsl_begin_capture(s->stream, s->sequence));
    step(s, 0);
    must(anydsl_end_capture(s->stream));
}

static inline void replay(struct slab *s, int t)
{
    float x = torch_x(t) - (float)s->left, y = torch_y(t);
    must(anydsl_set_sequence_argument(s->sequence, TORCH, 1, &x));
    must(anydsl_set_sequence_argument(s->sequence, TORCH, 2, &y));
    must(anydsl_enqueue_sequence(s->stream, s->sequence));
}
