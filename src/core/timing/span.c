#include "core/timing/span.h"

#include "base/environment.h"
#include "core/stream/mark.h"
#include "core/stream/stream.h"
#include "core/trace/trace.h"

#include <string.h>

enum { SPANS_PER_COLLECTION = 256 };

/// A command between two marks of the driver or, where they are NULL, two times in `event`.
struct span {
    struct span *next;
    struct trace_event event;
    struct mark *start, *end;
    struct mark *awaited;
};

static _Atomic uint64_t kernel_time_ns;
static _Atomic uint64_t arrows;
static bool profiling;

static void read_profile_setting(void)
{
    const char *setting = environment_string("ANYDSL_PROFILE");
    profiling = setting && strcasestr(setting, "full");
}

bool span_wanted(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_profile_setting);
    return trace_is_on() || profiling;
}

static uint32_t span_track(struct stream *stream)
{
    uint32_t track = stream->spans.track;
    if (track == 0) {
        uint32_t fresh = trace_add_track(stream->spans.id);
        if (atomic_compare_exchange_strong(&stream->spans.track, &track, fresh))
            track = fresh;
    }
    return track;
}

static void account(struct stream *stream, struct trace_event *event)
{
    if (profiling && event->category == TRACE_KERNEL)
        kernel_time_ns += event->end_ns - event->start_ns;
    if (trace_is_on()) {
        event->track = span_track(stream);
        trace_add(event);
    }
}

/// Draws the arrow from the record that a wait waited for to the end of that wait.
static void draw_arrow(struct stream *stream, const struct span *span)
{
    struct host_time recorded;
    if (!mark_poll(span->awaited) || span->awaited->failure ||
        timeline_locate(span->awaited, &recorded) != ANYDSL_OK)
        return;
    const uint64_t arrow = ++arrows;
    const uint64_t to_ns = span->event.end_ns;
    const uint64_t from_ns = min_u64(recorded.ns, to_ns);
    trace_add(&(struct trace_event){"record", from_ns, from_ns, arrow,
                                    span_track(span->awaited->stream), TRACE_RECORD});
    trace_add(&(struct trace_event){"resume", to_ns, to_ns, arrow, span_track(stream), TRACE_WAIT});
}

/// Sets the times of a span whose marks are done. False if it has none.
static bool read_times(struct stream *stream, struct span *span)
{
    if (!span->start || !span->end)
        return true;
    int64_t duration_ns = 0;
    struct host_time start = {0};
    if (span->start->failure || span->end->failure ||
        timeline_elapsed(span->start, span->end, &duration_ns) != ANYDSL_OK ||
        (trace_is_on() && timeline_locate(span->start, &start) != ANYDSL_OK))
        return false;
    // The timeline's error must not make the slices of one stream overlap.
    span->event.start_ns = max_u64(start.ns, stream->spans.last_end_ns);
    span->event.end_ns = span->event.start_ns + (duration_ns > 0 ? (uint64_t)duration_ns : 0);
    return true;
}

static void release_marks(const struct span *span)
{
    mark_release(span->start);
    mark_release(span->end);
    mark_release(span->awaited);
}

/// Needs the list's lock.
static void collect(struct stream *stream)
{
    struct span_list *spans = &stream->spans;
    while (spans->first && (!spans->first->end ||
                            (mark_poll(spans->first->end) && mark_poll(spans->first->start)))) {
        struct span *span = spans->first;
        spans->first = span->next;
        if (read_times(stream, span)) {
            if (!span->start && !device_is_host(stream->device)) {
                span->event.start_ns = max_u64(span->event.start_ns, spans->last_end_ns);
                span->event.end_ns = max_u64(span->event.end_ns, span->event.start_ns);
            }
            spans->last_end_ns = span->event.end_ns;
            account(stream, &span->event);
            if (span->awaited)
                draw_arrow(stream, span);
        }
        release_marks(span);
        free(span);
    }
}

