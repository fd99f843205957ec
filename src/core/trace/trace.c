#include "core/trace/trace.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/thread.h"
#include "core/life/shutdown.h"
#include "core/timing/span.h"
#include "core/trace/trace_format.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    BUFFER_EVENTS = 8192,
    EVENTS_WORTH_WRITING = 128,
    FIRST_STREAM_TRACK = 1 << 23, // Above every thread id.
};
#define WRITE_INTERVAL_NS (100 * NS_PER_MS)

static const char trailer[] = "\n]\n";

_Atomic enum trace_state trace_state;
static atomic_bool finishing;
static atomic_uint tracks;

static struct leaf_lock buffer_lock;
static struct trace_event *buffer;
static size_t buffered;
static atomic_bool worth_writing;

// Guarded by `file_lock`, which is taken before `buffer_lock`.
static struct work_lock file_lock;
static int file = -1;
static off_t events_end; // Where the trailer starts.
static struct trace_event *spare_buffer;
static struct text json;

/// Writes `json` over the trailer, with a new one. If that fails, ends the trace where it was.
static void write_json(void)
{
    text_append_string(&json, trailer);
    errno = ENOMEM;
    if (!json.failed && lseek(file, events_end, SEEK_SET) >= 0 &&
        file_write_all(file, json.data, json.size)) {
        events_end += (off_t)(json.size - strlen(trailer));
        json.size = 0;
        return;
    }
    const char *cause = strerror(errno);
    bool repaired = ftruncate(file, events_end) == 0 &&
                    pwrite(file, trailer, strlen(trailer), events_end) == (ssize_t)strlen(trailer);
    warn("the trace ends here%s: %s", repaired ? "" : ", unfinished", cause);
    close(file);
    file = -1;
    text_free(&json);
    trace_state = TRACE_OFF;
}

void trace_flush(void)
{
    if (trace_state != TRACE_ON)
        return;
    work_lock(&file_lock);
    leaf_lock(&buffer_lock);
    struct trace_event *events = buffer;
    size_t count = buffered;
    buffer = spare_buffer;
    spare_buffer = events;
    buffered = 0;
    worth_writing = false;
    leaf_unlock(&buffer_lock);
    if (count > 0 && file >= 0) {
        trace_format_events(&json, (uint32_t)getpid(), events, count);
        write_json();
    }
    work_unlock(&file_lock);
}

void trace_flush_in_spare_time(void)
{
    if (atomic_load_explicit(&worth_writing, memory_order_relaxed))
        trace_flush();
}

void trace_add(const struct trace_event *event)
{
    for (bool added = false; !added && trace_is_on();) {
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
}

void trace_add_to_thread(uint64_t start_ns, enum trace_category category, const char *name,
                         uint64_t detail)
{
    uint64_t end_ns = clock_ns();
    trace_add(&(struct trace_event){name, start_ns, end_ns, detail, (uint32_t)gettid(), category});
}

uint32_t trace_add_track(int32_t stream_id)
{
    uint32_t track = FIRST_STREAM_TRACK + tracks++;
    trace_add(&(struct trace_event){
        .detail = (uint64_t)stream_id, .track = track, .category = TRACE_TRACK});
    return track;
}

void trace_finish(void)
{
    finishing = true;
    trace_flush();
}

static void *write_regularly(void *unused)
{
    (void)unused;
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = WRITE_INTERVAL_NS}, NULL);
        if (finishing || trace_state == TRACE_OFF)
            return NULL;
        span_collect_all();
        trace_flush();
    }
}

/// Opens and empties a file, unless another process is tracing to it.
static int open_exclusively(const struct text *path)
{
    errno = ENOMEM;
    // Opening a pipe would wait for its reader.
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK;
    int descriptor = path->failed ? -1 : open(path->data, flags, 0666);
    if (descriptor < 0)
        return -1;
    bool taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!taken && ftruncate(descriptor, 0) == 0)
        return descriptor;
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

static bool open_file(const char *pattern)
{
    struct text path = {0};
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && at[1] == 'p') {
            text_printf(&path, "%d", getpid());
            at++;
        } else if (at[0] == '%' && at[1] == 'r') {
            const int rank = trace_rank();
            text_printf(&path, "%d", rank < 0 ? 0 : rank);
            at++;
        } else {
            text_append(&path, at, 1);
        }
    }
    file = open_exclusively(&path);
    if (file < 0 && errno == EWOULDBLOCK) {
        text_printf(&path, ".%d", getpid());
        file = open_exclusively(&path);
    }
    if (file < 0)
        warn("cannot write the trace '%s': %s", text_string(&path),
             errno == ENXIO || errno == EINVAL ? "not a regular file" : strerror(errno));
    text_free(&path);
    return file >= 0;
}

/// Needs `file_lock`.
static bool begin_trace(const char *pattern)
{
    if (!buffer)
        buffer = calloc(BUFFER_EVENTS, sizeof *buffer);
    if (!spare_buffer)
        spare_buffer = calloc(BUFFER_EVENTS, sizeof *spare_buffer);
    if (!buffer || !spare_buffer) {
        warn("out of memory for the trace");
        return false;
    }
    if (!open_file(pattern))
        return false;
    events_end = 0;
    trace_format_header(&json, (uint32_t)getpid());
    write_json();
    if (file < 0)
        return false;
    if (thread_start("anydsl-trace", write_regularly, NULL) != ANYDSL_OK)
        warn("the trace is written only when the program waits: %s", error_message());
    shutdown_watch();
    return true;
}

/// A child gets a file of its own, once it has something to put there.
static void leave_parents_trace(void)
{
    if (file < 0)
        return;
    close(file);
    file = -1;
    buffered = 0;
    // A thread that was writing may have left it in any state.
    if (file_lock.word != 0)
        json = (struct text){0};
    trace_state = TRACE_UNDECIDED;
}

bool trace_start(void)
{
    static struct fork_hook hook = {.in_child = leave_parents_trace};
    if (trace_state == TRACE_UNDECIDED) {
        const char *pattern = environment_string("ANYDSL_TRACE");
        if (pattern)
            fork_hook_install(&hook);
        work_lock(&file_lock);
        if (trace_state == TRACE_UNDECIDED)
            trace_state = pattern && begin_trace(pattern) ? TRACE_ON : TRACE_OFF;
        work_unlock(&file_lock);
    }
    return trace_state == TRACE_ON;
}
