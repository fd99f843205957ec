// Level Zero's ids, on a shim that says it takes SPIR-V. The kernels are OpenCL C, which they take
// too.
#include "platforms/opencl/shim.h"
#include "support/scratch.h"
#include "support/work.h"

#include <sys/wait.h>
#include <unistd.h>

static const int32_t dev = ANYDSL_LEVELZERO;

static void *load_kernels(void)
{
    static const char text[] =
        "kernel void follow(global ulong *table) { *(global uint *)table[0] += 5; }\n"
        "kernel void last(global uint *end) { end[-1] = 9; }\n";
    assert_ok(anydsl_register_file("pointers.cl", text, sizeof text - 1));
    return anydsl_alloc(dev, sizeof(void *));
}

static void launch(const char *name, void *pointer)
{
    struct call call;
    call_init_single(&call, "pointers.cl", name);
    call_add_pointer(&call, pointer);
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    anydsl_synchronize(dev);
}

static uint32_t read_word(const uint32_t *pointer)
{
    uint32_t value = 0;
    anydsl_copy(dev, pointer, 0, ANYDSL_HOST, &value, 0, sizeof value);
    return value;
}

START_TEST(devices_need_spirv_and_svm)
{
    static const char *const poses[] = {"no-il", "1.2", "spirv no-svm"};
    pose_as(poses[_i]);
    ck_assert_int_eq(anydsl_device_count(ANYDSL_LEVELZERO), 0);
    ck_assert_ptr_nonnull(strstr(anydsl_last_error(), "both SPIR-V and SVM"));
    assert_device_works(ANYDSL_OPENCL);
}
END_TEST

START_TEST(a_device_works_under_both_ids_with_memory_of_its_own)
{
    pose_as("spirv");
    ck_assert_int_eq(anydsl_device_count(ANYDSL_LEVELZERO), anydsl_device_count(ANYDSL_OPENCL));
    ck_assert_str_eq(anydsl_device_name(dev), anydsl_device_name(ANYDSL_OPENCL));
    void *own = new_buffer(dev), *other = new_buffer(ANYDSL_OPENCL);
    launch_affine(dev, own, 2, 1);
    anydsl_copy(dev, own, 0, ANYDSL_OPENCL, other, 0, BUFFER_BYTES);
    assert_buffer(ANYDSL_OPENCL, other, 2, 1);
    capture_errors();
    assert_reports(launch_affine(dev, other, 2, 1), ANYDSL_INVALID_ARGUMENT, "not of device 5");
}
END_TEST

START_TEST(kernels_follow_stored_pointers_and_take_ends)
{
    static void *(*const allocators[])(int32_t, int64_t) = {anydsl_alloc, anydsl_alloc_host,
                                                            anydsl_alloc_unified};
    enum { WORDS = 1024 }; // A size that the pool does not round up.
    pose_as(_i ? "spirv coarse usm listing" : "spirv");
    void *table = load_kernels();
    for (int kind = 0; kind < 3; kind++) {
        uint32_t *words = allocators[kind](dev, WORDS * sizeof *words), *last = words + WORDS - 1;
        launch("last", words + WORDS);
        anydsl_copy(ANYDSL_HOST, &last, 0, dev, table, 0, sizeof last);
        launch("follow", table);
        ck_assert_uint_eq(kind == 0 ? read_word(last) : *last, 14);
    }
    ck_assert_int_eq(SHIM(shim_usm_arguments)(), _i ? 2 : 0);
    ck_assert(SHIM(shim_was_told_of_usm)() == _i);
}
END_TEST

START_TEST(a_gpu_is_told_of_all_memory_and_of_no_freed)
{
    pose_as("spirv discrete listing");
    uint32_t *table = load_kernels();
    launch("last", table + 1);
    void *first = anydsl_alloc(dev, 4), *second = anydsl_alloc_unified(dev, 4);
    launch("last", table + 1);
    ck_assert(SHIM(shim_was_told_of)(first) && SHIM(shim_was_told_of)(second));
    anydsl_release(dev, first);
    assert_ok(anydsl_trim_pool(dev, 0));
    launch("last", table + 1);
    ck_assert(!SHIM(shim_was_told_of)(first) && SHIM(shim_was_told_of)(second));

    anydsl_release(dev, second);
    anydsl_release(dev, table);
    assert_ok(anydsl_trim_pool(dev, 0));
    assert_ok(anydsl_register_file("idle.cl", "kernel void idle() {}", 21));
    struct call call;
    call_init_single(&call, "idle.cl", "idle");
    assert_ok(anydsl_enqueue_launch(dev, &call.launch));
    ck_assert(!SHIM(shim_was_told_of)(second));
}
END_TEST

START_TEST(a_child_cannot_use_the_driver_that_its_parent_started_for_opencl)
{
    pose_as("spirv");
    ck_assert_int_gt(anydsl_device_count(ANYDSL_OPENCL), 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(anydsl_device_count(dev) != 0 || !strstr(anydsl_last_error(), "before fork"));
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(ANYDSL_OPENCL))
        skip_program("opencl.level_zero", "there is no OpenCL device");
    Suite *suite = suite_create("level_zero");
    TCase *topic = add_case(suite, "level_zero");
    tcase_add_loop_test(topic, devices_need_spirv_and_svm, 0, 3);
    tcase_add_test(topic, a_device_works_under_both_ids_with_memory_of_its_own);
    tcase_add_loop_test(topic, kernels_follow_stored_pointers_and_take_ends, 0, 2);
    tcase_add_test(topic, a_gpu_is_told_of_all_memory_and_of_no_freed);
    tcase_add_test(topic, a_child_cannot_use_the_driver_that_its_parent_started_for_opencl);
    return suite;
}
