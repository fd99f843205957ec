// Compiling ahead of time, and loading and saving the result.
#include "conformance/sources.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// Registered, so that its path and with that its cache entry stay the same from test to test.
static const char *one_kernel(int32_t dev)
{
    const char *text = storing_kernel(dev, "store", "42");
    assert_ok(anydsl_register_file(source_name(dev, "one"), text, strlen(text)));
    return source_name(dev, "one");
}

static anydsl_artifact_t *new_artifact(int32_t dev)
{
    const anydsl_compile_options_t options = {.diagnostic_id = "blur/x"};
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_create_artifact(dev, one_kernel(dev), &options, &artifact));
    return artifact;
}

START_TEST(fragment_lists_all_kernels_and_artifact_takes_only_one)
{
    int32_t dev = device_at(_i);
    char text[1024];
    int length = snprintf(text, sizeof text, "%s\n", storing_kernel(dev, "first", "1"));
    snprintf(text + length, sizeof text - length, "%s\n", storing_kernel(dev, "second", "2"));
    const char *file = source_name(dev, "two");
    assert_ok(anydsl_register_file(file, text, strlen(text)));

    anydsl_artifact_t *fragment = NULL;
    assert_ok(anydsl_compile_fragment(dev, file, NULL, &fragment));
    ck_assert_uint_eq(fragment->num_kernels, 2);
    int first = strcmp(fragment->kernels[0], "first") == 0 ? 0 : 1;
    ck_assert_str_eq(fragment->kernels[first], "first");
    ck_assert_str_eq(fragment->kernels[1 - first], "second");
    ck_assert_str_eq(fragment->diagnostic_id, "");

    anydsl_artifact_t *artifact = fragment;
    assert_fails(anydsl_create_artifact(dev, file, NULL, &artifact), ANYDSL_INVALID_ARTIFACT,
                 "2 kernels");
    ck_assert_ptr_null(artifact);
    const char *const nothing[] = {"", "\n"};
    for (int i = 0; i < 2; i++) {
        artifact = fragment;
        assert_ok(anydsl_register_file(file, nothing[i], strlen(nothing[i])));
        assert_fails(anydsl_create_artifact(dev, file, NULL, &artifact), ANYDSL_INVALID_ARTIFACT,
                     i == 0 ? "empty" : "0 kernels");
        ck_assert_ptr_null(artifact);
    }
    free(fragment);
}
END_TEST

struct phases {
    char names[64];
    int count, cancel_at;
    uint64_t total_ns;
    char *block;
    size_t block_size;
};

static int32_t observe(void *user, const char *phase, uint64_t ns)
{
    struct phases *phases = user;
    size_t length = strlen(phases->names);
    snprintf(phases->names + length, sizeof phases->names - length, "%s ", phase);
    phases->total_ns += ns;
    return ++phases->count == phases->cancel_at;
}

static void *allocate(void *user, size_t size)
{
    struct phases *phases = user;
    ck_assert_ptr_null(phases->block);
    phases->block_size = size;
    return phases->block = malloc(size);
}

static void *refuse(void *user, size_t size)
{
    (void)user, (void)size;
    return NULL;
}

START_TEST(foreign_format_is_refused_before_compiling)
{
    int32_t dev = device_at(_i);
    struct phases phases = {0};
    const anydsl_compile_options_t options = {.format =
                                                  platform_of(dev) == ANYDSL_CUDA ? "so" : "ptx",
                                              .observe = observe,
                                              .user = &phases};
    anydsl_artifact_t *artifact = NULL;
    assert_fails(anydsl_compile_fragment(dev, one_kernel(dev), &options, &artifact),
                 ANYDSL_UNSUPPORTED, options.format);
    ck_assert_int_eq(phases.count, 0);
}
END_TEST

START_TEST(syntax_error_has_the_id_and_the_line)
{
    int32_t dev = device_at(_i);
    const char *file = source_name(dev, "blur");
    const char *text = "\n\nthis is wrong;\n";
    assert_ok(anydsl_register_file(file, text, strlen(text)));
    struct phases phases = {0};
    const anydsl_compile_options_t options = {
        .diagnostic_id = "blur/x", .observe = observe, .user = &phases};
    anydsl_artifact_t *artifact = NULL;
    assert_fails(anydsl_compile_fragment(dev, file, &options, &artifact), ANYDSL_COMPILE_FAILED,
                 "blur/x: ");
    assert_message(platform_of(dev) == ANYDSL_CUDA ? "(3)" : ":3:");
    ck_assert_str_eq(phases.names, "read ");
}
END_TEST

