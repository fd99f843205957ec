// Each kind of kernel file, and what only CUDA kernels do.
#include "platforms/cuda/support.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define FEATURES "kernels/features.cu"

static int attribute_of_gpu(CUdevice_attribute attribute)
{
    int value = 0;
    assert_success(cuInit(0));
    assert_success(cuDeviceGetAttribute(&value, attribute, 0));
    return value;
}

START_TEST(toolkit_headers_calls_and_constants_work)
{
    void *buffer = new_buffer(GPU);
    launch_affine(GPU, buffer, 4, 2);
    assert_ok(try_launch(GPU, FEATURES, "halve", 1, buffer, 0));
    assert_ok(try_launch(GPU, FEATURES, "call", 1, buffer, 0));
    assert_buffer(GPU, buffer, 2, 4);

    capture_errors();
    assert_ok(try_launch(GPU, FEATURES, "give_up", 1, buffer, 0));
    assert_reports(anydsl_synchronize(GPU), ANYDSL_DEVICE_LOST, "CUDA_ERROR_");
}
END_TEST

static anydsl_status_t launch_deep_shared(void *buffer, uint32_t bytes)
{
    struct call call;
    call_init(&call, FEATURES, "deep_shared");
    call.launch.block[0] = ITEMS;
    call.launch.shared_bytes = bytes;
    call_add_pointer(&call, buffer);
    call_add_u32(&call, bytes / sizeof(uint32_t));
    return anydsl_enqueue_launch(GPU, &call.launch);
}

START_TEST(shared_memory_goes_up_to_the_devices_limit)
{
    enum { STATIC_BYTES = 1024, USUAL_LIMIT = 48 * 1024 };
    uint32_t most = attribute_of_gpu(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    void *buffer = new_buffer(GPU);
    assert_ok(launch_deep_shared(buffer, USUAL_LIMIT - STATIC_BYTES));
    assert_ok(launch_deep_shared(buffer, USUAL_LIMIT));
    assert_ok(launch_deep_shared(buffer, most - STATIC_BYTES));
    assert_fails(launch_deep_shared(buffer, most - STATIC_BYTES + 1), ANYDSL_INVALID_ARGUMENT,
                 "shared memory");
    assert_buffer(GPU, buffer, 1, 3);
}
END_TEST

START_TEST(arguments_over_4_kib_are_passed_and_checked)
{
    enum { WORDS = 2000 };
    static uint32_t large[WORDS] = {[WORDS - 1] = 6};
    void *buffer = new_buffer(GPU);
    struct call call;
    call_init(&call, FEATURES, "large");
    call.launch.block[0] = ITEMS;
    call_add_pointer(&call, buffer);
    assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT, "2 arguments");
    call_add_struct(&call, large, sizeof large, sizeof *large);
    assert_ok(anydsl_enqueue_launch(GPU, &call.launch));
    assert_buffer(GPU, buffer, 1, 6);
}
END_TEST

START_TEST(launch_bounds_are_checked)
{
    struct call call;
    call_init(&call, PLAIN_PTX, "add");
    call.launch.grid[0] = call.launch.block[0] = 512;
    call_add_pointer(&call, NULL);
    call_add_u32(&call, 1);
    assert_fails(anydsl_enqueue_launch(GPU, &call.launch), ANYDSL_INVALID_ARGUMENT, "256");
}
END_TEST

START_TEST(ir_calls_libdevice_through_clang_or_libnvvm)
{
    if (_i)
        setenv("PATH", "/nonexistent", 1);
    void *buffer = new_buffer(GPU);
    assert_ok(try_launch(GPU, "kernels/libdevice.nvvm", "round_trip", 1, buffer, 0));
    assert_buffer(GPU, buffer, 2, 3);
}
END_TEST

static anydsl_status_t try_image(const char *name, const void *image, size_t size, void *buffer)
{
    assert_ok(anydsl_register_file(name, image, size));
    return try_launch(GPU, name, "add", 2, buffer, 1);
}

static char *read_cubin(int major, size_t *size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/plain_%d0.cubin", getenv("TEST_CUBIN_DIR"), major);
    return read_whole_file(path, size);
}

