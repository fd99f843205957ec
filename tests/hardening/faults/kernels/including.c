#include "../../../conformance/kernels/kernels.c"
