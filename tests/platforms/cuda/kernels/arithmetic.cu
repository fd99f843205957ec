// As arithmetic.nvvm. Each row has three operands, and then room for the results.
extern "C" __global__ void compute(float (*singles)[8], double (*doubles)[8])
{
    float *s = singles[threadIdx.x];
    const float a = s[0], b = s[1], c = s[2];
    s[3] = a * b + c;
    s[4] = b - a * c;
    s[5] = a / b;
    s[6] = sqrtf(a);
    s[7] = hypotf(a, b);

    double *d = doubles[threadIdx.x];
    const double x = d[0], y = d[1], z = d[2];
    d[3] = x * y + z;
    d[4] = y - x * z;
    d[5] = x / y;
    d[6] = sqrt(x);
    d[7] = hypot(x, y);
}
