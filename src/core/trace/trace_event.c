#include "core/trace/trace_event.h"

#include "base/environment.h"
#include "core/device/device.h"
#include "os/clock.h"
#include "os/process.h"

#include <inttypes.h>
#include <limits.h>

static const struct {
    const char *name, *detail;
} categories[] = {
    [TRACE_KERNEL] = {"kernel", NULL},     [TRACE_COPY] = {"copy", "bytes"},
    [TRACE_CALLBACK] = {"callback", NULL}, [TRACE_WAIT] = {"wait", NULL},
    [TRACE_RECORD] = {"record", NULL},     [TRACE_COMPILE] = {"compile", NULL},
    [TRACE_LOOP] = {"parallel", "items"},  [TRACE_RANGE] = {"range", "depth"},
};

// A thread that is preempted between two clocks reads them again.
enum { CLOCK_TRIES = 8, CLOCK_BRACKET_NS = 100000 };

void trace_event_release(const struct trace_event *event)
{
    if (event->category == TRACE_RANGE)
        free((void *)event->name);
}

int trace_rank(void)
{
    // The launchers of Open MPI, MPICH and its kin, and Slurm, inside which the others may run.
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = environment_string(names[i]);
        char *end = NULL;
        const long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT_MAX && *end == '\0')
            return (int)rank;
    }
    return -1;
}

/// When the monotonic clock was 0, on the wall clock. It relates the times of different machines.
static int64_t boot_time_us(void)
{
    int64_t wall_ns = 0;
    uint64_t before_ns = 0;
    for (int i = 0; i < CLOCK_TRIES; i++) {
        before_ns = clock_ns();
        wall_ns = calendar_ns();
        if (clock_ns() - before_ns < CLOCK_BRACKET_NS)
            break;
    }
    return wall_ns / (int64_t)NS_PER_US - (int64_t)(before_ns / NS_PER_US);
}

void trace_format_header(struct text *json, uint32_t process)
{
    const int rank = trace_rank();
    struct text name = {0};
    text_append_string(&name, os_program_name());
    if (rank >= 0)
        text_printf(&name, ", rank %d", rank);
    text_printf(json, "[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%u,\"tid\":%u,", process,
                process);
    text_append_string(json, "\"args\":{\"name\":");
    text_append_json(json, text_string(&name));
    if (rank >= 0)
        text_printf(json, ",\"rank\":%d", rank);
    text_printf(json, ",\"boot_us\":%" PRId64 "}}", boot_time_us());
    json->failed |= name.failed;
    text_free(&name);
}

/// Appends microseconds with three decimals. printf would take most of the time of tracing.
static void append_time(struct text *json, uint64_t ns)
{
    char digits[24];
    char *const end = digits + sizeof digits;
    char *first = end;
    for (; ns != 0 || end - first < (ptrdiff_t)sizeof "0.000" - 1; ns /= 10) {
        if (end - first == 3)
            *--first = '.';
        *--first = (char)('0' + ns % 10);
    }
    text_append(json, first, (size_t)(end - first));
}

static void append_track_name(struct text *json, uint32_t process, const struct trace_event *event)
{
    const int32_t id = (int32_t)event->detail;
    text_printf(json,
                ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,"
                "\"args\":{\"name\":\"%s %d, ",
                process, event->track, platform_name((uint32_t)id & ID_PLATFORM_MASK),
                (id & ID_DEVICE_MASK) >> ID_INDEX_SHIFT);
    if (id_is_stream(id))
        text_printf(json, "stream %d\"}}", ((id & ~ID_STREAM_FLAG) >> ID_SERIAL_SHIFT) + 1);
    else
        text_append_string(json, "default stream\"}}");
}

static void append_arrow_end(struct text *json, uint32_t process, const struct trace_event *event)
{
    text_printf(json,
                ",\n{\"ph\":%s,\"cat\":\"wait\",\"name\":\"wait\",\"id\":%" PRIu64
                ",\"pid\":%u,\"tid\":%u,\"ts\":",
                event->category == TRACE_RECORD ? "\"s\"" : "\"f\",\"bp\":\"e\"", event->detail,
                process, event->track);
    append_time(json, event->start_ns);
    text_append_string(json, "}");
}

/// The part of a slice that the slices of a burst share.
static void format_prefix(struct text *prefix, uint32_t process, const struct trace_event *event)
{
    prefix->size = 0;
    text_printf(prefix, ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%u,\"tid\":%u,\"name\":",
                categories[event->category].name, process, event->track);
    text_append_json(prefix, event->name);
    text_append_string(prefix, ",\"ts\":");
}

void trace_format_events(struct text *json, uint32_t process, const struct trace_event *events,
                         size_t count)
{
    struct text prefix = {0};
    const struct trace_event *last = NULL;
    for (const struct trace_event *event = events; event < events + count; event++) {
        if (event->category == TRACE_TRACK) {
            append_track_name(json, process, event);
            continue;
        }
        if (!last || last->name != event->name || last->track != event->track ||
            last->category != event->category)
            format_prefix(&prefix, process, event);
        last = event;
        text_append(json, prefix.data, prefix.size);
        append_time(json, event->start_ns);
        text_append_string(json, ",\"dur\":");
        append_time(json, event->end_ns - event->start_ns);
        if (categories[event->category].detail)
            text_printf(json, ",\"args\":{\"%s\":%" PRIu64 "}", categories[event->category].detail,
                        event->detail);
        text_append_string(json, "}");
        if (event->detail != 0 &&
            (event->category == TRACE_RECORD || event->category == TRACE_WAIT))
            append_arrow_end(json, process, event);
    }
    json->failed |= prefix.failed;
    text_free(&prefix);
}
