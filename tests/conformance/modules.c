// Modules and functions.
#include "conformance/sources.h"

#include <sys/stat.h>

static const uint32_t one[3] = {1, 1, 1};

static anydsl_status_t try_load(int32_t dev, const char *text, const char *flags,
                                anydsl_module_t *module)
{
    const anydsl_source_t source = {source_name(dev, "text"), text, strlen(text), flags, NULL};
    return anydsl_load_module(dev, &source, module);
}

static anydsl_module_t load_text(int32_t dev, const char *text, const char *flags)
{
    anydsl_module_t module = 0;
    assert_ok(try_load(dev, text, flags, &module));
    return module;
}

static anydsl_module_t load_file(int32_t dev, const char *file)
{
    anydsl_module_t module = 0;
    assert_ok(anydsl_load_module(dev, &(anydsl_source_t){.name = file}, &module));
    return module;
}

static anydsl_function_t function_of(anydsl_module_t module, const char *name)
{
    anydsl_function_t function = 0;
    assert_ok(anydsl_get_function(module, name, &function));
    return function;
}

/// What the module's kernel "store" stores.
static uint32_t stored(int32_t dev, anydsl_module_t module)
{
    uint32_t value = 0;
    struct call call;
    void *buffer = anydsl_alloc(dev, sizeof value);
    call_init_single(&call, NULL, NULL);
    call_add_pointer(&call, buffer);
    assert_ok(
        anydsl_enqueue_function(dev, function_of(module, "store"), one, one, 0, &call.launch.args));
    anydsl_copy(dev, buffer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    anydsl_release(dev, buffer);
    return value;
}

static void init_affine(struct call *call, const anydsl_function_t *function, void *data)
{
    call_init_affine(call, NULL, data, 3, 1);
    call->launch.name = NULL;
    call->launch.next = function;
}

START_TEST(function_runs_on_any_stream_of_its_device_and_no_other)
{
    const int32_t dev = device_at(_i);
    const anydsl_module_t module = load_file(dev, kernel_file(dev));
    const anydsl_function_t affine = function_of(module, "affine");
    ck_assert_uint_eq(function_of(module, "affine"), affine);
    const int32_t stream = new_stream(dev);
    void *data = new_buffer(dev);
    struct call call;
    init_affine(&call, &affine, data);
    const anydsl_launch_t *launch = &call.launch;
    assert_ok(
        anydsl_enqueue_function(stream, affine, launch->grid, launch->block, 0, &launch->args));
    assert_ok(anydsl_enqueue_launch(stream, launch));
    assert_buffer(stream, data, 9, 4);
    if (dev != ANYDSL_HOST)
        assert_fails(anydsl_enqueue_launch(ANYDSL_HOST, launch), ANYDSL_INVALID_ARGUMENT,
                     "belongs to device");
}
END_TEST

START_TEST(chosen_block_covers_any_grid_once)
{
    enum { MOST = 4096 };
    static const uint32_t sizes[] = {1, 1009, 3000, MOST};
    static uint32_t items[MOST];
    const int32_t dev = device_at(_i);
    const anydsl_function_t affine = function_of(load_file(dev, kernel_file(dev)), "affine");
    void *data = anydsl_alloc(dev, sizeof items);
    struct call call;
    init_affine(&call, &affine, data);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        memset(items, 0, sizeof items);
        anydsl_copy(ANYDSL_HOST, items, 0, dev, data, 0, sizeof items);
        const uint32_t grid[3] = {sizes[i], 1, 1};
        assert_ok(anydsl_enqueue_function(dev, affine, grid, NULL, 0, &call.launch.args));
        anydsl_copy(dev, data, 0, ANYDSL_HOST, items, 0, sizeof items);
        uint32_t wrong = 0;
        for (uint32_t j = 0; j < MOST; j++)
            wrong += items[j] != (j < sizes[i]);
        ck_assert_uint_eq(wrong, 0);
    }
}
END_TEST

