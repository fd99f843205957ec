// Rows with fixed figures, for checking what the harness makes of them.
#include "bench.h"

#include <dlfcn.h>
#include <signal.h>

static double give(const void *work, const void *figure)
{
    (void)work;
    return *(const double *)figure;
}

static double be_fast_and_wrong(const void *work, const void *variant)
{
    REQUIRE(work != variant);
    return 1;
}

static double die(const void *work, const void *variant)
{
    (void)work, (void)variant;
    return raise(SIGKILL);
}

static double be_absent(const void *work, const void *variant)
{
    (void)work, (void)variant;
    bench_skip("\"it\" is not here");
}

static double ask_library(const void *work, const void *own_figure)
{
    const double *figure = dlsym(RTLD_DEFAULT, "other_figure");
    return give(work, figure ? figure : own_figure);
}

static double need_newer_call(const void *work, const void *figure)
{
    void (*use)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "use_newer_call");
    if (use)
        use();
    return give(work, figure);
}

static const double cheap = 1000;
static const double dear = 4000;
static const double dearest = 9000;

static const struct row rows[] = {
    {.name = "good/fast",
     .title = "Less < more",
     .limit = 0.5,
     .contenders = {{"ours", give, &cheap},
                    {"worst", give, &dearest},
                    {"absent", be_absent, NULL},
                    {"best", give, &dear}}},
    {.name = "good/slow",
     .title = "Slow",
     .limit = 2,
     .contenders = {{"ours", give, &dear}, {"peer", give, &cheap}}},
    {.name = "good/alone",
     .title = "Alone",
     .limit = 1,
     .contenders = {{"ours", give, &cheap}, {"absent", be_absent, NULL}}},
    {.name = "good/count", .title = "No limit", .contenders = {{"ours", ask_library, &cheap}}},
    {.name = "good/new", .title = "New", .contenders = {{"ours", need_newer_call, &cheap}}},
    {.name = "bad/wrong",
     .title = "Wrong",
     .limit = 1,
     .contenders = {{"ours", be_fast_and_wrong, NULL}, {"peer", give, &dear}}},
    {.name = "bad/dead",
     .title = "Dead",
     .limit = 1,
     .contenders = {{"ours", give, &cheap}, {"peer", die, NULL}}},
};
BENCH_ROWS(rows)
