// Starting contenders' processes, and turning their figures into a result.
#include "harness/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// It leaves room for noise.
#define SIDE_BY_SIDE_LIMIT 1.1

/// Keeps the first line of the program's output. Returns its wait status, or -1 with `errno` set.
static int capture(const char *const *arguments, char *line, int size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    int length = 0;
    for (char letter = 0; read(ends[0], &letter, 1) == 1;)
        if (length < size - 1)
            line[length++] = letter;
    line[length] = '\0';
    line[strcspn(line, "\n")] = '\0';
    close(ends[0]);

    int status = -1;
    if (error == 0)
        waitpid(child, &status, 0);
    else
        errno = error;
    return status;
}

void run_process(const char *const *arguments, struct series *series)
{
    char *reason = series->reason;
    int status = capture(arguments, reason, sizeof series->reason);
    char *end = NULL;
    double value = status == 0 ? strtod(reason, &end) : 0;
    if (status == 0 && end != reason && isfinite(value) && value >= 0) {
        series->values[series->count++] = value;
        return;
    }
    series->outcome = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED ? SKIPPED : FAILED;
    if (status == -1)
        snprintf(reason, sizeof series->reason, "cannot run %.200s: %s", arguments[0],
                 strerror(errno));
    else if (WIFSIGNALED(status))
        snprintf(reason, sizeof series->reason, "%s", strsignal(WTERMSIG(status)));
    else if (reason[0] == '\0')
        snprintf(reason, sizeof series->reason, "no figure, exit status %d", WEXITSTATUS(status));
}

/// An older build may lack a call. The loader says so on the standard error, and ends the process.
static void run_other_build(const char *const *arguments, struct series *series)
{
    static const char complaint[] = "undefined symbol: ";
    FILE *errors = tmpfile();
    const int own = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    REQUIRE(errors && own >= 0 && dup2(fileno(errors), STDERR_FILENO) >= 0);
    run_process(arguments, series);
    REQUIRE(dup2(own, STDERR_FILENO) >= 0 && close(own) == 0 && fseek(errors, 0, SEEK_SET) == 0);
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, errors);) {
        char *call = strstr(line, complaint);
        if (call && series->outcome == FAILED)
            snprintf(series->reason, sizeof series->reason, "it lacks the call %.100s",
                     strtok(call + strlen(complaint), ",\n"));
        else
            fputs(line, stderr);
    }
    fclose(errors);
    if (series->outcome == FAILED)
        series->outcome = SKIPPED;
}

/// With a `library`, the process has that in place of the libruntime.so that it was linked with.
static void measure(const char *row, const char *contender, const char *library,
                    struct series *series)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        bench_fail("cannot find this program: %s", strerror(errno));
    const char *smoke = bench_smoke ? "--smoke" : NULL;
    if (!library) {
        run_process((const char *[]){program, "--only", contender, row, smoke, NULL}, series);
        return;
    }
    char preload[sizeof "LD_PRELOAD=" + PATH_MAX];
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", library);
    run_other_build((const char *[]){"env", preload, program, "--against", library, "--only",
                                     contender, row, smoke, NULL},
                    series);
}

static void compare(struct result *result)
{
    const struct series *ours = &result->series[0];
    const struct series *peer = result->best_peer ? &result->series[result->best_peer] : NULL;
    double ratios[MAX_ROUNDS];
    for (int i = 0; i < ours->count; i++)
        ratios[i] = ours->values[i] / (peer ? peer->values[i] : 1);
    // Within a round, both have met much the same machine.
    result->ratio = quantile(ratios, ours->count, 0.5);
    double range = quantile(ratios, ours->count, 0.75) - quantile(ratios, ours->count, 0.25);
    result->spread = result->ratio > 0 ? range / result->ratio : 0;
}

static enum verdict judge(struct result *result)
{
    for (int i = 0; i < result->contender_count; i++) {
        struct series *series = &result->series[i];
        if (series->outcome == FAILED)
            return WRONG;
        if (series->outcome == SKIPPED || series->count == 0)
            continue;
        struct series sorted = *series;
        series->median = quantile(sorted.values, sorted.count, 0.5);
        if (i > 0 && series->median > 0 &&
            (!result->best_peer || series->median < result->series[result->best_peer].median))
            result->best_peer = i;
    }
    if (result->series[0].outcome == SKIPPED || (result->contender_count > 1 && !result->best_peer))
        return LEFT_OUT;
    compare(result);
    if (bench_smoke)
        return CHECKED;
    if (result->row.limit == 0)
        return REPORTED;
    return result->ratio <= result->row.limit ? MET : MISSED;
}

void run_row(const struct row *row, int rounds, const char *other_library, struct result *result)
{
    *result = (struct result){.row = *row};
    if (other_library) {
        result->row = (struct row){row->name, row->title, row->unit, SIDE_BY_SIDE_LIMIT,
                                   .contenders = {row->contenders[0], {.name = "other build"}}};
    }
    int count = 0;
    while (count < MAX_CONTENDERS && result->row.contenders[count].name)
        count++;
    result->contender_count = count;
    for (int round = 0; round < rounds; round++) {
        for (int turn = 0; turn < count && result->series[0].outcome == MEASURED; turn++) {
            // Going back and forth cancels a steady drift of the machine's speed.
            int contender = round % 2 == 0 ? turn : count - 1 - turn;
            const char *library = contender > 0 ? other_library : NULL;
            if (result->series[contender].outcome == MEASURED)
                measure(row->name, row->contenders[library ? 0 : contender].name, library,
                        &result->series[contender]);
        }
    }
    result->verdict = judge(result);
}
