// Kernels, variables and parameters, as C++ source names and declares them.
#include "platforms/cuda/support.h"

static const char named[] =
    "typedef unsigned word;\n"
    "#define TWO 2\n"
    "extern \"C\" __global__ void c_name(word *o) { *o = 1; }\n"
    "__global__ void plain(word *o) { *o = 2; }\n"
    "namespace lib { __global__ void plain(word *o) { *o = 3; }\n"
    "  extern \"C\" __global__ void c_inside(word *o) { *o = 4; }\n"
    "  template <class T, unsigned N> __global__ void fill(T *o) { *o = N; } }\n"
    "namespace { __global__ void hidden(word *o) { *o = 5; } }\n"
    "__global__ void twice(word *o) { *o = 6; }\n"
    "__global__ void twice(int *o) { *o = 7; }\n"
    "template __global__ void lib::fill<int, 8>(int *);\n";

#define INSTANCE "lib::fill<word, TWO * 5>"
#define INSTANCE_FLAGS "--instance=\"" INSTANCE "\""

static void assert_names(anydsl_module_t module)
{
    static const struct {
        const char *name;
        uint32_t value;
        bool is_listed;
    } names[] = {
        {"c_name", 1, true},
        {"plain", 2, true},
        {"::plain", 2, false},
        {"_Z5plainPj", 2, false},
        {"lib::plain", 3, true},
        {"c_inside", 4, true},
        {"hidden", 5, true},
        {"twice(unsigned int*)", 6, true},
        {"twice(int*)", 7, true},
        {"twice (int *)", 7, false},
        {"lib::fill<int, 8u>", 8, true},
        {"lib::fill<int,8>", 8, false},
        {INSTANCE, 10, true},
        {"lib::fill<unsigned int, 10>", 10, false},
    };
    anydsl_module_info_t info;
    assert_ok(anydsl_describe_module(module, &info));
    uint32_t listed = 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ck_assert_uint_eq(stored_by(module, names[i].name), names[i].value);
        uint32_t count = 0;
        for (uint32_t j = 0; j < info.num_functions; j++)
            count += strcmp(info.functions[j], names[i].name) == 0;
        ck_assert_msg(count == names[i].is_listed, "%s is listed %u times", names[i].name, count);
        listed += count;
    }
    ck_assert_uint_eq(info.num_functions, listed);
    anydsl_function_t function = 0;
    assert_fails(anydsl_get_function(module, "twice", &function), ANYDSL_INVALID_ARGUMENT,
                 "ambiguous");
    assert_message("'twice(int*)' (_Z5twicePi)");
    assert_fails(anydsl_get_function(module, "fill", &function), ANYDSL_NOT_FOUND, "lib::plain");
}

START_TEST(kernels_have_their_source_names_also_from_the_cache)
{
    assert_names(load_text(named, INSTANCE_FLAGS));
    assert_names(load_text(named, INSTANCE_FLAGS));
}
END_TEST

START_TEST(artifacts_keep_the_names)
{
    assert_ok(anydsl_register_file("named.cu", named, strlen(named)));
    const anydsl_compile_options_t options = {.flags = INSTANCE_FLAGS, .format = _i ? "ptx" : NULL};
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(GPU, "named.cu", &options, &artifact));
    enter_scratch_folder();
    assert_ok(anydsl_save_artifact(artifact, "named.anydsl"));
    free(artifact);
    anydsl_module_t module = 0;
    assert_ok(anydsl_load_module(GPU, &(anydsl_source_t){.name = "named.anydsl"}, &module));
    assert_names(module);
}
END_TEST

START_TEST(an_instance_is_compiled_when_it_is_asked_for)
{
    // Neither a library's objects nor the text of a printf count as the file's variables.
    const anydsl_module_t module =
        load_text("namespace cuda { namespace std { __device__ const struct {} tag{}; } }\n"
                  "template <int N> __global__ void put(int *o) { *o = N; }\n"
                  "__global__ void say() { printf(\"hello\"); }",
                  NULL);
    ck_assert_uint_eq(stored_by(module, "put<3>"), 3);
    anydsl_function_t function = 0;
    setenv("ANYDSL_NVCC", "/nonexistent", 1);
    assert_fails(anydsl_get_function(module, "put<float>", &function), ANYDSL_COMPILE_FAILED,
                 "put<float>");
    ck_assert_uint_eq(stored_by(module, "put<3>"), 3);
}
END_TEST