START_TEST(declared_parameters_need_only_data_and_count)
{
    const int32_t dev = device_at(_i);
    const anydsl_function_t affine = function_of(load_file(dev, kernel_file(dev)), "affine");
    void *data = new_buffer(dev);
    uint32_t factor = 5, addend = 2;
    anydsl_args_t args = {.data = (void *[]){&data, &factor, &addend}, .count = 3};
    const uint32_t grid[3] = {ITEMS, 1, 1}, block[3] = {BLOCK_ITEMS, 1, 1};
    const anydsl_status_t status = anydsl_enqueue_function(dev, affine, grid, block, 0, &args);
    anydsl_function_info_t info;
    assert_ok(anydsl_describe_function(affine, &info));
    ck_assert_int_eq(info.declares_parameters, dev != ANYDSL_HOST);
    if (!info.declares_parameters) {
        assert_fails(status, ANYDSL_INVALID_ARGUMENT, "need `sizes`");
        return;
    }
    assert_ok(status);
    assert_buffer(dev, data, 5, 2);
    args.count = 4;
    assert_fails(anydsl_enqueue_function(dev, affine, grid, block, 0, &args),
                 ANYDSL_INVALID_ARGUMENT, "takes 3 arguments");
}
END_TEST

START_TEST(reflection_lists_functions_and_their_limits)
{
    const int32_t dev = device_at(_i);
    const anydsl_module_t module = load_file(dev, kernel_file(dev));
    anydsl_module_info_t all;
    assert_ok(anydsl_describe_module(module, &all));
    int matches = 0;
    for (uint32_t i = 0; i < all.num_functions; i++)
        matches += strcmp(all.functions[i], "affine") == 0 || !strcmp(all.functions[i], "churn");
    ck_assert_int_eq(matches, 2);
    ck_assert(all.is_current);
    ck_assert_int_eq(all.has_variables, ON_WINDOWS && dev == ANYDSL_HOST); // Any DLL may.

    anydsl_function_info_t info;
    assert_ok(anydsl_describe_function(function_of(module, "affine"), &info));
    ck_assert_str_eq(info.name, "affine");
    ck_assert_uint_ge(info.suggested_block_items, 1);
    ck_assert_uint_le(info.suggested_block_items, info.max_block_items);
    ck_assert_uint_eq(info.num_parameters, dev == ANYDSL_HOST ? 0 : 3);
    for (uint32_t i = 0; i < info.num_parameters; i++)
        ck_assert_uint_eq(info.parameters[i].size, i == 0 ? sizeof(void *) : sizeof(uint32_t));

    anydsl_function_t missing = 1;
    assert_fails(anydsl_get_function(module, "afine", &missing), ANYDSL_NOT_FOUND, "'affine'");
    ck_assert_uint_eq(missing, 0);
}
END_TEST

START_TEST(wrong_types_are_refused)
{
    static const char text[] = "typedef struct { float x, y, z; } point;\n"
                               "kernel void k(float a, global float *x, global point *p) {}";
    const int32_t dev = device_at(_i);
    if (dev == ANYDSL_HOST)
        SKIP("a CPU kernel does not declare its parameters");
    anydsl_module_t module = 0;
    const anydsl_source_t source = {.name = "typed.cl", .data = text, .size = strlen(text)};
    const anydsl_status_t status = anydsl_load_module(dev, &source, &module);
    if (status == ANYDSL_NOT_FOUND)
        SKIP(anydsl_last_error());
    assert_ok(status);
    const anydsl_function_t k = function_of(module, "k");
    float real = 2, *reals = anydsl_alloc(dev, BUFFER_BYTES);
    uint8_t kinds[] = {ANYDSL_KIND_OF(real), ANYDSL_KIND_OF(reals),
                       ANYDSL_TYPED(ANYDSL_ARG_POINTER, ANYDSL_TYPE_RECORD)};
    uint32_t aligns[] = {0, 0, 3 * sizeof(float)};
    const anydsl_args_t args = {
        .data = (void *[]){&real, &reals, &reals}, .aligns = aligns, .kinds = kinds, .count = 3};
    assert_ok(anydsl_enqueue_function(dev, k, one, one, 0, &args));

    kinds[0] = ANYDSL_KIND_OF((int32_t)2);
    assert_fails(anydsl_enqueue_function(dev, k, one, one, 0, &args), ANYDSL_INVALID_ARGUMENT,
                 "argument 0 has type int32, but the kernel takes float32");
    kinds[0] = ANYDSL_ARG_VALUE;
    kinds[1] = ANYDSL_KIND_OF((double *)NULL);
    assert_fails(anydsl_enqueue_function(dev, k, one, one, 0, &args), ANYDSL_INVALID_ARGUMENT,
                 "argument 1 has type float64 *, but the kernel takes float32 *");
    kinds[1] = ANYDSL_KIND_OF((char *)NULL);
    aligns[2] = 4 * sizeof(float);
    assert_fails(anydsl_enqueue_function(dev, k, one, one, 0, &args), ANYDSL_INVALID_ARGUMENT,
                 "argument 2 points to records of 16 bytes");
    aligns[2] = 0;
    assert_ok(anydsl_enqueue_function(dev, k, one, one, 0, &args));
    anydsl_synchronize(dev);
}
END_TEST

