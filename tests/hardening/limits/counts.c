// The limits on counts that need more memory than the usual cap allows.
#include "hardening/limits/caps.h"

#include <stdio.h>

static int32_t do_nothing(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 0;
}

START_TEST(launches_of_a_sequence)
{
    allow_only(2560);
    assert_ok(anydsl_register_kernel("file", "kernel", do_nothing));
    // An empty grid takes the least memory.
    const anydsl_launch_t launch = {.file = "file", .name = "kernel", .block = {1, 1, 1}};
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(ANYDSL_HOST, &sequence));
    uint32_t count = 0;
    anydsl_status_t status = ANYDSL_OK;
    while (!(status = anydsl_append_launch(sequence, &launch, ANYDSL_K_PARALLEL, NULL, 0)))
        count++;
    assert_fails(status, ANYDSL_OUT_OF_MEMORY, "at most 16777216 launches");
    ck_assert_uint_eq(count, 16777216);
    assert_ok(anydsl_destroy_sequence(sequence));
}
END_TEST

START_TEST(devices_of_a_platform)
{
    enum { MOST = 128 };
    char names[(MOST + 1) * sizeof "basic"] = "";
    for (int i = 0; i <= MOST; i++)
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), "%sbasic", i ? " " : "");
    setenv("POCL_DEVICES", names, 1);
    allow_only(2560);
    capture_errors();
    if (anydsl_device_count(ANYDSL_OPENCL) < MOST / 2)
        SKIP("PoCL is not installed");
    ck_assert_int_eq(anydsl_device_count(ANYDSL_OPENCL), MOST);
    ck_assert_ptr_nonnull(anydsl_alloc(ANYDSL_DEVICE(ANYDSL_OPENCL, MOST - 1), 1));
    assert_reports(anydsl_alloc(ANYDSL_DEVICE(ANYDSL_OPENCL, MOST), 1), ANYDSL_NO_DEVICE, "128");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *counts = add_case(suite, "counts");
    tcase_add_test(counts, launches_of_a_sequence);
    tcase_add_test(counts, devices_of_a_platform);
    return suite;
}
