// Legalizing changes the AnyDSL compiler's two mistakes, and nothing else.
#include "platforms/opencl/spirv_module.h"
#include "support/harness.h"

#include "base/numbers.h"
#include "formats/opencl_c.h"
#include "platforms/opencl/legalize_spirv.h"

static void assert_repaired(const char *source, const char *expected)
{
    struct text repaired = {0};
    opencl_legalize_source(source, &repaired);
    ck_assert_str_eq(text_string(&repaired), expected);
    text_free(&repaired);
}

#define HELPER "bool has(bool flag) { return flag; }\n"

static const char *const sound[] = {
    "#define KERNEL __kernel void\n" HELPER,
    "#define KERNEL __kernel\nstatic " HELPER,
    "#define kernel_name kernel void k\nvoid f(bool b);",
    "#pragma kernel void\nvoid f(bool b);",
    "#ifdef kernel\nvoid f(bool b);\n#endif",
    "// kernel void\nvoid f(bool b); /* kernel void k(bool b) */ \"kernel void k(bool b)\"",
    "#define K(name) kernel void name(int i) {}\nK(k) " HELPER,
    "#define BODY {}\nkernel void k(int i) BODY " HELPER,
    "#define REST(type) (type i) {}\nkernel void k REST(int) " HELPER,
    "#define K kernel\n#undef K\n#define K static\nK void f(bool b) {}",
    "#if A\n#define K static\n#else\n#define K kernel\n#endif\nK void f(bool b) {}",
    "#if A\nkernel\n#endif\nvoid f(bool b) {}",
    "#if A\nkernel void k(int i)\n#else\nvoid f(bool b)\n#endif\n{}",
    "IGNORE(kernel) void f(bool b);",
    "kernel void k(global bool *a, global bool const *const b, local bool c[], global bool "
    "(*d)[2]);",
    "kernel void k(global bool /* flags */ __attribute__((unused)) *a, global bool POINTER b);",
    "kernel void NAME(k, bool)(global int *p, VECTOR(bool) v) { bool b = (bool)*p; }",
    "kernel __attribute__((vec_type_hint(bool))) void k(int i);",
    "__attribute__((reqd_work_group_size(-1 + 65, -(-1), 2 - 1))) kernel void k(void);",
    "__attribute__((reqd_work_group_size(-16, 1, 1))) kernel void k(void);",
    "int f(void) { return reqd_work_group_size(-1, -1, -1); }",
};

START_TEST(sound_source_stays_as_it_is)
{
    for (size_t i = 0; i < COUNT_OF(sound); i++)
        assert_repaired(sound[i], sound[i]);
}
END_TEST

static const struct {
    const char *source, *repaired;
} mistaken[] = {
    {"kernel void k(bool, const bool b, bool const c);",
     "kernel void k(uchar, const uchar b, uchar const c);"},
    {"kernel void k(bool b) {}" HELPER,
     "kernel void k(uchar anydsl_bool_b) { bool b = anydsl_bool_b;}" HELPER},
    {"#define K kernel\n#define V K void\n" HELPER "V k(bool b);",
     "#define K kernel\n#define V K void\n" HELPER "V k(uchar b);"},
    {"#define K(n) kernel void k_##n\nK(bool)(bool b);",
     "#define K(n) kernel void k_##n\nK(bool)(uchar b);"},
    {"#define K(n) kernel void n( \\\n bool b)\n" HELPER,
     "#define K(n) kernel void n( \\\n uchar b)\n" HELPER},
    {"kernel SIZE(1) void __attribute__((a(1))) k(bool b __attribute__((unused)));",
     "kernel SIZE(1) void __attribute__((a(1))) k(uchar b __attribute__((unused)));"},
    {"kernel\n#if A\n__attribute__((a))\n#endif\nvoid k(\n#if B\nbool b\n#endif\n) {}",
     "kernel\n#if A\n__attribute__((a))\n#endif\nvoid k(\n#if B\nuchar b\n#endif\n) {}"},
    {"__attribute__((reqd_work_group_size(8,\n-1, 1), a)) kernel void k(void);",
     "__attribute__((\n, a)) kernel void k(void);"},
    {"kernel void k(bool b) __attribute__((reqd_work_group_size(-1, -1, -1))) {}",
     "kernel void k(uchar anydsl_bool_b) __attribute__(()) { bool b = anydsl_bool_b;}"},
    {"#define ANY reqd_work_group_size(-1, -1, -1)\n", "#define ANY \n"},
};

START_TEST(mistakes_are_repaired)
{
    for (size_t i = 0; i < COUNT_OF(mistaken); i++)
        assert_repaired(mistaken[i].source, mistaken[i].repaired);
}
END_TEST

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