START_TEST(flags_headers_and_edits_take_effect)
{
    const int32_t dev = device_at(_i);
    if (!has_preprocessor(dev))
        SKIP("its source has no preprocessor");
    char text[1024] = "#include \"value.h\"\n";
    strncat(text, storing_kernel(dev, "store", "VALUE + EXTRA"), sizeof text / 2);
    enter_scratch_folder();
    ck_assert_int_eq(mkdir("my headers", S_IRWXU), 0);
    write_text_file("my headers/value.h", "#define VALUE 10\n");
    const anydsl_module_t first = load_text(dev, text, "-I \"my headers\" -DEXTRA=1");
    write_text_file("my headers/value.h", "#define VALUE 200\n");
    ck_assert_uint_eq(stored(dev, load_text(dev, text, "-I \"my headers\" -DEXTRA=1")), 201);
    ck_assert_uint_eq(stored(dev, first), 11);
    anydsl_module_info_t info;
    assert_ok(anydsl_describe_module(first, &info));
    ck_assert(!info.is_current);

    for (uint32_t value = 1; value <= 2; value++) {
        write_text_file("value.h", value == 1 ? "#define VALUE 1\n#define EXTRA 0\n"
                                              : "#define VALUE 1\n#define EXTRA (1)\n");
        assert_ok(anydsl_register_file(source_name(dev, "again"), text, strlen(text)));
        ck_assert_uint_eq(stored_by(dev, source_name(dev, "again")), value);
    }
}
END_TEST

START_TEST(a_load_reads_the_file_as_it_is_now)
{
    const int32_t dev = device_at(_i);
    enter_scratch_folder();
    write_text_file(source_name(dev, "edited"), storing_kernel(dev, "store", "1"));
    ck_assert_uint_eq(stored_by(dev, source_name(dev, "edited")), 1);
    write_text_file(source_name(dev, "edited"), storing_kernel(dev, "store", "22"));
    ck_assert_uint_eq(stored(dev, load_file(dev, source_name(dev, "edited"))), 22);
}
END_TEST

START_TEST(warnings_can_be_read_also_from_the_cache)
{
    const int32_t dev = device_at(_i);
    if (!has_preprocessor(dev))
        SKIP("its source has no preprocessor");
    char text[1024] = "#warning mind the gap\n";
    strncat(text, storing_kernel(dev, "store", "1"), sizeof text / 2);
    anydsl_set_cache_directory(enter_scratch_folder());
    for (int load = 0; load < 2; load++) {
        anydsl_module_info_t info;
        assert_ok(anydsl_describe_module(load_text(dev, text, NULL), &info));
        ck_assert_msg(strstr(info.log, "mind the gap"), "load %d has the log '%s'", load, info.log);
    }
}
END_TEST

