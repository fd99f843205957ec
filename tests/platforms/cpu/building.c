// A C kernel compiles as it would in its own folder, and loading one leaves the process as it was.
#include "support/scratch.h"
#include "support/work.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define STORE(value)                                                                               \
    "int32_t store(void *const *args, const anydsl_block_t *block)\n"                              \
    "{ **(uint32_t **)args[0] = " value "; return 0; }\n"
#define PLAIN_STORE(value)                                                                         \
    "int store(void *const *args, const void *b) { **(int **)args[0] = " value "; return 0; }\n"

static uint32_t stored;

static anydsl_status_t run(const char *file)
{
    struct call call;
    call_init_single(&call, file, "store");
    call_add_pointer(&call, &stored);
    stored = 0;
    const anydsl_status_t status = anydsl_enqueue_launch(ANYDSL_HOST, &call.launch);
    anydsl_synchronize(ANYDSL_HOST);
    return status;
}

#define assert_stores(file, value)                                                                 \
    do {                                                                                           \
        assert_ok(run(file));                                                                      \
        ck_assert_uint_eq(stored, value);                                                          \
    } while (0)

static void shell(const char *commands)
{
    ck_assert_int_eq(system(commands), 0); // NOLINT(cert-env33-c)
}

static void set_up(void)
{
    char temporary[4096];
    snprintf(temporary, sizeof temporary, "%s/tmp", enter_scratch_folder());
    ck_assert(mkdir("tmp", S_IRWXU) == 0 && mkdir("own", S_IRWXU) == 0);
    setenv("TMPDIR", temporary, 1);
    setenv("ANYDSL_CACHE_DIR", "cache", 1);
}

static const char *const sources[] = {
    "#include \"../value.h\"\n" STORE("VALUE"),
    "#define NAME \"../value.h\"\n#include NAME\n" STORE("VALUE"),
    "#if !__has_include(\"../stray.h\")\n" STORE("42") "#endif\n",
    "#define _GNU_SOURCE\n#include <math.h>\n#include <string.h>\n#include <inttypes.h>\n" STORE(
        "strchrnul(\"ab\", 'x')[-1] == 'b' ? 42 : exp10(0)"),
    "#define _POSIX_C_SOURCE 200112L\n#include <stdlib.h>\nstatic int random = 42;\n" STORE(
        "random"),
    "#include <math.h>\n#include <stdint.h>\n" STORE("fabs(-42)"),
    "#include \"math.h\"\n" STORE("OWN_MATH"),
    "#include <beside.h>\n#include <math.h>\n" STORE("BESIDE"),
    "#if UINTPTR_MAX >= UINT32_MAX && INT64_C(1) << 40\n" STORE(
        "sizeof(uint_least8_t) * 42") "#endif\n",
    "#include <string.h>\n" STORE("strstr(__FILE__, \"own/k.c\") ? 40 + __LINE__ - 1 : 0"),
};

START_TEST(source_means_what_it_would_in_its_folder)
{
    const char *source = sources[_i / 2];
    write_text_file("value.h", "#define VALUE 42\n");
    write_text_file("tmp/value.h", "#define VALUE 666\n");
    write_text_file("tmp/stray.h", "\n");
    write_text_file("own/math.h", "#define OWN_MATH 42\n");
    write_text_file("own/stdint.h", "#error This is not the system's\n");
    write_text_file("own/beside.h", "#define BESIDE 42\n");
    if (_i % 2 == 0)
        write_text_file("own/k.c", source);
    else
        assert_ok(anydsl_register_file("own/k.c", source, strlen(source)));
    assert_stores("own/k.c", 42);
    ck_assert(unlink("tmp/value.h") == 0 && unlink("tmp/stray.h") == 0 && rmdir("tmp") == 0);
}
END_TEST

static const struct {
    const char *source, *words;
} mistakes[] = {
    {STORE("atof(\"2.5\")"), "atof"},
    {"#include <beside.h>\n" STORE("half()"), "atof"},
    {"static half = 0.5;\n" STORE("half"), "implicit-int"},
    {"static float *address = 4;\n" STORE("!address"), "int-conversion"},
};

