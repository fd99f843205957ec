#include "core/timing/timer.h"

#include "base/environment.h"
#include "base/intern.h"
#include "core/stream/busy.h"
#include "core/stream/stream.h"
#include "core/timing/clock_map.h"
#include "core/trace/range.h"
#include "core/trace/trace.h"
#include "platforms/copy.h"

enum { COMMANDS_PER_COLLECTION = 256 };

/// A command between two marks of the driver or, where they are NULL, two times in `event`. With
/// marks, `event.start_ns` is at first the time of its submission.
struct timed_command {
    struct timed_command *next;
    struct trace_event event;
    struct mark *start, *end;
    struct mark *awaited;
    struct range *begun; // By a `COMMAND_RANGE`, or NULL.
};

struct timer {
    struct observer observer;
    bool is_synchronous;
    _Atomic int32_t stream_id;
    _Atomic uint32_t track;  // 0 until its first event.
    const char *kernel_name; // The last that it has interned.

    struct work_lock lock;
    struct timed_command *first, *last; // Those whose times are not known yet.
    uint32_t added;
    uint64_t last_end_ns;
    struct range *innermost;
};

static _Atomic uint64_t kernel_ns;
static _Atomic uint64_t arrows;

static bool is_profiling(void)
{
    static _Atomic enum { UNKNOWN, OFF, ON } state;
    if (state == UNKNOWN) {
        const char *setting = environment_string("ANYDSL_PROFILE");
        state = setting && strcasestr(setting, "full") ? ON : OFF;
    }
    return state == ON;
}

static bool timing_is_on(void)
{
    const bool profiles = is_profiling();
    return trace_is_on() || profiles;
}

/// NULL for a stream that is not timed. Ask once: another thread may end the trace at any time.
static struct timer *timer_of(const struct stream *stream)
{
    return (struct timer *)stream_observer(stream);
}

static uint32_t track_of(struct timer *timer)
{
    uint32_t track = timer->track;
    if (!trace_has_track(track)) {
        const uint32_t fresh = trace_add_track(timer->stream_id);
        if (atomic_compare_exchange_strong(&timer->track, &track, fresh))
            track = fresh;
    }
    return track;
}

static void account(struct timer *timer, struct trace_event *event)
{
    if (event->category == TRACE_KERNEL && is_profiling())
        kernel_ns += event->end_ns - event->start_ns;
    if (trace_is_on()) {
        event->track = track_of(timer);
        trace_add(event);
    }
}

/// Draws the arrow from the record that a wait waited for to the end of that wait.
static void draw_arrow(struct timer *timer, const struct timed_command *wait)
{
    struct timer *source = timer_of(mark_stream(wait->awaited));
    struct host_time recorded;
    if (!source || !mark_poll(wait->awaited) || mark_failure(wait->awaited) ||
        clock_map_locate(wait->awaited, &recorded) != ANYDSL_OK)
        return;
    const uint64_t arrow = ++arrows;
    const uint64_t to_ns = wait->event.end_ns;
    const uint64_t from_ns = min_u64(recorded.ns, to_ns);
    trace_add(
        &(struct trace_event){"record", from_ns, from_ns, arrow, track_of(source), TRACE_RECORD});
    trace_add(&(struct trace_event){"resume", to_ns, to_ns, arrow, track_of(timer), TRACE_WAIT});
}

/// Sets the times of a command whose marks are done. False if it has none.
static bool read_times(const struct timer *timer, struct timed_command *timed)
{
    struct trace_event *event = &timed->event;
    // The clock map's error must not make the slices of one stream overlap, nor put a command
    // before its submission, and so perhaps before the trace.
    event->start_ns = max_u64(event->start_ns, timer->last_end_ns);
    if (!timed->start) {
        event->end_ns = max_u64(event->end_ns, event->start_ns);
        return true;
    }
    int64_t duration_ns = 0;
    struct host_time start = {0};
    if (mark_failure(timed->start) || mark_failure(timed->end) ||
        mark_elapsed(timed->start, timed->end, &duration_ns) != ANYDSL_OK ||
        (trace_is_on() && clock_map_locate(timed->start, &start) != ANYDSL_OK))
        return false;
    event->start_ns = max_u64(event->start_ns, start.ns);
    event->end_ns = event->start_ns + (duration_ns > 0 ? (uint64_t)duration_ns : 0);
    return true;
}

