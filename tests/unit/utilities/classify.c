#include "support/harness.h"

#include <float.h>
#include <math.h>

static const struct {
    float narrow;
    double wide;
    int32_t infinite, nan, finite;
} cases[] = {
    {0.0F, -0.0, .finite = 1},
    {FLT_TRUE_MIN, DBL_TRUE_MIN, .finite = 1},
    {FLT_MAX, -DBL_MAX, .finite = 1},
    {INFINITY, INFINITY, .infinite = 1},
    {-INFINITY, -INFINITY, .infinite = 1},
    {NAN, NAN, .nan = 1},
    {-NAN, -NAN, .nan = 1},
};

START_TEST(each_value_is_in_one_class)
{
    ck_assert_int_eq(anydsl_isinff(cases[_i].narrow), cases[_i].infinite);
    ck_assert_int_eq(anydsl_isnanf(cases[_i].narrow), cases[_i].nan);
    ck_assert_int_eq(anydsl_isfinitef(cases[_i].narrow), cases[_i].finite);
    ck_assert_int_eq(anydsl_isinf(cases[_i].wide), cases[_i].infinite);
    ck_assert_int_eq(anydsl_isnan(cases[_i].wide), cases[_i].nan);
    ck_assert_int_eq(anydsl_isfinite(cases[_i].wide), cases[_i].finite);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("classify");
    tcase_add_loop_test(add_case(suite, "classify"), each_value_is_in_one_class, 0,
                        sizeof cases / sizeof *cases);
    return suite;
}
