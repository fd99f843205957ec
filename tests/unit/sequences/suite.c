#include "unit/sequences/sequences.h"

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

    Suite *suite = suite_create("sequences");
    add_replay_tests(add_case(suite, "replay"));
    add_misuse_tests(add_case(suite, "misuse"));
    if (device != ANYDSL_HSA) {
        add_rule_tests(add_case(suite, "rule"));
        add_random_tests(add_case(suite, "random"));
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