START_TEST(phases_arrive_in_order_and_the_result_is_one_block)
{
    int32_t dev = device_at(_i);
    struct phases phases = {0};
    anydsl_compile_options_t options = {.observe = observe, .allocate = allocate, .user = &phases};
    anydsl_artifact_t *artifact = NULL;
    uint64_t start_ns = anydsl_get_nano_time();
    assert_ok(anydsl_create_artifact(dev, one_kernel(dev), &options, &artifact));
    ck_assert_uint_le(phases.total_ns, anydsl_get_nano_time() - start_ns);
    ck_assert_uint_gt(phases.total_ns, 0);
    ck_assert_str_eq(phases.names, "read compile inspect ");

    ck_assert_ptr_eq(artifact, phases.block);
    const char *parts[] = {artifact->format,
                           artifact->target,
                           artifact->diagnostic_id,
                           (const char *)artifact->data + artifact->size - 1,
                           (const char *)artifact->kernels,
                           artifact->kernels[0]};
    for (int i = 0; i < 6; i++)
        ck_assert(parts[i] > phases.block && parts[i] < phases.block + phases.block_size);
    free(artifact);

    options = (anydsl_compile_options_t){.allocate = refuse};
    assert_fails(anydsl_create_artifact(dev, one_kernel(dev), &options, &artifact),
                 ANYDSL_OUT_OF_MEMORY, "artifact");
}
END_TEST

START_TEST(cancelling_leaves_nothing)
{
    int32_t dev = device_at(_i);
    setenv(ON_WINDOWS ? "TMP" : "TMPDIR", enter_scratch_folder(), 1);
    if (dev == ANYDSL_HOST)
        setenv("ANYDSL_CACHE", "0", 1);
    for (int phase = 1; phase <= 3; phase++) {
        struct phases phases = {.cancel_at = phase};
        const anydsl_compile_options_t options = {
            .observe = observe, .allocate = allocate, .user = &phases};
        anydsl_artifact_t *artifact = NULL;
        assert_fails(anydsl_create_artifact(dev, one_kernel(dev), &options, &artifact),
                     ANYDSL_CANCELLED, "cancelled");
        ck_assert_int_eq(phases.count, phase);
        ck_assert_ptr_null(artifact);
        ck_assert_ptr_null(phases.block);
        while (ON_WINDOWS && count_files(".") > 0) // The compiler's console still has its output.
            sleep_ms(1);
        ck_assert_int_eq(count_files("."), 0);
    }
}
END_TEST

START_TEST(flags_reach_the_compiler_and_the_cache_key)
{
    int32_t dev = device_at(_i);
    if (!has_preprocessor(dev))
        SKIP("LLVM IR has no macros");
    const char *text = storing_kernel(dev, "store", "VALUE");
    assert_ok(anydsl_register_file(source_name(dev, "open"), text, strlen(text)));
    for (uint32_t value = 1; value <= 2; value++) {
        const anydsl_compile_options_t options = {.flags = value == 1 ? "-DVALUE=1" : "-DVALUE=2"};
        anydsl_artifact_t *artifact = NULL;
        assert_ok(anydsl_create_artifact(dev, source_name(dev, "open"), &options, &artifact));
        assert_ok(anydsl_load_artifact(dev, artifact, "variant"));
        explicit_bzero((void *)artifact->data, artifact->size);
        free(artifact);
        ck_assert_uint_eq(stored_by(dev, "variant"), value);
    }
}
END_TEST

START_TEST(loaded_artifact_belongs_to_its_device_and_tags_errors)
{
    int32_t dev = device_at(_i);
    uint32_t value = 0;
    anydsl_artifact_t *artifact = new_artifact(dev);
    assert_ok(anydsl_load_artifact(new_stream(dev), artifact, "loaded"));
    free(artifact);
    ck_assert_uint_eq(stored_by(dev, "loaded"), 42);
    assert_fails(try_stored(dev, "loaded", "other", &value), ANYDSL_NOT_FOUND, "blur/x: ");

    struct call call;
    call_init_single(&call, "loaded", "store");
    call.launch.block[0] = 2;
    assert_fails(anydsl_enqueue_launch(dev, &call.launch), ANYDSL_INVALID_ARGUMENT, "blur/x: ");
    if (dev != ANYDSL_HOST)
        assert_fails(try_stored(ANYDSL_HOST, "loaded", "store", &value), ANYDSL_NOT_FOUND,
                     "loaded");
}
END_TEST

static int32_t saving_device INHERITED;

static void save_from_source(void)
{
    const char *file = source_name(saving_device, "source");
    write_text_file(file, storing_kernel(saving_device, "store", "42"));
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_create_artifact(saving_device, file, NULL, &artifact));
    assert_ok(anydsl_save_artifact(artifact, "saved.bin"));
    free(artifact);
    ck_assert_int_eq(unlink(file), 0);
}

