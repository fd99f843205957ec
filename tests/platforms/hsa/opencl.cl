// Kernels as clang compiles OpenCL C, without ROCm's libraries.
struct pair {
    int first, second, third;
};
typedef float real;

global int counter = 5;
global int *global counter_address = &counter;
static global int calls;

kernel void count(global int *out)
{
    *counter_address += 1;
    calls += 2;
    *out = calls;
}

kernel void declared(global const float4 *vectors, global real *reals, struct pair pair,
                     unsigned int count, local short *scratch, long number, double weight)
{
}

// As in ROCm: the buffer starts with how much of it is used, and how much there is.
global char *__printf_alloc(uint bytes)
{
    const int slot = VERSION < 5 ? 3 : 9;
    global uint *buffer = (global uint *)((constant ulong *)__builtin_amdgcn_implicitarg_ptr())[slot];
    if (buffer[0] + bytes > buffer[1])
        return 0;
    buffer[0] += bytes;
    return (global char *)(buffer + 2) + buffer[0] - bytes;
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void print_all(int n)
{
    printf("a:b\t100%%\n");
    printf("%d %5u|%-4x|%hhd %hu %ld %c\n", -n, n, n * 2, n + 249, -n, (long)n << 40, 'a' + n);
    printf("%.2f %e\n", n * 0.5f, n * 0.1);
    printf("%v2hld %v3hhd %v2hhu %.1v3hlf %.1v2lf %.2v2hf\n", (int2)(n, -n), (char3)(-1, 2, n),
           (uchar2)(200, n), (float3)(1, 2, n), (double2)(n, 3), (half2)(-1.25h, n));
    printf("%s|%s|%6s|%-4.2s|%d\n", "", "hello", "abc", "xyz", n);
    printf("%s %d %s\n", "four", n, "end");
    printf("%s %s %s\n", "12345678", "hello", "last");
}

kernel void print_lines(global int *unused, int lines)
{
    for (int i = 0; i < lines; i++)
        printf("%d of %d\n", i, lines);
}