static void release(const struct timed_command *timed)
{
    mark_release(timed->start);
    mark_release(timed->end);
    mark_release(timed->awaited);
    range_discard(timed->begun);
}

static void change_ranges(struct timer *timer, struct timed_command *timed)
{
    ranges_end(&timer->innermost, (uint32_t)timed->event.detail, timed->event.end_ns);
    if (timed->begun)
        range_begin(&timer->innermost, timed->begun, track_of(timer), timed->event.end_ns);
    timed->begun = NULL;
}

static void collect(struct timer *timer)
{
    work_lock(&timer->lock);
    for (struct timed_command *timed = timer->first; timed; timed = timer->first) {
        if (timed->end && !(mark_poll(timed->end) && mark_poll(timed->start)))
            break;
        timer->first = timed->next;
        if (read_times(timer, timed)) {
            timer->last_end_ns = timed->event.end_ns;
            if (timed->event.category == TRACE_RANGE)
                change_ranges(timer, timed);
            else
                account(timer, &timed->event);
            if (timed->awaited)
                draw_arrow(timer, timed);
        }
        release(timed);
        free(timed);
    }
    work_unlock(&timer->lock);
}

static void end_open_ranges(struct timer *timer)
{
    work_lock(&timer->lock);
    ranges_end(&timer->innermost, 0, max_u64(clock_ns(), timer->last_end_ns));
    work_unlock(&timer->lock);
}

/// Takes over what `timed` holds. Without memory, the command goes untimed.
static void add(struct timer *timer, const struct timed_command *timed)
{
    struct timed_command *copy = malloc(sizeof *copy);
    if (!copy) {
        release(timed);
        return;
    }
    *copy = *timed;
    work_lock(&timer->lock);
    *(timer->first ? &timer->last->next : &timer->first) = copy;
    timer->last = copy;
    const bool collects = ++timer->added % COMMANDS_PER_COLLECTION == 0;
    work_unlock(&timer->lock);
    if (collects)
        collect(timer);
}

/// Has no name for the kinds that are never timed.
static struct trace_event describe(const struct command *command)
{
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return (struct trace_event){.name = command->launch.name, .category = TRACE_KERNEL};
    case COMMAND_HOST_KERNEL:
        return (struct trace_event){.name = command->host_kernel.name, .category = TRACE_KERNEL};
    case COMMAND_COPY:
    case COMMAND_HOST_COPY:
        return (struct trace_event){.name = copy_is_fill(command->copy) ? "fill" : "copy",
                                    .category = TRACE_COPY,
                                    .detail = copy_bytes(command->copy)};
    case COMMAND_WAIT:
        return (struct trace_event){.name = "wait", .category = TRACE_WAIT};
    case COMMAND_RANGE:
        return (struct trace_event){
            .name = "range", .category = TRACE_RANGE, .detail = command->range.depth};
    case COMMAND_CALLBACK:
        return (struct trace_event){.name = "callback", .category = TRACE_CALLBACK};
    case COMMAND_CONTEXT:
        return (struct trace_event){.name = command->context ? "activate" : "deactivate",
                                    .category = TRACE_CALLBACK};
    case COMMAND_GRAPH:
    case COMMAND_MARK:
    case COMMAND_CLOSE:
        break;
    }
    return (struct trace_event){0};
}

/// The trace is written later, when the kernel may be gone. NULL without memory.
static const char *keep_name(struct timer *timer, const char *name)
{
    if (!trace_is_on())
        return "kernel";
    if (!timer->kernel_name || strcmp(timer->kernel_name, name) != 0)
        timer->kernel_name = intern(name);
    return timer->kernel_name;
}