static void set_variable(anydsl_module_t module, const char *name, size_t size, uint32_t value)
{
    void *pointer = NULL;
    size_t found = 0;
    assert_ok(anydsl_get_variable(module, name, &pointer, &found));
    ck_assert_uint_eq(found, size);
    anydsl_copy(ANYDSL_HOST, &value, 0, GPU, pointer, 0, sizeof value);
}

START_TEST(variables_have_their_source_names_and_go_with_their_module)
{
    static const char text[] =
        "__device__ int a = 1; namespace lib { __device__ int a = 20; __constant__ int c[3]; }\n"
        "static __device__ int s;\n"
        "__global__ void sum(int *o) { __shared__ int t[2]; t[*o] = s++; *o = a + lib::a + "
        "lib::c[0] + t[0]; }";
    assert_ok(anydsl_register_file("sum.cu", text, strlen(text)));
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(
        GPU, "sum.cu", &(anydsl_compile_options_t){.format = _i ? "ptx" : "cubin"}, &artifact));
    const anydsl_source_t source = {_i ? "k.ptx" : "k.cubin", artifact->data, artifact->size, NULL,
                                    NULL};
    anydsl_module_t module = 0, other = 0;
    assert_ok(anydsl_load_module(GPU, &source, &module));
    assert_ok(anydsl_load_module(GPU, &source, &other));
    free(artifact);
    set_variable(module, "lib::a", 4, 50);
    set_variable(module, "lib::c", 12, 300);
    set_variable(module, "s", 4, 4000);
    ck_assert_uint_eq(stored_by(module, "sum"), 4351);
    ck_assert_uint_eq(stored_by(other, "sum"), 21);
    assert_fails(anydsl_get_variable(module, "c", NULL, NULL), ANYDSL_NOT_FOUND, "'c'");
    assert_ok(anydsl_unload_module(module));
    assert_ok(anydsl_unload_module(other));
    anydsl_synchronize(GPU);
    if (sim_cuda_control)
        ck_assert_uint_eq(sim_cuda_control()->census().modules, 0);
}
END_TEST

static const char declared[] =
    "struct pair { int a; double b; }; struct opaque; struct __half { short bits; };\n"
    "#define LIST const float *__restrict__ in, pair p, int n, float4 *q, const pair *r, \\\n"
    "    opaque *o, __half h, size_t s, double m[2][3]\n"
    "extern \"C\" __global__ void c_name(LIST) {}\n"
    "namespace lib { __global__ void cxx_name(LIST) {} __global__ void cxx_name(char) {} }\n"
    "__global__ void __launch_bounds__(96) small(float *const data, size_t, const pair, unsigned "
    "int, int n = 1) {}\n";

static anydsl_function_info_t describe(anydsl_module_t module, const char *name)
{
    anydsl_function_t function = 0;
    anydsl_function_info_t info;
    assert_ok(anydsl_get_function(module, name, &function));
    assert_ok(anydsl_describe_function(function, &info));
    return info;
}

START_TEST(a_stored_artifact_keeps_its_instance_and_parameters)
{
    // This file never changes: a new version of the format gets a new folder.
    const anydsl_source_t source = {.name = "../../project/formats/signatures-1/ptx.anydsl"};
    anydsl_module_t module = 0;
    assert_ok(anydsl_load_module(GPU, &source, &module));
    ck_assert_uint_eq(stored_by(module, "put<word, 2 * 3>"), 6);
    const anydsl_parameter_t *parameter = describe(module, "put<word, 2 * 3>").parameters;
    ck_assert_str_eq(parameter->name, "out");
    ck_assert(parameter->kind == ANYDSL_PARAMETER_POINTER && parameter->type == ANYDSL_TYPE_UINT32);
}
END_TEST