START_TEST(any_jumble_keeps_its_lines)
{
    static const char *const words[] = {"kernel ",
                                        "void ",
                                        "k",
                                        "bool ",
                                        "b",
                                        "(",
                                        "(",
                                        ")",
                                        ")",
                                        ",",
                                        "{",
                                        ";",
                                        "-1",
                                        "\n",
                                        "\\\n",
                                        "#",
                                        "K ",
                                        "\n#define K",
                                        "\n#if ",
                                        "\n#endif\n",
                                        "__attribute__",
                                        "reqd_work_group_size",
                                        "kernel void k(",
                                        "bool b)",
                                        "(-1,"};
    unsigned seed = 1;
    for (int round = 0; round < 50000; round++) {
        struct text source = {0}, repaired = {0};
        for (int i = 0; i < 14; i++)
            text_append_string(&source, words[(size_t)rand_r(&seed) % COUNT_OF(words)]);
        opencl_legalize_source(source.data, &repaired);
        if (repaired.failed || count_lines(repaired.data) != count_lines(source.data))
            ck_abort_msg("%s\nbecame\n%s", source.data, text_string(&repaired));
        text_free(&source);
        text_free(&repaired);
    }
}
END_TEST

static void legalize_spirv(const uint32_t *words, size_t size, struct text *legal)
{
    struct spirv_module module;
    assert_ok(spirv_open((const char *)words, size, &module));
    opencl_legalize_spirv(&module, legal);
    spirv_close(&module);
}

START_TEST(spirv_loses_only_a_block_size_of_minus_one)
{
    enum { LOCAL_SIZE = 17, SIZE_HINT = 18, HEADER_BYTES = 20 };
    const uint32_t cases[][2] = {
        {LOCAL_SIZE, UINT32_MAX}, {LOCAL_SIZE, UINT32_MAX - 1}, {SIZE_HINT, UINT32_MAX}};
    const uint32_t module[] = {0x07230203,   0, 0, 0, 0, 6 << 16 | 16, 1, cases[_i][0], 1,
                               cases[_i][1], 1};
    struct text repaired = {0};
    legalize_spirv(module, sizeof module, &repaired);
    ck_assert_uint_eq(repaired.size, _i == 0 ? HEADER_BYTES : sizeof module);
    text_free(&repaired);
}
END_TEST

START_TEST(only_a_kernels_bools_become_bytes)
{
    // Function 1 is the kernel. Its type is also that of function 2.
    // clang-format off
    static const uint32_t module[] = {
        0x07230203, 0x00010000, 0, 12, 0,
        SPIRV(15, 6, 1, 'k'), SPIRV(71, 6, 38, 0), SPIRV(71, 8, 38, 0),
        SPIRV(19, 3), SPIRV(20, 4), SPIRV(33, 5, 3, 4), SPIRV(32, 10, 7, 4),
        SPIRV(54, 3, 2, 0, 5), SPIRV(55, 4, 8), SPIRV(248, 9),
        SPIRV(54, 3, 1, 0, 5), SPIRV(55, 4, 6), SPIRV(248, 7), SPIRV(59, 10, 11, 7),
        SPIRV(62, 11, 6),
    };
    static const uint32_t expected[] = {
        0x07230203, 0x00010000, 0, 16, 0,
        SPIRV(17, 39), // Int8
        SPIRV(15, 6, 1, 'k'), SPIRV(71, 8, 38, 0),
        SPIRV(19, 3), SPIRV(20, 4), SPIRV(33, 5, 3, 4), SPIRV(32, 10, 7, 4),
        SPIRV(21, 12, 8, 0), SPIRV(46, 12, 13), SPIRV(33, 14, 3, 12), // uchar, 0, the new type
        SPIRV(54, 3, 2, 0, 5), SPIRV(55, 4, 8), SPIRV(248, 9),
        SPIRV(54, 3, 1, 0, 14), SPIRV(55, 12, 15), SPIRV(248, 7), SPIRV(59, 10, 11, 7),
        SPIRV(171, 4, 6, 15, 13), // The comparison follows the variables.
        SPIRV(62, 11, 6),
    };
    // clang-format on
    struct text widened = {0};
    // A second repair changes nothing.
    legalize_spirv(_i ? expected : module, _i ? sizeof expected : sizeof module, &widened);
    ck_assert_uint_eq(widened.size, sizeof expected);
    ck_assert_mem_eq(widened.data, expected, sizeof expected);
    text_free(&widened);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("OpenCL legalize");
    TCase *topic = add_case(suite, "legalize");
    tcase_add_test(topic, sound_source_stays_as_it_is);
    tcase_add_test(topic, mistakes_are_repaired);
    tcase_add_test(topic, any_jumble_keeps_its_lines);
    tcase_add_loop_test(topic, spirv_loses_only_a_block_size_of_minus_one, 0, 3);
    tcase_add_loop_test(topic, only_a_kernels_bools_become_bytes, 0, 2);
    return suite;
}
