// What a driver would abort or crash on is an error before the driver sees it. Runs with the shim.
#include "base/hash.h"
#include "base/numbers.h"
#include "platforms/opencl/shim.h"
#include "platforms/opencl/spirv_module.h"
#include "support/scratch.h"
#include "support/work.h"

#include <stdio.h>

static const int32_t dev = ANYDSL_OPENCL;

/// In a launch, a benchmark and a sequence.
static void assert_refused(const struct call *call, anydsl_status_t status, const char *words)
{
    anydsl_sequence_t sequence = 0;
    assert_fails(anydsl_enqueue_launch(dev, &call->launch), status, words);
    assert_fails(anydsl_benchmark_kernel(dev, &call->launch, NULL, &(anydsl_timing_t){0}), status,
                 words);
    assert_ok(anydsl_create_sequence(dev, &sequence));
    assert_fails(anydsl_append_launch(sequence, &call->launch, 0, NULL, 0), status, words);
    assert_ok(anydsl_destroy_sequence(sequence));
}

/// Registers the file, and its binary as "saved.clbin". The caller frees the artifact.
static anydsl_artifact_t *register_and_save(const char *file, const void *data, size_t size)
{
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_register_file(file, data, size));
    assert_ok(anydsl_compile_fragment(dev, file, NULL, &artifact));
    assert_ok(anydsl_register_file("saved.clbin", artifact->data, artifact->size));
    return artifact;
}

START_TEST(local_memory_is_counted_over_all_arrays_and_pointers)
{
    static const char format[] =
        "#define ARRAYS(name, x, y) kernel void name(global uint *d) { \\\n"
        "    local volatile char a[x], b[y]; a[*d] = b[*d] = 1; *d = a[0] + b[0]; }\n"
        "#define LIMIT %u\n"
        "ARRAYS(one, LIMIT * 64UL, 1) ARRAYS(two, LIMIT - 1, LIMIT - 1)\n"
        "ARRAYS(wraps, 1UL << 31, 1UL << 31) ARRAYS(fits, 128, LIMIT - 128)\n"
        "kernel void both(global uint *d, local char *a, local char *b) {\n"
        "    local volatile char c[LIMIT / 2]; a[*d] = b[*d] = c[*d] = 1; *d = a[0] + b[0] + c[0]; "
        "}\n";
    uint64_t limit = 0;
    assert_ok(anydsl_get_device_limit(dev, ANYDSL_LIMIT_SHARED_BYTES, &limit));
    char source[sizeof format + 16];
    snprintf(source, sizeof source, format, (unsigned)limit);
    free(register_and_save("local.cl", source, strlen(source)));
    const struct {
        const char *name;
        uint32_t shared_bytes, sum; // 0 if it is refused.
    } cases[] = {{"one", 0, 0},
                 {"two", 0, 0},
                 {"wraps", 0, 0},
                 {"fits", 0, 2},
                 {"both", 1U << 31, 0},
                 {"both", (uint32_t)limit / 4 + 1, 0},
                 {"both", (uint32_t)limit / 4, 3}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        void *data = new_buffer(dev);
        struct call call;
        call_init_single(&call, i % 2 ? "saved.clbin" : "local.cl", cases[i / 2].name);
        call_add_pointer(&call, data);
        call.launch.shared_bytes = cases[i / 2].shared_bytes;
        if (cases[i / 2].sum == 0)
            assert_refused(&call, ANYDSL_INVALID_ARGUMENT, "bytes of shared memory exceed");
        else
            assert_ok(anydsl_enqueue_launch(dev, &call.launch));
        uint32_t sum = 0;
        anydsl_copy(dev, data, 0, ANYDSL_HOST, &sum, 0, sizeof sum);
        ck_assert_uint_eq(sum, cases[i / 2].sum);
        anydsl_release(dev, data);
    }
}
END_TEST

START_TEST(pocl_gets_no_more_blocks_than_it_can_count)
{
    static const uint32_t grids[][3] = {
        {1 << 16, 1 << 16, 1}, {2, 1 << 16, 40000}, {UINT32_MAX, 1, 2}};
    if (!strstr(anydsl_device_name(dev), "pthread") && !strstr(anydsl_device_name(dev), "cpu-"))
        SKIP("the driver is not PoCL");
    struct call call;
    call_init_affine(&call, kernel_file(dev), NULL, 2, 1);
    call.launch.block[0] = 1;
    for (size_t i = 0; i < COUNT_OF(grids); i++) {
        memcpy(call.launch.grid, grids[i], sizeof *grids);
        assert_refused(&call, ANYDSL_INVALID_ARGUMENT, "blocks exceeds the device's limit");
    }
}
END_TEST

