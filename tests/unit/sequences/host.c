// Fused CPU kernels: what they may share, and what a failure leaves.
#include "unit/sequences/sequences.h"

#include <stdio.h>

/// Registers a file whose kernels `one` and `two` run a statement for each item `x[i]`.
static void register_as(const char *file, const char *head, const char *one, const char *two)
{
    static const char kernel[] =
        "int %s(void *const *args, const anydsl_block_t *block) {\n"
        "    unsigned *x = *(unsigned **)args[0];\n"
        "    for (unsigned i = block->id[0] * 16; i < block->id[0] * 16 + 16; i++) { %s }\n"
        "    return 0;\n}\n";
    char text[2048];
    char *end = stpcpy(stpcpy(text, head), "\n");
    end += sprintf(end, kernel, "one", one);
    end += sprintf(end, kernel, "two", two);
    assert_ok(anydsl_register_file(file, text, (size_t)(end - text)));
    // The order of blocks is then known.
    setenv("ANYDSL_NUM_THREADS", "1", 1);
}

static void register_kernels(const char *head, const char *one, const char *two)
{
    register_as("host.c", head, one, two);
}

static anydsl_sequence_t record(const char *file, void *data, uint32_t shared_bytes)
{
    const anydsl_sequence_t sequence = new_sequence();
    for (int i = 0; i < 2; i++) {
        struct call call;
        call_init(&call, file, i ? "two" : "one");
        call_add_pointer(&call, data);
        call.launch.shared_bytes = i ? shared_bytes : 0;
        append_in_place(sequence, &call);
    }
    return sequence;
}

static const struct {
    const char *why, *head, *one, *two;
    uint32_t addend;
} files[] = {
    {"variable", "static unsigned total;", "total++;", "x[i] += total;", ITEMS},
    {"variable", "static _Thread_local unsigned total;", "total++;", "x[i] += total;", ITEMS},
    {"variable", "static unsigned *total(void) { static unsigned n; return &n; }", "++*total();",
     "x[i] += *total();", ITEMS},
    {"'optind'", "extern int optind;", "optind = i;", "x[i] += optind;", ITEMS - 1},
    {"'__errno_location'", "#include <errno.h>", "errno = i;", "x[i] += errno;", ITEMS - 1},
    {"'umask'", "#include <sys/stat.h>", "umask(i);", "x[i] += umask(63);", ITEMS - 1},
    {NULL, "#include <math.h>\nstatic const float table[] = {2, 3};",
     "x[i] = lrintf(expf(logf(x[i] + table[i > 99])));", "x[i] = lrint(cbrt(pow(x[i], 3)));", 2},
};

START_TEST(only_files_without_state_fuse)
{
    register_kernels(files[_i].head, files[_i].one, files[_i].two);
    void *data = new_buffer(device);
    const anydsl_sequence_t sequence = record("host.c", data, 0);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 1, files[_i].addend);
    assert_group(sequence, 1, files[_i].why ? 1 : 0, files[_i].why);
}
END_TEST

START_TEST(cxx_and_openmp_fuse_only_without_state)
{
    SKIP_WITH_MUSL("Debian has no C++ or OpenMP library");
    static const char *const kernels[][3] = {
        {"variable", "template <class T> T &total() { static T n; return n; }", "++total<int>();"},
        {"omp_set_num_threads", "#include <omp.h>", "omp_set_num_threads(1);"},
        {NULL, "template <class T> T same(T n) { return n; }", "x[i] = same(x[i]);"},
    };
    setenv("CXX", "g++",
           1); // The handlers that clang makes have a word that looks like a variable.
    register_as("host.cpp", kernels[_i][1], kernels[_i][2], "x[i] += 1;");
    assert_group(record("host.cpp", new_buffer(device), 0), 1, kernels[_i][0] ? 1 : 0,
                 kernels[_i][0]);
}
END_TEST

START_TEST(an_artifact_and_a_library_fuse)
{
    register_kernels("", "x[i] *= 2;", "x[i] += 1;");
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(device, "host.c", NULL, &artifact));
    assert_ok(anydsl_load_artifact(device, artifact, "artifact"));
    assert_ok(anydsl_register_file("library.so", artifact->data, artifact->size));
    free(artifact);
    assert_group(record("artifact", new_buffer(device), 0), 1, 0, NULL);
    assert_group(record("library.so", new_buffer(device), 0), 1, 0, NULL);
}
END_TEST

static int32_t do_nothing(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 0;
}

START_TEST(a_registered_function_runs_alone)
{
    assert_ok(anydsl_register_kernel("program", "one", do_nothing));
    assert_ok(anydsl_register_kernel("program", "two", do_nothing));
    assert_group(record("program", new_buffer(device), 0), 1, 1, "registered function");
}
END_TEST

