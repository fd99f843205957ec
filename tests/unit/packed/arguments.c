// The arguments and results of packed calls, and how their functions are found.
#include "packed.h"

#include <sys/stat.h>
#include <unistd.h>

static _Alignas(64) int32_t items[32] = {42};

static DLTensor matrix(void *data, int64_t *shape)
{
    return (DLTensor){data, {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, NULL, 0};
}

static anydsl_status_t call_with(int32_t stream, const char *name, anydsl_value_t value,
                                 int32_t code, anydsl_value_t *result, int32_t *result_code)
{
    return anydsl_call_packed(stream, FUNCTIONS, name, &value, &code, 1, result, result_code);
}

static anydsl_status_t pass_tensor(int32_t stream, DLTensor tensor)
{
    return call_with(stream, "type_of", (anydsl_value_t){.p = &tensor}, ANYDSL_PACKED_TENSOR, NULL,
                     NULL);
}

START_TEST(arguments_are_copied_at_the_call)
{
    OPEN_STREAM(stream);
    char texts[2][64] = {""};
    struct gate *gate = gate_close(stream);
    for (int is_ffi = 0; is_ffi < 2; is_ffi++) {
        static char string[8], data[8];
        static int64_t shape[2], strides[2];
        static anydsl_bytes_t bytes;
        static DLTensor tensor;
        memcpy(string, "word", 5);
        memcpy(data, "a\0b", 4);
        shape[0] = 2, shape[1] = strides[0] = 3, strides[1] = 1;
        bytes = (anydsl_bytes_t){data, 3};
        tensor = matrix(items, shape);
        tensor.strides = is_ffi ? NULL : strides;
        anydsl_value_t args[] = {
            {.p = texts[is_ffi]}, {.i = 7}, {.s = string}, {.p = &bytes}, {.p = &tensor}};
        int32_t codes[] = {ANYDSL_PACKED_HANDLE, ANYDSL_PACKED_INT, ANYDSL_PACKED_STRING,
                           ANYDSL_PACKED_BYTES, ANYDSL_PACKED_TENSOR};
        assert_ok(anydsl_call_packed(stream, FUNCTIONS, is_ffi ? "describe_ffi" : "describe", args,
                                     codes, 5, NULL, NULL));
        explicit_bzero(args, sizeof args);
        explicit_bzero(codes, sizeof codes);
        string[0] = data[2] = 'X';
        shape[0] = shape[1] = strides[0] = 9;
        bytes = (anydsl_bytes_t){0};
        tensor = (DLTensor){0};
    }
    ck_assert_str_eq(texts[0], "");
    gate_open(gate);
    assert_ok(finish(stream));
    ck_assert_str_eq(texts[0], "7 word 3:b 2x3/3 42");
    ck_assert_str_eq(texts[1], texts[0]);
}

START_TEST(calls_keep_their_place_among_a_streams_work)
{
    OPEN_STREAM(stream);
    void *buffer = new_buffer(stream);
    uint32_t *pinned = anydsl_alloc_host(stream, BUFFER_BYTES);
    char text[64] = "";
    DLTensor tensor = matrix(pinned, (int64_t[]){ITEMS, 1});
    const anydsl_value_t args[] = {
        {.p = text}, {.i = 0}, {.s = ""}, {.p = &(anydsl_bytes_t){"b", 1}}, {.p = &tensor}};
    const int32_t codes[] = {ANYDSL_PACKED_HANDLE, ANYDSL_PACKED_INT, ANYDSL_PACKED_STRING,
                             ANYDSL_PACKED_BYTES, ANYDSL_PACKED_TENSOR};
    launch_affine(stream, buffer, 1, 5);
    anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, pinned, 0, BUFFER_BYTES);
    assert_ok(anydsl_call_packed(stream, FUNCTIONS, "describe_ffi", args, codes, 5, NULL, NULL));
    launch_affine(stream, buffer, 1, 5);
    anydsl_copy_async(stream, buffer, 0, ANYDSL_HOST, pinned, 0, BUFFER_BYTES);
    anydsl_sync_event(stream, new_record(stream));
    ck_assert_str_eq(text, "0  1:b 64x1/1 5");
    ck_assert_uint_eq(pinned[0], 10);
    tensor.data = buffer;
    if (_i == ON_OPENCL)
        assert_fails(pass_tensor(stream, tensor), ANYDSL_INVALID_ARGUMENT, "argument 0");
}

