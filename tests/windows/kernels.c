// Kernels in DLLs, and building them.
#include "suite.h"

#include <windows.h>

static void copy_dll(const char *name, const char *to)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/dlls/%s.dll", own_folder(), name);
    ck_assert(CopyFileW(wide(path), wide(to), FALSE));
}

START_TEST(dll_finds_its_neighbour_and_is_not_locked)
{
    setenv("ANYDSL_CACHE", _i ? "1" : "0", 1);
    enter_scratch_folder();
    ck_assert_int_eq(_mkdir("my dlls"), 0);
    copy_dll("dll_kernels", "my dlls/k.DLL");
    assert_fails(try_store("my dlls\\k.DLL", &(uint32_t){0}), ANYDSL_INVALID_ARTIFACT,
                 "it needs neighbour.dll");
    copy_dll("neighbour", "my dlls/neighbour.dll");
    copy_dll("dll_kernels", "my dlls/second.DLL");
    ck_assert_uint_eq(stored_by("my dlls\\second.DLL"), 41);
    write_text_file("my dlls/second.DLL", "built again");
    ck_assert_uint_eq(stored_by("my dlls\\second.DLL"), 42);

    anydsl_module_t module = 0;
    copy_dll("dll_kernels", "third.dll");
    assert_ok(anydsl_load_module(ANYDSL_HOST, &(anydsl_source_t){.name = "third.dll"}, &module));
    assert_fails(anydsl_get_function(module, "launches", &(anydsl_function_t){0}), ANYDSL_NOT_FOUND,
                 "launches");
    assert_fails(anydsl_get_variable(module, "launches", &(void *){NULL}, NULL), ANYDSL_NOT_FOUND,
                 "-fdata-sections");
}
END_TEST

START_TEST(truncated_dll_is_refused)
{
    enter_scratch_folder();
    copy_dll("neighbour", "k.dll");
    size_t size = 0;
    const char *data = read_whole_file("k.dll", &size);
    for (size_t part = 1; part < size; part += 1 + part / 8) {
        const anydsl_source_t source = {.name = "k.dll", .data = data, .size = part};
        assert_fails(anydsl_load_module(ANYDSL_HOST, &source, &(anydsl_module_t){0}),
                     ANYDSL_INVALID_ARTIFACT, "shared library");
    }
}
END_TEST

static anydsl_module_t load_text(const char *name, const char *text, const char *flags)
{
    anydsl_module_t module = 0;
    const anydsl_source_t source = {
        .name = name, .data = text, .size = strlen(text), .flags = flags};
    assert_ok(anydsl_load_module(ANYDSL_HOST, &source, &module));
    return module;
}

START_TEST(variables_have_their_sizes_and_flags_arrive_whole)
{
    const anydsl_module_t module =
        load_text("k.c",
                  "char a[3] = {1}, zeroed[21], text[] = TEXT; const int fixed = 1;\n"
                  "int k(void *const *args, const void *block) { return 0; }",
                  "'-DTEXT=\"a \\\"b\\\" \\\\\"' '-DUNUSED=c:\\ d\\' -DLAST");
    char *text = NULL;
    size_t size = 0;
    assert_ok(anydsl_get_variable(module, "a", (void **)&text, &size));
    ck_assert_uint_eq(size, 3);
    assert_ok(anydsl_get_variable(module, "zeroed", (void **)&text, &size));
    ck_assert_uint_eq(size, 21);
    assert_ok(anydsl_get_variable(module, "text", (void **)&text, &size));
    ck_assert_str_eq(text, "a \"b\" \\");
    assert_fails(anydsl_get_variable(module, "fixed", (void **)&text, NULL), ANYDSL_UNSUPPORTED,
                 "const");
}
END_TEST

START_TEST(kernel_may_call_the_runtime_and_use_the_prelude)
{
    enter_scratch_folder();
    write_text_file("k.c", "#include <stdint.h>\n"
                           "int32_t anydsl_device_count(int32_t);\n"
                           "int store(void *const *args, const anydsl_block_t *block)\n"
                           "{ **(uint32_t **)args[0] = anydsl_device_count(0) + block->size[0];\n"
                           "  return 0; }");
    ck_assert_uint_eq(stored_by("k.c"), 2);
}
END_TEST

START_TEST(cxx_exception_fails_the_launch)
{
    enter_scratch_folder();
    write_text_file("k.cpp", "#include <stdexcept>\n"
                             "int store(void *const *, const anydsl_block_t *)\n"
                             "{ throw std::runtime_error(\"thrown\"); }");
    capture_errors();
    assert_reports(try_store("k.cpp", &(uint32_t){0}), ANYDSL_KERNEL_FAILED, "thrown");
}
END_TEST

START_TEST(missing_compiler_is_named_and_no_batch_file_runs)
{
    enter_scratch_folder();
    write_text_file("k.c", storing_kernel(ANYDSL_HOST, "store", "1"));
    write_text_file("cc.bat", "echo ran");
    setenv("CC", ".\\cc.bat", 1);
    assert_fails(try_store("k.c", &(uint32_t){0}), ANYDSL_NOT_FOUND, "install a C compiler");
}
END_TEST

void add_kernel_tests(TCase *topic)
{
    tcase_add_loop_test(topic, dll_finds_its_neighbour_and_is_not_locked, 0, 2);
    tcase_add_test(topic, truncated_dll_is_refused);
    tcase_add_test(topic, variables_have_their_sizes_and_flags_arrive_whole);
    tcase_add_test(topic, kernel_may_call_the_runtime_and_use_the_prelude);
    tcase_add_test(topic, cxx_exception_fails_the_launch);
    tcase_add_test(topic, missing_compiler_is_named_and_no_batch_file_runs);
}
