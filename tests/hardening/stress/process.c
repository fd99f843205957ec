// A load in a process that forks, exits, or is short of CPU time.
#include "hardening/stress/stress.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHILD_STEPS = 20 };

static uint64_t seed;

// ---- Fork ---------------------------------------------------------------------------------------

static void run_load_on_host(void)
{
    anydsl_synchronize(ANYDSL_HOST); // It reports the work that stayed with the parent.
    take_error();
    load_finish(load_start(seed, false, CHILD_STEPS, NO_HURRY_S));
}

START_TEST(child_forked_under_load_runs_a_load_of_its_own)
{
    if (IS_SANITIZED)
        SKIP("a sanitizer's own locks do not survive a fork while threads run");
    prepare_process();
    const bool all_platforms = _i;
    const uint64_t forks = setting("STRESS_REPEATS", 1) * 15;
    struct load *load =
        load_start(setting("STRESS_SEED", 1), all_platforms, UINT64_MAX, NO_HURRY_S);
    for (seed = 0; seed < forks; seed++)
        assert_child_of_load_passes(run_load_on_host);
    load_stop(load);
    ck_assert_uint_gt(load_finish(load), 0);
}
END_TEST

static anydsl_artifact_t *library;
static void (*use_loader)(void);
static atomic_bool forks_are_over;

static void load_under_new_name(void)
{
    static atomic_uint names;
    char name[PATH_MAX];
    snprintf(name, sizeof name, "library-%u", names++);
    expect_ok(anydsl_load_artifact(ANYDSL_HOST, library, name));
}

static int32_t refuse(void)
{
    return FAILING_RESULT;
}

/// A failure makes the runtime walk the loaded libraries, for a message of TVM's.
static void fail_packed_call(void)
{
    expect_ok(anydsl_register_kernel("fork", "refuse", (anydsl_kernel_t)(void *)refuse));
    expect_ok(anydsl_call_packed(ANYDSL_HOST, "fork", "refuse", NULL, NULL, 0, NULL, NULL));
    anydsl_synchronize(ANYDSL_HOST);
    expect(take_error() == ANYDSL_KERNEL_FAILED);
}

static void *keep_loader_busy(void *user)
{
    enum { MOST_LIBRARIES = 1000 };
    for (int i = 0; !forks_are_over && (i < MOST_LIBRARIES || use_loader == fail_packed_call); i++)
        use_loader();
    return user;
}

static void load_in_child(void)
{
    limit_time();
    load_under_new_name();
    _exit(EXIT_SUCCESS);
}

START_TEST(child_loads_code_whatever_its_parent_was_loading)
{
    const uint64_t forks = setting("STRESS_REPEATS", 1) * 200;
    if (IS_SANITIZED)
        SKIP("a sanitizer's own locks do not survive a fork while threads run");
    setenv("TMPDIR", enter_scratch_folder(), 1);
    capture_errors();
    assert_ok(anydsl_compile_fragment(ANYDSL_HOST, kernel_file(ANYDSL_HOST), NULL, &library));
    use_loader = _i ? load_under_new_name : fail_packed_call;
    pthread_t thread = start_thread(keep_loader_busy, NULL);
    for (uint64_t i = 0; i < forks; i++)
        assert_child_passes(load_in_child);
    forks_are_over = true;
    pthread_join(thread, NULL);
}
END_TEST

// ---- Exit ---------------------------------------------------------------------------------------

static bool exits_from_all_platforms;

static void exit_under_load(void)
{
    enum { MOST_STEPS = 400, STRIDE = 137 };
    limit_time();
    const struct load *load = load_start(seed, exits_from_all_platforms, UINT64_MAX, NO_HURRY_S);
    load_await_steps(load, seed * STRIDE % MOST_STEPS);
}

START_TEST(exit_under_load_is_clean)
{
    prepare_process();
    exits_from_all_platforms = _i;
    const uint64_t exits = setting("STRESS_REPEATS", 1) * (_i ? 2 : 8);
    const uint64_t first = setting("STRESS_SEED", 1);
    for (seed = first; seed < first + exits; seed++) {
        struct outcome outcome;
        run_in_child(exit_under_load, &outcome);
        assert_clean_exit(&outcome);
        // The load fails some launches on purpose, and may not have waited for them yet.
        for (char *rest = outcome.output, *line; (line = strtok_r(rest, "\n", &rest));)
            ck_assert_msg(strstr(line, "nothing waited for it: kernel 'refuse'"), "%s", line);
    }
}
END_TEST

