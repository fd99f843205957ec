// How a launch finds and builds its file.
#include "conformance/conformance.h"
#include "support/scratch.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// `stem` with the device's extension. Valid until the next call.
static char *file_name(int32_t dev, const char *stem)
{
    static char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.%s", stem, kernel_extension(dev));
    return name;
}

// The conformance kernels, with "affine" under another name as long, which tells two files apart.
static char *source_with(int32_t dev, const char *kernel)
{
    char *source = read_whole_file(kernel_file(dev), NULL);
    for (char *found = strstr(source, "affine"); found; found = strstr(found + 1, "affine"))
        for (size_t i = 0; kernel[i]; i++)
            found[i] = kernel[i];
    return source;
}

static void write_source(int32_t dev, const char *path, const char *kernel)
{
    char *source = source_with(dev, kernel);
    write_text_file(path, source);
    free(source);
}

static void register_source(int32_t dev, const char *name, const char *kernel)
{
    char *source = source_with(dev, kernel);
    size_t size = strlen(source);
    source[size] = '!'; // Past the given size, so never read.
    assert_ok(anydsl_register_file(name, source, size));
    explicit_bzero(source, size);
    free(source);
}

static anydsl_status_t try_kernel(int32_t dev, const char *file, const char *kernel)
{
    void *buffer = new_buffer(dev);
    struct call call;
    call_init_affine(&call, file, buffer, 2, 1);
    call.launch.name = kernel;
    anydsl_status_t status = anydsl_enqueue_launch(dev, &call.launch);
    if (status == ANYDSL_OK)
        assert_buffer(dev, buffer, 2, 1);
    else
        assert_buffer(dev, buffer, 1, 0);
    anydsl_release(dev, buffer);
    return status;
}

static void enter_new_folder(const char *path)
{
    ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
    ck_assert_int_eq(chdir(path), 0);
}

START_TEST(relative_name_follows_the_current_directory)
{
    int32_t dev = device_at(_i);
    const char *file = file_name(dev, "moving");
    enter_scratch_folder();
    write_source(dev, file, "affine");
    assert_ok(try_kernel(dev, file, "affine"));

    enter_new_folder("empty");
    assert_fails(try_kernel(dev, file, "affine"), ANYDSL_NOT_FOUND, "current directory");

    enter_new_folder("../other");
    write_source(dev, file, "second");
    assert_ok(try_kernel(dev, file, "second"));
    assert_fails(try_kernel(dev, file, "affine"), ANYDSL_NOT_FOUND, "affine");

    ck_assert_int_eq(chdir(".."), 0);
    assert_ok(try_kernel(dev, file, "affine"));
    ck_assert_int_eq(unlink(file), 0);
    assert_ok(try_kernel(dev, file, "affine"));
}
END_TEST

START_TEST(folder_of_the_executable_is_the_last_resort)
{
    int32_t dev = device_at(_i);
    char stem[32], path[2 * PATH_MAX];
    const char *folder = own_folder();
    if (access(folder, W_OK) != 0)
        SKIP("the folder of the executable is read-only");
    snprintf(stem, sizeof stem, "beside-%d", getpid());
    snprintf(path, sizeof path, "%s/%s", folder, file_name(dev, stem));
    enter_scratch_folder();
    write_source(dev, path, "affine");
    anydsl_status_t status = try_kernel(dev, file_name(dev, stem), "affine");
    unlink(path);
    assert_ok(status);
}
END_TEST

START_TEST(include_finds_files_beside_the_kernel)
{
    int32_t dev = device_at(_i);
    if (platform_of(dev) == ANYDSL_HSA)
        SKIP("LLVM IR has no #include");
    enter_scratch_folder();
    ck_assert_int_eq(mkdir("my kernels", S_IRWXU), 0);
    write_source(dev, "my kernels/body.inc", "affine");
    const char *file = file_name(dev, "my kernels/outer");
    write_text_file(file, "#include \"body.inc\"\n");
    assert_ok(try_kernel(dev, file, "affine"));
}
END_TEST

START_TEST(extension_has_any_case_and_name_any_characters)
{
    int32_t dev = device_at(_i);
    char *file = file_name(dev, ON_WINDOWS ? "-a 'b' $c%d%&.e" : "-a \"b\" $c\\.d");
    for (char *letter = strrchr(file, '.'); *letter; letter++)
        *letter = (char)toupper(*letter);
    enter_scratch_folder();
    write_source(dev, file, "affine");
    assert_ok(try_kernel(dev, file, "affine"));
}
END_TEST

