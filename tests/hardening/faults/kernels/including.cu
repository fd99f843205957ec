#include "../../../conformance/kernels/kernels.cu"
