#include "formats/cache.h"
#include "api/report.h"

anydsl_status_t anydsl_get_cache_stats(anydsl_cache_stats_t *stats)
{
    return report_status(__func__, NO_DEVICE,
                         stats ? cache_trim(UINT64_MAX, stats) : fail_null("stats"));
}

anydsl_status_t anydsl_trim_cache(uint64_t keep_bytes)
{
    anydsl_cache_stats_t left;
    return report_status(__func__, NO_DEVICE, cache_trim(keep_bytes, &left));
}
