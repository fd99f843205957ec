
extern "C" {


__device__ inline int threadIdx_x() { return threadIdx.x; }
__device__ inline int blockIdx_x() { return blockIdx.x; }
__device__ inline int blockDim_x() { return blockDim.x; }
__device__ inline int gridDim_x() { return gridDim.x; }
__device__ inline int threadIdx_y() { return threadIdx.y; }
__device__ inline int blockIdx_y() { return blockIdx.y; }
__device__ inline int blockDim_y() { return blockDim.y; }
__device__ inline int gridDim_y() { return gridDim.y; }
__device__ inline int threadIdx_z() { return threadIdx.z; }
__device__ inline int blockIdx_z() { return blockIdx.z; }
__device__ inline int blockDim_z() { return blockDim.z; }
__device__ inline int gridDim_z() { return gridDim.z; }

__global__ __launch_bounds__(1 * 1 * 1) void _5429(int* _6842) {
    int* _6845;
    {
        _6845 = (&(_6842)[0]);
        (*_6845 = 1);
        return;
    }
}

} /* extern "C" */
