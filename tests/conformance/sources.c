// Kernel files as people save them.
#include "conformance/sources.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *source_name(int32_t dev, const char *stem)
{
    static char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.%s", stem, kernel_extension(dev));
    return name;
}

bool has_preprocessor(int32_t dev)
{
    return platform_of(dev) != ANYDSL_HSA;
}

anydsl_status_t try_stored(int32_t dev, const char *file, const char *name, uint32_t *value)
{
    void *buffer = anydsl_alloc(dev, sizeof *value);
    struct call call;
    call_init_single(&call, file, name);
    call_add_pointer(&call, buffer);
    anydsl_status_t status = anydsl_enqueue_launch(dev, &call.launch);
    if (status == ANYDSL_OK)
        anydsl_copy(dev, buffer, 0, ANYDSL_HOST, value, 0, sizeof *value);
    anydsl_release(dev, buffer);
    return status;
}

uint32_t stored_by(int32_t dev, const char *file)
{
    uint32_t value = 0;
    assert_ok(try_stored(dev, file, "store", &value));
    return value;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(data, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

int count_files(const char *folder)
{
    DIR *listing = opendir(folder);
    int count = 0;
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));)
        count += strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
    if (listing)
        closedir(listing);
    return count;
}

// A byte-order mark, a Latin-1 comment, then `text`, all with CRLF and no final newline.
static void write_from_windows(int32_t dev, const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "\xEF\xBB\xBF%s Gr\xFC\xDF\x65 \xA9\r\n", has_preprocessor(dev) ? "//" : ";");
    for (const char *at = text; *at; at++)
        fprintf(file, *at == '\n' ? "\r%c" : "%c", *at);
    ck_assert_int_eq(fclose(file), 0);
}

#define ODD_FOLDER "na\xC3\xAFve \"one\" 'two' $three"
#define ODD_WINDOWS_FOLDER "na\xC3\xAFve \xCE\xA9 'two' $three %four%"

START_TEST(encoding_line_ends_path_and_link_change_nothing)
{
    int32_t dev = device_at(_i);
    enter_scratch_folder();
    char text[1024];
    snprintf(text, sizeof text, "%s%s", has_preprocessor(dev) ? "#include \"value.h\"\n" : "",
             storing_kernel(dev, "store", has_preprocessor(dev) ? "VALUE" : "42"));
    if (ON_WINDOWS) { // Its names have no quotation marks, and its links need a privilege.
        ck_assert_int_eq(mkdir(ODD_WINDOWS_FOLDER, S_IRWXU), 0);
        write_from_windows(dev, ODD_WINDOWS_FOLDER "/value.h", "#define VALUE \\\n42");
        write_from_windows(dev, source_name(dev, ODD_WINDOWS_FOLDER "\\\xCE\xA9"), text);
        ck_assert_uint_eq(stored_by(dev, source_name(dev, ODD_WINDOWS_FOLDER "\\\xCE\xA9")), 42);
        return;
    }
    ck_assert_int_eq(mkdir(ODD_FOLDER, S_IRWXU), 0);
    write_from_windows(dev, ODD_FOLDER "/value.h", "#define VALUE \\\n42");
    write_from_windows(dev, ODD_FOLDER "/target", text);
    ck_assert_int_eq(symlink(ODD_FOLDER "/target", source_name(dev, "link")), 0);
    ck_assert_uint_eq(stored_by(dev, source_name(dev, "link")), 42);
}
END_TEST

START_TEST(header_beside_the_kernel_comes_before_one_in_the_current_directory)
{
    int32_t dev = device_at(_i);
    if (!has_preprocessor(dev))
        SKIP("LLVM IR has no #include");
    enter_scratch_folder();
    ck_assert_int_eq(mkdir("kernels", S_IRWXU), 0);
    write_text_file("value.h", "#define VALUE 1\n");
    write_text_file("kernels/value.h", "// Lines may end in CR alone.\r#define VALUE 2\r");
    char text[1024];
    snprintf(text, sizeof text, "#include \"value.h\"\n%s", storing_kernel(dev, "store", "VALUE"));
    write_text_file(source_name(dev, "kernels/k"), text);
    ck_assert_uint_eq(stored_by(dev, source_name(dev, "kernels/k")), 2);
}
END_TEST

START_TEST(compile_error_points_at_the_users_file_and_line)
{
    int32_t dev = device_at(_i);
    uint32_t value = 0;
    enter_scratch_folder();
    const char *file = source_name(dev, "my kernel");
    write_from_windows(dev, file, storing_kernel(dev, "store", "undeclared_name"));
    assert_fails(try_stored(dev, file, "store", &value), ANYDSL_COMPILE_FAILED, file);
    char place[PATH_MAX];
    snprintf(place, sizeof place, platform_of(dev) == ANYDSL_CUDA ? "%s(3)" : "%s:3:", file);
    assert_message(place);
}
END_TEST

START_TEST(utf16_is_named)
{
    static const char *const files[] = {"\xFF\xFEi\0n\0t\0", "\xFE\xFF\0i\0n\0t", "i\0n\0t\0 \0"};
    int32_t dev = device_at(_i);
    uint32_t value = 0;
    enter_scratch_folder();
    for (int i = 0; i < 3; i++) {
        write_file(source_name(dev, "wide"), files[i], 8);
        assert_fails(try_stored(dev, source_name(dev, "wide"), "store", &value),
                     ANYDSL_INVALID_ARGUMENT, "UTF-16");
    }
}
END_TEST

START_TEST(folder_pipe_empty_and_huge_file_are_refused)
{
    int32_t dev = device_at(_i);
    uint32_t value = 0;
    enter_scratch_folder();
    ck_assert_int_eq(mkdir(source_name(dev, "a"), S_IRWXU), 0);
    assert_fails(try_stored(dev, source_name(dev, "a"), "store", &value), ANYDSL_INVALID_ARGUMENT,
                 "is a folder");
    if (!ON_WINDOWS) { // Its pipes are in no folder.
        ck_assert_int_eq(mkfifo(source_name(dev, "b"), S_IRWXU), 0);
        assert_fails(try_stored(dev, source_name(dev, "b"), "store", &value),
                     ANYDSL_INVALID_ARGUMENT, "not a regular file");
    }
    write_text_file(source_name(dev, "c"), "\xEF\xBB\xBF");
    assert_fails(try_stored(dev, source_name(dev, "c"), "store", &value), ANYDSL_INVALID_ARGUMENT,
                 "is empty");
    ck_assert_int_eq(truncate(source_name(dev, "c"), INT64_C(1) << (ON_WINDOWS ? 29 : 36)), 0);
    assert_fails(try_stored(dev, source_name(dev, "c"), "store", &value), ANYDSL_INVALID_ARGUMENT,
                 "the limit is 268435456 bytes");
}
END_TEST

void add_source_tests(TCase *topic)
{
    add_platform_test(topic, encoding_line_ends_path_and_link_change_nothing);
    add_platform_test(topic, header_beside_the_kernel_comes_before_one_in_the_current_directory);
    add_platform_test(topic, compile_error_points_at_the_users_file_and_line);
    add_platform_test(topic, utf16_is_named);
    add_platform_test(topic, folder_pipe_empty_and_huge_file_are_refused);
}
