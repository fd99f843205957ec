// Runs on NVIDIA's own libcuda.so.1, with no GPU to be seen. See scripts/drivers/libcuda.sh.
#include "support/scratch.h"

#include "platforms/cuda/driver.h"

#include <dlfcn.h>

enum { GPU = ANYDSL_DEVICE(ANYDSL_CUDA, 0) };

static void *find(const char *name)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    void *function = dlsym(library, name);
    ck_assert_msg(function, "the driver has no %s", name);
    return function;
}

#define SYMBOL(name, suffix, version, optional) {"cu" #name, "cu" #name suffix, version},
static const struct {
    const char *name, *symbol;
    int version;
} functions[] = {CUDA_FUNCTIONS(SYMBOL)};

START_TEST(every_symbol_resolves_to_the_abi_that_we_call_it_by)
{
    const PFN_cuGetProcAddress_v11030 get = (PFN_cuGetProcAddress_v11030)find("cuGetProcAddress");
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *function = NULL;
        const CUresult result = get(functions[i].name, &function, functions[i].version,
                                    CU_GET_PROC_ADDRESS_LEGACY_STREAM);
        ck_assert_msg(result == CUDA_SUCCESS && function == find(functions[i].symbol),
                      "%s is not the ABI of version %d (%d)", functions[i].symbol,
                      functions[i].version, result);
    }
}
END_TEST

START_TEST(no_device_is_a_clean_answer)
{
    struct outcome outcome;
    run_in_child(anydsl_info, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "cuInit gave CUDA_ERROR_NO_DEVICE");

    int32_t stream = 0;
    ck_assert_int_eq(anydsl_device_count(ANYDSL_CUDA), 0);
    assert_fails(anydsl_create_stream(GPU, &stream), ANYDSL_NO_DEVICE, "CUDA_ERROR_NO_DEVICE");
    capture_errors();
    assert_reports(anydsl_alloc(GPU, 1), ANYDSL_NO_DEVICE, "CUDA_ERROR_NO_DEVICE");
    anydsl_release(ANYDSL_HOST, anydsl_alloc(ANYDSL_HOST, 1));
    ck_assert_int_eq(take_error(), ANYDSL_OK);
}
END_TEST

Suite *test_suite(void)
{
    if (!getenv("TEST_REAL_LIBCUDA"))
        skip_program("cuda.libcuda", "scripts/test-drivers FOLDER libcuda runs it");
    Suite *suite = suite_create("NVIDIA's libcuda");
    TCase *topic = add_case(suite, "without a GPU");
    tcase_add_test(topic, every_symbol_resolves_to_the_abi_that_we_call_it_by);
    tcase_add_test(topic, no_device_is_a_clean_answer);
    return suite;
}
