// Floating-point classification. C's macros may give any value but 0 for true; these give 1.
#include <anydsl_runtime.h>

#include <math.h>

int32_t anydsl_isinff(float value)
{
    return isinf(value) != 0;
}

int32_t anydsl_isnanf(float value)
{
    return isnan(value) != 0;
}

int32_t anydsl_isfinitef(float value)
{
    return isfinite(value) != 0;
}

int32_t anydsl_isinf(double value)
{
    return isinf(value) != 0;
}

int32_t anydsl_isnan(double value)
{
    return isnan(value) != 0;
}

int32_t anydsl_isfinite(double value)
{
    return isfinite(value) != 0;
}
