// Artifacts that released versions saved still run. These files never change: a new version of the
// format gets a new folder. Each has the conformance suite's kernel `affine`.
#include "support/work.h"

#include <stdio.h>

static int32_t device;
static const char *folder;
static char file[64], diagnostic_id[64];

/// TEST_FORMAT names the file, and TEST_FOLDER a later version. The environment supplies the device
/// that it was made for.
static void choose_file(void)
{
    const char *format = getenv("TEST_FORMAT");
    ck_assert_ptr_nonnull(format);
    folder = getenv("TEST_FOLDER");
    snprintf(file, sizeof file, "%s/%s.anydsl", folder ? folder : "artifact-1", format);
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

START_TEST(a_clbin_has_the_types_that_its_version_stores)
{
    anydsl_module_t module = 0;
    anydsl_function_t function = 0;
    anydsl_function_info_t info;
    assert_ok(anydsl_load_module(device, &(anydsl_source_t){.name = file}, &module));
    assert_ok(anydsl_get_function(module, "affine", &function));
    assert_ok(anydsl_describe_function(function, &info));
    const anydsl_parameter_t *factor = &info.parameters[1];
    ck_assert_uint_eq(factor->size, 4);
    ck_assert_str_eq(factor->name, folder ? "factor" : "");
    ck_assert_int_eq(factor->type, folder ? ANYDSL_TYPE_UINT32 : ANYDSL_TYPE_UNKNOWN);
    if (!folder)
        return;
    assert_ok(anydsl_get_function(module, "typed", &function));
    assert_ok(anydsl_describe_function(function, &info));
    const anydsl_parameter_t *points = &info.parameters[0];
    ck_assert(points->kind == ANYDSL_PARAMETER_POINTER && points->type == ANYDSL_TYPE_FLOAT32 &&
              points->lanes == 3 && points->element_size == 16 && points->is_const);
    ck_assert(info.parameters[1].type == ANYDSL_TYPE_RECORD && info.parameters[1].size == 12);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("formats");
    TCase *artifacts = add_case(suite, "artifacts");
    tcase_add_checked_fixture(artifacts, choose_file, NULL);
    tcase_add_test(artifacts, its_kernel_runs);
    tcase_add_test(artifacts, it_keeps_its_diagnostic_id_and_parameters);
    const char *format = getenv("TEST_FORMAT");
    if (format && strcmp(format, "clbin") == 0)
        tcase_add_test(artifacts, a_clbin_has_the_types_that_its_version_stores);
    return suite;
}
