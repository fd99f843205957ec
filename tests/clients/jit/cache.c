// Programs in the kernel cache. A process remembers what it built, so each run is a child.
#include "support.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { KEY_DIGITS = 32 };

static const char *program = "counter";
static int32_t answer = 42;
static uint32_t opt;

static void compile_and_check(void)
{
    ck_assert_int_eq(answer_of(compile(program, opt)), answer);
}

/// Whether a new process starts artic to run the program.
static bool run_compiles(void)
{
    const int calls = artic_calls();
    struct outcome outcome;
    run_in_child(compile_and_check, &outcome);
    assert_clean_exit(&outcome);
    return artic_calls() > calls;
}

static uint64_t entries(void)
{
    anydsl_cache_stats_t stats;
    assert_ok(anydsl_get_cache_stats(&stats));
    return stats.entries;
}

/// Makes the JIT use wrappers in the test's folder. That of clang notes its calls with artic's,
/// unless it is only asked what it would run.
static void wrap_compilers(void)
{
    write_script("artic", "#!/bin/sh\nexec '" ANYDSL_JIT_ARTIC "' \"$@\"\n");
    write_script(
        "clang",
        "#!/bin/sh\ncase $* in *'-###'*) ;; *) echo clang >>\"$TEST_FOLDER/calls\" ;; esac\n"
        "exec '" ANYDSL_JIT_CLANG "' \"$@\"\n");
    setenv("ANYDSL_ARTIC", "./artic", true);
    setenv("ANYDSL_CLANG", "./clang", true);
}

static void make_older(const char *path)
{
    const struct timespec times[2] = {{.tv_sec = 1}, {.tv_sec = 1}};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, times, 0), 0);
}

START_TEST(a_warm_start_runs_no_compiler_until_something_changes)
{
    wrap_compilers();
    ck_assert(mkdir("platforms", S_IRWXU) == 0 && mkdir("platforms/artic", S_IRWXU) == 0);
    write_text_file("platforms/artic/runtime.impala", "// One");
    setenv("AnyDSL_runtime_PLATFORMS_DIR", "platforms", true);
    ck_assert(run_compiles());
    anydsl_set_log_level(4);
    ck_assert(!run_compiles());

    write_text_file("platforms/artic/runtime.impala", "// Two");
    ck_assert(run_compiles());
    make_older("artic");
    ck_assert(run_compiles());
    make_older("clang");
    ck_assert(run_compiles());
    opt = 1;
    ck_assert(run_compiles());
    ck_assert_uint_eq(entries(), 5);
}
END_TEST

START_TEST(kernels_come_from_the_cache_too)
{
    if (!device_is_usable(ANYDSL_OPENCL))
        SKIP("there is no OpenCL device");
    program = "kernel_7";
    answer = 7;
    ck_assert(run_compiles());
    const uint64_t program_and_kernel = entries();
    ck_assert(!run_compiles());
    ck_assert_uint_eq(entries(), program_and_kernel);
}
END_TEST

