#include "../../../conformance/kernels/kernels.cl"
