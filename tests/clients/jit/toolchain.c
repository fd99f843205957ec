// Finding artic, clang and the standard library.
#include "support.h"

#include <stdio.h>
#include <sys/stat.h>

static const char too_old[] = "#!/bin/sh\necho \"$1:7:1: error: expected type\"\nexit 1\n";

START_TEST(a_missing_compiler_is_named)
{
    capture_standard_error();
    setenv("ANYDSL_CLANG", "no-clang", true);
    assert_refused(compile("counter", 0), "ANYDSL_CLANG is 'no-clang', which is not a program");
    setenv("ANYDSL_ARTIC", "no-artic", true);
    assert_refused(compile("counter", 0), "ANYDSL_ARTIC is 'no-artic', which is not a program");
    write_script("crash", "#!/bin/sh\nkill -KILL $$\n");
    setenv("ANYDSL_ARTIC", "./crash", true);
    unsetenv("ANYDSL_CLANG");
    assert_refused(compile("counter", 0), "was ended by signal 9");
}
END_TEST

START_TEST(a_clang_that_cannot_read_the_ir_is_passed_over)
{
    capture_standard_error();
    write_script("old clang", too_old);
    write_script("clang-30", "#!/bin/sh\nexec '" ANYDSL_JIT_CLANG "' \"$@\"\n");
    char *path = NULL;
    ck_assert_int_gt(asprintf(&path, "%s:%s", folder, getenv("PATH")), 0);
    setenv("PATH", path, true);
    free(path);
    anydsl_jit_clang = "./old clang";
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);

    setenv("ANYDSL_CLANG", "./old clang", true);
    assert_refused(compile("counter", 0), "no clang reads artic's output: install");
    assert_jit_message("expected type");
}
END_TEST

START_TEST(the_standard_library_comes_before_the_program)
{
    capture_standard_error();
    ck_assert(mkdir("platforms", S_IRWXU) == 0 && mkdir("platforms/artic", S_IRWXU) == 0);
    write_text_file("platforms/artic/runtime.impala", "");
    write_text_file("platforms/artic/notes.txt", "");
    unsetenv("AnyDSL_runtime_PLATFORMS_DIR");
    anydsl_jit_platforms_dir = folder;
    assert_refused(compile("broken", 0), " in program.art(3, 5");
    ck_assert(file_has("calls", "/platforms/artic/runtime.impala anydsl.art program.art "));
    ck_assert(!file_has("calls", "notes") && !file_has("errors", "left out"));

    setenv("AnyDSL_runtime_PLATFORMS_DIR", "cache", true);
    assert_refused(compile("counter", 0), "'cache' has no artic/*.impala: set AnyDSL_runtime");
}
END_TEST

void add_toolchain_tests(Suite *suite)
{
    TCase *test_case = add_jit_case(suite, "toolchain");
    tcase_add_test(test_case, a_missing_compiler_is_named);
    tcase_add_test(test_case, a_clang_that_cannot_read_the_ir_is_passed_over);
    tcase_add_test(test_case, the_standard_library_comes_before_the_program);
}
