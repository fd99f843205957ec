// Code that is loaded again starts with fresh variables. Code without any need not be loaded again.
#include "support/work.h"

#include "platforms/table.h"

static const char counter[] = "int next(void *const *args, const void *block)\n"
                              "{ static unsigned n; **(unsigned **)args[0] = ++n; return 0; }\n";

static uint32_t next(void)
{
    uint32_t value = 0;
    struct call call;
    call_init_single(&call, "counter.c", "next");
    call_add_pointer(&call, &value);
    assert_ok(anydsl_enqueue_launch(ANYDSL_HOST, &call.launch));
    anydsl_synchronize(ANYDSL_HOST);
    return value;
}

static void register_text(const char *file, const char *text)
{
    assert_ok(anydsl_register_file(file, text, strlen(text)));
}

START_TEST(contents_that_come_back_count_from_the_start)
{
    for (int round = 0; round < 3; round++) {
        register_text("counter.c", counter);
        ck_assert_uint_eq(next(), 1);
        register_text("counter.c", counter); // No change, so nothing is loaded.
        ck_assert_uint_eq(next(), 2);
        register_text("counter.c", storing_kernel(ANYDSL_HOST, "next", "7"));
        ck_assert_uint_eq(next(), 7);
    }
}
END_TEST

START_TEST(an_artifact_that_is_loaded_again_counts_from_the_start)
{
    anydsl_artifact_t *artifact = NULL;
    register_text("counter.c", counter);
    assert_ok(anydsl_create_artifact(ANYDSL_HOST, "counter.c", NULL, &artifact));
    for (int round = 0; round < 3; round++) {
        assert_ok(anydsl_load_artifact(ANYDSL_HOST, artifact, "counter.c"));
        ck_assert_uint_eq(next(), 1);
        ck_assert_uint_eq(next(), 2);
    }
    free(artifact);
}
END_TEST

#define C(text) ANYDSL_HOST, "k.c", NULL, "so", text " int k(void) { return ++v; }"
#define CU(format, text)                                                                           \
    ANYDSL_CUDA, "k.cu", "sm_90", format,                                                          \
        text " extern \"C\" __global__ void k(int *p) { p[0] = v[p[1]]; v[p[2]] = 1; }"
#define IR(text)                                                                                   \
    ANYDSL_HSA, "k.amdgpu", "gfx90a", "hsaco",                                                     \
        text "\ndefine amdgpu_kernel void @k() { store volatile i32 1, ptr addrspace(1) @v\n"      \
             "ret void }"

static const struct {
    int32_t platform;
    const char *file, *target, *format, *text;
    bool has_variables;
} binaries[] = {
    {C("static char v;"), true},
    {C("int v = 3;"), true},
    {C("_Thread_local int v;"), true},
    {C("extern int v;"), false},
    {CU("ptx", "__device__ int v[4];"), true},
    {CU("ptx", "__shared__ int v[4];"), false},
    {CU("cubin", "__device__ int v[2] = {1};"), true},
    {CU("cubin", "__shared__ int v[4];"), false},
    {IR("@v = private addrspace(1) global i32 0"), true},
    {ANYDSL_HSA, "k.amdgpu", "gfx90a", "hsaco", "define amdgpu_kernel void @k() { ret void }",
     false},
};

START_TEST(binaries_tell_whether_they_have_variables)
{
    const anydsl_compile_options_t options = {.format = binaries[_i].format,
                                              .target = binaries[_i].target};
    anydsl_artifact_t *artifact = NULL;
    register_text(binaries[_i].file, binaries[_i].text);
    const anydsl_status_t status =
        anydsl_compile_fragment(binaries[_i].platform, binaries[_i].file, &options, &artifact);
    if (status == ANYDSL_NO_DEVICE || status == ANYDSL_NOT_FOUND)
        SKIP("the platform or its compiler is missing");
    assert_ok(status);
    const struct platform *platform = platform_get((uint32_t)binaries[_i].platform);
    struct code code = {platform->formats, .data = artifact->data, .size = artifact->size};
    while (strcmp(code.format->extension, artifact->format) != 0)
        code.format++;
    ck_assert_int_eq(platform->has_variables(NULL, &code), binaries[_i].has_variables);
    free(artifact);
}
END_TEST

START_TEST(listed_extensions_are_those_of_the_formats)
{
    const struct platform *platform = platform_get((uint32_t)_i);
    if (!platform)
        SKIP("this build lacks the platform");
    char listed[256], word[32];
    snprintf(listed, sizeof listed, "%s ", anydsl_platform_extensions(_i));
    size_t length = 0;
    for (const struct format *format = platform->formats; format->extension; format++) {
        // Only artifacts hold this one.
        if (strcmp(format->extension, "clbin") == 0)
            continue;
        length += (size_t)snprintf(word, sizeof word, ".%s ", format->extension);
        ck_assert_msg(strstr(listed, word), "%sis not listed", word);
    }
    ck_assert_uint_eq(length, strlen(listed));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reload");
    TCase *variables = add_case(suite, "variables");
    tcase_add_test(variables, contents_that_come_back_count_from_the_start);
    tcase_add_test(variables, an_artifact_that_is_loaded_again_counts_from_the_start);
    tcase_add_loop_test(variables, binaries_tell_whether_they_have_variables, 0,
                        sizeof binaries / sizeof *binaries);
    tcase_add_loop_test(variables, listed_extensions_are_those_of_the_formats, 0, ANYDSL_HSA + 1);
    return suite;
}