START_TEST(what_would_give_garbage_is_an_error)
{
    write_text_file("own/beside.h", "static double half(void) { return atof(\"0.5\"); }\n");
    write_text_file("own/k.c", mistakes[_i].source);
    assert_fails(run("own/k.c"), ANYDSL_COMPILE_FAILED, mistakes[_i].words);
    ck_assert_ptr_null(strstr(anydsl_last_error(), "search starts here"));
}
END_TEST

static void store_through_a_switch(void)
{
    assert_stores("own/k.c", 42);
}

START_TEST(a_function_that_may_lack_its_value_is_pointed_out_and_runs)
{
    write_text_file("own/k.c", "int pick(int i) { switch (i & 1) { case 0: return 7; "
                               "case 1: return 42; } }\n" STORE("pick(block->size[0])"));
    struct outcome outcome;
    run_in_child(store_through_a_switch, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "k.c:1:");
    assert_output(&outcome, "non-void function");
}
END_TEST

START_TEST(overwriting_a_loaded_library_changes_nothing)
{
    write_text_file("k.c", "int helper(void);\n" PLAIN_STORE("helper() + VALUE"));
    write_text_file("helper.c", "int helper(void) { return 40; }\n");
    shell("mkdir lib && cc -shared -fPIC helper.c -o lib/libhelper.so && for n in 2 3; do "
          "cc -shared -fPIC -DVALUE=$n k.c -o $n.so -Llib -lhelper "
          "-Wl,--build-id,-rpath,'/none:$ORIGIN/../lib'; "
          "done; cp 2.so own/k.so");
    assert_stores("own/k.so", 42);
    shell("cp 3.so own/k.so");
    assert_stores("own/k.so", 42);
    assert_stores("./own/k.so", 43);
    ck_assert_int_eq(truncate("own/k.so", 0), 0);
    assert_stores("own/k.so", 42);
}
END_TEST

START_TEST(a_library_that_the_program_has_loaded_shares_its_variables)
{
    write_text_file("k.c", "int value;\n" PLAIN_STORE("value"));
    shell("cc -shared -fPIC k.c -o k.so");
    int *value = dlsym(dlopen("./k.so", RTLD_NOW), "value");
    ck_assert_ptr_nonnull(value);
    *value = 42;
    assert_stores("k.so", 42);
}
END_TEST

START_TEST(loading_keeps_the_floating_point_mode)
{
    write_text_file("k.c", "#include <fenv.h>\n__attribute__((constructor)) static void start(void)"
                           "{ fesetround(FE_UPWARD); }\n" PLAIN_STORE("42"));
    setenv("CC", "cc -ffast-math", 1);
    if (_i == 1)
        shell("$CC -shared -fPIC k.c -o k.so -lm");
    assert_stores(_i == 1 ? "k.so" : "k.c", 42);
    volatile float least = 0x1p-149F;
    ck_assert(least * 2 > 0);
    ck_assert_int_eq(fegetround(), FE_TONEAREST);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("building");
    TCase *topic = add_case(suite, "building");
    tcase_add_checked_fixture(topic, set_up, NULL);
    tcase_add_loop_test(topic, source_means_what_it_would_in_its_folder, 0,
                        2 * (sizeof sources / sizeof *sources));
    tcase_add_loop_test(topic, what_would_give_garbage_is_an_error, 0,
                        sizeof mistakes / sizeof *mistakes);
    tcase_add_test(topic, a_function_that_may_lack_its_value_is_pointed_out_and_runs);
    tcase_add_test(topic, overwriting_a_loaded_library_changes_nothing);
    tcase_add_test(topic, a_library_that_the_program_has_loaded_shares_its_variables);
    tcase_add_loop_test(topic, loading_keeps_the_floating_point_mode, 0, 2);
    return suite;
}
