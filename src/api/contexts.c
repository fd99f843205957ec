#include "api/report.h"
#include "core/context.h"

anydsl_status_t anydsl_begin_context(int32_t dev, const anydsl_context_t *context)
{
    return report_status(__func__, dev,
                         context ? context_begin(dev, context) : fail_null("context"));
}

anydsl_status_t anydsl_end_context(int32_t dev)
{
    return report_status(__func__, dev, context_end(dev));
}
