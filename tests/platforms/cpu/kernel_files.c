// CPU kernels from C source and from shared libraries.
#include "support/scratch.h"
#include "support/work.h"

#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define STORE_ANSWER(answer)                                                                       \
    "int store_answer(void *const *args, const anydsl_block_t *block)\n"                           \
    "{ **(unsigned **)args[0] = " answer " * block->size[0]; return 0; }\n"

static uint32_t answer;

static anydsl_status_t run(const char *file, const char *kernel)
{
    struct call call;
    call_init_single(&call, file, kernel);
    call_add_pointer(&call, &answer);
    anydsl_status_t status = anydsl_enqueue_launch(ANYDSL_HOST, &call.launch);
    anydsl_synchronize(ANYDSL_HOST);
    return status;
}

static void assert_answers(const char *file, uint32_t expected)
{
    answer = 0;
    assert_ok(run(file, "store_answer"));
    ck_assert_uint_eq(answer, expected);
}

static void enter_with_empty_cache(void)
{
    anydsl_set_cache_directory(enter_scratch_folder());
}

static const char *const sources[] = {
    STORE_ANSWER("42"),
    "#include <stdint.h>\n"
    "typedef struct { uint32_t id[3], size[3], count[3]; void *shared, *context; }\n"
    "anydsl_block_t;\n" STORE_ANSWER("42"),
    "typedef struct block { unsigned id[3], size[3], count[3]; void *a, *b; } block_t;\n"
    "typedef block_t anydsl_block_t;\n" STORE_ANSWER("42"),
    "// Not a declaration: typedef struct { } anydsl_block_t;\n" STORE_ANSWER("42"),
    "#include \"" PUBLIC_HEADER "\"\n" STORE_ANSWER("42"),
    "\xef\xbb\xbf" STORE_ANSWER("42"),
    "#include <math.h>\nvolatile double x = 74088;\n" STORE_ANSWER("lround(cbrt(x))"),
    "#if WCHAR_MIN <= 0 && WCHAR_MAX > 0 && WINT_MAX > WINT_MIN && SIG_ATOMIC_MIN < 0\n"
    "int_fast16_t a; uint_fast32_t b = UINT_FAST32_MAX;\n#include <stdint.h>\n#include <wchar.h>\n"
    "extern int_fast16_t a;\n" STORE_ANSWER("b + 43") "#endif\n",
};

START_TEST(source_may_declare_the_block_or_not)
{
    write_text_file("kernel.c", sources[_i]);
    assert_answers("kernel.c", 42);
}
END_TEST

START_TEST(log_has_the_line_in_the_users_file)
{
    write_text_file("kernel.c", "\n" STORE_ANSWER("undeclared"));
    assert_fails(run("kernel.c", "store_answer"), ANYDSL_COMPILE_FAILED, "kernel.c:3");
    assert_message("undeclared");
}
END_TEST

START_TEST(undefined_function_is_an_error_at_the_launch)
{
    write_text_file("kernel.c", "int nowhere(void);\n" STORE_ANSWER("nowhere()"));
    ck_assert_int_ne(run("kernel.c", "store_answer"), ANYDSL_OK);
    assert_message("nowhere");
}
END_TEST

START_TEST(kernel_may_share_its_name_with_a_function_of_libc)
{
    write_text_file("kernel.c", "int step(void) { return 42; }\n" STORE_ANSWER("step()"));
    assert_answers("kernel.c", 42);
}
END_TEST

START_TEST(compiler_may_come_with_arguments)
{
    write_text_file("first.c", STORE_ANSWER("ANSWER"));
    setenv("CC", " cc  -DANSWER=42 ", 1);
    assert_answers("first.c", 42);
}
END_TEST

START_TEST(compiler_may_refuse_to_target_this_processor)
{
    write_text_file("cross", "case \"$*\" in *=native*)\n"
                             "echo \"error: unknown value 'native' for '-march'\" >&2; exit 1;;\n"
                             "esac; exec cc \"$@\"\n");
    setenv("CC", "sh cross", 1);
    write_text_file("kernel.c", STORE_ANSWER("42"));
    assert_answers("kernel.c", 42);
    write_text_file("broken.c", STORE_ANSWER("march + native"));
    assert_fails(run("broken.c", "store_answer"), ANYDSL_COMPILE_FAILED, "undeclared");
}
END_TEST

START_TEST(missing_compiler_is_named_and_not_remembered)
{
    write_text_file("kernel.c", STORE_ANSWER("42"));
    setenv("CC", "no-such-compiler -O1", 1);
    assert_fails(run("kernel.c", "store_answer"), ANYDSL_NOT_FOUND, "no-such-compiler");
    setenv("CC", "true", 1);
    ck_assert_int_ne(run("kernel.c", "store_answer"), ANYDSL_OK);
    assert_message("kernel.c");
    setenv("CC", "", 1);
    assert_answers("kernel.c", 42);
}
END_TEST