START_TEST(a_bad_entry_is_rebuilt)
{
    ck_assert(run_compiles());
    glob_t found;
    ck_assert(glob("cache/*.anydsl", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = found.gl_pathv[0];
    ck_assert_int_eq(truncate(path, 1000), 0);
    ck_assert(run_compiles());

    // The checksum is right, but the first part claims more bytes than there are.
    char key[KEY_DIGITS + 1];
    snprintf(key, sizeof key, "%s", path + strlen("cache/"));
    const anydsl_artifact_t entry = {"jit1", "", key, "not an image", .size = 12};
    umask(S_IRWXG | S_IRWXO);
    assert_ok(anydsl_save_artifact(&entry, path));
    ck_assert(run_compiles());
    ck_assert(!run_compiles());
    globfree(&found);
}
END_TEST

START_TEST(the_folder_the_switch_and_the_cap_are_those_of_the_kernel_cache)
{
    anydsl_set_cache_directory("chosen");
    ck_assert(run_compiles());
    ck_assert_uint_eq(entries(), 1);
    ck_assert_int_eq(rmdir("cache"), 0);

    setenv("ANYDSL_CACHE", "0", true);
    ck_assert(run_compiles());
    unsetenv("ANYDSL_CACHE");

    ck_assert(run_shell("rm chosen/*.so"));
    anydsl_cache_stats_t stats;
    assert_ok(anydsl_get_cache_stats(&stats));
    char room_for_one[sizeof "18446744073709551615"];
    snprintf(room_for_one, sizeof room_for_one, "%llu", (unsigned long long)stats.bytes * 3 / 2);
    setenv("ANYDSL_CACHE_LIMIT", room_for_one, true);
    opt = 1;
    ck_assert(run_compiles());
    ck_assert_uint_eq(entries(), 1);
    ck_assert(!run_compiles());
}
END_TEST

/// The other entries have no contents, and take no space.
START_TEST(the_default_cap_holds_a_working_set_of_gigabytes)
{
    struct statvfs disk;
    ck_assert_int_eq(statvfs(".", &disk), 0);
    if ((uint64_t)disk.f_blocks * disk.f_frsize < UINT64_C(16) << 30)
        SKIP("the disk has less than 16 GiB");
    unsetenv("ANYDSL_CACHE_LIMIT");
    ck_assert(run_compiles());
    ck_assert(run_shell("truncate -s 1G $(printf 'cache/%%032d.anydsl ' 1 2 3)"));
    opt = 1;
    ck_assert(run_compiles());
    opt = 0;
    ck_assert(!run_compiles());
    ck_assert_uint_eq(entries(), 5);

    ck_assert(run_shell("truncate -s 11G $(printf 'cache/%%032d.anydsl ' 1 2 3)"));
    opt = 2;
    ck_assert(run_compiles());
    anydsl_cache_stats_t stats;
    assert_ok(anydsl_get_cache_stats(&stats));
    ck_assert_uint_le(stats.bytes, stats.limit_bytes);
}
END_TEST

static void build_part_of_artic(int version)
{
    char command[128];
    snprintf(command, sizeof command,
             "echo 'int part = %d;' | cc -shared -fPIC -x c - -o libpart.so", version);
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
}

START_TEST(a_library_of_artic_counts)
{
    build_part_of_artic(1);
    write_text_file("artic.c", "#include <unistd.h>\nextern int part;\n"
                               "int main(int count, char **words)\n"
                               "{ return execv(\"" ANYDSL_JIT_ARTIC "\", words) + part; }\n");
    // NOLINTNEXTLINE(cert-env33-c)
    ck_assert_int_eq(system("cc artic.c -o artic -L. -lpart -Wl,-rpath,'$ORIGIN'"), 0);
    setenv("ANYDSL_ARTIC", "./artic", true);
    ck_assert(run_compiles());
    ck_assert(!run_compiles());
    build_part_of_artic(2);
    ck_assert(run_compiles());
}
END_TEST

START_TEST(a_linked_library_leaves_denormals_on)
{
    write_text_file("fast.c", "int fast;\n");
    // NOLINTNEXTLINE(cert-env33-c)
    ck_assert_int_eq(system("cc -shared -fPIC -ffast-math fast.c -o libfast.so"), 0);
    anydsl_link("./libfast.so");
    ck_assert_ptr_nonnull(dlsym(RTLD_DEFAULT, "fast"));
    volatile float least = 0x1p-149F;
    ck_assert(least * 2 > 0);
}
END_TEST

void add_cache_tests(Suite *suite)
{
    TCase *test_case = add_jit_case(suite, "cache");
    tcase_add_test(test_case, a_warm_start_runs_no_compiler_until_something_changes);
    tcase_add_test(test_case, kernels_come_from_the_cache_too);
    tcase_add_test(test_case, the_default_cap_holds_a_working_set_of_gigabytes);
    tcase_add_test(test_case, a_library_of_artic_counts);
    tcase_add_test(test_case, a_linked_library_leaves_denormals_on);
    tcase_add_test(test_case, a_bad_entry_is_rebuilt);
    tcase_add_test(test_case, the_folder_the_switch_and_the_cap_are_those_of_the_kernel_cache);
}
