// Stage 5: what each launch of a step touches.
#pragma once

#include "capture.h"

static inline void allow_fusion(struct slab *s)
{
    enum { READ = ANYDSL_READ, WRITE = ANYDSL_WRITE };
    anydsl_access_t flow[] = {{.arg = 0, .mode = READ, .lo = {-1, -1}, .hi = {1, 1}},
                              {.arg = 1, .mode = WRITE}};
    anydsl_access_t advance[] = {{.arg = 0, .mode = READ | WRITE}, {.arg = 1, .mode = READ}};
    anydsl_access_t torch[] = {{.arg = 0, .mode = READ | WRITE}};
    must(anydsl_set_sequence_accesses(s->sequence, FLOW, ANYDSL_K_PARALLEL, flow, 2));
    must(anydsl_set_sequence_accesses(s->sequence, ADVANCE, ANYDSL_K_PARALLEL, advance, 2));
    must(anydsl_set_sequence_accesses(s->sequence, TORCH, ANYDSL_K_PARALLEL, torch, 1));
}
