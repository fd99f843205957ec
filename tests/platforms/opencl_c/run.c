// One file of OpenCL C gives the same results on each platform. TEST_PLATFORM is that one's number.
#include "support/scratch.h"
#include "support/work.h"

#include <math.h>
#include <stdio.h>

#define KERNELS SOURCE_DIR "/kernels.cl"

static int32_t dev;

static void choose_device(void)
{
    dev = (int32_t)strtol(getenv("TEST_PLATFORM"), NULL, 10);
    capture_errors();
}

static void *upload(const void *data, size_t size)
{
    void *buffer = anydsl_alloc(dev, (int64_t)size);
    anydsl_copy(ANYDSL_HOST, data, 0, dev, buffer, 0, (int64_t)size);
    return buffer;
}

static void download(void *buffer, void *data, size_t size)
{
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, data, 0, (int64_t)size);
    anydsl_release(dev, buffer);
    assert_ok(take_error());
}

static void init_three_locals(struct call *call, const char *file, void *data)
{
    call_init(call, file, "three_locals");
    call_add_pointer(call, data);
    call_add_u32(call, 9);
    call->launch.shared_bytes = BLOCK_ITEMS * sizeof(uint32_t) + 4;
}

START_TEST(each_local_parameter_gets_the_shared_bytes)
{
    void *data = new_buffer(dev);
    struct call call;
    init_three_locals(&call, KERNELS, data);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_buffer(dev, data, 15, 9);

    call_init(&call, KERNELS, "calls_a_kernel");
    call_add_pointer(&call, data);
    call.launch.shared_bytes = BLOCK_ITEMS * sizeof(uint32_t);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_buffer(dev, data, 15, 10);
}
END_TEST

START_TEST(local_parameters_count_together_against_the_limit)
{
    if (dev == ANYDSL_OPENCL)
        SKIP("the limit is the driver's to check");
    void *data = new_buffer(dev);
    struct call call;
    init_three_locals(&call, KERNELS, data);
    call.launch.shared_bytes = dev == ANYDSL_CUDA ? 90000 : 30000;
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT,
                 "shared memory");
    assert_buffer(dev, data, 1, 0);
}
END_TEST

START_TEST(atomics_count)
{
    void *data = new_buffer(dev);
    struct call call;
    call_init(&call, KERNELS, "count");
    call_add_pointer(&call, data);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    uint32_t out[5];
    download(data, out, sizeof out);
    const uint32_t expected[] = {ITEMS, ITEMS - 1, 2, 3 + ITEMS / 2, 43};
    ck_assert_mem_eq(out, expected, sizeof out);
}
END_TEST

START_TEST(constant_memory_is_read)
{
    void *out = new_buffer(dev);
    struct call call;
    call_init(&call, KERNELS, "from_constants");
    call_add_pointer(&call, out);
    call_add_pointer(&call, new_buffer(dev));
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_buffer(dev, out, 5, 7);
}
END_TEST

START_TEST(structs_and_vectors_go_by_value)
{
    struct {
        uint8_t small;
        _Alignas(16) float wide[4];
    } record = {200, {1, 2, 3, 4}};
    float vector[4] = {10, 20, 30};
    void *out = new_buffer(dev);
    struct call call;
    call_init_single(&call, KERNELS, "by_value");
    call_add_pointer(&call, out);
    call_add_value(&call, &(int8_t){-5}, 1);
    call_add_struct(&call, &record, sizeof record, 16);
    call_add_struct(&call, vector, sizeof vector, 16);
    call_add_u32(&call, 1);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    float result[4];
    download(out, result, sizeof result);
    ck_assert_mem_eq(result, ((float[]){231, 241, 231, 181}), sizeof result);
}
END_TEST

static void enqueue_by_pointer(int32_t stream, void *out, uint32_t factor, uint32_t words)
{
    static uint32_t second[4000];
    uint32_t first[] = {0, factor};
    second[words - 1] = words;
    struct call call;
    call_init(&call, KERNELS, "by_pointer");
    call_add_struct(&call, first, sizeof first, 4);
    call_add_pointer(&call, out);
    call_add_struct(&call, second, words * 4, 4);
    call_add_u32(&call, words - 1);
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
    second[words - 1] = 0;
}

START_TEST(pointers_take_structs_of_any_size)
{
    const int32_t stream = new_stream(dev);
    void *out = new_buffer(dev);
    enqueue_by_pointer(stream, out, 1, 2);
    enqueue_by_pointer(stream, out, 10, 4000);
    enqueue_by_pointer(stream, out, 100, 3);
    assert_buffer(stream, out, 1, 2 + 40000 + 300);
    assert_ok(anydsl_destroy_stream(stream));
}
END_TEST

static void compute(const char *kernel, float x[13])
{
    const float start[13] = {2, 3, [4] = 1 + 0x1p-12F, 1, 0x1p-126F};
    void *buffer = upload(start, sizeof start);
    struct call call;
    call_init_single(&call, KERNELS, kernel);
    call_add_pointer(&call, buffer);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    download(buffer, x, sizeof start);
}

