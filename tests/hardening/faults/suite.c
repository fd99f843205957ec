// Fails each of the library's allocations, thread starts, file operations and driver calls in turn.
// docs/internals/testing.md describes the method.
//
//   TEST_PLATFORMS    one of host, cuda, opencl and hsa
//   TEST_STEPS        the names of the steps to run; by default all
//   TEST_FAULT_MODE   once or onwards; by default both
//   TEST_EVERY_FAULT  1 for both modes, all steps, and every occurrence of a call
//   TEST_FAULT_LOG    for both modes and all steps: the absolute path of a list of failed calls
//   TEST_RARE         1 to run only with one of those two
#include "hardening/faults/trial.h"

#include "base/numbers.h"
#include "support/scratch.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_STEPS = 64 };

static const char *const platform_names[] = {
    [ANYDSL_HOST] = "host", [ANYDSL_CUDA] = "cuda", [ANYDSL_OPENCL] = "opencl",
    [ANYDSL_HSA] = "hsa",   [ANYDSL_PAL] = "pal",   [ANYDSL_LEVELZERO] = "levelzero"};

static const struct step *steps[MAX_STEPS];
static struct choice choice;
static char folder[PATH_MAX];

static uint32_t count_points(const struct tally *tally)
{
    uint32_t points = 0;
    for (int kind = 0; kind < FAULT_KIND_COUNT; kind++)
        points += tally->points[kind];
    return points;
}

START_TEST(every_fault_gives_an_error_or_the_right_result)
{
    const struct tally before = *trials_tally();
    trials_run(steps[_i], &choice);
    const struct tally *after = trials_tally();
    printf("%s: %u points\n", steps[_i]->name, count_points(after) - count_points(&before));
    fflush(stdout);
    ck_assert_msg(after->wrong == before.wrong, "%u trials of step %s went wrong",
                  after->wrong - before.wrong, steps[_i]->name);
}
END_TEST

static void enter_folder(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/runtime-faults-XXXXXX", parent ? parent : "/tmp");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("compiled", S_IRWXU) == 0);
    char scratch[sizeof folder + sizeof "/scratch"];
    snprintf(scratch, sizeof scratch, "%s/scratch", folder);
    setenv("TMPDIR", scratch, 1);
}

static void leave_folder(void)
{
    remove_tree(folder);
    const struct tally *tally = trials_tally();
    printf("%s: %u fault points (%u allocations, %u of threads, %u of files, %u driver calls) in "
           "%u trials, of which %u gave an error and %u lost a device; %u points were not reached "
           "again\n",
           platform_names[platform_of(device)], count_points(tally), tally->points[FAULT_MEMORY],
           tally->points[FAULT_THREAD], tally->points[FAULT_FILE], tally->points[FAULT_DRIVER],
           tally->trials, tally->reported, tally->lost, tally->missed);
    ck_assert_uint_gt(count_points(tally), 0);
}

static bool is_set_to(const char *variable, const char *value)
{
    const char *setting = getenv(variable);
    return setting && strcmp(setting, value) == 0;
}

static int32_t choose_platform(void)
{
    int32_t platform = ANYDSL_LEVELZERO;
    while (platform != ANYDSL_HOST && !is_set_to("TEST_PLATFORMS", platform_names[platform]))
        platform--;
    return platform;
}

static bool is_thorough(void)
{
    return is_set_to("TEST_EVERY_FAULT", "1") || getenv("TEST_FAULT_LOG");
}

static bool is_chosen(const struct step *step)
{
    const char *names = getenv("TEST_STEPS");
    if (!(step->flags & 1U << driver_of(device)))
        return false;
    if (names)
        return strstr(names, step->name) != NULL;
    return is_thorough() || !(step->flags & (device == ANYDSL_HOST ? RARE : RARE | THOROUGH));
}

Suite *test_suite(void)
{
    const int32_t platform = choose_platform();
    device = ANYDSL_DEVICE(platform, 0);
    choice.every = is_set_to("TEST_EVERY_FAULT", "1");
    choice.modes[FAULT_ONCE] = is_thorough() || !is_set_to("TEST_FAULT_MODE", "onwards");
    choice.modes[FAULT_ONWARDS] = is_thorough() || !is_set_to("TEST_FAULT_MODE", "once");
    if (is_set_to("TEST_RARE", "1") && !is_thorough())
        skip_program("faults", "only a run of every fault has this");
    if (driver_of(device) == ANYDSL_OPENCL && !device_is_usable(ANYDSL_DEVICE(platform, 1)))
        skip_program("faults", "OpenCL has fewer than two devices");
    trials_prepare();
    faults_log_failures(getenv("TEST_FAULT_LOG"));

    const struct step *const lists[] = {device_steps, kernel_steps,      host_steps,
                                        jit_steps,    rare_device_steps, rare_file_steps};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct step *step = lists[i]; step->name && count < MAX_STEPS; step++)
            if (is_chosen(step))
                steps[count++] = step;

    Suite *suite = suite_create("faults");
    TCase *test_case = add_case(suite, "faults");
    tcase_set_timeout(test_case, 0); // Each trial has its own.
    tcase_add_unchecked_fixture(test_case, enter_folder, leave_folder);
    tcase_add_loop_test(test_case, every_fault_gives_an_error_or_the_right_result, 0, count);
    return suite;
}
