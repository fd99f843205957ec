// What the kernel cache does alike for every platform, shown on the host. The compiler is a script
// that notes each run but the dry ones.
#include "support/scratch.h"
#include "support/work.h"

#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL                                                                                     \
    "int store(void *const *args, const void *b) { **(int **)args[0] = VALUE; return 0; }\n"

static void write_compiler(const char *extra)
{
    char script[512];
    snprintf(script, sizeof script,
             "#!/bin/sh\ncase $* in */dev/null*) ;; *) echo >>runs\n%s\nesac\nexec cc \"$@\"\n",
             extra);
    write_text_file("compiler", script);
    ck_assert_int_eq(chmod("compiler", S_IRWXU), 0);
}

static void set_up(void)
{
    enter_scratch_folder();
    write_compiler("");
    write_text_file("runs", "");
    write_text_file("k.c", "#define VALUE 7\n" KERNEL);
    setenv("CC", "./compiler", 1);
    setenv("ANYDSL_CACHE_DIR", "deep/cache", 1);
}

static size_t compiler_runs(void)
{
    size_t size = 0;
    free(read_whole_file("runs", &size));
    return size;
}

static int launch(int32_t stream, const char *file)
{
    int value = 0;
    struct call call;
    call_init_single(&call, file, "store");
    call_add_pointer(&call, &value);
    assert_ok(anydsl_enqueue_launch(stream, &call.launch));
    anydsl_synchronize(stream);
    return value;
}

static pid_t start_launch(const char *file)
{
    pid_t child = fork();
    if (child == 0)
        _exit(launch(ANYDSL_HOST, file));
    return child;
}

