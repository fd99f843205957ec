#include "core/trace/trace.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/thread.h"
#include "core/device/exit_gate.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/process.h"

enum {
    BUFFER_EVENTS = 8192,
    EVENTS_WORTH_WRITING = 128,
    FIRST_STREAM_TRACK = 1 << 23, // Above every thread id.
};
#define WRITE_INTERVAL_NS (100 * NS_PER_MS)

static const char trailer[] = "\n]\n";

_Atomic enum trace_state trace_state;
static atomic_bool finishing;
static atomic_uint next_track = FIRST_STREAM_TRACK, first_track = FIRST_STREAM_TRACK;
static _Atomic uint64_t begun_ns; // Of a trace that a call has begun.
static void (*_Atomic collector)(void);

static struct leaf_lock buffer_lock;
static struct trace_event *buffer;
static size_t buffered;
static atomic_bool worth_writing;

// Guarded by `file_lock`, which is taken before `buffer_lock`.
static struct work_lock file_lock;
static os_file_t file;
static bool has_file, has_writer;
static int write_error;     // That has ended the latest trace.
static uint64_t events_end; // Where the trailer starts.
static struct trace_event *spare_buffer;
static struct text json;

static void close_file(void)
{
    os_file_close(file);
    has_file = false;
}

/// Writes `json` over the trailer, with a new one. If that fails, ends the trace where it was.
static void write_json(void)
{
    text_append_string(&json, trailer);
    const int error =
        json.failed ? ENOMEM : os_file_write_at(file, events_end, json.data, json.size);
    if (error == 0) {
        events_end += json.size - strlen(trailer);
        json.size = 0;
        return;
    }
    const bool repaired = os_file_truncate(file, events_end) == 0 &&
                          os_file_write_at(file, events_end, trailer, strlen(trailer)) == 0;
    warn("the trace ends here%s: %s", repaired ? "" : ", unfinished", strerror(error));
    write_error = error;
    close_file();
    text_free(&json);
    trace_state = TRACE_OFF;
}

/// Needs `file_lock`. Without a file, discards the events.
static void empty_buffer(void)
{
    leaf_lock(&buffer_lock);
    struct trace_event *events = buffer;
    size_t count = buffered;
    buffer = spare_buffer;
    spare_buffer = events;
    buffered = 0;
    worth_writing = false;
    leaf_unlock(&buffer_lock);
    if (count > 0 && has_file) {
        trace_format_events(&json, os_process_id(), events, count);
        write_json();
    }
    for (size_t i = 0; i < count; i++)
        trace_event_release(&events[i]);
}

void trace_flush(void)
{
    if (trace_state != TRACE_ON)
        return;
    work_lock(&file_lock);
    empty_buffer();
    work_unlock(&file_lock);
}

bool trace_is_worth_flushing(void)
{
    return atomic_load_explicit(&worth_writing, memory_order_relaxed);
}

void trace_set_collector(void (*collect)(void))
{
    collector = collect;
}

static void collect_events(void)
{
    void (*collect)(void) = collector;
    if (collect)
        collect();
}

uint64_t trace_begun_ns(void)
{
    return begun_ns;
}

void trace_add(const struct trace_event *event)
{
    bool added = false;
    const bool is_earlier = event->category != TRACE_TRACK && event->start_ns < begun_ns;
    while (!added && !is_earlier && trace_is_on()) {
        leaf_lock(&buffer_lock);
        added = buffered < BUFFER_EVENTS;
        if (added)
            buffer[buffered++] = *event;
        if (buffered == EVENTS_WORTH_WRITING)
            worth_writing = true;
        leaf_unlock(&buffer_lock);
        if (!added || finishing)
            trace_flush();
    }
    if (!added)
        trace_event_release(event);
}

void trace_add_to_thread(uint64_t start_ns, enum trace_category category, const char *name,
                         uint64_t detail)
{
    uint64_t end_ns = clock_ns();
    trace_add(&(struct trace_event){name, start_ns, end_ns, detail, thread_system_id(), category});
}

uint32_t trace_add_track(int32_t stream_id)
{
    uint32_t track = next_track++;
    trace_add(&(struct trace_event){
        .detail = (uint64_t)stream_id, .track = track, .category = TRACE_TRACK});
    return track;
}

bool trace_has_track(uint32_t track)
{
    return track >= first_track;
}

void trace_finish(void)
{
    if (trace_state != TRACE_ON)
        return;
    collect_events();
    finishing = true;
    trace_flush();
}

