// All that a build on the host reads counts in the cache, and a warm start still compiles nothing.
#include "support/scratch.h"
#include "support/work.h"

#include <stdio.h>

#define STORE(value)                                                                               \
    "int store(void *const *args, const void *b) { **(int **)args[0] = " value "; return 0; }\n"
#define USES_MACRO STORE("VALUE")
#define USES_HEADER "#include <value.h>\n" USES_MACRO
#define USES_HELPER "int helper(void);\n" STORE("helper()")

// It reads an option from a file, as Open MPI's mpicc does.
#define BINARY_WRAPPER                                                                             \
    "echo '#include <stdio.h>\n#include <unistd.h>\nint main(int n, char **v) {"                   \
    "char word[99], *all[99] = {\"cc\", word}; fscanf(fopen(\"flags\", \"r\"), \"%s\", word);"     \
    "while (--n) all[n + 1] = v[n]; execvp(\"cc\", all); }' | cc -w -xc - -o cc"

// For the commands below. `define FILE N`, `helper N`, and `script FILE LINE`.
static const char functions[] =
    "define() { mkdir -p \"$(dirname \"$1\")\"; echo \"#define VALUE $2\" >\"$1\"; };"
    "helper() { echo \"int helper(void) { return $1; }\" >helper.c; cc -fPIC -c helper.c; };"
    "script() { printf '#!/bin/sh\\n%s\\n' \"$2\" >\"$1\"; chmod +x \"$1\"; }; set -e;";