START_TEST(each_load_has_its_own_variables)
{
    static const char *const texts[] = {
        [ANYDSL_HOST] = "unsigned value = 5;\nint store(void *const *a, const void *b)\n"
                        "{ **(unsigned **)a[0] = value; return 0; }",
        [ANYDSL_CUDA] = "__device__ unsigned value = 5;\n"
                        "extern \"C\" __global__ void store(unsigned *out) { *out = value; }",
        [ANYDSL_OPENCL] = "constant uint value = 5;\n"
                          "kernel void store(global uint *out) { *out = value; }",
        [ANYDSL_HSA] = "@value = protected addrspace(1) externally_initialized global i32 5\n"
                       "define amdgpu_kernel void @store(ptr addrspace(1) %out) {\n"
                       "%v = load i32, ptr addrspace(1) @value\n"
                       "store i32 %v, ptr addrspace(1) %out\nret void }",
    };
    const int32_t dev = device_at(_i);
    const anydsl_module_t first = load_text(dev, texts[driver_of(dev)], NULL);
    const anydsl_module_t second = load_text(dev, texts[driver_of(dev)], NULL);
    void *pointer = NULL;
    size_t size = 0;
    const anydsl_status_t status = anydsl_get_variable(first, "value", &pointer, &size);
    if (status == ANYDSL_UNSUPPORTED && driver_of(dev) == ANYDSL_OPENCL)
        SKIP("the driver has no way to a variable");
    assert_ok(status);
    uint32_t value = 0;
    ck_assert_uint_eq(size, sizeof value);
    anydsl_copy(dev, pointer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    ck_assert_uint_eq(value, 5);
    anydsl_copy(ANYDSL_HOST, &(uint32_t){77}, 0, dev, pointer, 0, sizeof value);
    ck_assert_uint_eq(stored(dev, first), 77);
    ck_assert_uint_eq(stored(dev, second), 5);
    assert_ok(anydsl_enqueue_fill(dev, pointer, 0, sizeof value, &(uint32_t){0x01020304}, 4));
    assert_fails(anydsl_enqueue_fill(dev, pointer, 0, 2 * sizeof value, &value, 4),
                 ANYDSL_INVALID_ARGUMENT, "exceeds");
    assert_ok(anydsl_enqueue_copy_3d(&(anydsl_region_t){dev, pointer, 0, 2, 0},
                                     &(anydsl_region_t){dev, pointer, 1, 2, 0},
                                     (int64_t[]){1, 2, 1}));
    ck_assert_uint_eq(stored(dev, first), 0x02020404);
    assert_fails(anydsl_get_variable(first, "other", &pointer, NULL), ANYDSL_NOT_FOUND, "'other'");
}
END_TEST

START_TEST(queued_work_and_sequences_outlive_an_unload)
{
    const int32_t dev = device_at(_i);
    const anydsl_module_t modules[] = {load_file(dev, kernel_file(dev)),
                                       load_file(dev, kernel_file(dev))};
    const anydsl_function_t queued = function_of(modules[0], "affine");
    const anydsl_function_t recorded = function_of(modules[1], "affine");
    void *data = new_buffer(dev);
    struct call call;
    anydsl_sequence_t sequence = 0;
    init_affine(&call, &recorded, data);
    assert_ok(anydsl_create_sequence(dev, &sequence));
    const anydsl_access_t access = {.mode = ANYDSL_READ | ANYDSL_WRITE};
    for (int i = 0; i < 2; i++)
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, &access, 1));

    struct gate *gate = gate_close(dev);
    call.launch.next = &queued;
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    assert_ok(anydsl_unload_module(modules[0]));
    assert_ok(anydsl_unload_module(modules[1]));
    assert_ok(anydsl_enqueue_sequence(dev, sequence));
    assert_ok(anydsl_destroy_sequence(sequence));

    anydsl_function_t function = 0;
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_HANDLE, "unloaded");
    assert_fails(anydsl_get_function(modules[1], "affine", &function), ANYDSL_INVALID_HANDLE,
                 "unloaded");
    assert_fails(anydsl_describe_function(recorded, &(anydsl_function_info_t){0}),
                 ANYDSL_INVALID_HANDLE, "unloaded");
    assert_fails(anydsl_unload_module(modules[0]), ANYDSL_INVALID_HANDLE, "unloaded");
    gate_open(gate);
    assert_buffer(dev, data, 27, 13);
    anydsl_synchronize(dev);
}
END_TEST

START_TEST(kernels_that_are_given_different_blocks_are_not_fused)
{
    static const char text[] =
        "kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
        "void k8(global uint *x) { x[get_global_id(0)] += get_local_size(0); }\n"
        "kernel __attribute__((reqd_work_group_size(16, 1, 1)))\n"
        "void k16(global uint *x) { x[get_global_id(0)] += get_local_size(0); }\n";
    const int32_t dev = device_at(_i);
    if (driver_of(dev) != ANYDSL_OPENCL)
        SKIP("only OpenCL fuses kernels that require a block");
    const anydsl_module_t module = load_text(dev, text, NULL);
    anydsl_function_t function = 0;
    void *data = new_buffer(dev);
    struct call call;
    call_init(&call, NULL, NULL);
    call_add_pointer(&call, data);
    call.launch.next = &function;
    memset(call.launch.block, 0, sizeof call.launch.block);
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(dev, &sequence));
    for (int i = 0; i < 2; i++) {
        function = function_of(module, i == 0 ? "k8" : "k16");
        assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL,
                                       &(anydsl_access_t){.mode = ANYDSL_READ | ANYDSL_WRITE}, 1));
    }
    const char *why = NULL;
    assert_ok(anydsl_explain_sequence(sequence, 1, NULL, &why));
    ck_assert_msg(why && strstr(why, "block"), "%s", why ? why : "it is fused");
    assert_ok(anydsl_enqueue_sequence(dev, sequence));
    assert_buffer(dev, data, 1, 8 + 16);
}
END_TEST

