// Stage 6: names for the parts of a step, which a trace shows.
#include "fusion.h"

static void begin(struct slab *left, struct slab *right, const char *name)
{
    must(anydsl_begin_range(left->stream, name));
    must(anydsl_begin_range(right->stream, name));
}

static void end(struct slab *left, struct slab *right)
{
    must(anydsl_end_range(left->stream));
    must(anydsl_end_range(right->stream));
}

int main(void)
{
    struct slab left = open_slab(find_device(0), 0, WIDTH / 2);
    struct slab right = open_slab(find_device(1), WIDTH / 2, WIDTH / 2);
    capture(&left);
    capture(&right);
    allow_fusion(&left);
    allow_fusion(&right);
    for (int t = 0; t < STEPS; t++) {
        begin(&left, &right, "step");
        replay(&left, t);
        replay(&right, t);
        begin(&left, &right, "halos");
        exchange(&left, &right);
        end(&left, &right);
        end(&left, &right);
    }
    close_slab(&left);
    close_slab(&right);
    return check(STEPS);
}