/// The kernel stores 1 after `before`, and 2 after `change` and with `variable` set to `setting`.
static const struct change {
    const char *source, *compiler, *flags, *before, *change, *variable, *setting;
} changes[] = {
    // Headers
    {USES_HEADER, "./cc", "",
     "define 'a #$/value.h' 1; script cc \"exec cc -I'a #$' \\\"\\$@\\\"\"",
     "define 'a #$/value.h' 2", NULL, NULL},
    {USES_HEADER, "./cc", "", "define b/value.h 1; mkdir a; script cc 'exec cc -Ia -Ib \"$@\"'",
     "define a/value.h 2", NULL, NULL},
    {USES_HEADER, "./cc", "", "define b/value.h 1; script cc 'exec cc -Ia -Ib \"$@\"'",
     "define a/value.h 2", NULL, NULL},
    {"#define NAME \"in/value.h\"\n#include NAME\n" USES_MACRO, "cc", "-Ib",
     "define b/in/value.h 1", "define in/value.h 2", NULL, NULL},
    {"#if __has_include(<value.h>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" USES_MACRO,
     "./cc", "", "mkdir a; script cc 'exec cc -isystem a \"$@\"'", "touch a/value.h", NULL, NULL},
    // An installed one, which keeps its size and its time of modification
    {USES_HEADER, "./cc", "",
     "define a/value.h 1; touch -d 2001-01-01 a/value.h;"
     "script cc \"exec cc -I'/usr/..$PWD/a' \\\"\\$@\\\"\"",
     "define a/value.h 2; touch -d 2001-01-01 a/value.h", NULL, NULL},
    // Linked files
    {USES_HELPER, "cc", "helper.c", "helper 1", "helper 2", NULL, NULL},
    {USES_HELPER, "cc", "helper.c",
     "define value.h 1; printf '#include \"value.h\"\\nint helper(void) { return VALUE; }' "
     ">helper.c",
     "define value.h 2", NULL, NULL},
    {USES_HELPER, "cc -pipe", "helper.o", "helper 1", "helper 2", NULL, NULL},
    {USES_HELPER, "cc", "-L. -lh", "helper 1; ar rcs libh.a helper.o",
     "helper 2; ar rcs libh.a helper.o", NULL, NULL},
    {USES_HELPER, "cc", "-L. -lh", "helper 1; ar rcsT libh.a helper.o", "helper 2", NULL, NULL},
    {USES_HELPER, "cc", "-La -L. -lh", "helper 1; ar rcs libh.a helper.o",
     "helper 2; mkdir a; ar rcs a/libh.a helper.o", NULL, NULL},
    {USES_HELPER, "cc", "-La -Lb -lh", "helper 1; mkdir a b; ar rcs b/libh.a helper.o",
     "helper 2; echo 'INPUT(helper.o)' >b/libh.so", NULL, NULL},
    // Options
    {USES_MACRO, "cc", "@outer", "echo @inner >outer; echo -DVALUE=1 >inner",
     "echo -DVALUE=2 >inner", NULL, NULL},
    {USES_MACRO, "./cc", "", "echo -DVALUE=1 >flags; script cc 'exec cc $(cat flags) \"$@\"'",
     "echo -DVALUE=2 >flags", NULL, NULL},
    {USES_MACRO, "./cc", "", "script cc 'exec cc -DVALUE=${GAIN:-1} \"$@\"'", ":", "GAIN", "2"},
    {USES_MACRO, "./cc", "",
     "echo 'V=${GAIN:-1}' >conf; script cc '. ./conf; exec cc -DVALUE=$V \"$@\"'", ":", "GAIN",
     "2"},
    {USES_HELPER, "cc", "-lh -La", "helper 1; mkdir a; ar rcs a/libh.a helper.o",
     "helper 2; ar rcs a/libh.a helper.o", "LIBRARY_PATH", "a"},
    // What only the wrapper can tell
    {USES_MACRO, "./cc", "",
     "mkdir d; echo -DVALUE=1 >d/a; script cc 'exec cc $(find d -type f | xargs cat) \"$@\"'",
     "echo -DVALUE=2 >d/a", NULL, NULL},
    {USES_MACRO, "./cc", "", "echo -DVALUE=1 >flags;" BINARY_WRAPPER, "echo -DVALUE=2 >flags", NULL,
     NULL},
    {USES_HEADER, "./cc", "",
     "define a/value.h 1; define b/value.h 2; echo a >path;"
     "script cc 'CPATH=$(cat pat?) exec cc \"$@\"'",
     "echo b >path", NULL, NULL},
    {USES_HELPER, "./cc", "",
     "helper 1; mv helper.o 1.o; helper 2; echo 1.o >list; script cc 'exec cc \"$@\" $(cat lis?)'",
     "echo helper.o >list", NULL, NULL},
    // The compiler behind a wrapper
    {USES_MACRO, "./cc", "",
     "script real 'exec cc -DVALUE=1 \"$@\"'; script cc 'exec \"$(dirname \"$0\")/real\" \"$@\"'",
     "script real 'exec cc -DVALUE=2 \"$@\"'", NULL, NULL},
    {USES_MACRO, "env ./cc", "",
     "script 1 'exec cc -DVALUE=1 \"$@\"'; script 2 'exec cc -DVALUE=2 \"$@\"'; touch -r 1 2;"
     "ln -s 1 cc",
     "ln -sf 2 cc", NULL, NULL},
};

static void run_commands(const char *commands)
{
    char line[1024];
    snprintf(line, sizeof line, "%s%s", functions, commands);
    ck_assert_int_eq(system(line), 0); // NOLINT(cert-env33-c)
}

static int launch(const char *file)
{
    int value = 0;
    struct call call;
    call_init_single(&call, file, "store");
    call_add_pointer(&call, &value);
    assert_ok(anydsl_enqueue_launch(ANYDSL_HOST, &call.launch));
    anydsl_synchronize(ANYDSL_HOST);
    return value;
}

static const char *flags = "";
static int expected;

static void compile_and_launch(void)
{
    setenv("ANYDSL_TRACE", "trace.json", 1);
    anydsl_artifact_t *artifact = NULL;
    assert_ok(anydsl_compile_fragment(ANYDSL_HOST, "k.c",
                                      &(anydsl_compile_options_t){.flags = flags}, &artifact));
    assert_ok(anydsl_load_artifact(ANYDSL_HOST, artifact, "loaded"));
    free(artifact);
    ck_assert_int_eq(launch("loaded"), expected);
}