START_TEST(compiling_works_where_children_are_ignored)
{
    signal(SIGCHLD, SIG_IGN);
    write_text_file("kernel.c", STORE_ANSWER("42"));
    assert_answers("kernel.c", 42);
    write_text_file("broken.c", STORE_ANSWER("undeclared"));
    assert_fails(run("broken.c", "store_answer"), ANYDSL_COMPILE_FAILED, "undeclared");
}
END_TEST

START_TEST(files_keep_their_own_kernels)
{
    for (uint32_t i = 1; i <= 3; i++) {
        char name[16], source[256];
        snprintf(name, sizeof name, "file%u.c", i);
        snprintf(source, sizeof source, STORE_ANSWER("%u"), i);
        write_text_file(name, source);
        assert_answers(name, i);
    }
    assert_answers("file1.c", 1);
}
END_TEST

START_TEST(library_needs_no_compiler)
{
    setenv("CC", "no-such-compiler", 1);
    assert_answers(KERNEL_LIBRARY, 42);
    // The loader would look for a name with no slash in its own folders.
    ck_assert_int_eq(symlink(KERNEL_LIBRARY, "local.SO"), 0);
    assert_answers("local.SO", 42);

    size_t size;
    char *image = read_whole_file(KERNEL_LIBRARY, &size);
    assert_ok(anydsl_register_file("embedded.so", image, size));
    free(image);
    assert_answers("embedded.so", 42);
}
END_TEST

START_TEST(only_functions_of_the_library_itself_are_kernels)
{
    assert_fails(run(KERNEL_LIBRARY, "absent"), ANYDSL_NOT_FOUND, "absent");
    assert_fails(run(KERNEL_LIBRARY, "not_a_function"), ANYDSL_NOT_FOUND, "not_a_function");
    write_text_file("kernel.c", "#include <stdlib.h>\n" STORE_ANSWER("!!getenv(\"PATH\")"));
    assert_fails(run("kernel.c", "abort"), ANYDSL_NOT_FOUND, "abort");
}
END_TEST

START_TEST(library_without_section_headers_has_its_kernels)
{
    size_t size;
    ElfW(Ehdr) *image = (void *)read_whole_file(KERNEL_LIBRARY, &size);
    image->e_shoff = image->e_shnum = image->e_shstrndx = 0;
    assert_ok(anydsl_register_file("stripped.so", image, size));
    free(image);
    assert_answers("stripped.so", 42);
    assert_fails(run("stripped.so", "not_a_function"), ANYDSL_NOT_FOUND, "not_a_function");
}
END_TEST

START_TEST(damaged_library_is_refused)
{
    write_text_file("text.so", "This is not a library.");
    assert_fails(run("text.so", "store_answer"), ANYDSL_INVALID_ARTIFACT, "text.so");
    // The loader maps segments without checking that the file holds them.
    char *image = read_whole_file(KERNEL_LIBRARY, NULL);
    assert_ok(anydsl_register_file("cut.so", image, 2000));
    free(image);
    assert_fails(run("cut.so", "store_answer"), ANYDSL_INVALID_ARTIFACT, "cut.so");
}
END_TEST

START_TEST(library_for_another_processor_is_refused)
{
    size_t size;
    ElfW(Ehdr) *image = (void *)read_whole_file(KERNEL_LIBRARY, &size);
    image->e_machine = image->e_machine == EM_AARCH64 ? EM_X86_64 : EM_AARCH64;
    assert_ok(anydsl_register_file("other.so", image, size));
    free(image);
    assert_fails(run("other.so", "store_answer"), ANYDSL_INVALID_ARTIFACT, "kind of processor");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernel files");
    TCase *topic = add_case(suite, "kernel files");
    tcase_add_checked_fixture(topic, enter_with_empty_cache, NULL);
    tcase_add_loop_test(topic, source_may_declare_the_block_or_not, 0,
                        sizeof sources / sizeof *sources);
    tcase_add_test(topic, log_has_the_line_in_the_users_file);
    tcase_add_test(topic, undefined_function_is_an_error_at_the_launch);
    tcase_add_test(topic, kernel_may_share_its_name_with_a_function_of_libc);
    tcase_add_test(topic, compiler_may_come_with_arguments);
    tcase_add_test(topic, compiler_may_refuse_to_target_this_processor);
    tcase_add_test(topic, missing_compiler_is_named_and_not_remembered);
    tcase_add_test(topic, compiling_works_where_children_are_ignored);
    tcase_add_test(topic, files_keep_their_own_kernels);
    tcase_add_test(topic, library_needs_no_compiler);
    tcase_add_test(topic, only_functions_of_the_library_itself_are_kernels);
    tcase_add_test(topic, library_without_section_headers_has_its_kernels);
    tcase_add_test(topic, damaged_library_is_refused);
    tcase_add_test(topic, library_for_another_processor_is_refused);
    return suite;
}
