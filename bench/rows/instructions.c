// The instructions of a warm launch, against drivers that do nothing. They have no limit.
#include "bench.h"
#include "library.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static double count_instructions(const void *platform, const void *variant)
{
    (void)variant;
    char folder[PATH_MAX];
    char program[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", BENCH_BUILD_DIR, (const char *)platform);
    snprintf(program, sizeof program, "%s/%s/launches", BENCH_BUILD_DIR, (const char *)platform);
    if (access(program, X_OK) != 0)
        bench_skip("it needs the folder of a build with that platform and without sanitizers");
    return bench_run_program(
        (const char *[]){COUNT_INSTRUCTIONS, folder, program, library_path(), NULL});
}

static const struct row rows[] = {
    {"cuda/instructions", "Our share of a CUDA launch", "instructions", .work = "cuda",
     .contenders = {{"ours", count_instructions, NULL}}},
    {"hsa/instructions", "Our share of an HSA launch", "instructions", .work = "hsa",
     .contenders = {{"ours", count_instructions, NULL}}},
};
BENCH_ROWS(rows)