START_TEST(registered_file_is_copied_and_comes_first)
{
    int32_t dev = device_at(_i);
    const char *file = file_name(dev, "registered");
    enter_scratch_folder();
    write_source(dev, file, "affine");
    assert_ok(try_kernel(dev, file, "affine"));
    register_source(dev, file, "second");
    assert_ok(try_kernel(dev, file, "second"));
    assert_fails(try_kernel(dev, file, "affine"), ANYDSL_NOT_FOUND, "affine");
}
END_TEST

START_TEST(registering_again_replaces_the_file_for_later_launches)
{
    int32_t dev = device_at(_i), stream = new_stream(dev);
    const char *file = file_name(dev, "nowhere/registered");
    register_source(dev, file, "affine");
    void *buffer = new_buffer(dev);
    struct gate *gate = gate_close(stream);
    struct call call;
    call_init_affine(&call, file, buffer, 5, 6);
    call_launch(stream, &call);
    register_source(dev, file, "second");
    assert_ok(try_kernel(dev, file, "second"));
    gate_open(gate);
    assert_buffer(stream, buffer, 5, 6);
    anydsl_release(dev, buffer);
}
END_TEST

START_TEST(registering_needs_a_name_and_data)
{
    assert_fails(anydsl_register_file(NULL, "text", 4), ANYDSL_INVALID_ARGUMENT,
                 "anydsl_register_file");
    assert_fails(anydsl_register_file("a.cl", NULL, 4), ANYDSL_INVALID_ARGUMENT,
                 "anydsl_register_file");
}
END_TEST

START_TEST(missing_and_foreign_files_are_named)
{
    int32_t dev = device_at(_i);
    enter_scratch_folder();
    const char *file = file_name(dev, "late");
    assert_fails(try_kernel(dev, file, "affine"), ANYDSL_NOT_FOUND, file);
    write_source(dev, file, "affine");
    assert_ok(try_kernel(dev, file, "affine"));

    const char *foreign[] = {"kernel.txt", "kernel", dev == ANYDSL_HOST ? "kernel.cl" : "kernel.c"};
    for (int i = 0; i < 3; i++) {
        write_source(dev, foreign[i], "affine");
        assert_fails(try_kernel(dev, foreign[i], "affine"), ANYDSL_UNSUPPORTED, foreign[i]);
    }
}
END_TEST

START_TEST(empty_file_and_folder_are_refused)
{
    int32_t dev = device_at(_i);
    enter_scratch_folder();
    write_text_file(file_name(dev, "hollow"), "");
    ck_assert_int_ne(try_kernel(dev, file_name(dev, "hollow"), "affine"), ANYDSL_OK);
    assert_message("hollow");
    ck_assert_int_eq(mkdir(file_name(dev, "folder"), S_IRWXU), 0);
    ck_assert_int_ne(try_kernel(dev, file_name(dev, "folder"), "affine"), ANYDSL_OK);
    assert_message("folder");
}
END_TEST

START_TEST(failed_build_gives_the_log_and_is_not_remembered)
{
    int32_t dev = device_at(_i);
    const char *file = file_name(dev, "broken");
    enter_scratch_folder();
    write_text_file(file, "nonsense_type value;\n");
    assert_fails(try_kernel(dev, file, "affine"), ANYDSL_COMPILE_FAILED, file);
    assert_message("nonsense_type");
    write_source(dev, file, "affine");
    assert_ok(try_kernel(dev, file, "affine"));
}
END_TEST

void add_file_tests(TCase *topic)
{
    add_device_test(topic, relative_name_follows_the_current_directory);
    add_device_test(topic, folder_of_the_executable_is_the_last_resort);
    add_device_test(topic, include_finds_files_beside_the_kernel);
    add_device_test(topic, extension_has_any_case_and_name_any_characters);
    add_device_test(topic, registered_file_is_copied_and_comes_first);
    add_device_test(topic, registering_again_replaces_the_file_for_later_launches);
    tcase_add_test(topic, registering_needs_a_name_and_data);
    add_device_test(topic, missing_and_foreign_files_are_named);
    add_device_test(topic, empty_file_and_folder_are_refused);
    add_device_test(topic, failed_build_gives_the_log_and_is_not_remembered);
}