static void assert_takes_an_object(const char *file, const char *name)
{
    struct call call;
    call_init_single(&call, file, name);
    call_add_value(&call, &(uint64_t){18}, sizeof(uint64_t));
    assert_refused(&call, ANYDSL_UNSUPPORTED, "an image, a sampler");
}

static void assert_affine_runs(const char *file)
{
    void *data = new_buffer(dev);
    struct call call;
    call_init_affine(&call, file, data, 2, 1);
    call_launch(dev, &call);
    assert_buffer(dev, data, 2, 1);
    anydsl_release(dev, data);
}

static const char objects[] =
    "typedef sampler_t Sampler;\n"
    "typedef write_only image3d_t Volume;\n"
    "typedef uint image_count_t;\n"
    "#define INPUT read_only image2d_t\n"
    "kernel void image(INPUT i) {}\n"
    "kernel void volume(Volume v) {}\n"
    "kernel void sampler(const sampler_t s) {}\n"
    "kernel void hidden(Sampler s) {}\n"
    "kernel void affine(global uint *d, image_count_t factor, uint addend) {\n"
    "    d[get_global_id(0)] = d[get_global_id(0)] * factor + addend;\n"
    "}\n";

START_TEST(images_and_samplers_are_refused_and_the_other_kernels_run)
{
    pose_as(_i ? "no-info" : "");
    free(register_and_save("objects.cl", objects, strlen(objects)));
    for (int saved = 0; saved < 2; saved++) {
        const char *file = saved ? "saved.clbin" : "objects.cl";
        for (const char *const *name =
                 (const char *[]){"image", "volume", "sampler", "hidden", NULL};
             *name; name++)
            assert_takes_an_object(file, *name);
        assert_affine_runs(file);
    }
}
END_TEST

START_TEST(a_binary_that_lists_an_image_as_a_pointer_is_refused_too)
{
    static const char name[] = "image";
    static const uint32_t one_pointer[] = {1, 2, 0}; // The count, kind and size.
    anydsl_artifact_t *artifact = register_and_save("objects.cl", objects, strlen(objects));
    char *binary = malloc(artifact->size);
    ck_assert_ptr_nonnull(binary);
    const size_t size = artifact->size - sizeof(uint64_t);
    memcpy(binary, artifact->data, size);
    memcpy((char *)memmem(binary, size, name, sizeof name) + sizeof name, one_pointer,
           sizeof one_pointer);
    memcpy(binary + size, &(uint64_t){XXH3_64bits(binary, size)}, sizeof(uint64_t));
    assert_ok(anydsl_register_file("earlier.clbin", binary, artifact->size));
    assert_takes_an_object("earlier.clbin", name);
    assert_affine_runs("earlier.clbin");
    free(binary);
    free(artifact);
}
END_TEST

// The driver sees a `ulong`, whether it tells of it or not.
START_TEST(spirv_tells_of_its_images_samplers_queues_and_pipes)
{
    const uint32_t type = (const uint32_t[]){25, 26, 37, 38}[_i];
    const uint32_t module[] = {0x07230203,
                               0x00010000,
                               0,
                               5,
                               0,
                               SPIRV(15, 6, 1, 'k'),
                               SPIRV(19, 2),
                               SPIRV(type, 3),
                               SPIRV(33, 4, 2, 3),
                               SPIRV(54, 2, 1, 0, 4)};
    pose_as(_i % 2 ? "spirv terse" : "spirv");
    setenv("ANYDSL_CACHE", "0", 1);
    SHIM(shim_expect_spirv)
    (&(struct posed_spirv){module, sizeof module, "kernel void k(ulong x) {}"});
    free(register_and_save("object.spv", module, sizeof module));
    assert_takes_an_object("object.spv", "k");
    assert_takes_an_object("saved.clbin", "k");
}
END_TEST

Suite *test_suite(void)
{
    if (!device_is_usable(dev))
        skip_program("refusals", "there is no OpenCL device");
    Suite *suite = suite_create("OpenCL refusals");
    TCase *topic = add_case(suite, "refusals");
    tcase_add_test(topic, local_memory_is_counted_over_all_arrays_and_pointers);
    tcase_add_test(topic, pocl_gets_no_more_blocks_than_it_can_count);
    tcase_add_loop_test(topic, images_and_samplers_are_refused_and_the_other_kernels_run, 0, 2);
    tcase_add_test(topic, a_binary_that_lists_an_image_as_a_pointer_is_refused_too);
    tcase_add_loop_test(topic, spirv_tells_of_its_images_samplers_queues_and_pipes, 0, 4);
    return suite;
}
