// Stage 5: launches are fused where that is safe, and faster.
#include "fusion.h"

int main(void)
{
    struct slab left = open_slab(find_device(0), 0, WIDTH / 2);
    struct slab right = open_slab(find_device(1), WIDTH / 2, WIDTH / 2);
    capture(&left);
    capture(&right);
    allow_fusion(&left);
    allow_fusion(&right);
    for (int t = 0; t < STEPS; t++) {
        replay(&left, t);
        replay(&right, t);
        exchange(&left, &right);
    }

    const char *why;
    uint64_t fused_ns, unfused_ns;
    anydsl_synchronize(left.stream);
    must(anydsl_explain_sequence(left.sequence, ADVANCE, NULL, &why));
    must(anydsl_get_fusion_times(left.sequence, TORCH, &fused_ns, &unfused_ns));
    printf("advance is not fused with flow: %s\n", why);
    printf("advance and torch: %.0f us fused, %.0f us unfused\n", fused_ns / 1e3, unfused_ns / 1e3);

    close_slab(&left);
    close_slab(&right);
    return check(STEPS);
}
