// What modules tell of their kernels, what that costs, and their flags. Runs with the shim.
#include "base/numbers.h"
#include "platforms/opencl/shim.h"
#include "platforms/opencl/spirv_module.h"
#include "support/scratch.h"
#include "support/work.h"

#include <stdio.h>
#include <sys/stat.h>

static const int32_t dev = ANYDSL_OPENCL;

static anydsl_module_t load(const char *name, const void *data, size_t size, const char *flags)
{
    anydsl_module_t module = 0;
    assert_ok(anydsl_load_module(dev, &(anydsl_source_t){name, data, size, flags, NULL}, &module));
    return module;
}

static anydsl_module_t load_text(const char *text, const char *flags)
{
    return load("text.cl", text, strlen(text), flags);
}

static anydsl_module_t load_artifact_of(const char *text)
{
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_register_file("text.cl", text, strlen(text)));
    assert_ok(anydsl_compile_fragment(dev, "text.cl", NULL, &artifact));
    const anydsl_module_t module = load("saved.clbin", artifact->data, artifact->size, NULL);
    free(artifact);
    return module;
}

/// The parameters of a kernel, a line for each.
static void assert_parameters(anydsl_module_t module, const char *name, const char *expected)
{
    static const char *const kinds[] = {"any", "value", "pointer", "shared"};
    static const char *const types[] = {"?",   "bool", "i8",  "i16",  "i32", "i64", "u8",    "u16",
                                        "u32", "u64",  "f16", "bf16", "f32", "f64", "record"};
    anydsl_function_t function = 0;
    anydsl_function_info_t info;
    assert_ok(anydsl_get_function(module, name, &function));
    assert_ok(anydsl_describe_function(function, &info));
    char text[1024] = "";
    for (uint32_t i = 0; i < info.num_parameters; i++) {
        const anydsl_parameter_t *parameter = &info.parameters[i];
        const size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s: %s %s%s x%u, %u\n", parameter->name,
                 kinds[parameter->kind], parameter->is_const ? "const " : "",
                 types[parameter->type], parameter->lanes, parameter->element_size);
        if (parameter->kind == ANYDSL_PARAMETER_VALUE)
            ck_assert_uint_eq(parameter->size, parameter->element_size);
    }
    ck_assert_str_eq(text, expected);
}

static void start_counting(void)
{
    pose_as("counting");
    anydsl_set_cache_directory(enter_scratch_folder());
}

START_TEST(one_build_tells_every_type_and_binaries_keep_them)
{
    static const char source[] =
        "typedef float real; typedef const uint3 index3; typedef half stored;\n"
        "typedef struct { char c; long l; } pair; struct rgb { uchar c[3]; };\n"
        "typedef union { int i; float f; } either; typedef int row[4]; typedef signed char tiny;\n"
        "#define BYTE unsigned char\n"
        "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(\n"
        "    real a, global const real *restrict b, index3 c, global index3 *d, global stored *e,\n"
        "    pair f, constant struct rgb *g, global either *h, global row *i, tiny j,\n"
        "    global BYTE *l, global void *m, local float4 *n, bool o, global int *const p) {}\n"
        "#define float4 int4\n"
        "#define float int\n";
    static const char expected[] =
        "a: value f32 x1, 4\nb: pointer const f32 x1, 4\nc: value u32 x3, 16\n"
        "d: pointer const u32 x3, 16\ne: pointer f16 x1, 2\nf: value record x1, 16\n"
        "g: pointer const record x1, 3\nh: pointer record x1, 4\ni: pointer ? x0, 16\n"
        "j: value i8 x1, 1\nl: pointer u8 x1, 1\nm: pointer ? x0, 0\nn: shared f32 x4, 16\n"
        "o: value bool x1, 1\np: pointer i32 x1, 4\n";
    start_counting();
    for (int round = 0; round < 2; round++) {
        const anydsl_module_t module = load_text(source, NULL);
        assert_parameters(module, "k", expected);
        anydsl_module_info_t info;
        assert_ok(anydsl_describe_module(module, &info));
        ck_assert_uint_eq(info.num_functions, 1);
        ck_assert_str_eq(info.log, "");
        ck_assert_uint_eq(SHIM(shim_sources_built)(), 1);
    }
    assert_parameters(load_artifact_of(source), "k", expected);
}
END_TEST