START_TEST(benchmark_takes_a_function_and_hooks_of_its_module)
{
    const int32_t dev = device_at(_i);
    const anydsl_function_t affine = function_of(load_file(dev, kernel_file(dev)), "affine");
    void *data = new_buffer(dev);
    struct call call;
    init_affine(&call, &affine, data);
    const anydsl_benchmark_options_t options = {
        .setup = {.name = "affine", .num_args = 3, .items = ITEMS}, .iterations = 1};
    anydsl_timing_t timing;
    assert_ok(anydsl_benchmark_kernel(dev, &call.launch, &options, &timing));
    assert_buffer(dev, data, 27, 13);
}
END_TEST

START_TEST(mistakes_leave_what_is_loaded_working)
{
    const int32_t dev = device_at(_i);
    const anydsl_module_t good = load_text(dev, storing_kernel(dev, "store", "7"), NULL);
    anydsl_module_t module = 1;
    assert_fails(try_load(dev, "this is no program", NULL, &module), ANYDSL_COMPILE_FAILED,
                 "text.");
    ck_assert_uint_eq(module, 0);
    ck_assert_int_ne(try_load(dev, storing_kernel(dev, "store", "7"), "--no-such-flag", &module),
                     ANYDSL_OK);
    assert_message("text.");
    assert_fails(try_load(dev, "", NULL, &module), ANYDSL_INVALID_ARGUMENT, "is empty");
    assert_fails(anydsl_load_module(dev, &(anydsl_source_t){.name = "absent.c"}, &module),
                 ANYDSL_NOT_FOUND, "absent.c");
    assert_fails(anydsl_load_module(dev, &(anydsl_source_t){0}, &module), ANYDSL_INVALID_ARGUMENT,
                 "name");

    const anydsl_function_t store = function_of(good, "store");
    const uint64_t no_functions[] = {0, 1, good, store + 1, store ^ UINT64_C(1) << 40, UINT64_MAX};
    for (size_t i = 0; i < sizeof no_functions / sizeof *no_functions; i++)
        assert_fails(anydsl_enqueue_function(dev, no_functions[i], one, one, 0, NULL),
                     ANYDSL_INVALID_HANDLE, "is not a function");
    assert_fails(anydsl_unload_module(store), ANYDSL_INVALID_HANDLE, "never loaded");
    assert_fails(
        anydsl_enqueue_function(dev, store, (uint32_t[]){3, 1, 1}, (uint32_t[]){2, 1, 1}, 0, NULL),
        ANYDSL_INVALID_ARGUMENT, "kernel 'store' of 'text.");
    ck_assert_uint_eq(stored(dev, good), 7);
}
END_TEST

void add_module_tests(TCase *topic)
{
    add_device_test(topic, function_runs_on_any_stream_of_its_device_and_no_other);
    add_platform_test(topic, chosen_block_covers_any_grid_once);
    add_platform_test(topic, declared_parameters_need_only_data_and_count);
    add_platform_test(topic, reflection_lists_functions_and_their_limits);
    add_platform_test(topic, wrong_types_are_refused);
    add_platform_test(topic, flags_headers_and_edits_take_effect);
    add_platform_test(topic, a_load_reads_the_file_as_it_is_now);
    add_platform_test(topic, warnings_can_be_read_also_from_the_cache);
    add_platform_test(topic, each_load_has_its_own_variables);
    add_platform_test(topic, queued_work_and_sequences_outlive_an_unload);
    add_platform_test(topic, kernels_that_are_given_different_blocks_are_not_fused);
    add_platform_test(topic, benchmark_takes_a_function_and_hooks_of_its_module);
    add_platform_test(topic, mistakes_leave_what_is_loaded_working);
}