START_TEST(values_come_back_in_both_conventions)
{
    static const int32_t codes[] = {4, 0, 15, 2, 3, 5, 6}; // By tvm-ffi's type.
    for (int32_t type = 0; type < 7; type++) {
        const anydsl_value_t value = {.i = type != 0};
        anydsl_value_t results[3];
        int32_t result_codes[3];
        const char *const names[] = {"identity", "identity_ffi", "type_of"};
        for (int i = 0; i < 3; i++)
            assert_ok(call_with(0, names[i], value, codes[type], &results[i], &result_codes[i]));
        assert_ok(finish(0));
        ck_assert(results[0].i == value.i && results[1].i == value.i && results[2].i == type);
        ck_assert(result_codes[0] == codes[type] && result_codes[1] == codes[type]);
    }
}

START_TEST(a_result_never_points_into_the_copied_arguments)
{
    anydsl_value_t result;
    const int32_t stream = new_stream(0);
    assert_ok(call_with(stream, "identity", (anydsl_value_t){.s = "kept"}, ANYDSL_PACKED_STRING,
                        &result, NULL));
    assert_ok(anydsl_destroy_stream(stream));
    assert_ok(finish(0));
    ck_assert_str_eq(result.s, "kept");
    assert_ok(call_with(0, "identity", (anydsl_value_t){.p = &(anydsl_bytes_t){0}},
                        ANYDSL_PACKED_BYTES, NULL, NULL));
    assert_fails(finish(0), ANYDSL_UNSUPPORTED, "returned an argument");
}