START_TEST(the_compiler_tells_the_parameters)
{
    static const anydsl_parameter_t expected[] = {
        {ANYDSL_PARAMETER_POINTER, 8, "", ANYDSL_TYPE_FLOAT32, 1, 4, true},
        {ANYDSL_PARAMETER_VALUE, 16, "", ANYDSL_TYPE_RECORD, 1, 16, false},
        {ANYDSL_PARAMETER_VALUE, 4, "", ANYDSL_TYPE_INT32, 1, 4, false},
        {ANYDSL_PARAMETER_POINTER, 8, "", ANYDSL_TYPE_FLOAT32, 4, 16, false},
        {ANYDSL_PARAMETER_POINTER, 8, "", ANYDSL_TYPE_RECORD, 1, 16, true},
        {ANYDSL_PARAMETER_POINTER, 8, "", ANYDSL_TYPE_RECORD, 1, 0, false},
        {ANYDSL_PARAMETER_VALUE, 2, "", ANYDSL_TYPE_FLOAT16, 1, 2, false},
        {ANYDSL_PARAMETER_ANY, 8, "", ANYDSL_TYPE_UINT64, 1, 8, false},
        {ANYDSL_PARAMETER_POINTER, 8, "", ANYDSL_TYPE_FLOAT64, 1, 8, false},
    };
    // Macros of a tuner's must not disturb the questions to the compiler.
    const anydsl_module_t module = load_text(declared, "-DN=2 -Dlanes=5");
    const char *names[] = {"c_name",
                           "_ZN3lib8cxx_nameEPKf4pairiP6float4PKS2_P6opaque6__halfmPA3_d"};
    anydsl_function_info_t info = describe(module, names[_i]);
    ck_assert_uint_eq(info.num_parameters, sizeof expected / sizeof *expected);
    for (uint32_t i = 0; i < info.num_parameters; i++) {
        const anydsl_parameter_t *a = &info.parameters[i], *b = &expected[i];
        ck_assert_msg(a->kind == b->kind && a->size == b->size && a->type == b->type &&
                          a->lanes == b->lanes && a->element_size == b->element_size &&
                          a->is_const == b->is_const && strcmp(a->name, b->name) == 0,
                      "parameter %u is %d %u '%s' %d %u %u %d", i, a->kind, a->size, a->name,
                      a->type, a->lanes, a->element_size, a->is_const);
    }
    info = describe(module, "small");
    const char *small[] = {"data", "", "", "", "n"};
    for (uint32_t i = 0; i < sizeof small / sizeof *small; i++)
        ck_assert_str_eq(info.parameters[i].name, small[i]);
    ck_assert_uint_gt(info.registers, 0);
    ck_assert(info.suggested_block_items > 0 && info.suggested_block_items <= 96);
}
END_TEST

static anydsl_status_t try_argument(const char *kernel, uint8_t kind, void *value, uint32_t size)
{
    struct call call;
    call_init_single(&call, "take.cu", kernel);
    call_add_struct(&call, value, size, size);
    call.kinds[0] = kind;
    call.aligns[0] = 0;
    return anydsl_enqueue_launch(GPU, &call.launch);
}

START_TEST(wrong_types_are_refused_and_addresses_go_in_any_form)
{
    static const char text[] = "struct box { float *p; };\n"
                               "extern \"C\" __global__ void value(float) {}\n"
                               "extern \"C\" __global__ void pointer(float *) {}\n"
                               "extern \"C\" __global__ void address(unsigned long long) {}\n"
                               "extern \"C\" __global__ void boxed(box) {}\n";
    assert_ok(anydsl_register_file("take.cu", text, strlen(text)));
    float *floats[2] = {new_buffer(GPU)};
    int number = 1;
    assert_fails(try_argument("value", ANYDSL_KIND_OF(number), &number, 4), ANYDSL_INVALID_ARGUMENT,
                 "float32");
    assert_fails(try_argument("pointer", ANYDSL_KIND_OF((double *)NULL), floats, 8),
                 ANYDSL_INVALID_ARGUMENT, "float64");
    assert_fails(try_argument("pointer", ANYDSL_ARG_STRUCT, floats, 16), ANYDSL_INVALID_ARGUMENT,
                 "16");
    assert_ok(try_argument("pointer", ANYDSL_KIND_OF((uint64_t)0), floats, 8));
    assert_ok(try_argument("pointer", ANYDSL_ARG_STRUCT, floats, 8));
    assert_ok(try_argument("address", ANYDSL_KIND_OF(floats[0]), floats, 8));
    assert_ok(try_argument("boxed", ANYDSL_KIND_OF(floats[0]), floats, 8));
}
END_TEST

