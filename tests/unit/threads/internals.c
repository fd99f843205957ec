// What the public calls cannot reach: cgroup files, the size of the pool, and loops past 32 bits.
#include "base/numbers.h"
#include "os/posix/cgroup.h"
#include "sched/job.h"
#include "sched/parallel.h"
#include "support/scratch.h"
#include "team.h"

#include <sched.h>
#include <sys/stat.h>

#define V2_MOUNT "30 23 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS                                                                                  \
    "35 30 0:31 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"                                       \
    "36 30 0:32 / /cg/cpu rw shared:9 master:1 - cgroup cgroup rw,cpuacct,cpu\n"

static const struct fixture {
    const char *name;
    uint32_t quota;
    const char *groups, *mounts;
    const char *files[4][2];
} fixtures[] = {
    {"v2", 2, "0::/\n", V2_MOUNT, {{"cg/cpu.max", "200000 100000\n"}}},
    {"v2, rounded up", 2, "0::/a\n", V2_MOUNT, {{"cg/a/cpu.max", "75000 50000\n"}}},
    {"v2, under one CPU", 1, "0::/a", V2_MOUNT, {{"cg/a/cpu.max", "1000 100000\n"}}},
    {"v2, unlimited", NO_CPU_QUOTA, "0::/\n", V2_MOUNT, {{"cg/cpu.max", "max 100000\n"}}},
    {"v2, tighter ancestor",
     3,
     "0::/a/b:c/d\n",
     V2_MOUNT,
     {{"cg/a/b:c/d/cpu.max", "800000 100000\n"},
      {"cg/a/b:c/cpu.max", "300000 100000\n"},
      {"cg/a/cpu.max", "max 100000\n"},
      {"cg/other/cpu.max", "100000 100000\n"}}},
    {"v1 beside cpuset and v2",
     4,
     "5:cpuset:/other\n4:cpuacct,cpu:/a\n0::/\n",
     V2_MOUNT V1_MOUNTS,
     {{"cg/cpu/a/cpu.cfs_quota_us", "400000\n"},
      {"cg/cpu/a/cpu.cfs_period_us", "100000\n"},
      {"cg/cpu/other/cpu.cfs_quota_us", "100000\n"},
      {"cg/cpu/other/cpu.cfs_period_us", "100000\n"}}},
    {"v1, unlimited",
     NO_CPU_QUOTA,
     "4:cpu,cpuacct:/\n",
     V1_MOUNTS,
     {{"cg/cpu/cpu.cfs_quota_us", "-1\n"}, {"cg/cpu/cpu.cfs_period_us", "100000\n"}}},
    {"v1, a container's subtree",
     5,
     "4:cpu:/docker/1f\n",
     "36 30 0:32 /docker/1f /cg ro - cgroup cgroup rw,cpu\n",
     {{"cg/cpu.cfs_quota_us", "500000\n"}, {"cg/cpu.cfs_period_us", "100000\n"}}},
    {"another group's subtree",
     NO_CPU_QUOTA,
     "0::/docker/1f2\n",
     "36 30 0:32 /docker/1f /cg ro - cgroup2 none rw\n",
     {{"cg/cpu.max", "100000 100000\n"}}},
    {"a space in the mount point",
     6,
     "0::/\n",
     "30 23 0:26 / /c\\040g rw - cgroup2 none rw\n",
     {{"c g/cpu.max", "600000 100000\n"}}},
    {"no period", NO_CPU_QUOTA, "0::/\n", V2_MOUNT, {{"cg/cpu.max", "100000"}}},
    {"a zero period", NO_CPU_QUOTA, "0::/\n", V2_MOUNT, {{"cg/cpu.max", "100000 0\n"}}},
    {"a huge quota", NO_CPU_QUOTA, "0::/\n", V2_MOUNT, {{"cg/cpu.max", "99999999999999999999 1"}}},
    {"an empty file", NO_CPU_QUOTA, "0::/\n", V2_MOUNT, {{"cg/cpu.max", ""}}},
    {"malformed lines",
     7,
     "\n:\nnonsense\n0::/\n",
     "\n - \n1 2 - cgroup2\n1 2 3 / /cg\\ - cgroup2 none rw\n" V2_MOUNT,
     {{"cg/cpu.max", "700000 100000\n"}}},
    {"no files", NO_CPU_QUOTA, NULL, NULL, {{NULL}}},
};

static void write_with_folders(const char *path, const char *text)
{
    if (!text)
        return;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = strndup(path, (size_t)(slash - path));
        mkdir(folder, S_IRWXU);
        free(folder);
    }
    write_text_file(path, text);
}

START_TEST(the_cgroup_quota_is_read)
{
    const struct fixture *fixture = &fixtures[_i];
    const char *root = enter_scratch_folder();
    write_with_folders("proc/self/cgroup", fixture->groups);
    write_with_folders("proc/self/mountinfo", fixture->mounts);
    for (size_t i = 0; i < COUNT_OF(fixture->files); i++)
        write_with_folders(fixture->files[i][0], fixture->files[i][1]);
    uint32_t quota = cgroup_quota(root);
    ck_assert_msg(quota == fixture->quota, "%s: the quota is %u", fixture->name, quota);
}
END_TEST

START_TEST(the_pool_has_every_cpu_that_is_allowed)
{
    if (_i == 0)
        unsetenv("ANYDSL_NUM_THREADS");
    else
        setenv("ANYDSL_NUM_THREADS", "0", 1);
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        SKIP("the affinity mask cannot be read");
    uint32_t allowed = (uint32_t)min_u64((uint64_t)CPU_COUNT(&cpus), cgroup_quota(""));
    ck_assert_uint_eq(parallel_thread_count(), allowed);
    meet_in_loop(0, (int32_t)allowed, NULL, NULL);
}
END_TEST

START_TEST(the_pool_has_a_largest_size)
{
    setenv("ANYDSL_NUM_THREADS", "99999999999", 1);
    ck_assert_uint_eq(parallel_thread_count(), MAX_THREADS);
}
END_TEST

/// Sums over pieces that cover [0, n) once are n and n * n, modulo 2^64.
struct sums {
    _Atomic uint64_t lengths, squares;
};

static void add_piece(void *context, uint64_t begin, uint64_t end)
{
    struct sums *sums = context;
    sums->lengths += end > begin ? end - begin : 1;
    sums->squares += end * end - begin * begin;
}

START_TEST(loops_cover_64_bit_counts)
{
    static const uint64_t counts[] = {UINT32_MAX, UINT64_C(1) << 32, (UINT64_C(1) << 33) - 1,
                                      UINT64_C(12345678901234567), UINT64_MAX};
    use_threads(TEAM);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct sums sums = {0};
        parallel_run(0, counts[i], add_piece, &sums, NULL);
        ck_assert_uint_eq(sums.lengths, counts[i]);
        ck_assert_uint_eq(sums.squares, counts[i] * counts[i]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scheduler internals");
    TCase *tests = add_case(suite, "internals");
    tcase_add_loop_test(tests, the_cgroup_quota_is_read, 0, COUNT_OF(fixtures));
    tcase_add_loop_test(tests, the_pool_has_every_cpu_that_is_allowed, 0, 2);
    tcase_add_test(tests, the_pool_has_a_largest_size);
    tcase_add_test(tests, loops_cover_64_bit_counts);
    return suite;
}
