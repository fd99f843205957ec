// Windows' paths, and files from other systems.
#include "suite.h"

#include <windows.h>

#define GREEK "\xCE\xB1\xCE\xB2 \xCE\xB3" // The usual code page has none of these.

static anydsl_artifact_t *artifact_storing(const char *value)
{
    anydsl_artifact_t *artifact = NULL;
    write_text_file("k.c", storing_kernel(ANYDSL_HOST, "store", value));
    assert_ok(anydsl_create_artifact(ANYDSL_HOST, "k.c", NULL, &artifact));
    return artifact;
}

static void launch_in_greek(void)
{
    ck_assert_uint_eq(stored_by(GREEK "\\k.c"), 5);
}

START_TEST(cache_trace_and_temporary_folder_take_any_letters)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s\\" GREEK, enter_scratch_folder());
    ck_assert_int_eq(_wmkdir(wide(GREEK)), 0);
    write_text_file(GREEK "/k.c", storing_kernel(ANYDSL_HOST, "store", "5"));
    setenv("TMP", path, 1);
    setenv("LOCALAPPDATA", path, 1);
    unsetenv("ANYDSL_CACHE_DIR");
    setenv("ANYDSL_TRACE", GREEK "\\" GREEK ".json", 1);
    assert_child_passes(launch_in_greek);
    char *trace = read_whole_file(GREEK "/" GREEK ".json", NULL);
    ck_assert_msg(strstr(trace, "\"cat\":\"compile\"") && strstr(trace, "\"store\""), "%s", trace);
    ck_assert_int_eq(_waccess(wide(GREEK "/anydsl"), 0), 0);
}
END_TEST

START_TEST(path_may_be_long_or_in_the_code_page)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "\\\\?\\%s", enter_scratch_folder());
    *strrchr(path, '/') = '\\';
    while (length < 2 * MAX_PATH) {
        length += sprintf(path + length, "\\%0100d", 0);
        ck_assert(CreateDirectoryW(wide(path), NULL));
    }
    sprintf(path + length, "\\saved");
    anydsl_artifact_t *artifact = artifact_storing("6");
    assert_ok(anydsl_save_artifact(artifact, path + strlen("\\\\?\\")));
    ck_assert_uint_eq(stored_by(path), 6);

    if (GetACP() != 1252)
        SKIP("the code page is not Western Europe's");
    assert_ok(anydsl_save_artifact(artifact, "gr\xC3\xBCn"));
    ck_assert_uint_eq(stored_by("gr\xFCn"), 6);
}
END_TEST

START_TEST(file_is_replaced_while_it_is_open)
{
    enter_scratch_folder();
    write_text_file("saved", "old");
    anydsl_artifact_t *artifact = artifact_storing("7");
    FILE *stubborn = fopen("saved", "rb");
    assert_fails(anydsl_save_artifact(artifact, "saved"), ANYDSL_IO_ERROR, "saved");
    fclose(stubborn);
    ck_assert_str_eq(read_whole_file("saved", NULL), "old");

    HANDLE reader = CreateFileA("saved", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, 0, NULL);
    assert_ok(anydsl_save_artifact(artifact, "saved"));
    ck_assert_uint_eq(stored_by("saved"), 7);
    char text[8] = "";
    ck_assert(ReadFile(reader, text, sizeof text - 1, &(DWORD){0}, NULL));
    ck_assert_str_eq(text, "old");
}
END_TEST

START_TEST(artifacts_name_their_system)
{
    enter_scratch_folder();
    const anydsl_artifact_t *artifact = artifact_storing("8");
    ck_assert_str_eq(artifact->format, "dll");
    ck_assert_ptr_eq(strstr(artifact->target, "x86_64_windows"), artifact->target);
    assert_fails(try_store(FIXTURES "/artifact-1/so.anydsl", &(uint32_t){0}),
                 ANYDSL_INVALID_ARTIFACT, "format 'so' and target 'x86_64'");
}
END_TEST

START_TEST(cuda_artifact_from_linux_runs)
{
    if (anydsl_device_count(ANYDSL_CUDA) == 0 || !getenv("TEST_WINE_PRELOAD"))
        SKIP("they are for the simulated CUDA driver");
    void *buffer = new_buffer(ANYDSL_CUDA);
    struct call call;
    call_init_affine(&call,
                     _i ? FIXTURES "/artifact-1/ptx.anydsl" : FIXTURES "/artifact-1/cubin.anydsl",
                     buffer, 3, 7);
    assert_ok(anydsl_enqueue_launch(ANYDSL_CUDA, &call.launch));
    assert_buffer(ANYDSL_CUDA, buffer, 3, 7);
}
END_TEST

START_TEST(cache_is_cleared_around_a_loaded_dll)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s\\anydsl-tests", getenv("LOCALAPPDATA"));
    setenv("ANYDSL_CACHE_DIR", path, 1);
    enter_scratch_folder();
    write_text_file("k.c", storing_kernel(ANYDSL_HOST, "store", "9"));
    ck_assert_uint_eq(stored_by("k.c"), 9);
    assert_ok(anydsl_trim_cache(0));
    WIN32_FIND_DATAA found;
    ck_assert_int_eq(chdir(path), 0);
    ck_assert(FindFirstFileA("*.dll", &found) != INVALID_HANDLE_VALUE);
    ck_assert(FindFirstFileA("*.anydsl", &found) == INVALID_HANDLE_VALUE);
}
END_TEST

START_TEST(hsa_says_that_it_has_no_driver)
{
    ck_assert_int_eq(anydsl_device_count(ANYDSL_HSA), 0);
    assert_fails(anydsl_create_stream(ANYDSL_HSA, &(int32_t){0}), ANYDSL_NO_DEVICE,
                 "HSA has no driver for Windows");
}
END_TEST

void add_file_tests(TCase *topic)
{
    tcase_add_test(topic, cache_trace_and_temporary_folder_take_any_letters);
    tcase_add_test(topic, path_may_be_long_or_in_the_code_page);
    tcase_add_test(topic, file_is_replaced_while_it_is_open);
    tcase_add_test(topic, artifacts_name_their_system);
    tcase_add_loop_test(topic, cuda_artifact_from_linux_runs, 0, 2);
    tcase_add_test(topic, cache_is_cleared_around_a_loaded_dll);
    tcase_add_test(topic, hsa_says_that_it_has_no_driver);
}