static void *write_regularly(void *unused)
{
    (void)unused;
    for (;;) {
        sleep_ns(WRITE_INTERVAL_NS);
        if (finishing)
            return NULL;
        work_lock(&file_lock);
        const bool goes_on = has_writer = has_file;
        work_unlock(&file_lock);
        if (!goes_on)
            return NULL;
        collect_events();
        trace_flush();
    }
}

static anydsl_status_t open_file(const char *pattern)
{
    struct text path = {0};
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && at[1] == 'p') {
            text_printf(&path, "%u", os_process_id());
            at++;
        } else if (at[0] == '%' && at[1] == 'r') {
            const int rank = trace_rank();
            text_printf(&path, "%d", rank < 0 ? 0 : rank);
            at++;
        } else {
            text_append(&path, at, 1);
        }
    }
    int error = path.failed ? ENOMEM : os_file_open_locked(path.data, &file);
    // Another process is tracing to it.
    if (error == EBUSY) {
        text_printf(&path, ".%u", os_process_id());
        error = path.failed ? ENOMEM : os_file_open_locked(path.data, &file);
    }
    if (error == 0 && (error = os_file_truncate(file, 0)) != 0)
        os_file_close(file);
    has_file = error == 0;
    const anydsl_status_t status =
        error == EINVAL ? fail(ANYDSL_IO_ERROR, "cannot write the trace '%s': not a regular file",
                               text_string(&path))
                        : file_status(error, "write the trace", text_string(&path));
    text_free(&path);
    return status;
}

/// Needs `file_lock`.
static anydsl_status_t begin_trace(const char *pattern)
{
    if (!buffer)
        buffer = calloc(BUFFER_EVENTS, sizeof *buffer);
    if (!spare_buffer)
        spare_buffer = calloc(BUFFER_EVENTS, sizeof *spare_buffer);
    if (!buffer || !spare_buffer)
        return fail(ANYDSL_OUT_OF_MEMORY, "out of memory for the trace");
    empty_buffer();
    TRY(open_file(pattern));
    events_end = 0;
    write_error = 0;
    trace_format_header(&json, os_process_id());
    write_json();
    TRY(file_status(write_error, "write the trace", pattern));
    has_writer = has_writer || thread_start("anydsl-trace", write_regularly, NULL) == ANYDSL_OK;
    if (!has_writer)
        warn("the trace is written only when the program waits: %s", error_message());
    exit_watch();
    first_track = next_track;
    trace_state = TRACE_ON;
    return ANYDSL_OK;
}

/// A child gets a file of its own, once it has something to put there.
static void leave_parents_trace(void)
{
    has_writer = false;
    if (!has_file)
        return;
    close_file();
    buffered = 0;
    // A thread that was writing may have left it in any state.
    if (file_lock.word != 0)
        json = (struct text){0};
    trace_state = TRACE_UNDECIDED;
}

static struct fork_hook hook = {.in_child = leave_parents_trace};

bool trace_start(void)
{
    if (trace_state == TRACE_UNDECIDED) {
        const char *pattern = environment_string("ANYDSL_TRACE");
        if (pattern)
            fork_hook_install(&hook);
        work_lock(&file_lock);
        if (trace_state == TRACE_UNDECIDED && pattern && begin_trace(pattern) != ANYDSL_OK)
            warn("%s", error_message());
        trace_state = has_file ? TRACE_ON : TRACE_OFF;
        work_unlock(&file_lock);
    }
    return trace_state == TRACE_ON;
}

anydsl_status_t trace_open(const char *pattern)
{
    trace_start();
    fork_hook_install(&hook);
    work_lock(&file_lock);
    if (!has_file)
        begun_ns = clock_ns();
    const anydsl_status_t status =
        has_file ? fail(ANYDSL_INVALID_ARGUMENT, "a trace is being written already")
                 : begin_trace(pattern);
    work_unlock(&file_lock);
    return status;
}

anydsl_status_t trace_close(void)
{
    trace_start();
    work_lock(&file_lock);
    const bool was_open = has_file;
    empty_buffer();
    const int error = write_error;
    write_error = 0;
    if (has_file)
        close_file();
    if (was_open)
        trace_state = TRACE_OFF;
    work_unlock(&file_lock);
    if (error != 0)
        return fail(error == ENOMEM ? ANYDSL_OUT_OF_MEMORY : ANYDSL_IO_ERROR,
                    "the trace could not be written whole: %s", strerror(error));
    return was_open ? ANYDSL_OK : fail(ANYDSL_IO_ERROR, "no trace was begun");
}
