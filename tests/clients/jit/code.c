// What makes the host's code fast.
#include "support.h"

#include <dlfcn.h>

START_TEST(multiplies_and_adds_fuse)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        SKIP("this processor cannot fuse them");
    setenv("ANYDSL_JIT_SAVE", "saved", true); // The stand-in's own target has no such instruction.
    setenv("ANYDSL_JIT_TARGET", "x86-64-v3", true);
    const int32_t key = compile("arithmetic", 3);
    float (*add)(float, float, float) =
        (float (*)(float, float, float))anydsl_lookup_function(key, "multiply_add");
    double (*subtract)(double, double, double) =
        (double (*)(double, double, double))anydsl_lookup_function(key, "multiply_subtract");
    const char *(*text)(void) = (const char *(*)(void))anydsl_lookup_function(key, "text");
    // Rounding the product would give 0.
    ck_assert(add(1 + 0x1p-13F, 1 - 0x1p-13F, -1) == -0x1p-26F);
    ck_assert(subtract(1 + 0x1p-30, 1 - 0x1p-30, 1) == -0x1p-60);
    ck_assert_str_eq(text(), "\n  %1 = fmul float");
}
END_TEST

START_TEST(calls_bypass_the_plt_and_reach_the_newest_functions)
{
    float (*exponential)(float) =
        (float (*)(float))anydsl_lookup_function(compile("arithmetic", 3), "exponential");
    ck_assert(exponential(0) == 1);
    Dl_info place;
    ck_assert(dladdr((void *)exponential, &place) &&
              run_shell("readelf -rW '%s'", place.dli_fname));
    assert_shell_output("anydsl_device_count");
    assert_shell_output("expf@GLIBC_"); // Without a version, it would get the oldest and slowest.
    ck_assert(!file_has("output", "JUMP_SLOT"));
}
END_TEST

/// Packing them into vectors costs more than it saves in code such as a ray tracer's.
START_TEST(scalars_stay_scalars)
{
    void *function = anydsl_lookup_function(compile("arithmetic", 3), "divide_four");
    Dl_info place;
    ck_assert(dladdr(function, &place) && run_shell("objdump -d '%s'", place.dli_fname));
    assert_shell_output("divss");
    ck_assert(!file_has("output", "divps"));
}
END_TEST

void add_code_tests(Suite *suite)
{
    TCase *test_case = add_jit_case(suite, "code");
    tcase_add_test(test_case, multiplies_and_adds_fuse);
    tcase_add_test(test_case, scalars_stay_scalars);
    tcase_add_test(test_case, calls_bypass_the_plt_and_reach_the_newest_functions);
}
