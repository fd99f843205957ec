// What code objects declare, their variables, and unloading them.
#include "platforms/hsa/topics.h"

static const uint32_t one[3] = {1, 1, 1};

static anydsl_module_t load(const char *file)
{
    anydsl_module_t module = 0;
    assert_ok(anydsl_load_module(GPU, &(anydsl_source_t){.name = file}, &module));
    return module;
}

static anydsl_function_info_t describe(const char *file, const char *name)
{
    anydsl_function_t function = 0;
    anydsl_function_info_t info;
    assert_ok(anydsl_get_function(load(file), name, &function));
    assert_ok(anydsl_describe_function(function, &info));
    return info;
}

static void enqueue(anydsl_module_t module, const char *name, void **data, uint32_t count)
{
    anydsl_function_t function = 0;
    assert_ok(anydsl_get_function(module, name, &function));
    const anydsl_args_t args = {.data = data, .count = count};
    assert_ok(anydsl_enqueue_function(GPU, function, one, one, 0, &args));
}

START_TEST(metadata_describes_opencl_parameters)
{
    const anydsl_parameter_t expected[] = {
        {ANYDSL_PARAMETER_POINTER, 8, "vectors", ANYDSL_TYPE_FLOAT32, 4, 16, true},
        {ANYDSL_PARAMETER_POINTER, 8, "reals", ANYDSL_TYPE_UNKNOWN, 0, 0, false},
        {ANYDSL_PARAMETER_VALUE, 12, "pair", ANYDSL_TYPE_RECORD, 0, 12, false},
        {ANYDSL_PARAMETER_VALUE, 4, "count", ANYDSL_TYPE_UINT32, 1, 4, false},
        {ANYDSL_PARAMETER_SHARED, 0, "scratch", ANYDSL_TYPE_INT16, 1, 2, false},
        {ANYDSL_PARAMETER_ANY, 8, "number", ANYDSL_TYPE_INT64, 1, 8, false},
        {ANYDSL_PARAMETER_VALUE, 8, "weight", ANYDSL_TYPE_FLOAT64, 1, 8, false},
    };
    const anydsl_function_info_t info = describe(OPENCL_5, "declared");
    ck_assert_uint_eq(info.num_parameters, sizeof expected / sizeof *expected);
    for (uint32_t i = 0; i < info.num_parameters; i++) {
        const anydsl_parameter_t *found = &info.parameters[i];
        ck_assert_str_eq(found->name, expected[i].name);
        ck_assert_msg(found->kind == expected[i].kind && found->size == expected[i].size &&
                          found->type == expected[i].type &&
                          found->is_const == expected[i].is_const &&
                          found->element_size == expected[i].element_size &&
                          (!expected[i].lanes || found->lanes == expected[i].lanes),
                      "%s is described wrongly", found->name);
    }
}
END_TEST

START_TEST(plain_ir_has_kinds_and_registers_and_takes_an_address_as_a_number)
{
    const anydsl_function_info_t info = describe(VERSION_4, "put");
    ck_assert_int_eq(info.parameters[0].kind, ANYDSL_PARAMETER_POINTER);
    ck_assert_int_eq(info.parameters[1].kind, ANYDSL_PARAMETER_VALUE);
    ck_assert_int_eq(info.parameters[1].type, ANYDSL_TYPE_UNKNOWN);
    ck_assert_uint_gt(info.registers, 0);
    ck_assert_uint_eq(info.suggested_block_items, 256);

    uint32_t *out = anydsl_alloc_host(GPU, sizeof *out);
    const anydsl_launch_t launch = {
        .file = VERSION_4,
        .name = "put",
        .grid = {1, 1, 1},
        .block = {1, 1, 1},
        .args = {.data = (void *[]){&out, &(uint32_t){7}},
                 .sizes = (uint32_t[]){8, 4},
                 .kinds = (uint8_t[]){ANYDSL_ARG_VALUE, ANYDSL_ARG_VALUE},
                 .count = 2}};
    assert_ok(anydsl_enqueue_launch(GPU, &launch));
    anydsl_synchronize(GPU);
    ck_assert_uint_eq(*out, 7);
}
END_TEST

START_TEST(variables_are_each_loads_own_and_take_copies)
{
    const anydsl_module_t modules[] = {load(OPENCL_4), load(OPENCL_4)};
    uint32_t *calls = anydsl_alloc_host(GPU, sizeof *calls);
    for (uint32_t i = 0; i < 2; i++) {
        void *counter = NULL;
        size_t size = 0;
        uint32_t value = 0;
        assert_ok(anydsl_get_variable(modules[i], "counter", &counter, &size));
        ck_assert_uint_eq(size, sizeof value);
        anydsl_copy(GPU, counter, 0, ANYDSL_HOST, &value, 0, sizeof value);
        ck_assert_uint_eq(value, 5);
        anydsl_copy_async(ANYDSL_HOST, &(uint32_t){40}, 0, GPU, counter, 0, sizeof value);
        enqueue(modules[i], "count", (void *[]){&calls}, 1);
        anydsl_copy(GPU, counter, 0, ANYDSL_HOST, &value, 0, sizeof value);
        ck_assert_uint_eq(value, 41);
        ck_assert_uint_eq(*calls, 2);
    }
    assert_fails(anydsl_get_variable(modules[0], "count", NULL, NULL), ANYDSL_NOT_FOUND, "count");
    assert_fails(anydsl_get_variable(modules[0], "count.kd", NULL, NULL), ANYDSL_NOT_FOUND,
                 "count");
}
END_TEST

// AMD's ROCr reuses the addresses.
START_TEST(new_code_runs_where_unloaded_code_was)
{
    uint32_t *out = anydsl_alloc_host(GPU, sizeof *out);
    for (uint32_t round = 0; round < 30; round++) {
        const bool counts = round % 3 == 0;
        const anydsl_module_t module = load(counts ? OPENCL_4 : round % 2 ? VERSION_4 : VERSION_5);
        enqueue(module, counts ? "count" : "put", (void *[]){&out, &round}, counts ? 1 : 2);
        assert_ok(anydsl_unload_module(module));
        anydsl_synchronize(GPU);
        ck_assert_uint_eq(*out, counts ? 2 : round);
    }
}
END_TEST

void add_module_tests(TCase *topic)
{
    tcase_add_test(topic, metadata_describes_opencl_parameters);
    tcase_add_test(topic, plain_ir_has_kinds_and_registers_and_takes_an_address_as_a_number);
    tcase_add_test(topic, variables_are_each_loads_own_and_take_copies);
    tcase_add_test(topic, new_code_runs_where_unloaded_code_was);
}