static anydsl_status_t run(struct observer *observer, struct runner *runner,
                           struct command *command)
{
    struct timer *timer = (struct timer *)observer;
    if (command->kind == COMMAND_CLOSE) {
        collect(timer);
        end_open_ranges(timer);
    }
    struct timed_command timed = {.event = describe(command)};
    if (timed.event.name && timed.event.category == TRACE_KERNEL)
        timed.event.name = keep_name(timer, timed.event.name);
    if (!timed.event.name || (timed.event.category != TRACE_KERNEL && !trace_is_on()))
        return runner_execute(runner, command);
    anydsl_status_t status = ANYDSL_OK;
    timed.event.start_ns = clock_ns();
    if (timer->is_synchronous || command_runs_on_host(command)) {
        status = runner_execute(runner, command);
        timed.event.end_ns = clock_ns();
    } else {
        status = runner_execute_timed(runner, command, &timed.start, &timed.end);
        if (!timed.start || !timed.end) {
            release(&timed);
            return status;
        }
    }
    const bool is_range = command->kind == COMMAND_RANGE;
    if (is_range && command->range.name)
        timed.begun = range_create(command->range.name, command->range.depth);
    if (timer->is_synchronous && !command_mark(command) && !is_range) {
        account(timer, &timed.event);
    } else {
        timed.awaited = mark_retain(command_mark(command));
        add(timer, &timed);
    }
    return status;
}

static void restart(struct observer *observer, int32_t id)
{
    struct timer *timer = (struct timer *)observer;
    timer->stream_id = id;
    timer->track = 0;
}

static void publish(struct observer *observer)
{
    collect((struct timer *)observer);
    trace_flush();
}

static bool is_drained(struct observer *observer)
{
    struct timer *timer = (struct timer *)observer;
    if (!work_try_lock(&timer->lock))
        return false;
    const bool is_empty = !timer->first;
    work_unlock(&timer->lock);
    return is_empty;
}

/// The child has a trace of its own. The commands are left behind, like the rest of their streams.
static void reset_in_child(void)
{
    for (const struct stream *stream = stream_first(); stream; stream = stream_next(stream)) {
        struct timer *timer = timer_of(stream);
        if (timer) {
            timer->first = NULL;
            timer->innermost = NULL;
            timer->track = 0;
        }
    }
}

struct observer *timer_for_stream(const struct device *device)
{
    static struct fork_hook hook = {.in_child = reset_in_child};
    fork_hook_install(&hook);
    trace_set_collector(timers_collect);
    if (timing_is_on())
        observers_are_on = true;
    struct timer *timer = malloc(sizeof *timer);
    if (!timer)
        return NULL;
    *timer = (struct timer){.observer = {run, restart, publish, is_drained},
                            .is_synchronous = device->platform->is_synchronous};
    return &timer->observer;
}

void timers_collect(void)
{
    for (const struct busy_entry *entry = busy_first(); entry; entry = busy_next(entry)) {
        struct timer *timer = timer_of(busy_stream(entry));
        if (timer)
            collect(timer);
    }
}

void timers_end_ranges(void)
{
    // Drivers may be gone by now, so a range whose end is yet to be collected ends now too.
    for (const struct stream *stream = stream_first(); stream; stream = stream_next(stream)) {
        struct timer *timer = timer_of(stream);
        if (timer)
            end_open_ranges(timer);
    }
}

anydsl_status_t timers_begin_trace(const char *pattern)
{
    TRY(trace_open(pattern));
    observers_are_on = true;
    return ANYDSL_OK;
}

anydsl_status_t timers_end_trace(void)
{
    timers_collect();
    timers_end_ranges();
    observers_are_on = is_profiling();
    return trace_close();
}

uint64_t timers_kernel_ns(void)
{
    timers_collect();
    return kernel_ns;
}
