// The conformance kernels for CUDA. kernels.c describes them.

typedef struct {
    unsigned slot, value;
} Job;

typedef struct {
    unsigned char small;
    unsigned long long wide;
    unsigned last;
} Record;

#define ITEM(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

extern "C" __global__ void affine(unsigned *data, unsigned factor, unsigned addend)
{
    data[ITEM(x)] = data[ITEM(x)] * factor + addend;
}

extern "C" __global__ void combine(unsigned *to, const unsigned *from)
{
    to[ITEM(x)] = to[ITEM(x)] * 3 + from[ITEM(x)];
}

extern "C" __global__ void churn(unsigned *data, unsigned rounds)
{
    unsigned value = data[ITEM(x)];
    for (unsigned round = 0; round < rounds; round++)
        value = (value ^ value >> 7) * 5 + 1;
    data[ITEM(x)] = value;
}

extern "C" __global__ void locate(unsigned *out)
{
    unsigned row = ITEM(z) * gridDim.y * blockDim.y + ITEM(y);
    out[row * gridDim.x * blockDim.x + ITEM(x)] = blockIdx.z << 20 | blockIdx.y << 16 |
                                                  blockIdx.x << 12 | threadIdx.z << 8 |
                                                  threadIdx.y << 4 | threadIdx.x;
}

extern "C" __global__ void echo(unsigned char a, unsigned long long *out, unsigned short b,
                                Record record, float c, unsigned long long d)
{
    out[0] = a;
    out[1] = b;
    out[2] = record.small;
    out[3] = record.wide;
    out[4] = record.last;
    out[5] = (unsigned)c;
    out[6] = d;
}

extern "C" __global__ void add_job(unsigned *slots, Job job)
{
    slots[job.slot] += job.value;
}

extern "C" __global__ void reverse(unsigned *data)
{
    extern __shared__ unsigned shared[];
    shared[threadIdx.x] = data[ITEM(x)];
    __syncthreads();
    data[ITEM(x)] = shared[blockDim.x - 1 - threadIdx.x];
}
