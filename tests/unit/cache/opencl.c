// What OpenCL builds depend on, and drivers that refuse their own binaries. The runtime prefers a
// function that the process exports to the driver's, so this program poses as such a driver.
#include "support/scratch.h"
#include "support/work.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/stat.h>

#define STORE "__kernel void store(__global uint *out) { *out = VALUE; }\n"
#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))
#define EXPORTED __attribute__((visibility("default")))

static enum { AT_CREATE, AT_BUILD, AT_KERNEL, GIVES_NONE, NEVER } refusal = NEVER;
static cl_program from_binary;
static int sources_built, refusals;

EXPORTED cl_program clCreateProgramWithSource(cl_context context, cl_uint count,
                                              const char **strings, const size_t *lengths,
                                              cl_int *errcode_ret)
{
    sources_built++;
    from_binary = NULL;
    return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

EXPORTED cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                              const cl_device_id *device_list,
                                              const size_t *lengths, const unsigned char **binaries,
                                              cl_int *binary_status, cl_int *errcode_ret)
{
    if (refusal != AT_CREATE)
        return from_binary =
                   REAL(clCreateProgramWithBinary)(context, num_devices, device_list, lengths,
                                                   binaries, binary_status, errcode_ret);
    refusals++;
    *errcode_ret = CL_INVALID_BINARY;
    return NULL;
}

EXPORTED cl_int clBuildProgram(cl_program program, cl_uint num_devices,
                               const cl_device_id *device_list, const char *options,
                               void (*pfn_notify)(cl_program, void *), void *user_data)
{
    if (refusal != AT_BUILD || program != from_binary)
        return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify,
                                    user_data);
    refusals++;
    return CL_BUILD_PROGRAM_FAILURE;
}

EXPORTED cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    if (refusal != AT_KERNEL || program != from_binary)
        return REAL(clCreateKernel)(program, kernel_name, errcode_ret);
    refusals++;
    *errcode_ret = CL_INVALID_PROGRAM_EXECUTABLE;
    return NULL;
}

EXPORTED cl_int clGetProgramInfo(cl_program program, cl_program_info param_name,
                                 size_t param_value_size, void *param_value,
                                 size_t *param_value_size_ret)
{
    if (refusal != GIVES_NONE || param_name != CL_PROGRAM_BINARY_SIZES)
        return REAL(clGetProgramInfo)(program, param_name, param_value_size, param_value,
                                      param_value_size_ret);
    refusals++;
    *(size_t *)param_value = 0;
    return CL_SUCCESS;
}

static uint32_t expected;
static int expected_builds;

static void launch(void)
{
    uint32_t value = 0;
    void *buffer = new_buffer(ANYDSL_OPENCL);
    struct call call;
    call_init_single(&call, "kernels/k.cl", "store");
    call_add_pointer(&call, buffer);
    assert_ok(anydsl_enqueue_launch(ANYDSL_OPENCL, &call.launch));
    anydsl_copy(ANYDSL_OPENCL, buffer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    ck_assert_uint_eq(value, expected);
    if (refusal == NEVER)
        ck_assert_int_eq(sources_built, expected_builds);
    else
        ck_assert_int_gt(refusals, 0);
}

#define assert_run(value, builds)                                                                  \
    do {                                                                                           \
        expected = (value);                                                                        \
        expected_builds = (builds);                                                                \
        struct outcome outcome;                                                                    \
        run_in_child(launch, &outcome);                                                            \
        assert_clean_exit(&outcome);                                                               \
    } while (0)

static void set_up(void)
{
    enter_scratch_folder();
    setenv("ANYDSL_CACHE_DIR", "cache", 1);
    ck_assert_int_eq(mkdir("kernels", S_IRWXU), 0);
}

START_TEST(a_driver_that_refuses_its_binary_gets_the_source)
{
    write_text_file("kernels/k.cl", "#define VALUE 7\n" STORE);
    if (_i == AT_BUILD)
        assert_run(7, 1); // So that the refused binary comes from the cache.
    refusal = _i;
    assert_run(7, 0);
}
END_TEST

START_TEST(a_header_in_the_current_directory_counts_until_one_lies_beside_the_kernel)
{
    write_text_file("kernels/k.cl", "#include \"outer.h\"\n#include <other.h>\n" STORE);
    write_text_file("kernels/outer.h", "#include \"inner.h\"\n#define VALUE (INNER + OTHER)\n");
    write_text_file("inner.h", "#define INNER 1\n");
    write_text_file("other.h", "#define OTHER 10\n");
    assert_run(11, 1);
    assert_run(11, 0);
    write_text_file("inner.h", "#define INNER 2\n");
    assert_run(12, 1);
    write_text_file("kernels/other.h", "#define OTHER 20\n");
    assert_run(22, 1);
}
END_TEST

START_TEST(options_from_the_environment_count_and_their_folders_are_searched)
{
    ck_assert_int_eq(mkdir("far", S_IRWXU), 0);
    write_text_file("kernels/k.cl",
                    "#ifdef FAR\n#include <value.h>\n#else\n#define VALUE 1\n#endif\n" STORE);
    write_text_file("far/value.h", "#define VALUE 2\n");
    assert_run(1, 1);
    setenv("POCL_EXTRA_BUILD_FLAGS", "-DFAR -Ifar", 1);
    assert_run(2, 1);
    write_text_file("far/value.h", "#define VALUE 3\n");
    assert_run(3, 1);
    unsetenv("POCL_EXTRA_BUILD_FLAGS");
    assert_run(1, 0);
}
END_TEST

START_TEST(arithmetic_is_ieee)
{
    write_text_file(
        "kernels/k.cl",
        "__kernel void store(__global uint *out)\n"
        "{\n"
        "    float zero = out[0], nan = zero / zero, big = 12582912.0f + zero;\n"
        "    *out = isnan(nan) + 2 * ((2.7f + big) - big == 3) + 4 * ((41 + zero) / 41 == 1);\n"
        "}\n");
    assert_run(7, 1);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(ANYDSL_OPENCL))
        skip_program("opencl builds", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL builds");
    TCase *builds = add_case(suite, "builds");
    tcase_add_checked_fixture(builds, set_up, NULL);
    tcase_add_loop_test(builds, a_driver_that_refuses_its_binary_gets_the_source, 0, NEVER);
    tcase_add_test(builds,
                   a_header_in_the_current_directory_counts_until_one_lies_beside_the_kernel);
    tcase_add_test(builds, options_from_the_environment_count_and_their_folders_are_searched);
    tcase_add_test(builds, arithmetic_is_ieee);
    return suite;
}