static int result_of(pid_t child)
{
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

#define assert_run(file, value, total_compiler_runs)                                               \
    do {                                                                                           \
        ck_assert_int_eq(result_of(start_launch(file)), value);                                    \
        ck_assert_uint_eq(compiler_runs(), total_compiler_runs);                                   \
    } while (0)

// Counts the matches, and describes the last.
static size_t find_files(const char *pattern, char *path, struct stat *info)
{
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (count > 0 && path)
        snprintf(path, PATH_MAX, "%s", found.gl_pathv[count - 1]);
    if (count > 0 && info)
        ck_assert_int_eq(stat(found.gl_pathv[count - 1], info), 0);
    globfree(&found);
    return count;
}

START_TEST(folder_is_the_one_set_then_the_variable_then_xdg)
{
    setenv("HOME", "/home/a", 1);
    setenv("XDG_CACHE_HOME", "/xdg", 1);
    anydsl_set_cache_directory("chosen");
    ck_assert_int_eq(launch(ANYDSL_HOST, "k.c"), 7);
    ck_assert_uint_eq(find_files("chosen/*.anydsl", NULL, NULL), 1);
    const char *first = anydsl_get_cache_directory();
    anydsl_set_cache_directory(NULL);
    ck_assert_str_eq(first, "chosen");
    ck_assert_str_eq(anydsl_get_cache_directory(), "deep/cache");
    unsetenv("ANYDSL_CACHE_DIR");
    ck_assert_str_eq(anydsl_get_cache_directory(), "/xdg/anydsl");
    unsetenv("XDG_CACHE_HOME");
    ck_assert_str_eq(anydsl_get_cache_directory(), "/home/a/.cache/anydsl");
    unsetenv("HOME");
    ck_assert_str_eq(anydsl_get_cache_directory(), "");
    assert_run("./k.c", 7, 2);
}
END_TEST

START_TEST(warm_start_runs_no_compiler_unless_the_cache_is_off)
{
    assert_run("k.c", 7, 1);
    assert_run("k.c", 7, 1);
    setenv("ANYDSL_CACHE", "0", 1);
    assert_run("k.c", 7, 2);
    setenv("ANYDSL_CACHE_DIR", "unused", 1);
    assert_run("k.c", 7, 3);
    ck_assert_int_ne(access("unused", F_OK), 0);
}
END_TEST

START_TEST(entries_are_private_and_the_umask_stays)
{
    umask(002);
    ck_assert_int_eq(launch(ANYDSL_HOST, "k.c"), 7);
    ck_assert_int_eq(umask(0), 002);
    struct stat info = {0};
    char entry[PATH_MAX];
    ck_assert_uint_eq(find_files("deep/cache", NULL, &info), 1);
    ck_assert_int_eq(info.st_mode & 0777, 0700);
    ck_assert_uint_eq(find_files("deep/cache/*.anydsl", entry, &info), 1);
    ck_assert_int_eq(info.st_mode & 0777, 0600);
}
END_TEST

static void load_twice_from_a_mount_without_modes(void)
{
    for (int i = 0; i < 2; i++) {
        char entry[PATH_MAX];
        ck_assert_uint_eq(find_files("deep/cache/*.anydsl", entry, NULL), 1);
        ck_assert_int_eq(chmod(entry, 0777), 0);
        assert_ok(anydsl_load_module(ANYDSL_HOST, &(anydsl_source_t){.name = "k.c"},
                                     &(anydsl_module_t){0}));
    }
}

START_TEST(entry_that_others_could_write_is_not_run)
{
    assert_run("k.c", 7, 1);
    char entry[PATH_MAX];
    ck_assert_uint_eq(find_files("deep/cache/*.anydsl", entry, NULL), 1);
    ck_assert_int_eq(chmod(entry, 0666), 0);
    assert_run("k.c", 7, 2);
    assert_run("k.c", 7, 2);

    struct outcome outcome;
    run_in_child(load_twice_from_a_mount_without_modes, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_uint_eq(compiler_runs(), 4);
    assert_output(&outcome, "ANYDSL_CACHE_DIR");
    ck_assert_ptr_null(strstr(strstr(outcome.output, "ANYDSL_CACHE_DIR"), "ignoring"));
}
END_TEST

START_TEST(changed_compiler_or_option_is_a_miss)
{
    write_text_file("k.c", KERNEL);
    write_compiler("set -- -DVALUE=1 \"$@\"");
    assert_run("k.c", 1, 1);
    write_compiler("set -- -DVALUE=22 \"$@\"");
    assert_run("k.c", 22, 2);
    setenv("CC", "./compiler -O1", 1);
    assert_run("k.c", 22, 3);
}
END_TEST

static const struct {
    const char *source, *variable, *setting;
} ways_to_include[] = {
    {"#  /* a comment */ include \"far/value.h\"\n" KERNEL, "CC", "./compiler"},
    {"#define NAME \"far/value.h\"\n#include NAME\n" KERNEL, "CC", "./compiler"},
    {"#include \"far/again.h\"\n" KERNEL, "CC", "./compiler"},
    {"#include <value.h>\n" KERNEL, "CC", "./compiler -isystem far"},
    {"#include <value.h>\n" KERNEL, "CPATH", "/nowhere:far"},
    {KERNEL, "CC", "./compiler -include far/value.h"},
};

START_TEST(header_counts_however_it_is_reached)
{
    ck_assert_int_eq(mkdir("far", S_IRWXU), 0);
    write_text_file("far/again.h", "\xEF\xBB\xBF#include \"value.h\"\r\n#ifndef A\r\n#define A\r\n"
                                   "#include \"../far/again.h\"\r\n#endif");
    write_text_file("k.c", ways_to_include[_i].source);
    setenv(ways_to_include[_i].variable, ways_to_include[_i].setting, 1);
    write_text_file("far/value.h", "#define VALUE 1\n");
    assert_run("k.c", 1, 1);
    write_text_file("far/value.h", "#define VALUE 2\n");
    assert_run("k.c", 2, 2);
    assert_run("k.c", 2, 2);
}
END_TEST

START_TEST(header_that_appears_is_a_miss_and_system_headers_are_cached)
{
    write_text_file("k.c", "#include <math.h>\n#include <stdio.h>\n#if __has_include(\"value.h\")\n"
                           "#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" KERNEL);
    assert_run("k.c", 1, 1);
    assert_run("k.c", 1, 1);
    write_text_file("value.h", "\n");
    assert_run("k.c", 2, 2);
}
END_TEST

START_TEST(header_changed_while_compiling_is_not_stored_under_its_old_key)
{
    write_text_file("k.c", "#include \"value.h\"\n" KERNEL);
    write_compiler("if [ -e next.h ]; then mv next.h value.h; fi");
    write_text_file("value.h", "#define VALUE 1\n");
    write_text_file("next.h", "#define VALUE 2\n");
    assert_run("k.c", 2, 1);
    write_text_file("value.h", "#define VALUE 1\n");
    assert_run("k.c", 1, 2);
}
END_TEST

START_TEST(least_recently_used_entries_make_room)
{
    write_text_file("b.c", "#define VALUE 8\n" KERNEL);
    write_text_file("c.c", "#define VALUE 9\n" KERNEL);
    assert_run("k.c", 7, 1);
    struct stat info = {0};
    ck_assert_uint_eq(find_files("deep/cache/*.anydsl", NULL, &info), 1);
    char limit[32];
    snprintf(limit, sizeof limit, "%ld", (long)info.st_size * 5 / 2);
    setenv("ANYDSL_CACHE_LIMIT", limit, 1);
    write_text_file("deep/cache/notes.txt", "not the cache's");

    assert_run("b.c", 8, 2);
    assert_run("k.c", 7, 2);
    assert_run("c.c", 9, 3);
    ck_assert_uint_eq(find_files("deep/cache/*.anydsl", NULL, NULL), 2);
    assert_run("k.c", 7, 3);
    assert_run("c.c", 9, 3);
    assert_run("b.c", 8, 4);
    ck_assert_int_eq(access("deep/cache/notes.txt", F_OK), 0);
}
END_TEST

START_TEST(unusable_folder_does_not_fail_the_run)
{
    // Nobody, root included, can write under /proc.
    const char *const folders[] = {"k.c", "k.c/below", "/proc/self/cache", "/proc"};
    setenv("ANYDSL_CACHE_DIR", folders[_i], 1);
    assert_run("k.c", 7, 1);
    assert_run("k.c", 7, 2);
}
END_TEST

START_TEST(full_disk_leaves_no_entry)
{
    assert_run("k.c", 7, 1);
    struct stat info = {0};
    ck_assert_uint_eq(find_files("deep/cache/*.anydsl", NULL, &info), 1);
    setenv("ANYDSL_CACHE_DIR", "small", 1);
    pid_t child = fork();
    if (child == 0) {
        // The library just fits, and the entry around it does not.
        struct rlimit limit = {(rlim_t)info.st_size - 1, RLIM_INFINITY};
        signal(SIGXFSZ, SIG_IGN);
        _exit(setrlimit(RLIMIT_FSIZE, &limit) == 0 ? launch(ANYDSL_HOST, "k.c") : 0);
    }
    ck_assert_int_eq(result_of(child), 7);
    ck_assert_uint_eq(find_files("small/*", NULL, NULL), find_files("small/*.so", NULL, NULL));
    assert_run("k.c", 7, 3);
}
END_TEST

START_TEST(many_processes_share_a_cold_cache)
{
    pid_t children[12];
    for (int i = 0; i < 12; i++) {
        children[i] = start_launch("k.c");
        sleep_ms((unsigned)i);
    }
    for (int i = 0; i < 12; i++)
        ck_assert_int_eq(result_of(children[i]), 7);
    ck_assert_uint_eq(find_files("deep/cache/*", NULL, NULL), 2); // The entry and its library.
    assert_run("k.c", 7, 1);
}
END_TEST

#define HOLD_FIRST_RUN                                                                             \
    "if mv armed held 2>/dev/null; then while [ -e held ]; do sleep 0.02; done; fi"

static void await_file(const char *path)
{
    while (access(path, F_OK) != 0)
        sleep_ms(1);
}

static void *load_module(void *unused)
{
    assert_ok(
        anydsl_load_module(ANYDSL_HOST, &(anydsl_source_t){.name = "k.c"}, &(anydsl_module_t){0}));
    return unused;
}

START_TEST(threads_that_load_modules_share_a_cold_cache)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(load_module, NULL);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    ck_assert_uint_eq(compiler_runs(), 1);
}
END_TEST

/// Its compiler and a child that it has forked both outlive it.
static pid_t start_held_builder(void)
{
    write_compiler(HOLD_FIRST_RUN);
    write_text_file("armed", "");
    const pid_t builder = fork();
    if (builder == 0) {
        start_thread(load_module, NULL);
        await_file("held");
        if (fork() != 0)
            write_text_file("forked", "");
        while (access("held", F_OK) == 0)
            sleep_ms(10);
        _exit(0);
    }
    await_file("forked");
    return builder;
}

START_TEST(one_waiter_takes_over_from_a_dead_builder)
{
    const pid_t builder = start_held_builder();
    const pid_t waiters[] = {start_launch("k.c"), start_launch("k.c"), start_launch("k.c")};
    sleep_ms(GRACE_MS);
    ck_assert(kill(builder, SIGKILL) == 0 && waitpid(builder, NULL, 0) == builder);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(result_of(waiters[i]), 7);
    ck_assert_uint_eq(compiler_runs(), 2);
    ck_assert_uint_eq(find_files("deep/cache/*", NULL, NULL), 2); // The entry and its library.
    ck_assert_int_eq(unlink("held"), 0);
}
END_TEST

START_TEST(nobody_waits_for_a_stopped_builder)
{
    const pid_t builder = start_held_builder();
    ck_assert_int_eq(kill(builder, SIGSTOP), 0);
    assert_run("k.c", 7, 2);
    ck_assert(kill(builder, SIGKILL) == 0 && waitpid(builder, NULL, 0) == builder);
    ck_assert_int_eq(unlink("held"), 0);
}
END_TEST

START_TEST(failed_build_leaves_no_lock)
{
    write_text_file("k.c", KERNEL);
    assert_fails(
        anydsl_load_module(ANYDSL_HOST, &(anydsl_source_t){.name = "k.c"}, &(anydsl_module_t){0}),
        ANYDSL_COMPILE_FAILED, "VALUE");
    ck_assert_uint_eq(find_files("deep/cache/*", NULL, NULL), 0);
}
END_TEST

static void *launch_slow_file(void *result)
{
    *(int *)result = launch(new_stream(ANYDSL_HOST), "slow.c");
    return NULL;
}

START_TEST(threads_compile_a_file_once_and_hold_up_no_other)
{
    write_text_file("slow.c", "#define VALUE 8\n" KERNEL);
    write_compiler(HOLD_FIRST_RUN);
    write_text_file("armed", "");
    pthread_t threads[4];
    int results[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(launch_slow_file, &results[i]);
    await_file("held");

    ck_assert_int_eq(launch(ANYDSL_HOST, "k.c"), 7);
    ck_assert_int_eq(unlink("held"), 0);
    for (int i = 0; i < 4; i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
        ck_assert_int_eq(results[i], 8);
    }
    ck_assert_uint_eq(compiler_runs(), 2);
}
END_TEST

START_TEST(artifact_saved_in_version_1_runs)
{
#ifdef __x86_64__
    ck_assert_int_eq(launch(ANYDSL_HOST, FIXTURE_DIR "/version-1.anydsl"), 7);
    ck_assert_uint_eq(compiler_runs(), 0);
#else
    SKIP("the saved artifact is for x86-64");
#endif
}
END_TEST

START_TEST(trimming_removes_entries_and_nothing_else)
{
    anydsl_cache_stats_t stats;
    assert_ok(anydsl_get_cache_stats(&stats));
    ck_assert_uint_eq(stats.entries, 0);
    ck_assert_int_eq(launch(ANYDSL_HOST, "k.c"), 7);
    write_text_file("deep/cache/notes", "mine");
    assert_ok(anydsl_get_cache_stats(&stats));
    assert_ok(anydsl_trim_cache(stats.bytes));
    assert_ok(anydsl_get_cache_stats(&stats));
    ck_assert_uint_eq(stats.entries, 1);
    for (int i = 0; i < 2; i++) { // The entry, and the library that was loaded.
        ck_assert_uint_gt(stats.bytes, 0);
        assert_ok(anydsl_trim_cache(stats.bytes - 1));
        assert_ok(anydsl_get_cache_stats(&stats));
    }
    ck_assert_uint_eq(stats.entries + stats.bytes, 0);
    ck_assert_int_eq(access("deep/cache/notes", F_OK), 0);
    assert_fails(anydsl_get_cache_stats(NULL), ANYDSL_INVALID_ARGUMENT, "`stats`");
    anydsl_set_cache_directory("k.c");
    assert_fails(anydsl_trim_cache(0), ANYDSL_IO_ERROR, "k.c");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *cache = add_case(suite, "cache");
    tcase_add_checked_fixture(cache, set_up, NULL);
    tcase_add_test(cache, folder_is_the_one_set_then_the_variable_then_xdg);
    tcase_add_test(cache, warm_start_runs_no_compiler_unless_the_cache_is_off);
    tcase_add_test(cache, entries_are_private_and_the_umask_stays);
    tcase_add_test(cache, entry_that_others_could_write_is_not_run);
    tcase_add_test(cache, changed_compiler_or_option_is_a_miss);
    tcase_add_loop_test(cache, header_counts_however_it_is_reached, 0, 6);
    tcase_add_test(cache, header_that_appears_is_a_miss_and_system_headers_are_cached);
    tcase_add_test(cache, header_changed_while_compiling_is_not_stored_under_its_old_key);
    tcase_add_test(cache, least_recently_used_entries_make_room);
    tcase_add_loop_test(cache, unusable_folder_does_not_fail_the_run, 0, 4);
    tcase_add_test(cache, full_disk_leaves_no_entry);
    tcase_add_test(cache, many_processes_share_a_cold_cache);
    tcase_add_test(cache, threads_that_load_modules_share_a_cold_cache);
    tcase_add_test(cache, one_waiter_takes_over_from_a_dead_builder);
    tcase_add_test(cache, nobody_waits_for_a_stopped_builder);
    tcase_add_test(cache, failed_build_leaves_no_lock);
    tcase_add_test(cache, threads_compile_a_file_once_and_hold_up_no_other);
    tcase_add_test(cache, artifact_saved_in_version_1_runs);
    tcase_add_test(cache, trimming_removes_entries_and_nothing_else);
    return suite;
}
