// The repair and the reading of the compiler's SPIR-V, checked without a device that takes it.
#include "support/harness.h"

#undef fail // Check has a macro of this name too.
#include "base/file.h"
#include "base/numbers.h"
#include "platforms/opencl/legalize_spirv.h"
#include "platforms/opencl/spirv_parameter.h"

enum { LOCAL_SIZE_BYTES = 24 };

/// The bytes that the repair drops from the file, or from its first `limit`.
static size_t dropped_bytes(const char *path, size_t limit)
{
    struct text module = {0}, repaired = {0};
    ck_assert_int_eq(file_read(path, MIB, &module), ANYDSL_OK);
    size_t size = min_u64(module.size, limit);
    struct spirv_module opened;
    assert_ok(spirv_open(module.data, size, &opened));
    opencl_legalize_spirv(&opened, &repaired);
    spirv_close(&opened);
    size_t dropped = size - repaired.size;
    text_free(&module);
    text_free(&repaired);
    return dropped;
}

START_TEST(only_a_block_size_of_minus_one_is_dropped)
{
    ck_assert_uint_eq(dropped_bytes("dynamic_block/dynamic_block_spirv.spv", SIZE_MAX),
                      LOCAL_SIZE_BYTES);
    ck_assert_uint_eq(dropped_bytes("saxpy/saxpy_spirv.spv", SIZE_MAX), 0);
}
END_TEST

START_TEST(a_cut_module_loses_whole_instructions_only)
{
    for (size_t size = (size_t)SPIRV_HEADER_WORDS * SPIRV_WORD; size < 512; size += SPIRV_WORD) {
        size_t dropped = dropped_bytes("dynamic_block/dynamic_block_spirv.spv", size);
        ck_assert(dropped == 0 || dropped == LOCAL_SIZE_BYTES);
    }
}
END_TEST

START_TEST(parameters_are_read_from_the_module)
{
    static const struct {
        const char *path;
        uint32_t count;
        anydsl_parameter_t parameters[3];
    } cases[] = {
        {"struct_reuse/struct_reuse_spirv.spv",
         2,
         {{.kind = ANYDSL_PARAMETER_POINTER, .size = 8, .type = ANYDSL_TYPE_INT32},
          {.kind = ANYDSL_PARAMETER_ANY, .size = 0, .type = ANYDSL_TYPE_RECORD}}},
        {"kernel_bool/kernel_bool_spirv.spv",
         3,
         {{.kind = ANYDSL_PARAMETER_ANY, .size = 1, .type = ANYDSL_TYPE_BOOL},
          {.kind = ANYDSL_PARAMETER_POINTER, .size = 8, .type = ANYDSL_TYPE_INT32},
          {.kind = ANYDSL_PARAMETER_ANY, .size = 4, .type = ANYDSL_TYPE_INT32}}},
        {"kernel_simd/kernel_simd_spirv.spv",
         3,
         {{.kind = ANYDSL_PARAMETER_POINTER, .size = 8, .type = ANYDSL_TYPE_INT32},
          {.kind = ANYDSL_PARAMETER_ANY, .size = 16, .type = ANYDSL_TYPE_FLOAT32},
          {.kind = ANYDSL_PARAMETER_ANY, .size = 16, .type = ANYDSL_TYPE_FLOAT32}}},
    };
    struct text module = {0};
    ck_assert_int_eq(file_read(cases[_i].path, MIB, &module), ANYDSL_OK);
    struct spirv_module opened;
    assert_ok(spirv_open(module.data, module.size, &opened));
    struct spirv_instruction entry = {0};
    for (struct spirv_run rest = opened.instructions; entry.opcode != OP_ENTRY_POINT;)
        ck_assert(spirv_take(&rest, &entry));
    const char *name = entry.operands + 2 * sizeof(uint32_t);
    ck_assert_uint_eq(spirv_kernel_type(&opened, name).operand_count,
                      SPIRV_FIRST_PARAMETER + cases[_i].count);
    for (uint32_t i = 0; i < cases[_i].count; i++) {
        const anydsl_parameter_t parameter = opencl_spirv_parameter(&opened, name, i);
        ck_assert_int_eq(parameter.kind, cases[_i].parameters[i].kind);
        ck_assert_uint_eq(parameter.size, cases[_i].parameters[i].size);
        ck_assert_int_eq(parameter.type, cases[_i].parameters[i].type);
    }
    spirv_close(&opened);
    text_free(&module);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spirv_repair");
    TCase *tests = add_case(suite, "spirv_repair");
    tcase_add_test(tests, only_a_block_size_of_minus_one_is_dropped);
    tcase_add_test(tests, a_cut_module_loses_whole_instructions_only);
    tcase_add_loop_test(tests, parameters_are_read_from_the_module, 0, 3);
    return suite;
}
