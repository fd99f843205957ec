// The repair and the reading of the compiler's SPIR-V, checked without a device that takes it.
#include "support/harness.h"

#undef fail // Check has a macro of this name too.
#include "base/file.h"
#include "base/numbers.h"
#include "platforms/opencl/opencl.h"

enum { LOCAL_SIZE_BYTES = 24 };

/// The bytes that the repair drops from the file, or from its first `limit`.
static size_t dropped_bytes(const char *path, size_t limit)
{
    struct text module = {0}, repaired = {0};
    ck_assert_int_eq(file_read(path, MIB, &module), ANYDSL_OK);
    size_t size = min_u64(module.size, limit);
    opencl_repair_spirv(module.data, size, &repaired);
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
    for (size_t size = 1; size < 512; size++) {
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
        struct parameter parameters[3];
    } cases[] = {
        {"struct_reuse/struct_reuse_spirv.spv", 2, {{PARAMETER_POINTER, 8}, {PARAMETER_ANY, 0}}},
        {"kernel_bool/kernel_bool_spirv.spv",
         3,
         {{PARAMETER_ANY, 1}, {PARAMETER_POINTER, 8}, {PARAMETER_ANY, 4}}},
        {"kernel_simd/kernel_simd_spirv.spv",
         3,
         {{PARAMETER_POINTER, 8}, {PARAMETER_ANY, 16}, {PARAMETER_ANY, 16}}},
    };
    struct text module = {0};
    ck_assert_int_eq(file_read(cases[_i].path, MIB, &module), ANYDSL_OK);
    struct opencl_kernel *kernels = NULL;
    assert_ok(opencl_read_spirv_signatures(&(struct code){.data = module.data, .size = module.size},
                                           &kernels));
    ck_assert(kernels && !kernels->next);
    ck_assert_uint_eq(kernels->parameter_count, cases[_i].count);
    ck_assert_mem_eq(kernels->parameters, cases[_i].parameters,
                     cases[_i].count * sizeof(struct parameter));
    opencl_free_signatures(kernels);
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