// ---- Little CPU time ----------------------------------------------------------------------------

static void note_stranger(void *caller, int32_t begin, int32_t end)
{
    (void)begin, (void)end;
    expect(pthread_equal(pthread_self(), *(pthread_t *)caller));
    sleep_ms(1);
}

static void run_load_with_one_cpu(void)
{
    enum { STEPS = 100 };
    limit_time();
    pthread_t caller = pthread_self();
    if (!getenv("ANYDSL_NUM_THREADS"))
        anydsl_parallel_for(0, 0, GRACE_MS, &caller, (void *)note_stranger);
    const uint64_t steps = STEPS * setting("STRESS_REPEATS", 1);
    expect(load_finish(load_start(setting("STRESS_SEED", 1), !IS_SANITIZED && seed, steps,
                                  NO_HURRY_S)) == steps * LOAD_THREADS);
}

START_TEST(load_runs_on_one_cpu)
{
    prepare_process();
    // First with the pool that one CPU gets, and then with every driver and a pool that is too
    // large.
    if (!(seed = _i))
        unsetenv("ANYDSL_NUM_THREADS");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    assert_child_passes(run_load_with_one_cpu);
}
END_TEST

static char group[PATH_MAX];

static bool write_in_group(const char *name, const char *text)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", group, name);
    FILE *file = fopen(path, "r+");
    const bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

/// Makes a group below the process's own, whose line in /proc/self/cgroup has `key` before it.
static bool make_group(const char *tree, const char *key, const char *limit, const char *half_a_cpu)
{
    char *groups = read_whole_file("/proc/self/cgroup", NULL);
    const char *own = strstr(groups, key);
    if (own) {
        own += strlen(key);
        snprintf(group, sizeof group, "%s%.*s/runtime-test-%d", tree, (int)strcspn(own, "\n"), own,
                 getpid());
    }
    const bool made = own && mkdir(group, S_IRWXU) == 0;
    free(groups);
    if (made && write_in_group(limit, half_a_cpu))
        return true;
    if (made)
        rmdir(group);
    return false;
}

static void run_load_in_group(void)
{
    expect(write_in_group("cgroup.procs", "0"));
    run_load_with_one_cpu();
}

START_TEST(load_runs_under_a_quota_of_half_a_cpu)
{
    enter_scratch_folder();
    unsetenv("ANYDSL_NUM_THREADS");
    if (!make_group("/sys/fs/cgroup", "0::", "cpu.max", "50000 100000") &&
        !make_group("/sys/fs/cgroup/cpu", ":cpu:", "cpu.cfs_quota_us", "50000") &&
        !make_group("/sys/fs/cgroup/cpu", ":cpu,cpuacct:", "cpu.cfs_quota_us", "50000"))
        SKIP("no cgroup can be made here, so quotas are tested with made-up files only");
    struct outcome outcome;
    run_in_child(run_load_in_group, &outcome);
    // The group is busy until the kernel is done with the child's threads.
    enum { TRIES = 500 };
    int tries = 0;
    while (rmdir(group) != 0 && ++tries < TRIES)
        sleep_ms(GRACE_MS);
    assert_clean_exit(&outcome);
    ck_assert_msg(tries < TRIES, "cannot remove %s", group);
}
END_TEST

void add_process_tests(TCase *topic)
{
    // Starting the drivers is most of the cost, and sanitizers make it several times as much.
    const int setups = IS_SANITIZED ? 1 : 2;
    tcase_add_loop_test(topic, child_forked_under_load_runs_a_load_of_its_own, 0, setups);
    tcase_add_loop_test(topic, child_loads_code_whatever_its_parent_was_loading, 0, setups);
    tcase_add_loop_test(topic, exit_under_load_is_clean, 0, setups);
    tcase_add_loop_test(topic, load_runs_on_one_cpu, 0, 2);
    tcase_add_test(topic, load_runs_under_a_quota_of_half_a_cpu);
}