static void collect_stream(struct stream *stream)
{
    work_lock(&stream->spans.lock);
    collect(stream);
    work_unlock(&stream->spans.lock);
}

/// Takes over the marks of `span`. Without memory, the command goes untimed.
static void add(struct stream *stream, const struct span *span)
{
    struct span *copy = malloc(sizeof *copy);
    if (!copy) {
        release_marks(span);
        return;
    }
    *copy = *span;
    struct span_list *spans = &stream->spans;
    work_lock(&spans->lock);
    *(spans->first ? &spans->last->next : &spans->first) = copy;
    spans->last = copy;
    if (++spans->added % SPANS_PER_COLLECTION == 0)
        collect(stream);
    work_unlock(&spans->lock);
}

static struct trace_event describe(const struct command *command)
{
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return (struct trace_event){.name = command->launch.name, .category = TRACE_KERNEL};
    case COMMAND_WAIT:
        return (struct trace_event){.name = "wait", .category = TRACE_WAIT};
    case COMMAND_CALLBACK:
        return (struct trace_event){.name = "callback", .category = TRACE_CALLBACK};
    case COMMAND_HOST:
        return (struct trace_event){.name = command->host.name,
                                    .category =
                                        command->host.is_kernel ? TRACE_KERNEL : TRACE_CALLBACK};
    default:
        return (struct trace_event){
            .name = "copy", .category = TRACE_COPY, .detail = command->transfer.copy.size};
    }
}

static struct mark *issue_mark(struct stream *stream)
{
    void *native = NULL;
    if (stream->device->platform->mark(stream->queue, &native) != ANYDSL_OK)
        return NULL;
    return mark_adopt(stream, native);
}

static anydsl_status_t run_between_marks(struct stream *stream, const struct command *command,
                                         command_runner run, struct span *span)
{
    const struct platform *platform = stream->device->platform;
    if (command->kind == COMMAND_LAUNCH && platform->launch_timed) {
        void *start = NULL;
        void *end = NULL;
        TRY(platform->launch_timed(stream->queue, &command->launch, &start, &end));
        span->start = mark_adopt(stream, start);
        span->end = mark_adopt(stream, end);
        return ANYDSL_OK;
    }
    span->start = issue_mark(stream);
    TRY(run(stream, command));
    span->end = issue_mark(stream);
    return ANYDSL_OK;
}

anydsl_status_t span_run(struct stream *stream, const struct command *command, command_runner run)
{
    if (command->kind != COMMAND_LAUNCH && command->kind != COMMAND_HOST && !trace_is_on())
        return run(stream, command);
    struct span span = {.event = describe(command)};
    const bool host = device_is_host(stream->device);
    anydsl_status_t status = ANYDSL_OK;
    if (host || command_runs_on_host(command)) {
        span.event.start_ns = clock_ns();
        status = run(stream, command);
        span.event.end_ns = clock_ns();
    } else {
        status = run_between_marks(stream, command, run, &span);
        if (!span.start || !span.end) {
            release_marks(&span);
            return status;
        }
    }
    span.awaited = mark_retain(command_mark(command));
    if (host && !span.awaited)
        account(stream, &span.event);
    else
        add(stream, &span);
    return status;
}

void span_collect_all(void)
{
    for (struct stream *stream = busy_streams; stream; stream = stream->busy.next)
        if (stream->observed)
            collect_stream(stream);
}

bool span_all_collected(struct span_list *spans)
{
    if (!work_try_lock(&spans->lock))
        return false;
    const bool is_empty = !spans->first;
    work_unlock(&spans->lock);
    return is_empty;
}

void span_publish(struct stream *stream)
{
    collect_stream(stream);
    trace_flush();
}

void span_rename(struct span_list *spans, int32_t id)
{
    spans->id = id;
    spans->track = 0;
}

uint64_t span_kernel_time_ns(void)
{
    span_collect_all();
    return kernel_time_ns;
}
