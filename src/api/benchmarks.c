#include "api/report.h"
#include "features/benchmark/benchmark.h"

anydsl_status_t anydsl_benchmark_kernel(int32_t dev, const anydsl_launch_t *launch,
                                        const anydsl_benchmark_options_t *options,
                                        anydsl_timing_t *out)
{
    return report_status(
        __func__, dev,
        out ? benchmark_run(dev, launch, options, (struct benchmark_observer){0}, out)
            : fail_null("out"));
}

anydsl_status_t anydsl_observe_benchmark(int32_t dev, const anydsl_launch_t *launch,
                                         const anydsl_benchmark_options_t *options,
                                         int32_t (*observe)(void *user, uint32_t run, uint64_t ns),
                                         void *user, anydsl_timing_t *out)
{
    const struct benchmark_observer observer = {.after = observe, .user = user};
    return report_status(
        __func__, dev, out ? benchmark_run(dev, launch, options, observer, out) : fail_null("out"));
}

anydsl_status_t anydsl_control_benchmark(int32_t dev, const anydsl_launch_t *launch,
                                         const anydsl_benchmark_options_t *options,
                                         int32_t (*prepare)(void *user, uint32_t run),
                                         int32_t (*observe)(void *user, uint32_t run, uint64_t ns),
                                         void *user, anydsl_timing_t *out)
{
    const struct benchmark_observer observer = {prepare, observe, user};
    return report_status(
        __func__, dev, out ? benchmark_run(dev, launch, options, observer, out) : fail_null("out"));
}