START_TEST(a_cubin_runs_only_whole_and_on_its_own_architecture)
{
    int major = attribute_of_gpu(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    if (major != 8 && major != 9)
        SKIP("the cubins are for compute capabilities 8 and 9");
    size_t size = 0, other_size = 0;
    char *cubin = read_cubin(major, &size);
    char *other = read_cubin(major == 8 ? 9 : 8, &other_size);
    void *buffer = new_buffer(GPU);
    assert_ok(try_image("whole.cubin", cubin, size, buffer));
    assert_fails(try_launch(GPU, "whole.cubin", "add", 1, buffer, 0), ANYDSL_INVALID_ARGUMENT,
                 "2 arguments");
    assert_fails(try_image("half.cubin", cubin, size / 2, buffer), ANYDSL_INVALID_ARTIFACT,
                 "truncated");
    assert_fails(try_image("half.ptx", cubin, size / 2, buffer), ANYDSL_INVALID_ARGUMENT, "binary");
    assert_fails(try_image("text.cubin", "text", 4, buffer), ANYDSL_INVALID_ARTIFACT,
                 "not a cubin");
    assert_fails(try_image("other.cubin", other, other_size, buffer), ANYDSL_INVALID_ARTIFACT,
                 "NO_BINARY_FOR_GPU");
    assert_buffer(GPU, buffer, 1, 1);
    free(cubin);
    free(other);
}
END_TEST

START_TEST(bad_ptx_gets_the_drivers_log)
{
    const char broken[] = ".version 7.0\n.target sm_50\n.address_size 64\n.entry k { bogus; }\n";
    const char future[] = ".version 99.0\n.target sm_50\n.address_size 64\n";
    assert_fails(try_image("broken.ptx", broken, strlen(broken), NULL), ANYDSL_COMPILE_FAILED,
                 "line 4");
    assert_fails(try_image("future.ptx", future, strlen(future), NULL), ANYDSL_INVALID_ARTIFACT,
                 "UNSUPPORTED_PTX_VERSION");
    assert_message("the driver (CUDA 1");
}
END_TEST

START_TEST(text_files_work_however_they_were_saved)
{
    const struct {
        const char *file, *comment, *kernel;
        uint32_t count, factor, addend;
    } cases[] = {{PLAIN_PTX, "//", "add", 2, 1, 1},
                 {FEATURES, "//", "call", 1, 1, 3},
                 {"kernels/libdevice.nvvm", ";", "round_trip", 1, 2, 3}};
    char *text = read_whole_file(cases[_i].file, NULL);
    enter_scratch_folder();
    const char *folder = "J\xC3\xBCrgen's \"a,b\" \\x";
    ck_assert_int_eq(mkdir(folder, S_IRWXU), 0);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/caf\xE9%s", folder, strrchr(cases[_i].file, '.'));
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "\xEF\xBB\xBF%s caf\xE9", cases[_i].comment);
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        fprintf(file, "\r\n%s", line);
    ck_assert_int_eq(fclose(file), 0);
    free(text);

    void *buffer = new_buffer(GPU);
    assert_ok(try_launch(GPU, path, cases[_i].kernel, cases[_i].count, buffer, 1));
    assert_buffer(GPU, buffer, cases[_i].factor, cases[_i].addend);
}
END_TEST

void add_kernel_tests(TCase *topic)
{
    tcase_add_test(topic, toolkit_headers_calls_and_constants_work);
    tcase_add_test(topic, shared_memory_goes_up_to_the_devices_limit);
    tcase_add_test(topic, arguments_over_4_kib_are_passed_and_checked);
    tcase_add_test(topic, launch_bounds_are_checked);
    tcase_add_loop_test(topic, ir_calls_libdevice_through_clang_or_libnvvm, 0, 2);
    tcase_add_test(topic, a_cubin_runs_only_whole_and_on_its_own_architecture);
    tcase_add_test(topic, bad_ptx_gets_the_drivers_log);
    tcase_add_loop_test(topic, text_files_work_however_they_were_saved, 0, 3);
}
