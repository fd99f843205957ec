// Nothing of one stage's text or arithmetic reaches another. Each case is two kernels, which must
// leave the same bits replayed as launched, and either fuse or say why not.
#include "unit/sequences/sequences.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ON_CUDA = 1 << ANYDSL_CUDA, ON_OPENCL = 1 << ANYDSL_OPENCL, ON_BOTH = ON_CUDA | ON_OPENCL };

/// In the sources, `1{` and `2{` start the kernels, which have `float *x` and the item `i`, and `$`
/// starts a function or a constant.
struct pair {
    int platforms;
    const char *why;            // NULL if the two fuse.
    const char *first, *second; // Without a second file, the first has both kernels.
};

static void register_source(const char *file, const char *source)
{
    const bool cuda = device == ANYDSL_CUDA;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    ck_assert_ptr_nonnull(stream);
    for (const char *at = source; *at; at++) {
        if (*at == '$')
            fputs(cuda ? "__device__ " : "", stream);
        else if (!strchr("12", *at) || at[1] != '{')
            fputc(*at, stream);
        else if (cuda)
            fprintf(stream,
                    "extern \"C\" __global__ void k%c(float *x) {"
                    " unsigned i = blockIdx.x * blockDim.x + threadIdx.x;",
                    *at++);
        else
            fprintf(stream, "kernel void k%c(global float *x) { uint i = get_global_id(0);", *at++);
    }
    ck_assert_int_eq(fclose(stream), 0);
    assert_ok(anydsl_register_file(file, text, size));
    free(text);
}

