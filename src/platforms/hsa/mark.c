#include "platforms/hsa/mark.h"

#include "os/clock.h"
#include "platforms/hsa/signal.h"

#include <math.h>

anydsl_status_t rocr_mark_poll(void *device, void *mark, bool *done)
{
    (void)device;
    return rocr_signal_poll(((struct rocr_mark *)mark)->signal, done);
}

// ROCr keeps refitting its map from GPU time to system time, so the first reading is kept.
static anydsl_status_t read_ticks(const struct rocr_device *device, struct rocr_mark *mark,
                                  uint64_t *ticks)
{
    struct rocr_signal *signal = mark->signal;
    if (mark->ticks == 0) {
        hsa_amd_profiling_dispatch_time_t time = {0};
        TRY(ROCR(amd_profiling_get_dispatch_time, device->agent, rocr_signal_handle(signal),
                 &time));
        atomic_compare_exchange_strong(&rocr_signal_start(signal)->ticks, &(uint64_t){0},
                                       time.start);
        atomic_compare_exchange_strong(&rocr_signal_end(signal)->ticks, &(uint64_t){0}, time.end);
    }
    *ticks = mark->ticks;
    return ANYDSL_OK;
}

anydsl_status_t rocr_mark_elapsed(void *device, void *start, void *end, int64_t *ns)
{
    // The later time goes first: it is the one that may cause a refit, which then serves both.
    uint64_t start_ticks = 0;
    uint64_t end_ticks = 0;
    TRY(read_ticks(device, end, &end_ticks));
    TRY(read_ticks(device, start, &start_ticks));
    const double elapsed_ns = (double)(int64_t)(end_ticks - start_ticks) *
                              ((double)NS_PER_S / (double)rocr_system.ticks_per_s);
    if (fabs(elapsed_ns) >= (double)INT64_MAX)
        return fail(ANYDSL_DRIVER_ERROR, "ROCr gave timestamps that are centuries apart");
    *ns = nearest_integer(elapsed_ns);
    return ANYDSL_OK;
}

void rocr_mark_drop(void *device, void *mark)
{
    (void)device;
    rocr_signal_release(((struct rocr_mark *)mark)->signal);
}