/// Checks the result in a new process, and gives whether that compiled.
static bool compiles_for(int value)
{
    expected = value;
    assert_child_passes(compile_and_launch);
    char *trace = read_whole_file("trace.json", NULL);
    const bool compiled = strstr(trace, "\"cat\":\"compile\"") != NULL;
    free(trace);
    return compiled;
}

static void set_up(void)
{
    enter_scratch_folder();
    setenv("ANYDSL_CACHE_DIR", "cache", 1);
}

START_TEST(a_change_is_noticed)
{
    const struct change *change = &changes[_i];
    write_text_file("k.c", change->source);
    run_commands(change->before);
    setenv("CC", change->compiler, 1);
    flags = change->flags;
    ck_assert(compiles_for(1));
    ck_assert(!compiles_for(1));
    run_commands(change->change);
    if (change->variable)
        setenv(change->variable, change->setting, 1);
    ck_assert(compiles_for(2));
}
END_TEST

static const struct {
    const char *source, *compiler;
} never_cached[] = {
    {STORE("__TIME__[2] == ':'"), "cc"},
    {"__asm__(\".data\\nbyte: .incbin \\\"k.c\\\"\\n.text\");\n" STORE("1"), "cc"},
    {"#define HAS(name) __has_include(name)\n#if !HAS(\"value.h\")\n" STORE("1") "#endif\n", "cc"},
    {STORE("1"), "sh -c 'cc \"$@\" >/dev/null 2>&1' quiet"},
    {STORE("1"), "sh -c 'case \"$*\" in *-MD*) exit 1; esac; exec cc \"$@\"' simple"},
    {STORE("1"), "sh -c 'case \"$*\" in *-###*) exit; esac; exec cc \"$@\"' mute"},
    {STORE("1"), "sh -c 'echo -lm >options; exec cc @options \"$@\"' hidden"},
};

START_TEST(what_cannot_be_told_is_not_cached)
{
    write_text_file("k.c", never_cached[_i].source);
    setenv("CC", never_cached[_i].compiler, 1);
    ck_assert(compiles_for(1));
    ck_assert(compiles_for(1));
}
END_TEST

START_TEST(options_that_change_during_the_build_are_not_stored)
{
    write_text_file("k.c", USES_MACRO);
    run_commands("echo -DVALUE=1 >flags; echo -DVALUE=2 >next; script cc '"
                 "case $* in *k.c*) mv next flags 2>/dev/null; esac; exec cc $(cat flags) \"$@\"'");
    setenv("CC", "./cc", 1);
    ck_assert(compiles_for(2));
    run_commands("echo -DVALUE=1 >flags");
    ck_assert(compiles_for(1));
}
END_TEST

START_TEST(a_name_that_is_registered_again_sees_the_change)
{
    static const char source[] = USES_HELPER;
    setenv("ANYDSL_CACHE", _i ? "1" : "0", 1);
    run_commands("helper 1; script cc 'exec cc \"$@\" helper.o'");
    setenv("CC", "./cc", 1);
    assert_ok(anydsl_register_file("k.c", source, sizeof source));
    ck_assert_int_eq(launch("k.c"), 1);
    run_commands("helper 2");
    assert_ok(anydsl_register_file("k.c", "int other;", strlen("int other;")));
    assert_ok(anydsl_register_file("k.c", source, sizeof source));
    ck_assert_int_eq(launch("k.c"), 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("inputs");
    TCase *inputs = add_case(suite, "inputs");
    tcase_add_checked_fixture(inputs, set_up, NULL);
    tcase_add_loop_test(inputs, a_change_is_noticed, 0, sizeof changes / sizeof *changes);
    tcase_add_loop_test(inputs, what_cannot_be_told_is_not_cached, 0,
                        sizeof never_cached / sizeof *never_cached);
    tcase_add_test(inputs, options_that_change_during_the_build_are_not_stored);
    tcase_add_loop_test(inputs, a_name_that_is_registered_again_sees_the_change, 0, 2);
    return suite;
}
