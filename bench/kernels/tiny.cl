typedef struct {
    uint amount, factor, unused;
} terms_t;

__kernel void add(__global uint *total, uint amount, uint factor)
{
    *total += amount * factor;
}

// Takes its struct as the AnyDSL compiler's kernels do.
__kernel void add_terms(__global uint *total, __global terms_t *terms)
{
    *total += terms->amount * terms->factor;
}