START_TEST(saved_artifact_runs_in_a_new_process_without_its_source)
{
    saving_device = device_at(_i);
    enter_scratch_folder();
    setenv("ANYDSL_CACHE", "0", 1);
    struct outcome outcome;
    run_in_child(save_from_source, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_int_eq(count_files("."), 1);
    ck_assert_uint_eq(stored_by(saving_device, "saved.bin"), 42);
}
END_TEST

START_TEST(damaged_file_is_refused_with_its_cause)
{
    int32_t dev = device_at(_i);
    uint32_t value = 0;
    enter_scratch_folder();
    anydsl_artifact_t *artifact = new_artifact(dev);
    assert_ok(anydsl_save_artifact(artifact, "whole"));
    free(artifact);
    size_t size = 0;
    char *file = read_whole_file("whole", &size);

    const size_t lengths[] = {1, 8, 31, 40, size / 2, size - 1};
    for (int i = 0; i < 6; i++) {
        write_file("part", file, lengths[i]);
        assert_fails(try_stored(dev, "part", "store", &value), ANYDSL_INVALID_ARTIFACT,
                     "truncated");
    }
    const struct {
        size_t offset;
        const char *cause;
    } flips[] = {
        {0, "header"}, {3, "header"}, {9, "version"}, {12, "checksum"}, {size / 2, "checksum"}};
    for (int i = 0; i < 5; i++) {
        file[flips[i].offset] ^= 1;
        write_file("part", file, size);
        file[flips[i].offset] ^= 1;
        assert_fails(try_stored(dev, "part", "store", &value), ANYDSL_INVALID_ARTIFACT,
                     flips[i].cause);
    }
    write_file("part", file, size);
    ck_assert_uint_eq(stored_by(dev, "part"), 42);
    free(file);
}
END_TEST

START_TEST(other_target_and_truncated_data_are_refused)
{
    int32_t dev = device_at(_i);
    uint32_t value = 0;
    enter_scratch_folder();
    anydsl_artifact_t *artifact = new_artifact(dev);
    anydsl_artifact_t changed = *artifact;
    changed.target = "abacus";
    assert_fails(anydsl_load_artifact(dev, &changed, "k"), ANYDSL_INVALID_ARTIFACT, "abacus");
    assert_message("blur/x: ");
    assert_ok(anydsl_save_artifact(&changed, "foreign"));
    assert_fails(try_stored(dev, "foreign", "store", &value), ANYDSL_INVALID_ARTIFACT, "abacus");
    assert_message("blur/x: ");
    if (dev != ANYDSL_HOST)
        assert_fails(anydsl_load_artifact(ANYDSL_HOST, artifact, "k"), ANYDSL_INVALID_ARTIFACT,
                     artifact->format);

    changed = *artifact;
    changed.size /= 2;
    assert_fails(anydsl_load_artifact(dev, &changed, "k"), ANYDSL_INVALID_ARTIFACT, "'k'");
    assert_fails(try_stored(dev, "k", "store", &value), ANYDSL_NOT_FOUND, "'k'");
    assert_fails(anydsl_save_artifact(artifact, "no/folder"), ANYDSL_IO_ERROR, "no/folder");
    if (!ON_WINDOWS) // It has no such device.
        assert_fails(anydsl_save_artifact(artifact, "/dev/full"), ANYDSL_IO_ERROR, "No space");
    free(artifact);
}
END_TEST

START_TEST(null_parameters_are_named)
{
    anydsl_artifact_t blank = {0}, *artifact = &blank;
    assert_fails(anydsl_compile_fragment(0, NULL, NULL, &artifact), ANYDSL_INVALID_ARGUMENT,
                 "file");
    ck_assert_ptr_null(artifact);
    assert_fails(anydsl_create_artifact(0, "k.c", NULL, NULL), ANYDSL_INVALID_ARGUMENT, "out");
    assert_fails(anydsl_load_artifact(0, NULL, "k"), ANYDSL_INVALID_ARGUMENT, "`artifact`");
    assert_fails(anydsl_load_artifact(0, &blank, "k"), ANYDSL_INVALID_ARTIFACT, "lacks");
    assert_fails(anydsl_save_artifact(&blank, NULL), ANYDSL_INVALID_ARGUMENT, "path");
}
END_TEST

void add_artifact_tests(TCase *topic)
{
    add_platform_test(topic, fragment_lists_all_kernels_and_artifact_takes_only_one);
    add_platform_test(topic, foreign_format_is_refused_before_compiling);
    add_platform_test(topic, syntax_error_has_the_id_and_the_line);
    add_platform_test(topic, phases_arrive_in_order_and_the_result_is_one_block);
    add_platform_test(topic, cancelling_leaves_nothing);
    add_platform_test(topic, flags_reach_the_compiler_and_the_cache_key);
    add_platform_test(topic, loaded_artifact_belongs_to_its_device_and_tags_errors);
    add_platform_test(topic, saved_artifact_runs_in_a_new_process_without_its_source);
    add_platform_test(topic, damaged_file_is_refused_with_its_cause);
    add_platform_test(topic, other_target_and_truncated_data_are_refused);
    tcase_add_test(topic, null_parameters_are_named);
}
