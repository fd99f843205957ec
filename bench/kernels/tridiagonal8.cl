// The example's solver in vectors, which is the form that a compiler gives the CPU's C kernel.
#define REAL float8
#include "../../examples/kernels/tridiagonal.cl"
