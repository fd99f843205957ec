#include "api/report.h"
#include "core/life/open.h"
#include "core/stream/retire.h"
#include "core/stream/stream_table.h"
#include "core/stream/wait.h"
#include "core/timing/timer.h"
#include "core/trace/trace.h"
#include "core/work/event.h"
#include "core/work/memory.h"
#include "os/clock.h"

static anydsl_status_t create(int32_t dev, void *wrapped, int32_t *id)
{
    struct stream *parent = NULL;
    TRY(stream_get(dev, &parent));
    return id ? stream_create(stream_device(parent)->streams, wrapped, id) : fail_null("stream");
}

anydsl_status_t anydsl_create_stream(int32_t dev, int32_t *stream)
{
    return report_status(__func__, dev, create(dev, NULL, stream));
}

anydsl_status_t anydsl_wrap_stream(int32_t dev, void *native_queue, int32_t *stream)
{
    return report_status(__func__, dev,
                         native_queue ? create(dev, native_queue, stream)
                                      : fail_null("native_queue"));
}

static anydsl_status_t destroy(int32_t id)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    return stream_destroy(stream, id);
}

anydsl_status_t anydsl_destroy_stream(int32_t stream)
{
    return report_status(__func__, stream, destroy(stream));
}

static anydsl_status_t synchronize(int32_t id)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    TRY(id_is_stream(id) ? stream_wait(stream, id, WAIT_FOR_STREAM)
                         : streams_wait_for_device(stream_device(stream)));
    memory_reclaim();
    retired_destroy_unused(stream_device(stream));
    return ANYDSL_OK;
}

void anydsl_synchronize(int32_t dev)
{
    report(__func__, dev, synchronize(dev));
}

static anydsl_status_t wait_stream(int32_t id, uint64_t timeout_ns)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    TRY(stream_wait_until(stream, id, WAIT_FOR_STREAM, deadline_after(timeout_ns)));
    memory_reclaim();
    retired_destroy_unused(stream_device(stream));
    return ANYDSL_OK;
}

anydsl_status_t anydsl_wait_stream(int32_t stream, uint64_t timeout_ns)
{
    return report_status(__func__, stream, wait_stream(stream, timeout_ns));
}

static anydsl_status_t enqueue_wait(int32_t id, anydsl_event_t event)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    return event_enqueue_wait(stream, id, event);
}

anydsl_status_t anydsl_enqueue_wait(int32_t stream, anydsl_event_t event)
{
    return report_status(__func__, stream, enqueue_wait(stream, event));
}

static anydsl_status_t enqueue_callback(int32_t id, void (*function)(void *), void *user)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    return function ? stream_enqueue_callback(stream, id, function, user) : fail_null("fn");
}

anydsl_status_t anydsl_enqueue_callback(int32_t stream, void (*fn)(void *user), void *user)
{
    return report_status(__func__, stream, enqueue_callback(stream, fn, user));
}

anydsl_status_t anydsl_begin_trace(const char *path)
{
    return report_status(__func__, NO_DEVICE, path ? timers_begin_trace(path) : fail_null("path"));
}

anydsl_status_t anydsl_end_trace(void)
{
    return report_status(__func__, NO_DEVICE, timers_end_trace());
}

/// Out of line, so that a program without a trace saves no registers for it.
__attribute__((noinline)) static anydsl_status_t enqueue_range(const char *call, int32_t id,
                                                               const char *name)
{
    struct stream *stream = NULL;
    if (!trace_start())
        return ANYDSL_OK;
    const anydsl_status_t found = stream_get(id, &stream);
    return report_status(call, id,
                         found == ANYDSL_OK ? stream_enqueue_range(stream, id, name) : found);
}

anydsl_status_t anydsl_begin_range(int32_t stream, const char *name)
{
    if (!name)
        return report_status(__func__, stream, fail_null("name"));
    return trace_state == TRACE_OFF ? ANYDSL_OK : enqueue_range(__func__, stream, name);
}

anydsl_status_t anydsl_end_range(int32_t stream)
{
    return trace_state == TRACE_OFF ? ANYDSL_OK : enqueue_range(__func__, stream, NULL);
}

static anydsl_status_t get_native_handles(int32_t id, anydsl_native_t *native)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    return native ? stream_expose(stream, id, native) : fail_null("native");
}

anydsl_status_t anydsl_get_native_handles(int32_t stream, anydsl_native_t *native)
{
    return report_status(__func__, stream, get_native_handles(stream, native));
}
