#include "features/benchmark/samples.h"

#include "base/numbers.h"

#include <math.h>

enum {
    FIRST_CHECK = 8,   // The median of fewer runs says too little.
    STABLE_SHARE = 50, // A stable median moves by at most this part of itself.
};

anydsl_status_t samples_add(struct samples *samples, uint64_t ns)
{
    text_append(&samples->storage, &ns, sizeof ns);
    samples->count++;
    return text_status(&samples->storage);
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

anydsl_timing_t samples_summarize(struct samples *samples)
{
    uint64_t *times = (uint64_t *)(void *)samples->storage.data;
    const uint32_t count = samples->count;
    qsort(times, count, sizeof *times, ascending);
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (double)times[i];
    const double mean = sum / count;
    double squares = 0;
    for (uint32_t i = 0; i < count; i++)
        squares += ((double)times[i] - mean) * ((double)times[i] - mean);
    return (anydsl_timing_t){.min_ns = times[0],
                             .median_ns = (times[(count - 1) / 2] + times[count / 2]) / 2,
                             .mean_ns = (uint64_t)nearest_integer(mean),
                             .max_ns = times[count - 1],
                             .stddev_ns = (uint64_t)nearest_integer(sqrt(squares / count)),
                             .iterations = count};
}

bool samples_are_stable(struct samples *samples)
{
    if (samples->count < FIRST_CHECK || !is_power_of_two(samples->count))
        return false;
    const uint64_t earlier = samples->earlier_median_ns;
    const uint64_t median = samples_summarize(samples).median_ns;
    samples->earlier_median_ns = median;
    return samples->count > FIRST_CHECK &&
           max_u64(median, earlier) - min_u64(median, earlier) <= median / STABLE_SHARE;
}
