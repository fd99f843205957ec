#include "features/tvm/packed.h"
#include "api/report.h"
#include "core/life/open.h"
#include "core/stream/stream.h"

static anydsl_status_t change_context(int32_t id, const anydsl_context_t *context)
{
    if (context && context->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the context's `next` must be NULL");
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    return stream_enqueue_context(stream, id, context);
}

anydsl_status_t anydsl_begin_context(int32_t dev, const anydsl_context_t *context)
{
    return report_status(__func__, dev,
                         context ? change_context(dev, context) : fail_null("context"));
}

anydsl_status_t anydsl_end_context(int32_t dev)
{
    return report_status(__func__, dev, change_context(dev, NULL));
}

anydsl_status_t anydsl_call_packed(int32_t dev, const char *file, const char *name,
                                   const anydsl_value_t *args, const int32_t *codes, int32_t n,
                                   anydsl_value_t *ret, int32_t *ret_code)
{
    const struct packed_request request = {file, name, args, codes, n, ret, ret_code};
    return report_status(__func__, dev, packed_enqueue(dev, &request));
}
