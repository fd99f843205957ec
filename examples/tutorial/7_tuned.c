// Stage 7: the kernel that `anydsl tune flow.json --save flow.anydsl` found fastest.
#include "fusion.h"

static void use_tuned_flow(struct slab *s)
{
    anydsl_module_t tuned;
    must(anydsl_load_module(s->stream, &(anydsl_source_t){.name = "flow.anydsl"}, &tuned));
    must(anydsl_get_function(tuned, "flow", &s->flow));
}

int main(void)
{
    struct slab left = open_slab(find_device(0), 0, WIDTH / 2);
    struct slab right = open_slab(find_device(1), WIDTH / 2, WIDTH / 2);
    use_tuned_flow(&left);
    use_tuned_flow(&right);
    capture(&left);
    capture(&right);
    allow_fusion(&left);
    allow_fusion(&right);
    for (int t = 0; t < STEPS; t++) {
        replay(&left, t);
        replay(&right, t);
        exchange(&left, &right);
    }

    anydsl_function_info_t flow;
    must(anydsl_describe_function(left.flow, &flow));
    printf("flow ran in blocks of %u x %u\n", flow.required_block[0], flow.required_block[1]);

    close_slab(&left);
    close_slab(&right);
    return check(STEPS);
}
