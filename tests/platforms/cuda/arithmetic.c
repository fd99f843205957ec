// NVRTC, clang and libnvvm give the same bits.
#include "platforms/cuda/support.h"

#include <float.h>
#include <math.h>

enum column { A, B, C, SUM, DIFFERENCE, RATIO, ROOT, LENGTH, COLUMNS };

struct table {
    float singles[ITEMS][COLUMNS];
    double doubles[ITEMS][COLUMNS];
};

static void compute(const char *file, struct table *table)
{
    for (int i = 0; i < ITEMS; i++) {
        const double a = 1 + i / 7.0, b = 3 - i / 23.0;
        // The sum cancels, so that a product that was rounded shows. Some results are denormal.
        const bool tiny = i % 8 == 0;
        table->singles[i][A] = (float)(tiny ? a * FLT_MIN / 16 : a);
        table->singles[i][B] = (float)b;
        table->singles[i][C] = -table->singles[i][A] * table->singles[i][B];
        table->doubles[i][A] = tiny ? a * DBL_MIN / 16 : a;
        table->doubles[i][B] = b;
        table->doubles[i][C] = -table->doubles[i][A] * b;
    }
    struct table *copy = anydsl_alloc(GPU, sizeof *copy);
    anydsl_copy(ANYDSL_HOST, table, 0, GPU, copy, 0, sizeof *table);
    struct call call;
    call_init(&call, file, "compute");
    call.launch.block[0] = ITEMS;
    call_add_pointer(&call, copy->singles);
    call_add_pointer(&call, copy->doubles);
    call_launch(GPU, &call);
    anydsl_copy(GPU, copy, 0, ANYDSL_HOST, table, 0, sizeof *table);
}

#define assert_same(actual, expected)                                                              \
    ck_assert_msg((actual) == (expected), "%s of row %d is %a, not %a", #actual, i,                \
                  (double)(actual), (double)(expected))

static void assert_rounded_once(const struct table *table)
{
    for (int i = 0; i < ITEMS; i++) {
        const float *s = table->singles[i];
        assert_same(s[SUM], fmaf(s[A], s[B], s[C]));
        assert_same(s[RATIO], (float)(s[A] / s[B]));
        assert_same(s[ROOT], sqrtf(s[A]));
        const double *d = table->doubles[i];
        assert_same(d[SUM], fma(d[A], d[B], d[C]));
        assert_same(d[RATIO], (double)(d[A] / d[B]));
        assert_same(d[ROOT], sqrt(d[A]));
        // NVIDIA's compilers leave these to ptxas to contract, and the simulated driver runs PTX.
        if (!sim_cuda_control) {
            assert_same(s[DIFFERENCE], fmaf(-s[A], s[C], s[B]));
            assert_same(d[DIFFERENCE], fma(-d[A], d[C], d[B]));
        }
    }
}

START_TEST(multiply_add_division_and_roots_agree_with_nvrtc_and_the_host)
{
    static struct table from_source, from_ir;
    compute("kernels/arithmetic.cu", &from_source);
    assert_rounded_once(&from_source);
    if (_i)
        setenv("PATH", "/nonexistent", 1); // This leaves libnvvm.
    compute("kernels/arithmetic.nvvm", &from_ir);
    assert_rounded_once(&from_ir);
    // These take a root inside libdevice, and differ from the host's.
    for (int i = 0; i < ITEMS; i++) {
        assert_same(from_ir.singles[i][LENGTH], from_source.singles[i][LENGTH]);
        assert_same(from_ir.doubles[i][LENGTH], from_source.doubles[i][LENGTH]);
    }
}
END_TEST

void add_arithmetic_tests(TCase *topic)
{
    tcase_add_loop_test(topic, multiply_add_division_and_roots_agree_with_nvrtc_and_the_host, 0, 2);
}
