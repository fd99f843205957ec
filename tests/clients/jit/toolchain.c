// Finding artic, clang and the standard library.
#include "support.h"

#include <stdio.h>
#include <sys/stat.h>

static const char too_old[] = "#!/bin/sh\necho \"<stdin>:7:1: error: expected type\"\nexit 1\n";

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

static const struct {
    const char *name, *text;
    bool is_needed;
} library[] = {
    {"direct", "fn @(?n > 0) /* ) */ direct(n: i32) -> fn(i32) -> i32 = @|i| indirect;", true},
    {"indirect", "static S = \"{\\\"\"; static C = '{'; static mut indirect = 1; // unused", true},
    {"module", "mod tools { fn local() {} }", true},
    {"structure", "#[import(cc = \"C\")] fn f() -> (); struct Thing { unused: i32 }", false},
    {"implicit", "fn g() {} implicit i32 = 1;", true},
    {"exporting", "#[export] fn h() {}", true},
    {"inner", "fn k() -> fn(i32) -> i32 { fn calls() {} |i| i }", false},
    {"quoted", "// fn answer\nfn only_in_a_comment() {} fn only_in_a_string() {}", false},
};

START_TEST(artic_gets_only_the_library_files_that_the_program_needs)
{
    capture_standard_error();
    ck_assert_int_eq(mkdir("artic", S_IRWXU), 0);
    char path[64];
    for (size_t i = 0; i < sizeof library / sizeof *library; i++) {
        snprintf(path, sizeof path, "artic/%s.impala", library[i].name);
        write_text_file(path, library[i].text);
    }
    setenv("AnyDSL_runtime_PLATFORMS_DIR", ".", true);
    static const char source[] = "// counter\n// only_in_a_comment \\\n"
                                 "fn answer(calls: i32) { direct(1); \"only_in_a_string\"; "
                                 "tools::local() }";
    anydsl_compile(source, sizeof source, 0);
    for (size_t i = 0; i < sizeof library / sizeof *library; i++) {
        snprintf(path, sizeof path, "artic/%s.impala", library[i].name);
        ck_assert_msg(file_has("calls", path) == library[i].is_needed, "%s", path);
    }
}
END_TEST

START_TEST(clang_starts_before_artic_has_ended_and_links_only_if_ld_cannot)
{
    write_script("clang",
                 "#!/bin/sh\ncase $* in *'-###'*) ;; *) echo clang >>\"$TEST_FOLDER/calls\" "
                 ";; esac\nexec '" ANYDSL_JIT_CLANG "' \"$@\"\n");
    setenv("ANYDSL_CLANG", "./clang", true);
    setenv("ARTIC_GATE", "2", true);
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
    ck_assert_int_eq(artic_calls(), 2);

    write_script("ld", "#!/bin/sh\ncase $* in *-l:libc.so.6*) exit 1 ;; esac\n"
                       "PATH=${PATH#*:} exec ld \"$@\"\n");
    char *path = NULL;
    ck_assert_int_gt(asprintf(&path, "%s:%s", folder, getenv("PATH")), 0);
    setenv("PATH", path, true);
    free(path);
    ck_assert_int_eq(answer_of(compile("counter", 1)), 42);
    ck_assert_int_eq(artic_calls(), 2 + 3);
}
END_TEST

/// The IR is larger than a socket holds.
START_TEST(a_clang_that_does_not_read_its_input_fails_the_compilation)
{
    capture_standard_error();
    write_script("artic", "#!/bin/sh\nfor m; do :; done\nyes ';' | head -c 2000000 >\"$m.ll\"\n");
    write_script("clang",
                 _i == 0 ? "#!/bin/sh\necho no licence\nexit 1\n" : "#!/bin/sh\nexec sleep 100\n");
    setenv("ANYDSL_ARTIC", "./artic", true);
    setenv("ANYDSL_CLANG", "./clang", true);
    setenv("ANYDSL_CACHE", "0", true);
    setenv("ANYDSL_COMPILE_TIMEOUT", _i == 0 ? "100" : "1", true);
    assert_refused(compile("counter", 0), _i == 0 ? "no licence" : "ANYDSL_COMPILE_TIMEOUT");
}
END_TEST

void add_toolchain_tests(Suite *suite)
{
    TCase *test_case = add_jit_case(suite, "toolchain");
    tcase_add_test(test_case, a_missing_compiler_is_named);
    tcase_add_test(test_case, a_clang_that_cannot_read_the_ir_is_passed_over);
    tcase_add_test(test_case, the_standard_library_comes_before_the_program);
    tcase_add_test(test_case, artic_gets_only_the_library_files_that_the_program_needs);
    tcase_add_test(test_case, clang_starts_before_artic_has_ended_and_links_only_if_ld_cannot);
    tcase_add_loop_test(test_case, a_clang_that_does_not_read_its_input_fails_the_compilation, 0,
                        2);
}
