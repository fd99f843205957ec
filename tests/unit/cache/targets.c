// Artifacts for GPUs, made where there is none, and the targets that devices accept.
#include "support/work.h"

#include <stdio.h>
#include <sys/utsname.h>

static const struct {
    int32_t platform;
    const char *target, *format, *result, *contents;
} builds[] = {
    {ANYDSL_CUDA, "sm_80", "ptx", "ptx", ".target sm_80"},
    {ANYDSL_CUDA, "sm_80", "cubin", "cubin", "\177ELF"},
    {ANYDSL_CUDA, "sm_80", NULL, "cubin", "\177ELF"},
    {ANYDSL_HSA, "gfx90a", NULL, "hsaco", "\177ELF"},
};

START_TEST(named_target_needs_no_device)
{
    const int32_t dev = builds[_i].platform;
    anydsl_compile_options_t options = {.format = builds[_i].format, .target = builds[_i].target};
    anydsl_artifact_t *artifact = NULL;
    anydsl_status_t status = anydsl_compile_fragment(dev, kernel_file(dev), &options, &artifact);
    if (status == ANYDSL_NO_DEVICE && strstr(anydsl_last_error(), "no support"))
        SKIP("this build leaves the platform out");
    if (status == ANYDSL_NOT_FOUND && strstr(anydsl_last_error(), "install"))
        SKIP("the platform's compiler is not installed");
    assert_ok(status);
    ck_assert_str_eq(artifact->format, builds[_i].result);
    ck_assert_str_eq(artifact->target, builds[_i].target);
    ck_assert_ptr_nonnull(strstr(artifact->data, builds[_i].contents));
    int found = 0;
    for (uint32_t i = 0; i < artifact->num_kernels; i++)
        found += strcmp(artifact->kernels[i], "affine") == 0;
    ck_assert_int_eq(found, 1);
    free(artifact);

    options.target = "abacus";
    assert_fails(anydsl_compile_fragment(dev, kernel_file(dev), &options, &artifact),
                 ANYDSL_INVALID_ARGUMENT, "abacus");
}
END_TEST

START_TEST(host_runs_what_needs_no_more_features_than_it_has)
{
    struct utsname system;
    ck_assert_int_eq(uname(&system), 0);
    anydsl_compile_options_t options = {.target = system.machine};
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(ANYDSL_HOST, kernel_file(ANYDSL_HOST), &options, &artifact));
    ck_assert_str_eq(artifact->target, system.machine);
    assert_ok(anydsl_load_artifact(ANYDSL_HOST, artifact, "baseline"));

    char target[sizeof system.machine + 32];
    artifact->target = target;
    snprintf(target, sizeof target, "%s-0-0", system.machine);
    assert_ok(anydsl_load_artifact(ANYDSL_HOST, artifact, "fewer"));
    snprintf(target, sizeof target, "%s-0-ffffffff", system.machine);
    assert_fails(anydsl_load_artifact(ANYDSL_HOST, artifact, "more"), ANYDSL_INVALID_ARTIFACT,
                 target);
    free(artifact);

    options.target = "sm_80";
    assert_fails(
        anydsl_compile_fragment(ANYDSL_HOST, kernel_file(ANYDSL_HOST), &options, &artifact),
        ANYDSL_UNSUPPORTED, "sm_80");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("targets");
    TCase *targets = add_case(suite, "targets");
    tcase_add_loop_test(targets, named_target_needs_no_device, 0, 4);
    tcase_add_test(targets, host_runs_what_needs_no_more_features_than_it_has);
    return suite;
}