/// Only a wrong access shows the order.
START_TEST(a_block_goes_through_all_stages_first)
{
    register_kernels("", "x[i] = block->shared ? 7 : 1;",
                     "if (i == 0) x[0] = block->shared ? x[15] + x[16] : 7;");
    uint32_t *data = new_buffer(device);
    assert_ok(anydsl_enqueue_sequence(device, record("host.c", data, 64)));
    anydsl_synchronize(device);
    ck_assert_uint_eq(data[0], 1 + 16);
}
END_TEST

START_TEST(a_value_that_is_an_address_runs_alone)
{
    register_kernels("", "++**(unsigned **)args[1];", "x[i] += **(unsigned **)args[1];");
    uint32_t total = 0;
    const uint64_t values[] = {(uintptr_t)&total, 12345};
    void *data = new_buffer(device);
    for (int is_number = 0; is_number < 2; is_number++) {
        const anydsl_sequence_t sequence = new_sequence();
        for (int i = 0; i < 2; i++) {
            struct call call;
            call_init(&call, "host.c", i ? "two" : "one");
            call_add_pointer(&call, data);
            call_add_value(&call, &values[is_number], sizeof *values);
            append_in_place(sequence, &call);
        }
        if (!is_number)
            assert_ok(anydsl_enqueue_sequence(device, sequence));
        assert_buffer(device, data, 1, ITEMS);
        assert_group(sequence, 1, !is_number, is_number ? NULL : "may be an address");
    }
}
END_TEST

START_TEST(stages_that_share_a_context_run_in_turn)
{
    register_kernels("", "++*(unsigned *)block->context;", "x[i] += *(unsigned *)block->context;");
    uint32_t total = 0;
    void *data = new_buffer(device);
    assert_ok(anydsl_begin_context(device, &(anydsl_context_t){.context = &total}));
    assert_ok(anydsl_enqueue_sequence(device, record("host.c", data, 0)));
    assert_ok(anydsl_end_context(device));
    assert_buffer(device, data, 1, ITEMS);
}
END_TEST

START_TEST(a_floating_point_mode_stays_in_its_stage)
{
#ifndef __x86_64__
    SKIP("the kernel sets the mode with an x86 instruction");
#endif
    register_kernels("#include <xmmintrin.h>", "_MM_SET_ROUNDING_MODE(_MM_ROUND_UP);",
                     "x[i] = _mm_cvtss_si32(_mm_set_ss(x[i] + 0.25f));");
    void *data = new_buffer(device);
    const anydsl_sequence_t sequence = record("host.c", data, 0);
    assert_group(sequence, 1, 0, NULL);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 1, 0);
}
END_TEST

START_TEST(the_stages_before_a_failing_one_are_finished)
{
    register_kernels("", "x[i] += 5;", "return 7;");
    const uint32_t *data = new_buffer(device);
    capture_errors();
    assert_ok(anydsl_enqueue_sequence(device, record("host.c", (void *)data, 0)));
    assert_reports(anydsl_synchronize(device), ANYDSL_KERNEL_FAILED, "failed with 7 in 'two'");
    assert_message("'one+two'");
    assert_items(data, 1, 5);
}
END_TEST

START_TEST(the_earliest_failing_stage_is_reported)
{
    register_kernels("", "if (i == 63) return 6;", "return 7;");
    capture_errors();
    assert_ok(anydsl_enqueue_sequence(device, record("host.c", new_buffer(device), 0)));
    assert_reports(anydsl_synchronize(device), ANYDSL_KERNEL_FAILED,
                   "block (3, 0, 0) failed with 6 in 'one'");
}
END_TEST

void add_host_tests(TCase *topic)
{
    tcase_add_loop_test(topic, only_files_without_state_fuse, 0, sizeof files / sizeof *files);
    tcase_add_loop_test(topic, cxx_and_openmp_fuse_only_without_state, 0, 3);
    tcase_add_test(topic, an_artifact_and_a_library_fuse);
    tcase_add_test(topic, a_registered_function_runs_alone);
    tcase_add_test(topic, a_block_goes_through_all_stages_first);
    tcase_add_test(topic, a_value_that_is_an_address_runs_alone);
    tcase_add_test(topic, stages_that_share_a_context_run_in_turn);
    tcase_add_test(topic, a_floating_point_mode_stays_in_its_stage);
    tcase_add_test(topic, the_stages_before_a_failing_one_are_finished);
    tcase_add_test(topic, the_earliest_failing_stage_is_reported);
}
