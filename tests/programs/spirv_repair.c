// The repair of the compiler's SPIR-V, checked without a device that takes it.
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

Suite *test_suite(void)
{
    Suite *suite = suite_create("spirv_repair");
    TCase *tests = add_case(suite, "spirv_repair");
    tcase_add_test(tests, only_a_block_size_of_minus_one_is_dropped);
    tcase_add_test(tests, a_cut_module_loses_whole_instructions_only);
    return suite;
}
