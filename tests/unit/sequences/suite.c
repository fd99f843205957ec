#include "unit/sequences/sequences.h"

#include <dlfcn.h>
#include <stdio.h>

int32_t device;

const char *own_file(const char *stem)
{
    static char name[64];
    snprintf(name, sizeof name, "kernels/%s.%s", stem, kernel_extension(device));
    return name;
}

anydsl_sequence_t new_sequence(void)
{
    anydsl_sequence_t sequence = 0;
    assert_ok(anydsl_create_sequence(device, &sequence));
    return sequence;
}

void let_timing_decide(void)
{
    unsetenv("ANYDSL_FUSION");
    anydsl_set_cache_directory(enter_scratch_folder());
}

anydsl_access_t own_access(uint32_t arg, uint32_t mode)
{
    return (anydsl_access_t){.arg = arg, .mode = mode, .bytes = BUFFER_BYTES};
}

void append_in_place(anydsl_sequence_t sequence, const struct call *call)
{
    const anydsl_access_t access = own_access(0, ANYDSL_READ | ANYDSL_WRITE);
    assert_ok(anydsl_append_launch(sequence, &call->launch, ANYDSL_K_PARALLEL, &access, 1));
}

void append_affine(anydsl_sequence_t sequence, void *data, uint32_t factor, uint32_t addend)
{
    struct call call;
    call_init_affine(&call, kernel_file(device), data, factor, addend);
    append_in_place(sequence, &call);
    explicit_bzero(&call, sizeof call);
}

anydsl_sequence_t record_three(void *data)
{
    anydsl_sequence_t sequence = new_sequence();
    append_affine(sequence, data, 2, 1);
    append_affine(sequence, data, 3, 0);
    struct call call;
    call_init_affine(&call, kernel_file(device), data, 1, 1);
    assert_ok(anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, NULL, 0));
    return sequence;
}

struct sim_cuda_census cuda_census(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    ck_assert_ptr_nonnull(driver);
    return ((__typeof__(sim_cuda_control) *)dlsym(driver, "sim_cuda_control"))()->census();
}

void check_group(anydsl_sequence_t sequence, uint32_t launch, uint32_t group, const char *words,
                 const char *file, int line)
{
    uint32_t actual = UINT32_MAX;
    const char *why = "unset";
    assert_ok(anydsl_explain_sequence(sequence, launch, &actual, &why));
    ck_assert_msg(actual == group && (words ? why && strstr(why, words) : !why),
                  "%s:%d: launch %u is in group %u because: %.1500s", file, line, launch, actual,
                  why ? why : "(no reason)");
}

Suite *test_suite(void)
{
    static const char *const names[] = {[ANYDSL_HOST] = "host",
                                        [ANYDSL_CUDA] = "cuda",
                                        [ANYDSL_OPENCL] = "opencl",
                                        [ANYDSL_HSA] = "hsa"};
    const char *platform = getenv("TEST_PLATFORMS");
    for (int32_t i = 0; platform && i <= ANYDSL_HSA; i++)
        device = strcmp(platform, names[i]) == 0 ? i : device;
    if (!device_is_usable(device)) {
        if (getenv("TEST_REQUIRE_DEVICES"))
            exit(EXIT_FAILURE);
        skip_program("sequences", "the platform has no usable device");
    }

    // Only the tests of trials leave the grouping to the clock.
    setenv("ANYDSL_FUSION", "always", 1);
    Suite *suite = suite_create("sequences");
    add_capture_tests(add_case(suite, "capture"));
    add_update_tests(add_case(suite, "updates"));
    add_replay_tests(add_case(suite, "replay"));
    add_misuse_tests(add_case(suite, "misuse"));
    if (device != ANYDSL_HSA) {
        add_rule_tests(add_case(suite, "rule"));
        add_random_tests(add_case(suite, "random"));
        add_trial_tests(add_case(suite, "trials"));
        add_exact_tests(add_case(suite, "exact"));
        add_source_tests(add_case(suite, "sources"));
    }
    if (device == ANYDSL_OPENCL || device == ANYDSL_CUDA) {
        add_type_tests(add_case(suite, "types"));
        add_isolation_tests(add_case(suite, "isolation"));
    }
    if (device == ANYDSL_HOST)
        add_host_tests(add_case(suite, "host"));
    return suite;
}
