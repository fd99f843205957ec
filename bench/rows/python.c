// Calls from Python beside PyOpenCL's, as the calling thread's CPU time. See python_calls.py.
#include "bench.h"
#include "library.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static double run_script(const void *row, const void *contender)
{
    // The package of the build whose library is measured.
    char setting[PATH_MAX + sizeof "PYTHONPATH=/../python"];
    const char *library = library_path();
    snprintf(setting, sizeof setting, "PYTHONPATH=%.*s/../python",
             (int)(strrchr(library, '/') - library), library);
    return bench_run_program((const char *[]){"env", setting, "python3", "-B", PYTHON_CALLS,
                                              contender, row, bench_smoke ? "1" : NULL, NULL});
}

#define CONTENDERS                                                                                 \
    .contenders = {{"ours", run_script, "ours"}, {"PyOpenCL", run_script, "PyOpenCL"}}

static const struct row rows[] = {
    {"python/burst", "Python: a launch in a burst, CPU time", NULL, 0.8, "burst", CONTENDERS},
    {"python/wait", "Python: launch and wait, CPU time", NULL, 1.0, "wait", CONTENDERS},
    {"python/read", "Python: reading back 256 bytes, CPU time", NULL, 1.0, "read", CONTENDERS},
};
BENCH_ROWS(rows)
