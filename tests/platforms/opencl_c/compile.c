// Compiling OpenCL C for CUDA and HSA, with no device. TEST_PLATFORM is the platform's number.
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static int32_t platform;

static void start(void)
{
    platform = (int32_t)strtol(getenv("TEST_PLATFORM"), NULL, 10);
    char temporary[4096];
    snprintf(temporary, sizeof temporary, "%s/tmp", enter_scratch_folder());
    ck_assert(mkdir("tmp", 0700) == 0);
    setenv("TMPDIR", temporary, 1);
}

/// For CUDA, ptxas makes a cubin of it.
static anydsl_status_t compile_file(const char *file, const char *flags)
{
    const bool is_cuda = platform == ANYDSL_CUDA;
    const anydsl_compile_options_t options = {.format = is_cuda ? "cubin" : "hsaco",
                                              .target = is_cuda ? "sm_90" : "gfx90a",
                                              .flags = flags};
    anydsl_artifact_t *artifact = NULL;
    const anydsl_status_t status = anydsl_compile_fragment(platform, file, &options, &artifact);
    if (artifact)
        ck_assert_str_eq(artifact->kernels[0], "k");
    free(artifact);
    return status;
}

static anydsl_status_t compile(const char *text, const char *flags)
{
    write_text_file("kernel.cl", text);
    return compile_file("kernel.cl", flags);
}

static const struct {
    const char *text, *flags, *words;
    bool only_on_cuda;
} refused[] = {
    {"\nkernel void k(global int *p) { *p = q; }", .words = "kernel.cl:2:"},
    {"typedef image2d_t picture; kernel void k(picture in) {}", .words = "image2d_t"},
    {"kernel void k(sampler_t how) {}", .words = "'how' of kernel 'k' has the type sampler_t"},
    {"kernel void k(read_only pipe int in) {}", "-cl-std=CL2.0", .words = "the type pipe"},
    {"kernel void k(void) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }",
     "-cl-std=CL2.0", .words = "enqueue_kernel"},
    {"int absent(int); kernel void k(global int *p) { *p = absent(1); }", .words = "absent"},
    {"extern constant int absent; kernel void k(global int *p) { *p = absent; }",
     .words = "absent"},
    {"kernel void k(global int *p) {}", "-cl-no-such-flag", .words = "-cl-no-such-flag"},
    {"kernel void k(global int *p) { *p = work_group_reduce_add(1); }", "-cl-std=CL2.0",
     "'work_group_reduce_add' is not available", true},
    {"kernel void k(int4 v) { printf(\"%v4hld\", v); }", NULL, "printf takes no vectors", true},
};

START_TEST(what_is_missing_is_named)
{
    if (refused[_i].only_on_cuda && platform != ANYDSL_CUDA)
        assert_ok(compile(refused[_i].text, refused[_i].flags));
    else
        assert_fails(compile(refused[_i].text, refused[_i].flags), ANYDSL_COMPILE_FAILED,
                     refused[_i].words);
}
END_TEST

START_TEST(a_missing_package_is_named)
{
    setenv("ANYDSL_CUDA_LIBCLC_PATH", ".", 1);
    setenv("ANYDSL_HSA_BITCODE_PATH", ".", 1);
    write_text_file("ocml.bc", "");
    assert_fails(compile("kernel void k(void) {}", NULL), ANYDSL_NOT_FOUND,
                 platform == ANYDSL_CUDA ? "libclc" : "opencl.bc");
}
END_TEST

START_TEST(flags_and_edited_headers_count)
{
    static const char flags[] = "-I 'two words' -D T=float -Dx=y -Dhi=3 -Dnative_exp=exp "
                                "-cl-mad-enable -cl-std=CL1.2 -Wall -Wextra -Werror";
    ck_assert(mkdir("two words", 0700) == 0 && mkdir("in", 0700) == 0);
    write_text_file("two words/far.h", "typedef struct { T a; } S;");
    write_text_file("above.h", "inline T twice(T a) { return native_exp(1.0) * hi * a; }");
    write_text_file("in/kernel.cl", "int absent(void); int unused(void) { return absent(); }");
    write_text_file("in/main.cl", "#include <far.h>\n#include \"../above.h\"\n"
                                  "#include \"kernel.cl\"\n#if __OPENCL_VERSION__ >= 120\n"
                                  "kernel void k(global S *p) { p->a = twice(p->a); }\n#endif");
    assert_ok(compile_file("in/main.cl", flags));
    write_text_file("two words/far.h", "#error edited");
    assert_fails(compile_file("in/main.cl", flags), ANYDSL_COMPILE_FAILED, "edited");
}
END_TEST

START_TEST(an_include_finds_nothing_in_the_temporary_folder)
{
    write_text_file("tmp/stray.h", "");
    assert_fails(
        compile("#define NAME \"../stray.h\"\n#include NAME\nkernel void k(void) {}", NULL),
        ANYDSL_COMPILE_FAILED, "not found");
}
END_TEST

START_TEST(other_modes_compile)
{
    static const char *const flags[] = {"-cl-opt-disable", "-cl-fast-relaxed-math", "-g",
                                        "-cl-std=CL3.0"};
    assert_ok(compile("inline float f(float a) { return native_sin(a) + cos(a) / a; }\n"
                      "kernel void k(global float *p, local float *l) { *l = f(*p); *p = l[1]; }",
                      flags[_i]));
}
END_TEST

START_TEST(halves_and_later_built_ins_compile)
{
    assert_ok(compile("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                      "typedef struct { int many[40]; } S;\n"
                      "kernel void k(global half *p, half h, global S *g, constant S *c) {\n"
                      "    p[get_global_linear_id()] = *p * h + sqrt((float)h);\n"
                      "    work_group_barrier(CLK_GLOBAL_MEM_FENCE); g[0] = *c; g[1] = g[2]; }",
                      "-cl-std=CL2.0"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("compiling OpenCL C");
    TCase *tests = add_case(suite, "compile");
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_loop_test(tests, what_is_missing_is_named, 0, sizeof refused / sizeof *refused);
    tcase_add_test(tests, a_missing_package_is_named);
    tcase_add_test(tests, flags_and_edited_headers_count);
    tcase_add_test(tests, an_include_finds_nothing_in_the_temporary_folder);
    tcase_add_loop_test(tests, other_modes_compile, 0, 4);
    tcase_add_test(tests, halves_and_later_built_ins_compile);
    return suite;
}