START_TEST(arithmetic_is_ieee_and_fused)
{
    float x[13];
    compute("mathematics", x);
    ck_assert(x[2] == 2.0F / 3 && x[3] == sqrtf(2) && x[5] == 0x1p-127F);
    ck_assert(x[4] == 0x1p-11F + 0x1p-24F || dev == ANYDSL_OPENCL);
    const double expected[] = {sin(2), exp(2), 8, exp(2), log10(2) + cos(3), sqrt(13), log(3)};
    for (int i = 0; i < 7; i++)
        ck_assert_double_eq_tol(x[6 + i], expected[i], 1e-5);
    compute("unfused", x);
    ck_assert(x[4] == 0x1p-11F);
}
END_TEST

START_TEST(what_the_vendors_libraries_get_wrong_is_mended)
{
    // The simulated HSA driver lacks instructions of that sine.
    const char *text = dev == ANYDSL_HSA
                           ? "kernel void k(global float *x) { *x = native_tan(*x); }"
                           : "kernel void k(global float *x) { *x = sin(*x * 1e10); }";
    assert_ok(anydsl_register_file("mended.cl", text, strlen(text)));
    float x = 1;
    void *buffer = upload(&x, sizeof x);
    struct call call;
    call_init_single(&call, "mended.cl", "k");
    call_add_pointer(&call, buffer);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    download(buffer, &x, sizeof x);
    ck_assert_double_eq_tol(x, dev == ANYDSL_HSA ? tan(1) : sin(1e10), 1e-5);
    if (dev != ANYDSL_CUDA)
        return;

    // A GPU faults on a misaligned load, which the simulator does not.
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(dev, "mended.cl", NULL, &artifact));
    ck_assert_ptr_null(strstr(artifact->data, ".align 1 .b8 PIBITS_TBL"));
    free(artifact);
}
END_TEST

static void assert_declarations(const char *file)
{
    static const anydsl_parameter_t expected[] = {
        {ANYDSL_PARAMETER_POINTER, 8, "records", ANYDSL_TYPE_RECORD, 1, 32, true},
        {ANYDSL_PARAMETER_SHARED, 0, "scratch", ANYDSL_TYPE_FLOAT32, 1, 4, false},
        {ANYDSL_PARAMETER_POINTER, 8, "pairs", ANYDSL_TYPE_INT32, 2, 8, true},
        {ANYDSL_PARAMETER_POINTER, 8, "any", 0, 0, 0, false},
        {ANYDSL_PARAMETER_POINTER, 8, "hidden", 0, 0, 0, false},
        {ANYDSL_PARAMETER_VALUE, 8, "small", ANYDSL_TYPE_UINT16, 3, 8, false},
    };
    anydsl_module_t module = 0;
    anydsl_function_t function = 0;
    anydsl_function_info_t info;
    assert_ok(anydsl_load_module(dev, &(anydsl_source_t){.name = file}, &module));
    assert_ok(anydsl_get_function(module, "declares", &function));
    assert_ok(anydsl_describe_function(function, &info));
    ck_assert_mem_eq(info.required_block, ((uint32_t[]){8, 2, 1}), sizeof info.required_block);
    ck_assert_uint_eq(info.num_parameters, 6);
    for (int i = 0; i < 6; i++) {
        const anydsl_parameter_t *is = &info.parameters[i], *should = &expected[i];
        ck_assert_str_eq(is->name, should->name);
        ck_assert_msg(is->kind == should->kind && is->size == should->size &&
                          is->type == should->type && is->is_const == should->is_const &&
                          is->element_size == should->element_size &&
                          (is->lanes == should->lanes || should->type == 0),
                      "%s: kind %d, size %u, type %d, %u lanes, element %u, const %d", is->name,
                      is->kind, is->size, is->type, is->lanes, is->element_size, is->is_const);
    }
    assert_ok(anydsl_unload_module(module));
}

START_TEST(parameters_are_known_from_the_cache_and_from_binaries)
{
    if (dev == ANYDSL_OPENCL)
        SKIP("what is known is up to the driver");
    assert_declarations(KERNELS);
    assert_declarations(KERNELS);

    enter_scratch_folder();
    const anydsl_compile_options_t options = {.format = dev == ANYDSL_CUDA ? "cubin" : "hsaco"};
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(dev, KERNELS, &options, &artifact));
    assert_ok(anydsl_save_artifact(artifact, "saved"));
    free(artifact);
    assert_declarations("saved");
    void *data = new_buffer(dev);
    struct call call;
    init_three_locals(&call, "saved", data);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_buffer(dev, data, 15, 9);
}
END_TEST

START_TEST(stored_signatures_count_while_they_fit_the_code)
{
    if (dev != ANYDSL_CUDA)
        SKIP("the stored binary is PTX");
    static const char file[] = SOURCE_DIR "/../../project/formats/signatures-1/kernels.ptx";
    assert_declarations(file);
    void *data = new_buffer(dev);
    struct call call;
    init_three_locals(&call, file, data);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_buffer(dev, data, 15, 9);

    enter_scratch_folder();
    char *text = read_whole_file(file, NULL);
    char *line = strstr(text, "// parameter 1 4 ");
    line[strlen("// parameter 1 ")] = '2';
    write_text_file("resized.ptx", text);
    line[strlen("// parameter ")] = '?';
    write_text_file("damaged.ptx", text);
    free(text);
    init_three_locals(&call, "resized.ptx", data);
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARTIFACT, "differ");
    init_three_locals(&call, "damaged.ptx", data);
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARTIFACT, "damaged");
}
END_TEST