START_TEST(objects_and_bad_values_are_refused)
{
    const anydsl_value_t none = {0};
    static const int32_t objects[] = {8, 9, 10, 13, 14}, unknown[] = {-1, 1, 16, 36, INT32_MIN};
    for (int i = 0; i < 5; i++) {
        assert_fails(call_with(0, "f", none, objects[i], NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                     "TVM's own runtime");
        assert_fails(call_with(0, "f", none, unknown[i], NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                     "unknown");
    }
    assert_fails(call_with(0, "f", none, ANYDSL_PACKED_STRING, NULL, NULL), ANYDSL_INVALID_ARGUMENT,
                 "argument 0: its pointer is NULL");
    assert_fails(call_with(0, "f", (anydsl_value_t){.p = &(anydsl_bytes_t){"", SIZE_MAX}},
                           ANYDSL_PACKED_BYTES, NULL, NULL),
                 ANYDSL_INVALID_ARGUMENT, "limit");
    assert_fails(anydsl_call_packed(0, FUNCTIONS, "f", NULL, NULL, -1, NULL, NULL),
                 ANYDSL_INVALID_ARGUMENT, "-1 arguments");
    assert_fails(anydsl_call_packed(0, FUNCTIONS, "f", &none, NULL, 1, NULL, NULL),
                 ANYDSL_INVALID_ARGUMENT, "`codes`");
    assert_fails(call_with(0, NULL, none, 0, NULL, NULL), ANYDSL_INVALID_ARGUMENT, "`name`");
    assert_fails(call_with(0, "absent", none, 0, NULL, NULL), ANYDSL_NOT_FOUND, "'absent'");
    assert_ok(finish(0));

    assert_ok(call_with(0, "return_code", (anydsl_value_t){.i = 13}, 0, NULL, NULL));
    assert_fails(finish(0), ANYDSL_UNSUPPORTED, "TVM's own runtime");
    assert_ok(call_with(0, "return_type", (anydsl_value_t){.i = 70}, 0, NULL, NULL));
    assert_fails(finish(0), ANYDSL_UNSUPPORTED, "TVM's own runtime");
}

START_TEST(tensors_that_tvm_cannot_take_are_refused)
{
    int64_t shape[] = {2, 3};
    DLTensor tensor = matrix(items, shape);
    tensor.strides = (int64_t[]){4, 1};
    assert_fails(pass_tensor(0, tensor), ANYDSL_INVALID_ARGUMENT, "not compact: strides[0]");
    shape[0] = 1;
    assert_ok(pass_tensor(0, tensor));
    tensor.byte_offset = 64;
    assert_fails(pass_tensor(0, tensor), ANYDSL_INVALID_ARGUMENT, "byte_offset");
    assert_fails(pass_tensor(0, matrix(items + 4, shape)), ANYDSL_INVALID_ARGUMENT, "not aligned");
    assert_fails(pass_tensor(0, matrix(NULL, shape)), ANYDSL_INVALID_ARGUMENT, "data is NULL");
    assert_fails(pass_tensor(0, matrix(items, NULL)), ANYDSL_INVALID_ARGUMENT, "shape is NULL");
    assert_fails(pass_tensor(0, matrix(items, (int64_t[]){2, -1})), ANYDSL_INVALID_ARGUMENT,
                 "shape[1]");
    assert_fails(pass_tensor(0, matrix(items, (int64_t[]){INT64_MAX, 2})), ANYDSL_INVALID_ARGUMENT,
                 "too large");
    assert_ok(pass_tensor(0, matrix(NULL, (int64_t[]){0, 3})));

    void *buffer = anydsl_alloc(0, 3 * sizeof(int32_t));
    assert_ok(pass_tensor(0, matrix(buffer, shape)));
    assert_fails(pass_tensor(0, matrix(buffer, (int64_t[]){1, 4})), ANYDSL_INVALID_ARGUMENT,
                 "exceed its allocation");
    anydsl_release(0, buffer);
    assert_ok(finish(0));
}

static int64_t result_of(const char *file)
{
    anydsl_value_t result = {0};
    assert_ok(anydsl_call_packed(0, file, "which", NULL, NULL, 0, &result, NULL));
    assert_ok(finish(0));
    return result.i;
}

START_TEST(a_name_follows_the_directory_and_registration)
{
    static const char old[] = "int which(void *a, void *c, int n, long *r) { *r = 1; return 0; }";
    static const char ffi[] = "int __tvm_ffi_which(void *h, void *a, int n, long *r)\n"
                              "{ r[0] = 1; r[1] = 2; return 0; }";
    enter_scratch_folder();
    ck_assert_int_eq(mkdir("inner", 0700), 0);
    write_text_file("which.c", old);
    write_text_file("inner/which.c", ffi);
    ck_assert_int_eq(result_of("which.c"), 1);
    ck_assert_int_eq(chdir("inner"), 0);
    ck_assert_int_eq(result_of("which.c"), 2);
    assert_ok(anydsl_register_file("which.c", old, strlen(old)));
    ck_assert_int_eq(result_of("which.c"), 1);
}

void add_argument_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "arguments");
    tcase_add_loop_test(tests, arguments_are_copied_at_the_call, 0, STREAM_KINDS);
    tcase_add_loop_test(tests, calls_keep_their_place_among_a_streams_work, 0, STREAM_KINDS);
    tcase_add_test(tests, values_come_back_in_both_conventions);
    tcase_add_test(tests, a_result_never_points_into_the_copied_arguments);
    tcase_add_test(tests, objects_and_bad_values_are_refused);
    tcase_add_test(tests, tensors_that_tvm_cannot_take_are_refused);
    tcase_add_test(tests, a_name_follows_the_directory_and_registration);
}