START_TEST(types_that_only_the_preprocessor_shows_take_a_second_build)
{
    static const char source[] = "#if WIDE\ntypedef long number;\n#else\ntypedef float number;\n"
                                 "kernel void absent(unknown u) {}\n#endif\n"
                                 "#define KERNEL(name) kernel void name(global number *n) {}\n"
                                 "KERNEL(k)\n";
    start_counting();
    assert_parameters(load_text(source, "-DWIDE"), "k", "n: pointer i64 x1, 8\n");
    ck_assert_uint_eq(SHIM(shim_sources_built)(), 2);
}
END_TEST

START_TEST(an_incomplete_type_stays_unknown_and_values_keep_their_sizes)
{
    static const char source[] = "struct hidden; struct pair { int a, b; };\n"
                                 "kernel void k(global struct hidden *h, struct pair p) {}\n";
    assert_parameters(load_text(source, NULL), "k", "h: pointer ? x0, 0\np: value record x1, 8\n");
}
END_TEST

START_TEST(spirv_tells_what_is_certain)
{
    enum { GENERATOR = 2, LLVM_TRANSLATOR = 6 };
    static const char source[] =
        "kernel void affine(global uint *d, uint factor, uint addend) {}\n"
        "kernel void mixed(global uint *d, global int *p, local uint *l, long q, uint3 v) {}\n";
    uint32_t module[COUNT_OF(spirv_module)];
    memcpy(module, spirv_module, sizeof module);
    module[GENERATOR] = _i ? LLVM_TRANSLATOR << 16 : 0;
    pose_as("spirv");
    setenv("ANYDSL_CACHE", "0", 1);
    SHIM(shim_expect_spirv)(&(struct posed_spirv){module, sizeof module, source});
    assert_parameters(load("mixed.spv", module, sizeof module, NULL), "mixed",
                      _i ? "d: pointer ? x0, 0\np: pointer const record x1, 0\n: shared ? x0, 0\n"
                           ": any record x1, 0\n: any i32 x3, 16\n"
                         : "d: pointer i32 x1, 4\np: pointer const record x1, 0\n"
                           ": shared i32 x1, 4\n: any record x1, 0\n: any i32 x3, 16\n");
}
END_TEST

static uint32_t run(anydsl_module_t module, const char *name)
{
    static const uint32_t one[] = {1, 1, 1};
    anydsl_function_t function = 0;
    void *buffer = new_buffer(dev);
    assert_ok(anydsl_get_function(module, name, &function));
    assert_ok(anydsl_enqueue_function(dev, function, one, one, 0,
                                      &(anydsl_args_t){.data = (void *[]){&buffer}, .count = 1}));
    uint32_t result = 0;
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &result, 0, sizeof result);
    anydsl_release(dev, buffer);
    return result;
}

START_TEST(pocl_is_asked_for_the_binary_of_many_kernels_only_for_an_artifact)
{
    static const char source[] = "#warning many\n"
                                 "#define K(n) kernel void k##n(global uint *out) { *out = n; }\n"
                                 "K(1) K(2) K(3) K(4) K(5)\n";
    start_counting();
    if (!strstr(anydsl_device_name(dev), "pthread") && !strstr(anydsl_device_name(dev), "cpu-"))
        SKIP("the driver is not PoCL");
    for (int round = 0; round < 2; round++) {
        const anydsl_module_t module = load_text(source, NULL);
        anydsl_module_info_t info;
        assert_ok(anydsl_describe_module(module, &info));
        ck_assert_ptr_nonnull(strstr(info.log, "text.cl:1:"));
        ck_assert_uint_eq(run(module, "k2"), 2);
    }
    ck_assert_uint_eq(SHIM(shim_binaries_asked)(), 0);
    ck_assert_uint_eq(run(load_artifact_of(source), "k5"), 5);
    ck_assert_uint_eq(SHIM(shim_binaries_asked)(), 1);
}
END_TEST

START_TEST(flags_may_have_spaces_and_quotes)
{
    static const char source[] =
        "#include <one.h>\n#include \"two.h\"\n"
        "kernel void k(global uint *out)\n"
        "{ *out = ONE + TWO + SUM + sizeof TEXT + TIMES(LETTER, 1000); }\n";
    enter_scratch_folder();
    ck_assert(mkdir("my dir", 0700) == 0 && mkdir("it's", 0700) == 0);
    write_text_file("my dir/one.h", "#define ONE 100\n#warning look\n");
    write_text_file("it's/two.h", "#define TWO 200\n");
    const anydsl_module_t module =
        load_text(source, "-I \"my dir\" -I\"it's\" -I 'no such' -DSUM=\"10 + 20\" "
                          "-D 'TEXT=\"a b\"' \"-DLETTER='A'\" '-DTIMES(a, b)=a * b'");
    ck_assert_uint_eq(run(module, "k"), 'A' * 1000 + 334);
    anydsl_module_info_t info;
    assert_ok(anydsl_describe_module(module, &info));
    ck_assert_msg(strstr(info.log, "my dir/one.h:2:"), "%s", info.log);
}
END_TEST