START_TEST(a_module_has_flags_warnings_and_variables)
{
    if (dev == ANYDSL_OPENCL)
        SKIP("the driver finds no variables");
    static const char text[] = "global uint stride = START;\n#warning take care\n"
                               "kernel void k(global uint *p) { p[get_global_id(0)] += stride; }";
    const anydsl_source_t source = {"text.cl", text, strlen(text), "-cl-std=CL2.0 -DSTART=5", NULL};
    anydsl_module_t module = 0;
    anydsl_module_info_t info;
    assert_ok(anydsl_load_module(dev, &source, &module));
    assert_ok(anydsl_describe_module(module, &info));
    ck_assert_msg(strstr(info.log, "text.cl:2:2: warning: take care"), "%s", info.log);

    void *variable = NULL;
    size_t size = 0;
    uint32_t step = 0;
    assert_ok(anydsl_get_variable(module, "stride", &variable, &size));
    anydsl_copy(dev, variable, 0, ANYDSL_HOST, &step, 0, sizeof step);
    ck_assert(size == sizeof step && step == 5);
    anydsl_copy(ANYDSL_HOST, &(uint32_t){8}, 0, dev, variable, 0, sizeof step);

    anydsl_function_t function = 0;
    void *data = new_buffer(dev);
    struct call call;
    call_init(&call, NULL, NULL);
    call_add_pointer(&call, data);
    assert_ok(anydsl_get_function(module, "k", &function));
    assert_ok(anydsl_enqueue_function(dev, function, call.launch.grid, NULL, 0, &call.launch.args));
    assert_buffer(dev, data, 1, 8);
    assert_ok(anydsl_unload_module(module));
}
END_TEST

static void say(void)
{
    struct call call;
    call_init_single(&call, KERNELS, "says");
    call_add_u32(&call, 42);
    call_add_value(&call, &(float){0.75F}, sizeof(float));
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    anydsl_synchronize(dev);
}

START_TEST(kernels_print)
{
    struct outcome outcome;
    run_in_child(say, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "words 42 0.75 1099511627776\n");
}
END_TEST

START_TEST(a_sequence_replays_them)
{
    void *data = new_buffer(dev);
    uint32_t first[] = {0, 2}, second[] = {50};
    struct call locals, structs;
    init_three_locals(&locals, KERNELS, data);
    call_init(&structs, KERNELS, "by_pointer");
    call_add_struct(&structs, first, sizeof first, 4);
    call_add_pointer(&structs, data);
    call_add_struct(&structs, second, sizeof second, 4);
    call_add_u32(&structs, 0);

    const anydsl_access_t access = {.mode = ANYDSL_READ | ANYDSL_WRITE};
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(dev, &sequence));
    for (int i = 0; i < 2; i++)
        assert_ok(anydsl_append_launch(sequence, &locals.launch, ANYDSL_K_PARALLEL, &access, 1));
    assert_ok(anydsl_enqueue_sequence(dev, sequence));
    assert_buffer(dev, data, 225, 144);
    assert_ok(anydsl_append_launch(sequence, &structs.launch, ANYDSL_K_PARALLEL, NULL, 0));
    assert_ok(anydsl_enqueue_sequence(dev, sequence));
    assert_buffer(dev, data, 225 * 225, 225 * 144 + 144 + 100);

    const char *why = NULL;
    assert_ok(anydsl_explain_sequence(sequence, 1, NULL, &why));
    if (dev != ANYDSL_OPENCL)
        ck_assert_msg(strstr(why, dev == ANYDSL_CUDA ? "from a .cu file" : "not fused"), "%s", why);
    assert_ok(anydsl_destroy_sequence(sequence));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("OpenCL C");
    TCase *tests = add_case(suite, "run");
    tcase_add_checked_fixture(tests, choose_device, NULL);
    tcase_add_test(tests, each_local_parameter_gets_the_shared_bytes);
    tcase_add_test(tests, local_parameters_count_together_against_the_limit);
    tcase_add_test(tests, atomics_count);
    tcase_add_test(tests, constant_memory_is_read);
    tcase_add_test(tests, structs_and_vectors_go_by_value);
    tcase_add_test(tests, pointers_take_structs_of_any_size);
    tcase_add_test(tests, arithmetic_is_ieee_and_fused);
    tcase_add_test(tests, what_the_vendors_libraries_get_wrong_is_mended);
    tcase_add_test(tests, parameters_are_known_from_the_cache_and_from_binaries);
    tcase_add_test(tests, stored_signatures_count_while_they_fit_the_code);
    tcase_add_test(tests, a_module_has_flags_warnings_and_variables);
    tcase_add_test(tests, kernels_print);
    tcase_add_test(tests, a_sequence_replays_them);
    return suite;
}
