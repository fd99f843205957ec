// CUDA C++ as it is written for nvcc: its headers, host code and flags.
#include "platforms/cuda/support.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void hide_nvcc(void)
{
    setenv("ANYDSL_NVCC", "/nonexistent", 1);
}

START_TEST(nvrtc_takes_standard_names_with_their_values)
{
    hide_nvcc();
    const anydsl_module_t module = load_text(
        "#include <assert.h>\n#include <cfloat>\n#include <cmath>\n#include <cstddef>\n"
        "#include <cstdint>\n#include <cuda.h>\n#include <cuda_runtime.h>\n#include <limits>\n"
        "#include <stdio.h>\n"
        "using namespace std;\n"
        "template <class T> using of = std::numeric_limits<T>;\n"
        "static_assert(FLT_MAX == of<float>::max() && DBL_MAX == of<double>::max() &&\n"
        "  FLT_MIN == of<float>::min() && DBL_MIN == of<double>::min() &&\n"
        "  FLT_EPSILON == of<float>::epsilon() && DBL_EPSILON == of<double>::epsilon() &&\n"
        "  INFINITY == of<float>::infinity() && INT_MAX > 0, \"\");\n"
        "__global__ void k(std::uint32_t *o)\n"
        "{ *o = std::sqrt(*o + 49.0f) + sqrt(*o + 1.0) + std::isnan(NAN) + offsetof(int2, y) + "
        "std::abs(-0.5f) * 2; }",
        NULL);
    ck_assert_uint_eq(stored_by(module, "k"), 14);
}
END_TEST

START_TEST(nvrtc_takes_what_needs_no_header_and_plain_host_code)
{
    hide_nvcc();
    const anydsl_module_t module = load_text(
        "__global__ void k(uint *o) { *o = M_PI * SCALE; }\n"
        "int helper(int x) { return x + 1; }",
        "-O3 -arch sm_52 -gencode=arch=compute_70,code=sm_70 -std c++14 -D SCALE=100 -Xptxas -O1 "
        "--extended-lambda -Xcompiler -fPIC,-Wall -L lib -lcublas -lineinfo");
    ck_assert_uint_eq(stored_by(module, "k"), 314);
    anydsl_module_t none = 0;
    assert_fails(try_load("#include <fstream>\n", NULL, &none), ANYDSL_COMPILE_FAILED,
                 "install nvcc");
}
END_TEST

START_TEST(a_source_keeps_its_own_standard_names)
{
    hide_nvcc();
    enter_scratch_folder();
    write_text_file("float.h", "#define FLT_DIG 40\n");
    ck_assert_uint_eq(stored_by(load_text("typedef char uint; const int M_PI = 3;\n"
                                          "__global__ void k(int *o) { *o = M_PI + sizeof(uint); }",
                                          NULL),
                                "k"),
                      4);
    ck_assert_uint_eq(stored_by(load_text("#include \"float.h\"\n"
                                          "__global__ void k(int *o) { *o = M_PI + FLT_DIG; }",
                                          NULL),
                                "k"),
                      43);
}
END_TEST

START_TEST(warnings_are_in_the_log)
{
    anydsl_module_info_t info;
    assert_ok(anydsl_describe_module(load_text("__global__ void k() { int idle; }", NULL), &info));
    ck_assert_msg(strstr(info.log, "k.cu(1): warning") && strstr(info.log, "idle"), "%s", info.log);
}
END_TEST

/// The header lies just above the compilers' scratch folders.
static void enter_folder_with_stray_header(void)
{
    char temporary[4096];
    snprintf(temporary, sizeof temporary, "%s/tmp", enter_scratch_folder());
    ck_assert(mkdir("tmp", S_IRWXU) == 0);
    setenv("TMPDIR", temporary, 1);
    write_text_file("tmp/above.h", "#define ABOVE 666\n");
}

START_TEST(nvrtc_finds_nothing_in_the_temporary_folder)
{
    hide_nvcc();
    enter_folder_with_stray_header();
    ck_assert(mkdir("own", S_IRWXU) == 0 && chdir("own") == 0);
    anydsl_module_t none = 0;
    assert_fails(try_load("#include \"../above.h\"\n", "-std=c++14", &none), ANYDSL_COMPILE_FAILED,
                 "above.h");
    ck_assert(unlink("../tmp/above.h") == 0 && rmdir("../tmp") == 0);
}
END_TEST

#define ODD_FOLDER "a, \"b\" $c"

START_TEST(nvcc_takes_a_whole_program)
{
    enter_folder_with_stray_header();
    ck_assert(mkdir(ODD_FOLDER, S_IRWXU) == 0 && mkdir("far away", S_IRWXU) == 0);
    write_text_file("above.h", "#define ABOVE 0\n");
    write_text_file(ODD_FOLDER "/kernel.cu", "template <int N> __global__ void put(int *o) { *o = "
                                             "N + B + ZERO + ABOVE + max(PAIR); }\n");
    write_text_file(ODD_FOLDER "/main.cu",
                    "#include <unistd.h>\n#include <b.h>\n#include \"../above.h\"\n"
                    "#include \"kernel.cu\"\n"
                    "int main() { put<1><<<1, 1>>>(0); return getpid(); }\n");
    // Only nvcc knows that this flag names two folders, so it must report the header itself.
    const anydsl_source_t source = {
        .name = ODD_FOLDER "/main.cu",
        .flags = "'-Inowhere,far away' -DPAIR=100,200 -Xcompiler -DZERO=0 --instance=put<1+1>"};
    for (int i = 0; i < 2; i++) {
        write_text_file("far away/b.h", i ? "#define B 20\n" : "#define B 10\n");
        anydsl_module_t module = 0;
        assert_ok(anydsl_load_module(GPU, &source, &module));
        ck_assert_uint_eq(stored_by(module, "put<1>"), 211 + 10 * i);
        ck_assert_uint_eq(stored_by(module, "put<1+1>"), 212 + 10 * i);
        anydsl_function_t function = 0;
        anydsl_function_info_t info;
        assert_ok(anydsl_get_function(module, "put<1>", &function));
        assert_ok(anydsl_describe_function(function, &info));
        ck_assert_int_eq(info.parameters[0].type, ANYDSL_TYPE_INT32);
    }
}
END_TEST

START_TEST(a_mistake_behind_a_host_header_is_shown)
{
    anydsl_module_t module = 0;
    const char text[] = "#include <unistd.h>\n__global__ void k() { mistake; }";
    assert_fails(try_load(text, NULL, &module), ANYDSL_COMPILE_FAILED, "k.cu(2): error");
    assert_fails(try_load(text, "-DA=$HOME", &module), ANYDSL_COMPILE_FAILED, "would expand");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("CUDA C++");
    add_name_tests(add_case(suite, "names"));
    TCase *topic = add_case(suite, "source");
    tcase_add_test(topic, nvrtc_takes_standard_names_with_their_values);
    tcase_add_test(topic, nvrtc_takes_what_needs_no_header_and_plain_host_code);
    tcase_add_test(topic, a_source_keeps_its_own_standard_names);
    tcase_add_test(topic, warnings_are_in_the_log);
    tcase_add_test(topic, nvrtc_finds_nothing_in_the_temporary_folder);
    tcase_add_test(topic, nvcc_takes_a_whole_program);
    tcase_add_test(topic, a_mistake_behind_a_host_header_is_shown);
    return suite;
}