START_TEST(a_bad_flag_is_an_error)
{
    static const char *const flags[][2] = {
        {"-I", "-I has no value"}, {"-DA -D", "-D has no value"}, {"-DA='1 +'", "bad.cl:2:"}};
    static const char source[] = "kernel void k(global int *out)\n{ *out = A; }\n";
    const anydsl_source_t bad = {"bad.cl", source, strlen(source), flags[_i][0], NULL};
    assert_fails(anydsl_load_module(dev, &bad, &(anydsl_module_t){0}), ANYDSL_COMPILE_FAILED,
                 flags[_i][1]);
}
END_TEST

START_TEST(unloading_leaves_no_kernel_in_any_queue)
{
    enum { PATIENCE_MS = 10000 };
    static const char source[] = "kernel void k(global uint *d, global uint *s) { *d += *s; }\n";
    start_counting();
    const int32_t streams[] = {dev, new_stream(dev)};
    void *buffer = new_buffer(dev);
    for (uint32_t round = 1; round <= 3; round++) {
        anydsl_function_t function = 0;
        const anydsl_module_t module = load_text(source, NULL);
        assert_ok(anydsl_get_function(module, "k", &function));
        struct call call;
        call_init_single(&call, NULL, NULL);
        call.launch.next = &function;
        call_add_pointer(&call, buffer);
        call_add_struct(&call, &round, sizeof round, sizeof round);
        for (size_t i = 0; i < COUNT_OF(streams); i++) {
            assert_ok(anydsl_enqueue_launch(streams[i], &call.launch));
            anydsl_synchronize(streams[i]);
        }
        ck_assert_int_ge(SHIM(shim_references)(SHIM_KERNELS), 2);
        assert_ok(anydsl_unload_module(module));
    }
    for (int ms = 0; ms < PATIENCE_MS && SHIM(shim_references)(SHIM_PROGRAMS) > 0; ms++)
        sleep_ms(1);
    ck_assert_int_eq(SHIM(shim_references)(SHIM_PROGRAMS), 0);
    ck_assert_int_eq(SHIM(shim_references)(SHIM_KERNELS), 0);
    uint32_t sum = 0;
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &sum, 0, sizeof sum);
    ck_assert_uint_eq(sum, 12);
}
END_TEST

static int wait_kind;

static void print_as_a_driver_does(void)
{
    fputs("from a kernel", stdout);
}

static void launch_wait_and_die(void)
{
    static const char source[] = "kernel void k(global uint *out) {}";
    void *buffer = new_buffer(dev);
    struct call call;
    assert_ok(anydsl_register_file("quiet.cl", source, strlen(source)));
    call_init_single(&call, "quiet.cl", "k");
    call_add_pointer(&call, buffer);
    SHIM(shim_before_kernel)(print_as_a_driver_does);
    call_launch(dev, &call);
    if (wait_kind == 0)
        anydsl_synchronize(dev);
    else if (wait_kind == 1)
        anydsl_sync_event(dev, new_record(dev));
    else
        anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &(uint32_t){0}, 0, sizeof(uint32_t));
    _Exit(0);
}

START_TEST(what_a_driver_leaves_in_stdout_is_out_after_any_wait)
{
    pose_as("pausing");
    wait_kind = _i;
    struct outcome outcome;
    run_in_child(launch_wait_and_die, &outcome);
    assert_output(&outcome, "from a kernel");
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("modules", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL modules");
    TCase *topic = add_case(suite, "modules");
    tcase_add_test(topic, one_build_tells_every_type_and_binaries_keep_them);
    tcase_add_test(topic, types_that_only_the_preprocessor_shows_take_a_second_build);
    tcase_add_test(topic, an_incomplete_type_stays_unknown_and_values_keep_their_sizes);
    tcase_add_loop_test(topic, spirv_tells_what_is_certain, 0, 2);
    tcase_add_test(topic, pocl_is_asked_for_the_binary_of_many_kernels_only_for_an_artifact);
    tcase_add_test(topic, flags_may_have_spaces_and_quotes);
    tcase_add_loop_test(topic, a_bad_flag_is_an_error, 0, 3);
    tcase_add_test(topic, unloading_leaves_no_kernel_in_any_queue);
    tcase_add_loop_test(topic, what_a_driver_leaves_in_stdout_is_out_after_any_wait, 0, 3);
    return suite;
}