static void *new_floats(void)
{
    float items[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        items[i] = 0.7F + (float)i / 3;
    void *data = new_buffer(device);
    anydsl_copy(ANYDSL_HOST, items, 0, device, data, 0, BUFFER_BYTES);
    return data;
}

struct trial {
    anydsl_sequence_t sequence;
    void *plain, *replayed;
};

/// The files are in the folder "own".
static void add_kernel(const struct trial *trial, int number, int file)
{
    char path[32];
    snprintf(path, sizeof path, "own/%d.%s", file, kernel_extension(device));
    for (int plain = 0; plain < 2; plain++) {
        struct call call;
        call_init(&call, path, number == 1 ? "k1" : "k2");
        call_add_pointer(&call, plain ? trial->plain : trial->replayed);
        if (plain)
            call_launch(device, &call);
        else
            append_in_place(trial->sequence, &call);
    }
}

static void enter_folder(void)
{
    enter_scratch_folder();
    ck_assert_int_eq(mkdir("own", S_IRWXU), 0);
}

static struct trial start(const char *first, const char *second)
{
    const bool cuda = device == ANYDSL_CUDA;
    register_source(cuda ? "own/1.cu" : "own/1.cl", first);
    if (second)
        register_source(cuda ? "own/2.cu" : "own/2.cl", second);
    const struct trial trial = {new_sequence(), new_floats(), new_floats()};
    add_kernel(&trial, 1, 1);
    add_kernel(&trial, 2, second ? 2 : 1);
    return trial;
}

static void finish(const struct trial *trial, const char *why)
{
    assert_ok(anydsl_enqueue_sequence(device, trial->sequence));
    uint32_t items[2][ITEMS];
    anydsl_copy(device, trial->plain, 0, ANYDSL_HOST, items[0], 0, BUFFER_BYTES);
    anydsl_copy(device, trial->replayed, 0, ANYDSL_HOST, items[1], 0, BUFFER_BYTES);
    ck_assert_mem_eq(items[0], items[1], BUFFER_BYTES);
    assert_group(trial->sequence, 1, why ? 1 : 0, why);
}

#define ADD_ONE "2{ x[i] += 1; }"

static const struct pair pairs[] = {
    // Arithmetic.
    {ON_BOTH, NULL, "1{ x[i] *= 1.1f; } 2{ x[i] -= 7.3f; }", NULL},
    {ON_BOTH, NULL, "1{ x[i] = 1.1f; } 2{ x[i] = x[i] * x[i] - (1.21f + i * 1e-7f); }", NULL},
    // Pragmas.
    {ON_BOTH, "#pragma pack(1)", "#pragma pack(1)\n1{ x[i] = 0; }",
     "struct item { char tag; float v; }; 2{ x[i] = sizeof(struct item); }"},
    {ON_OPENCL, "_Pragma",
     "_Pragma(\"pack(1)\") $int unused() { return 0; }\n"
     "struct item { char tag; float v; }; 1{ x[i] = sizeof(struct item); }" ADD_ONE,
     NULL},
    {ON_OPENCL, "FP_CONTRACT", "#pragma OPENCL FP_CONTRACT OFF\n1{ x[i] += 1; }",
     "2{ x[i] = x[i] * 1.1f - 7.3f; }"},
    {ON_OPENCL, "%:", "%:pragma pack(1)\n1{ x[i] = 0; }",
     "struct item { char tag; float v; }; 2{ x[i] = sizeof(struct item); }"},
    {ON_OPENCL, NULL,
     "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
     "1{\n#pragma unroll\nfor (int k = 0; k < 2; k++) x[i] *= 0.1; }\n"
     "void unused(global int *x) {\n#pragma unroll\nfor (int k = 0; k < 2; k++) x[k]++; }",
     "2{ _Pragma(\"unroll\") for (int k = 0; k < 2; k++) x[i] *= 0.1; }"},
    // Macros and names.
    {ON_BOTH, NULL, "#undef sqrt\n#define sqrt(v) 5\n#define GAIN 2\n1{ x[i] += sqrt(GAIN); }",
     "#ifndef GAIN\n#define GAIN 3\n#endif\n2{ x[i] = sqrt(x[i]) * GAIN; }"},
    {ON_OPENCL, "__COUNTER__", "1{ x[i] += __COUNTER__; }", "2{ x[i] += __COUNTER__; }"},
    {ON_OPENCL, "__func__", "1{ x[i] += sizeof __func__; } void k2(void);", ADD_ONE},
    {ON_OPENCL, "a condition", "$float gain() { return 2; } 1{ x[i] *= gain(); }",
     "#ifndef gain\n$float gain() { return 3; }\n#else\n#define THREE 4\n#endif\n"
     "#ifdef THREE\n2{ x[i] = THREE; }\n#else\n2{ x[i] = gain(); }\n#endif"},
    {ON_OPENCL, "# or ##", "enum { N = 1 }; 1{ x[i] += N; }",
     "#define TEXT(a) #a\n#define SIZE(a) sizeof TEXT(a)\nenum { N = 2 }; 2{ x[i] += SIZE(N); }"},
    {ON_OPENCL, "overloaded",
     "__attribute__((overloadable)) float fabs(int v) { return v; } 1{ x[i] = fabs(x[i]); }",
     "2{ x[i] = fabs(x[i]); }"},
    {ON_OPENCL, "may declare 'fmin'",
     "#define DEFINE(name) float name(float a, int b) { return 9; }\nDEFINE(fmin)\n1{ x[i]++; }",
     "2{ x[i] = fmin(x[i], 2); }"},
    {ON_CUDA, NULL, "$short abs(short v) { return v; } 1{ x[i] = abs(x[i]); }", ADD_ONE},
    {ON_CUDA, "'::abs'", "$short abs(short v) { return 7; } 1{ x[i] = ::abs((short)i); }", ADD_ONE},
    {ON_CUDA, "__CUDA_FP16_H__", "#include <cuda_fp16.h>\n1{ x[i]++; }",
     "#ifdef __CUDA_FP16_H__\n2{ x[i] = 1; }\n#else\n2{ x[i] = 2; }\n#endif"},
    {ON_CUDA, NULL, "1{ x[i] = sizeof R\"(\" __ldg_ \" __global__ \")\"; }" ADD_ONE, NULL},
    // What a stage does beside its accesses.
    {ON_OPENCL, "printf", "1{ if (x[i] < 0) printf(\"negative\"); }" ADD_ONE, NULL},
    {ON_CUDA, "inline assembly", "1{ if (i % 2) asm(\"exit;\"); x[i] = 0; }" ADD_ONE, NULL},
    {ON_CUDA, "declared with 'DEVICE'",
     "#define DEVICE __device__\nDEVICE float kept[64]; 1{ kept[i] = x[i]; } 2{ x[i] += kept[i]; }",
     NULL},
    {ON_CUDA, "outlasts a launch",
     "#define KEPT static\n1{ KEPT float kept[64]; kept[i] = x[i]; x[i] = kept[i]; }" ADD_ONE,
     NULL},
};

START_TEST(a_pair_of_kernels)
{
    const struct trial trial = start(pairs[_i].first, pairs[_i].second);
    finish(&trial, pairs[_i].why);
}
END_TEST

// ---- Headers ------------------------------------------------------------------------------------

static const char with_gain[] = "#include \"gain.h\"\n1{ x[i] *= GAIN; }" ADD_ONE;

START_TEST(a_header_that_changes_after_the_append)
{
    enter_folder();
    write_text_file("own/gain.h", "#define GAIN 2\n");
    const struct trial trial = start(with_gain, NULL);
    if (_i == 0) {
        write_text_file("own/gain.h", "#define GAIN 3\n");
    } else if (_i == 1) {
        ck_assert_int_eq(unlink("own/gain.h"), 0);
    } else {
        // The next append has the plan made again.
        assert_group(trial.sequence, 1, 0, NULL);
        write_text_file("own/gain.h", "#define GAIN 3\n");
        add_kernel(&trial, 1, 1);
    }
    finish(&trial, "may have changed");
}
END_TEST

START_TEST(a_header_that_appears_in_front_of_another)
{
    enter_folder();
    ck_assert_int_eq(mkdir("own/sub", S_IRWXU), 0);
    write_text_file("own/gain.h", "#include \"sub/middle.h\"\n");
    write_text_file("own/sub/middle.h", "#include \"value.h\"\n");
    write_text_file("own/value.h", "#define GAIN 2\n");
    const struct trial trial = start(with_gain, NULL);
    write_text_file("own/sub/value.h", "#define GAIN 3\n");
    finish(&trial, "may have changed");
}
END_TEST

START_TEST(a_linked_header_has_the_neighbours_of_the_link)
{
    enter_folder();
    ck_assert_int_eq(mkdir("far", S_IRWXU), 0);
    write_text_file("far/gain.h", "#include \"value.h\"\n");
    write_text_file("far/value.h", "#define GAIN 3\n");
    write_text_file("own/value.h", "#define GAIN 2\n");
    ck_assert_int_eq(symlink("../far/gain.h", "own/gain.h"), 0);
    const struct trial trial = start(with_gain, NULL);
    finish(&trial, NULL);
}
END_TEST

static const struct {
    const char *why, *text;
} headers[] = {
    {NULL, "#ifndef GAIN\n#define GAIN 2\n#include \"gain.h\"\n#endif\n"},
    {NULL, "#pragma once\n#define GAIN 2\n#include \"gain.h\"\n"},
    {"includes itself", "#ifndef GAIN\n#define GAIN 2\n#include \"gain.h\"\n#else\n#undef "
                        "GAIN\n#define GAIN 3\n#endif"},
    {"__LINE__", "\n\n\nenum { GAIN = __LINE__ };\n"},
    {"current folder", "#include <both.h>\n"},
};

START_TEST(what_a_header_holds)
{
    enter_folder();
    write_text_file("own/gain.h", headers[_i].text);
    write_text_file("own/both.h", "#define GAIN 2\n");
    write_text_file("both.h", "#define GAIN 3\n");
    const struct trial trial = start(with_gain, NULL);
    finish(&trial, headers[_i].why);
}
END_TEST

// ---- Options ------------------------------------------------------------------------------------

static const char cancelling[] = "1{ x[i] += 16777216.0f; } 2{ x[i] -= 16777216.0f; }";

START_TEST(fast_math_runs_unfused)
{
    enter_folder();
    setenv("ANYDSL_FAST_MATH", "1", 1);
    const struct trial trial = start(cancelling, NULL);
    if (_i == 1)
        unsetenv("ANYDSL_FAST_MATH");
    finish(&trial, _i == 1 ? "may have changed" : "fast math");
}
END_TEST

START_TEST(options_from_the_drivers_environment_count)
{
    char folder[PATH_MAX];
    char flags[PATH_MAX + 8];
    enter_folder();
    ck_assert_int_eq(mkdir("far", S_IRWXU), 0);
    ck_assert_ptr_nonnull(realpath("far", folder));
    snprintf(flags, sizeof flags, "-I%s", folder);
    setenv("POCL_EXTRA_BUILD_FLAGS", _i == 0 ? "-cl-unsafe-math-optimizations" : flags, 1);
    if (!strstr(anydsl_device_name(device), "pthread") &&
        !strstr(anydsl_device_name(device), "cpu"))
        SKIP("the device is not PoCL's");
    write_text_file("far/gain.h", "#pragma pack(1)\n#define GAIN 2\n");
    const struct trial trial = start(_i == 0 ? cancelling : with_gain, NULL);
    finish(&trial, _i == 0 ? "unsafe-math" : "another folder");
}
END_TEST

void add_isolation_tests(TCase *topic)
{
    for (int i = 0; i < (int)(sizeof pairs / sizeof *pairs); i++)
        if (pairs[i].platforms & 1 << device)
            tcase_add_loop_test(topic, a_pair_of_kernels, i, i + 1);
    // Both languages share the code for headers, and OpenCL drivers take longer over each case.
    const bool cuda = device == ANYDSL_CUDA;
    tcase_add_loop_test(topic, a_header_that_changes_after_the_append, 0, cuda ? 3 : 1);
    tcase_add_test(topic, a_linked_header_has_the_neighbours_of_the_link);
    if (cuda) {
        tcase_add_test(topic, a_header_that_appears_in_front_of_another);
        tcase_add_loop_test(topic, what_a_header_holds, 0, sizeof headers / sizeof *headers);
        return;
    }
    tcase_add_loop_test(topic, fast_math_runs_unfused, 0, 2);
    tcase_add_loop_test(topic, options_from_the_drivers_environment_count, 0, 2);
}
