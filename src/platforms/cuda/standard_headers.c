#include "platforms/cuda/standard_headers.h"

#include "base/file.h"
#include "base/numbers.h"

#define FROM_LIBCUDACXX(name)                                                                      \
    "#include <cuda/std/" name ">\n"                                                               \
    "namespace cuda { namespace std {} }\n"                                                        \
    "namespace std { using namespace ::cuda::std; }\n"

// libcu++'s <cmath> would take a second to compile.
static const char math[] =
    "#ifndef INFINITY\n#define INFINITY __builtin_bit_cast(float, 0x7f800000)\n#endif\n"
    "#ifndef NAN\n#define NAN __builtin_bit_cast(float, 0x7fc00000)\n#endif\n"
    "#define HUGE_VALF INFINITY\n"
    "#define HUGE_VAL ((double)INFINITY)\n"
    "#define M_E 2.7182818284590452354\n"
    "#define M_LOG2E 1.4426950408889634074\n"
    "#define M_LOG10E 0.43429448190325182765\n"
    "#define M_LN2 0.69314718055994530942\n"
    "#define M_LN10 2.30258509299404568402\n"
    "#define M_PI 3.14159265358979323846\n"
    "#define M_PI_2 1.57079632679489661923\n"
    "#define M_PI_4 0.78539816339744830962\n"
    "#define M_1_PI 0.31830988618379067154\n"
    "#define M_2_PI 0.63661977236758134308\n"
    "#define M_2_SQRTPI 1.12837916709551257390\n"
    "#define M_SQRT2 1.41421356237309504880\n"
    "#define M_SQRT1_2 0.70710678118654752440\n"
    "#define ANYDSL_USING(a, b, c, d) using ::a; using ::b; using ::c; using ::d; \\\n"
    "    using ::a##f; using ::b##f; using ::c##f; using ::d##f;\n"
    "namespace std {\n"
    "ANYDSL_USING(sin, cos, tan, atan2) ANYDSL_USING(asin, acos, atan, hypot)\n"
    "ANYDSL_USING(sinh, cosh, tanh, erf) ANYDSL_USING(asinh, acosh, atanh, erfc)\n"
    "ANYDSL_USING(exp, exp2, expm1, pow) ANYDSL_USING(log, log2, log10, log1p)\n"
    "ANYDSL_USING(sqrt, cbrt, tgamma, lgamma) ANYDSL_USING(floor, ceil, trunc, round)\n"
    "ANYDSL_USING(rint, lrint, lround, nearbyint) ANYDSL_USING(fabs, fmin, fmax, fma)\n"
    "ANYDSL_USING(fmod, remainder, modf, fdim) ANYDSL_USING(frexp, ldexp, copysign, nextafter)\n"
    "using ::abs; using ::isnan; using ::isinf; using ::isfinite; using ::signbit;\n"
    "}\n"
    "#undef ANYDSL_USING\n";

// libcu++'s <cfloat> is empty under NVRTC.
static const char floats[] =
    "#define FLT_RADIX 2\n"
    "#define FLT_MANT_DIG 24\n#define DBL_MANT_DIG 53\n"
    "#define FLT_DIG 6\n#define DBL_DIG 15\n"
    "#define FLT_MIN_EXP (-125)\n#define DBL_MIN_EXP (-1021)\n"
    "#define FLT_MAX_EXP 128\n#define DBL_MAX_EXP 1024\n"
    "#define FLT_EPSILON 1.1920928955078125e-7f\n#define DBL_EPSILON 2.2204460492503131e-16\n"
    "#define FLT_MIN 1.17549435082228751e-38f\n#define DBL_MIN 2.2250738585072014e-308\n"
    "#define FLT_MAX 3.40282346638528860e+38f\n#define DBL_MAX 1.7976931348623157e+308\n";

// <complex> and <tuple> are left to nvcc, since libcu++ lays out their types in another way.
static const struct {
    const char *names; // Each ends in a space.
    const char *text;
} headers[] = {
    {IMPLICIT_HEADER " ",
     "#include <math.h>\n#include <stdlib.h>\n"
     "#if __has_include(<cuda/std/version>) && __cplusplus >= 201703L\n"
     "#include <limits.h>\n#include <stddef.h>\n#include <stdint.h>\n"
     "#endif\n"
     "typedef unsigned short ushort; typedef unsigned uint; typedef unsigned long ulong;\n"},
    {"math.h ", math},
    {"cmath ", "#include <math.h>\n"},
    {"stdint.h cstdint inttypes.h cinttypes ", FROM_LIBCUDACXX("cstdint")},
    {"stddef.h cstddef ", FROM_LIBCUDACXX("cstddef")},
    {"limits.h climits ", FROM_LIBCUDACXX("climits")},
    {"float.h cfloat ", floats},
    {"limits ", FROM_LIBCUDACXX("limits")},
    {"type_traits ", FROM_LIBCUDACXX("type_traits")},
    {"utility ", FROM_LIBCUDACXX("utility")},
    {"array ", FROM_LIBCUDACXX("array")},
    {"stdio.h cstdio ", "namespace std { using ::printf; }\n"},
    {"stdlib.h cstdlib ", "namespace std { using ::malloc; using ::free; using ::size_t; }\n"},
    {"string.h cstring ", "namespace std { using ::memcpy; using ::memset; }\n"},
    // NVRTC has all that a device can use of these.
    {"assert.h cassert stdbool.h time.h ctime initializer_list iostream string vector ", ""},
};

anydsl_status_t standard_headers_write(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        struct text text = {0};
        text_printf(&text, "#ifndef ANYDSL_HEADER_%zu\n#define ANYDSL_HEADER_%zu\n%s#endif\n", i, i,
                    headers[i].text);
        anydsl_status_t status = text_status(&text);
        for (const char *name = headers[i].names; *name && status == ANYDSL_OK;) {
            const int length = (int)strcspn(name, " ");
            char path[PATH_MAX];
            status = path_format(path, "%s/%.*s", folder, length, name)
                         ? file_write(path, text.data, text.size)
                         : fail(ANYDSL_IO_ERROR, "the path of '%s' is too long", folder);
            name += length + 1;
        }
        text_free(&text);
        TRY(status);
    }
    return ANYDSL_OK;
}