START_TEST(sequences_run_the_kernel_that_a_name_means)
{
    static const char text[] =
        "#define I (blockIdx.x * blockDim.x + threadIdx.x)\n"
        "__global__ void add(unsigned *o) { o[I] += 1; }\n"
        "namespace lib { __global__ void add(unsigned *o) { o[I] += 10; } }\n"
        "template <int N> __global__ void put(unsigned *o) { o[I] += N; }\n"
        "template __global__ void put<100>(unsigned *);\n"
        "__global__ void over(unsigned *o) { o[I] += 10000; } __global__ void over(int *) {}\n";
    static const struct {
        const char *name;
        uint32_t addend;
    } kernels[] = {{"add", 1},
                   {"lib::add", 10},
                   {"put<100>", 100},
                   {"put<1000>", 1000},
                   {"over(unsigned int*)", 10000}};
    assert_ok(anydsl_register_file("adds.cu", text, strlen(text)));
    void *buffer = new_buffer(GPU);
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(GPU, &sequence));
    for (int i = 0; i < 2; i++) {
        struct call call;
        call_init(&call, "adds.cu", kernels[i ? _i : 0].name);
        call_add_pointer(&call, buffer);
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL,
                                       &(anydsl_access_t){.mode = ANYDSL_READ | ANYDSL_WRITE}, 1));
    }
    const char *why = NULL;
    assert_ok(anydsl_explain_sequence(sequence, 1, NULL, &why));
    if (strpbrk(kernels[_i].name, "<("))
        ck_assert_msg(why && strstr(why, "by its name"), "%s", why ? why : "it is fused");
    else
        ck_assert_pstr_eq(why, NULL);
    assert_ok(anydsl_enqueue_sequence(GPU, sequence));
    assert_buffer(GPU, buffer, 1, 1 + kernels[_i].addend);
    assert_ok(anydsl_destroy_sequence(sequence));
}
END_TEST

static const char with_constant[] =
    "__constant__ unsigned step = 1;\n"
    "template <int N> __global__ void put(unsigned *o) { *o = N * step; }\n"
    "__global__ void add(unsigned *o) { o[blockIdx.x * blockDim.x + threadIdx.x] += step; }\n";

START_TEST(a_constant_that_the_program_sets_is_never_copied)
{
    anydsl_function_t function = 0;
    const anydsl_module_t instantiated = load_text(with_constant, NULL);
    assert_ok(anydsl_get_function(instantiated, "put<2>", &function));
    assert_fails(anydsl_get_variable(instantiated, "step", NULL, NULL), ANYDSL_UNSUPPORTED,
                 "own copy");

    const anydsl_module_t module = load_text(with_constant, NULL);
    set_variable(module, "step", sizeof(uint32_t), 50);
    assert_fails(anydsl_get_function(module, "put<2>", &function), ANYDSL_NOT_FOUND, "--instance");
    assert_ok(anydsl_get_function(module, "add", &function));
    void *buffer = new_buffer(GPU);
    struct call call;
    call_init(&call, NULL, NULL);
    call_add_pointer(&call, buffer);
    call.launch.next = &function;
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(GPU, &sequence));
    for (int i = 0; i < 2; i++)
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL,
                                       &(anydsl_access_t){.mode = ANYDSL_READ | ANYDSL_WRITE}, 1));
    assert_ok(anydsl_enqueue_sequence(GPU, sequence));
    assert_buffer(GPU, buffer, 1, 100);
}
END_TEST

void add_name_tests(TCase *topic)
{
    tcase_add_test(topic, a_constant_that_the_program_sets_is_never_copied);
    tcase_add_test(topic, kernels_have_their_source_names_also_from_the_cache);
    tcase_add_loop_test(topic, artifacts_keep_the_names, 0, 2);
    tcase_add_test(topic, an_instance_is_compiled_when_it_is_asked_for);
    tcase_add_loop_test(topic, variables_have_their_source_names_and_go_with_their_module, 0, 2);
    tcase_add_test(topic, a_stored_artifact_keeps_its_instance_and_parameters);
    tcase_add_loop_test(topic, the_compiler_tells_the_parameters, 0, 2);
    tcase_add_test(topic, wrong_types_are_refused_and_addresses_go_in_any_form);
    tcase_add_loop_test(topic, sequences_run_the_kernel_that_a_name_means, 0, 5);
}
