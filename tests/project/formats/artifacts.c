// Artifacts that released versions saved still run. These files never change: a new version of the
// format gets a new folder. Each has the conformance suite's kernel `affine`.
#include "support/work.h"

#include <stdio.h>

static int32_t device;
static char file[64], diagnostic_id[64];

/// TEST_FORMAT names the file, and the environment supplies the device that it was made for.
static void choose_file(void)
{
    const char *format = getenv("TEST_FORMAT");
    ck_assert_ptr_nonnull(format);
    snprintf(file, sizeof file, "artifact-1/%s.anydsl", format);
    snprintf(diagnostic_id, sizeof diagnostic_id, "saved/%s", format);
    device = strcmp(format, "so") == 0      ? ANYDSL_HOST
             : strcmp(format, "clbin") == 0 ? ANYDSL_OPENCL
             : strcmp(format, "hsaco") == 0 ? ANYDSL_HSA
                                            : ANYDSL_CUDA;
}

START_TEST(its_kernel_runs)
{
    void *buffer = new_buffer(device);
    struct call call;
    call_init_affine(&call, file, buffer, 3, 7);
    assert_ok(anydsl_enqueue_launch(device, &call.launch));
    assert_buffer(device, buffer, 3, 7);
    anydsl_release(device, buffer);
}
END_TEST

START_TEST(it_keeps_its_diagnostic_id_and_parameters)
{
    struct call call;
    call_init(&call, file, "absent");
    assert_fails(anydsl_enqueue_launch(device, &call.launch), ANYDSL_NOT_FOUND, diagnostic_id);
    if (device != ANYDSL_HOST) {
        call_init(&call, file, "affine");
        assert_fails(anydsl_enqueue_launch(device, &call.launch), ANYDSL_INVALID_ARGUMENT,
                     "takes 3 arguments");
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("formats");
    TCase *artifacts = add_case(suite, "artifacts");
    tcase_add_checked_fixture(artifacts, choose_file, NULL);
    tcase_add_test(artifacts, its_kernel_runs);
    tcase_add_test(artifacts, it_keeps_its_diagnostic_id_and_parameters);
    return suite;
}
