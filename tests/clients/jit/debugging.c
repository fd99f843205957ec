// What gdb and perf see of JIT programs and CPU kernels, and the files that they see it in.
#include "support.h"

#include <pthread.h>
#include <sys/stat.h>

#define GDB "gdb -nx -batch -iex \"set debuginfod enabled off\""

static const char kernel[] = "void reached(int);\n"
                             "static __attribute__((noinline)) void churn(unsigned x)\n"
                             "{\n"
                             "    reached(0);\n"
                             "    reached(x | 1);\n"
                             "}\n"
                             "int work(void *const *args, const void *block)\n"
                             "{\n"
                             "    unsigned x = 0;\n"
                             "    for (int i = 0; i < *(int *)args[0]; i++) x = x * x + 7;\n"
                             "    churn(x);\n"
                             "    return 0;\n"
                             "}\n";

static const struct {
    const char *file, *inner_line, *outer_line, *text, *hot_function;
} subjects[] = {
    {PROGRAMS_DIR "/spin.art", "program.art:5", "program.art:10", "reached(depth); 1",
     "_parallel_for"},
    {"spin.c", "spin.c:4", "spin.c:11", "reached(0);", "] work"},
};

static void prepare_debuggee(void)
{
    write_text_file("spin.c", kernel);
    setenv("ANYDSL_ARTIC", ANYDSL_JIT_ARTIC, true);
    setenv("ANYDSL_CLANG", ANYDSL_JIT_CLANG, true);
}

static bool gdb_can_attach(void)
{
    return run_shell(GDB " -ex run -ex bt --args sh -c 'kill -TRAP $$' | grep '^#0'");
}

START_TEST(gdb_sees_names_in_a_process_and_in_its_core)
{
    if (!gdb_can_attach())
        SKIP("there is no gdb that can trace processes");
    prepare_debuggee();
    // The core is written as the kernel's is: with the paths of libraries, and without their code.
    ck_assert(run_shell("'" DEBUGGEE_PATH "' '%s' 1 '" GDB
                        " -p $PPID -ex \"thread apply all bt\" -ex \"gcore core\"'",
                        subjects[_i].file));
    for (int i = 0; i < 2; i++) {
        assert_shell_output(" in churn");
        assert_shell_output(" in work ()");
        ck_assert(!file_has("output", subjects[_i].inner_line));
        ck_assert(i > 0 || run_shell(GDB " '" DEBUGGEE_PATH "' core -ex 'thread apply all bt'"));
    }
}
END_TEST

START_TEST(gdb_sees_source_lines_on_request)
{
    if (!gdb_can_attach())
        SKIP("there is no gdb that can trace processes");
    prepare_debuggee();
    ck_assert(run_shell("'" DEBUGGEE_PATH "' '%s' 1", subjects[_i].file)); // For the cache.
    ck_assert(run_shell("ANYDSL_DEBUG=1 '" DEBUGGEE_PATH "' '%s' 1 '" GDB
                        " -p $PPID -ex \"thread apply all bt\" -ex \"list %s\"'",
                        subjects[_i].file, _i == 0 ? "work" : "churn"));
    assert_shell_output(subjects[_i].inner_line);
    assert_shell_output(subjects[_i].outer_line);
    assert_shell_output(subjects[_i].text);
}
END_TEST

START_TEST(perf_sees_names_after_the_process_has_ended)
{
    static const char record[] = "perf record -q -N -e cpu-clock:u -o perf.data";
    if (!run_shell("%s true", record))
        SKIP("there is no perf that can record");
    prepare_debuggee();
    ck_assert(run_shell("%s '" DEBUGGEE_PATH "' '%s' 50000000 && "
                        "perf report -i perf.data --stdio "
                        "--sort symbol | grep -e work -e parallel_for",
                        record, subjects[_i].file));
    assert_shell_output(subjects[_i].hot_function);
}
END_TEST

START_TEST(runs_reuse_their_files_and_clearing_the_cache_removes_them)
{
    prepare_debuggee();
    for (int run = 0; run < 3; run++) {
        ck_assert(run_shell("'" DEBUGGEE_PATH "' '%s' 1", subjects[_i].file));
        ck_assert_uint_eq(count_files("cache/*.so"), 2);
        ck_assert_uint_eq(count_files("cache/*"), 3);
        // As after a power cut.
        ck_assert(run_shell("truncate -s %d cache/*.0.so", run == 0 ? 100 : 1 << 20));
    }
    ck_assert(run_shell("ANYDSL_DEBUG=1 '" DEBUGGEE_PATH "' '%s' 1", subjects[_i].file));
    assert_ok(anydsl_trim_cache(0));
    ck_assert_uint_eq(count_files("cache/*"), 0);
}
END_TEST

static void *load_many(void *unused)
{
    for (int i = 0; i < 20; i++)
        ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
    return unused;
}

START_TEST(every_load_has_its_own_variables_and_survives_the_caches_removal)
{
    const int32_t first = compile("counter", 0);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, load_many, NULL), 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_le(count_files("cache/*.so"), 64);

    ck_assert(run_shell("mv cache moved"));
    setenv("ANYDSL_CACHE_DIR", "moved", true);
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
    ck_assert(run_shell("rm -r moved"));
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
    ck_assert_int_eq(answer_of(first), 42);
}
END_TEST

START_TEST(nothing_is_loaded_from_a_folder_that_others_can_change)
{
    ck_assert(mkdir("open", 0) == 0 && chmod("open", ACCESSPERMS) == 0);
    setenv("ANYDSL_CACHE_DIR", _i ? "open" : "open/cache", true);
    ck_assert_int_eq(answer_of(compile("counter", 0)), 42);
    ck_assert_uint_eq(count_files("open/*.so") + count_files("open/*/*.so"), 0);
}
END_TEST

void add_debugging_tests(Suite *suite)
{
    TCase *files = add_jit_case(suite, "kept_files");
    tcase_add_loop_test(files, runs_reuse_their_files_and_clearing_the_cache_removes_them, 0, 2);
    tcase_add_test(files, every_load_has_its_own_variables_and_survives_the_caches_removal);
    tcase_add_loop_test(files, nothing_is_loaded_from_a_folder_that_others_can_change, 0, 2);
    if (!getenv("WITH_DEBUGGERS"))
        return;
    TCase *tools = add_jit_case(suite, "debuggers");
    tcase_add_loop_test(tools, gdb_sees_names_in_a_process_and_in_its_core, 0, 2);
    tcase_add_loop_test(tools, gdb_sees_source_lines_on_request, 0, 2);
    tcase_add_loop_test(tools, perf_sees_names_after_the_process_has_ended, 0, 2);
}
