#include "core/stream/stream.h"

#include "core/device/exit_gate.h"
#include "core/stream/arena.h"
#include "core/stream/busy.h"
#include "core/trace/trace.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/thread.h"

// Back-pressure: a mark ends each window of commands, and only so many windows may be in flight.
enum {
    WINDOW_COUNT = 16,
    WINDOW_LOAD = 1024, // A command weighs 1, plus 1 for each KiB of arguments.
    MARK_LOAD = 2,      // It costs a driver as much memory as a launch, and does no work.
};

struct stream { // NOLINT(clang-analyzer-optin.performance.Padding): it keeps threads apart.
    struct device *device;
    struct observer *observer;
    enum stream_use use;
    _Atomic int32_t id, latest_id;
    _Atomic anydsl_sequence_t capture; // Written under `lock`, like the next.
    _Atomic uint64_t capturing_thread;
    struct stream *next, *reuse_link;
    struct failures failures;
    struct queue queue;
    struct runner runner;
    struct backlog backlog;

    // Written under `lock`.
    _Alignas(CACHE_LINE) struct work_lock lock;
    _Atomic uint64_t submitter; // The thread that queued last, or `NO_THREAD`.
    bool has_many_submitters;
    bool is_wrapped;
    bool has_context;   // As of the latest command.
    uint64_t last_work; // The latest ticket that is no mark's or callback's.
    uint64_t last_callback;
    uint32_t open_ranges;
    uint64_t trace_begun_ns; // Of the trace that those are in.
    struct arena arena;
    uint32_t oldest_window, window_load;
    struct mark *windows[WINDOW_COUNT];
    struct mark *fence; // From `stream_request_fence`.
    struct pointer_cache pointers;

    _Alignas(CACHE_LINE) struct mark_pool marks;
    _Alignas(CACHE_LINE) struct busy_entry busy;
    struct waiter waiter;
    struct event_count closed;
};

static _Atomic(struct stream *) all_streams;
static atomic_bool is_any_fed_by_streams;
static atomic_uint open_captures;

struct stream *stream_first(void)
{
    return all_streams;
}

struct stream *stream_next(const struct stream *stream)
{
    return stream->next;
}

struct device *stream_device(const struct stream *stream)
{
    return stream->device;
}

struct observer *stream_observer(const struct stream *stream)
{
    return observer_if_on(stream->observer);
}

struct queue *stream_queue(struct stream *stream)
{
    return &stream->queue;
}

struct backlog *stream_backlog(struct stream *stream)
{
    return &stream->backlog;
}

struct pointer_cache *stream_pointers(struct stream *stream)
{
    return &stream->pointers;
}

struct work_lock *stream_lock(struct stream *stream)
{
    return &stream->lock;
}

struct stream **stream_reuse_link(struct stream *stream)
{
    return &stream->reuse_link;
}

int32_t stream_id(const struct stream *stream)
{
    return stream->id;
}

int32_t stream_latest_id(const struct stream *stream)
{
    return stream->latest_id;
}

bool streams_feed_each_other(void)
{
    return is_any_fed_by_streams;
}

bool stream_has_failure(const struct stream *stream)
{
    return failures_are_unreported(&stream->failures);
}

inline bool stream_is_idle(const struct stream *stream)
{
    return queue_is_idle(&stream->queue) && !stream_has_failure(stream) && !stream->capture;
}

inline bool stream_needs_no_wait(const struct stream *stream)
{
    return stream_is_idle(stream) && !queue_is_shared(&stream->queue);
}

// ---- Submitting ---------------------------------------------------------------------------------

/// Locks the stream if it is still `id`.
static anydsl_status_t lock_as(struct stream *stream, int32_t id)
{
    work_lock(&stream->lock);
    if (stream->id == id)
        return ANYDSL_OK;
    work_unlock(&stream->lock);
    return fail(ANYDSL_INVALID_HANDLE, "stream %d was destroyed", id);
}

anydsl_sequence_t stream_capture(const struct stream *stream)
{
    return stream->capture;
}

anydsl_status_t stream_check_not_captured(const struct stream *stream)
{
    if (!stream->capture)
        return ANYDSL_OK;
    return fail(ANYDSL_INVALID_ARGUMENT,
                "stream %d is being captured, so its work does not run: until anydsl_end_capture "
                "it takes only launches, fills and asynchronous copies, and cannot be waited for",
                stream->latest_id);
}

anydsl_status_t streams_check_not_captured(const struct device *device)
{
    for (const struct stream *stream = open_captures > 0 ? all_streams : NULL; stream;
         stream = stream->next)
        if (stream->device == device &&
            (stream->use == STREAM_DEFAULT || stream->capturing_thread == thread_id()))
            TRY(stream_check_not_captured(stream));
    return ANYDSL_OK;
}

static void set_capture(struct stream *stream, anydsl_sequence_t sequence)
{
    open_captures += (sequence != 0) - (stream->capture != 0);
    stream->capturing_thread = sequence ? thread_id() : NO_THREAD;
    stream->capture = sequence;
}

anydsl_status_t stream_begin_capture(struct stream *stream, int32_t id, anydsl_sequence_t sequence)
{
    TRY(lock_as(stream, id));
    const bool is_captured = stream->capture;
    if (!is_captured)
        set_capture(stream, sequence);
    work_unlock(&stream->lock);
    return is_captured ? fail(ANYDSL_INVALID_ARGUMENT, "the stream is already being captured")
                       : ANYDSL_OK;
}

anydsl_status_t stream_end_capture(struct stream *stream, int32_t id, anydsl_sequence_t *sequence)
{
    TRY(lock_as(stream, id));
    *sequence = stream->capture;
    set_capture(stream, 0);
    work_unlock(&stream->lock);
    return *sequence
               ? ANYDSL_OK
               : fail(ANYDSL_INVALID_ARGUMENT,
                      "the stream is not being captured: anydsl_begin_capture must come first");
}

/// Takes storage for the command with `ticket`. NULL without memory.
static inline struct command *place_command(struct stream *stream, enum command_kind kind,
                                            size_t extra, uint64_t ticket)
{
    const size_t size = align_up(sizeof(struct command) + extra, ARENA_ALIGNMENT);
    struct command *command = arena_take(&stream->arena, size, ticket);
    if (!command) {
        const uint64_t reusable =
            min_u64(queue_passed(&stream->queue), backlog_left_through(&stream->backlog));
        command = arena_take_from_next_chunk(&stream->arena, size, ticket, reusable);
        if (!command)
            return NULL;
    }
    command->ticket = ticket;
    command->thread = atomic_load_explicit(&stream->submitter, memory_order_relaxed);
    command->kind = kind;
    command->outlives_issue = false;
    return command;
}

/// The same for a new ticket.
static inline struct command *start_command(struct stream *stream, enum command_kind kind,
                                            size_t extra)
{
    struct command *command =
        place_command(stream, kind, extra, queue_submitted(&stream->queue) + 1);
    if (command)
        queue_set_submitted(&stream->queue, command->ticket);
    return command;
}

static void take_back(struct stream *stream, struct command *command)
{
    queue_set_submitted(&stream->queue, command->ticket - 1);
    arena_undo(&stream->arena, command);
}

inline bool stream_would_run_now(const struct stream *stream, const struct command *command)
{
    // In this order, a burst on the host never reads what the stream's thread writes.
    return runner_can_run_now(&stream->runner, command) && backlog_is_empty(&stream->backlog);
}

static inline anydsl_status_t submit(struct stream *stream, struct command *command)
{
    if (stream_would_run_now(stream, command)) {
        const anydsl_status_t status = runner_run(&stream->runner, command);
        if (!command->outlives_issue)
            arena_undo(&stream->arena, command);
        return status;
    }
    const anydsl_status_t status = backlog_add(&stream->backlog, command);
    if (status != ANYDSL_OK)
        take_back(stream, command);
    return status;
}

anydsl_status_t stream_mark_locked(struct stream *stream, struct mark **result)
{
    struct mark *mark =
        mark_create(&stream->marks, stream->latest_id, queue_submitted(&stream->queue) + 1);
    struct command *command = mark ? start_command(stream, COMMAND_MARK, 0) : NULL;
    if (command)
        command->mark = mark;
    const anydsl_status_t status = command ? submit(stream, command) : fail_memory();
    if (status == ANYDSL_OK)
        *result = mark;
    else
        mark_release(mark);
    return status;
}

/// Ends the full window, once the oldest has passed. Unlocks the stream if it fails.
__attribute__((noinline)) static anydsl_status_t make_room(struct stream *stream, int32_t id)
{
    // A callback must not wait: what it would wait for may be waiting for it. Nor must a spawned
    // function that the stream is found to wait for.
    bool may_wait = !served_stream();
    while (stream->window_load >= WINDOW_LOAD) {
        struct mark **oldest = &stream->windows[stream->oldest_window];
        if (*oldest && !mark_poll(*oldest) && may_wait) {
            struct mark *mark = mark_retain(*oldest);
            work_unlock(&stream->lock);
            may_wait = mark_wait_issued(mark) == ANYDSL_OK && mark_wait(mark, NO_DEADLINE);
            mark_release(mark);
            TRY(lock_as(stream, id));
            continue;
        }
        mark_release(*oldest);
        *oldest = NULL;
        const anydsl_status_t status = stream_mark_locked(stream, oldest);
        if (status != ANYDSL_OK) {
            work_unlock(&stream->lock);
            return status;
        }
        stream->oldest_window = (stream->oldest_window + 1) % WINDOW_COUNT;
        stream->window_load = 0;
    }
    return ANYDSL_OK;
}

static bool was_last_submitter(const struct stream *stream)
{
    return atomic_load_explicit(&stream->submitter, memory_order_relaxed) == known_thread_id;
}

/// For the first command of a thread, or of a stream that was idle for long. Needs the lock.
__attribute__((noinline)) static void note_submitter(struct stream *stream)
{
    if (stream->use == STREAM_SERVICE)
        return;
    busy_join(&stream->busy);
    if (stream->use == STREAM_CREATED && served_stream() && served_stream() != stream)
        is_any_fed_by_streams = true;
    const uint64_t last = atomic_exchange(&stream->submitter, thread_id());
    stream->has_many_submitters |= last != NO_THREAD && last != thread_id();
}

/// Locks the stream with room for a command that weighs `load`.
static inline anydsl_status_t enter(struct stream *stream, int32_t id, uint32_t load)
{
    if (!was_last_submitter(stream))
        exit_watch_thread();
    TRY(device_check(stream->device));
    TRY(lock_as(stream, id));
    if (stream->window_load >= WINDOW_LOAD)
        TRY(make_room(stream, id));
    stream->window_load += load;
    if (!was_last_submitter(stream) || !busy_is_listed(&stream->busy))
        note_submitter(stream);
    return ANYDSL_OK;
}

anydsl_status_t stream_begin(struct stream *stream, int32_t id, enum command_kind kind,
                             size_t extra, struct command **command)
{
    TRY(stream_check_not_captured(stream));
    TRY(enter(stream, id, 1 + (uint32_t)(extra / KIB)));
    queue_note_epoch(&stream->queue, memory_epoch);
    *command = start_command(stream, kind, extra);
    if (*command)
        return ANYDSL_OK;
    work_unlock(&stream->lock);
    return fail_memory();
}

anydsl_status_t stream_extend(struct stream *stream, size_t extra, struct command **command)
{
    // Its chunk has its ticket, which has not passed, and so stays.
    struct command *old = *command;
    arena_undo(&stream->arena, old);
    struct command *larger = place_command(stream, old->kind, extra, old->ticket);
    if (!larger)
        return fail_memory();
    stream->window_load += (uint32_t)(extra / KIB);
    *command = larger;
    return ANYDSL_OK;
}

anydsl_status_t stream_commit(struct stream *stream, struct command *command)
{
    // Once it is submitted, the command may be gone.
    const uint64_t ticket = command->ticket;
    const enum command_kind kind = command->kind;
    const anydsl_status_t status = submit(stream, command);
    if (status == ANYDSL_OK) {
        *(kind == COMMAND_CALLBACK ? &stream->last_callback : &stream->last_work) = ticket;
        if (kind == COMMAND_CONTEXT)
            stream->has_context = !stream->has_context;
    }
    work_unlock(&stream->lock);
    return status;
}

void stream_abandon(struct stream *stream, struct command *command)
{
    take_back(stream, command);
    work_unlock(&stream->lock);
}

anydsl_status_t stream_mark(struct stream *stream, int32_t id, struct mark **mark)
{
    TRY(stream_check_not_captured(stream));
    TRY(enter(stream, id, MARK_LOAD));
    queue_want_timing(&stream->queue);
    const anydsl_status_t status = stream_mark_locked(stream, mark);
    work_unlock(&stream->lock);
    return status;
}

anydsl_status_t stream_enqueue_wait(struct stream *stream, int32_t id, struct mark *mark)
{
    // Staying out of the backlog keeps later commands on the direct path.
    const bool is_done =
        mark_device(mark) == stream->device ? mark_state(mark) == MARK_DONE : mark_poll(mark);
    const bool may_inherit = stream_may_have_notes(mark);
    if (is_done && !mark_failure(mark) && !may_inherit && !stream_observer(stream))
        return device_check(stream->device);
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_WAIT, 0, &command));
    command->mark = mark;
    if (may_inherit)
        failures_inherit(&stream->failures, command->ticket, mark_stream_id(mark),
                         mark_ticket(mark));
    return stream_commit(stream, command);
}

anydsl_status_t stream_enqueue_callback(struct stream *stream, int32_t id, void (*function)(void *),
                                        void *user)
{
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_CALLBACK, 0, &command));
    command->callback.function = function;
    command->callback.user = user;
    return stream_commit(stream, command);
}

anydsl_status_t stream_enqueue_context(struct stream *stream, int32_t id,
                                       const anydsl_context_t *context)
{
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_CONTEXT, sizeof *context, &command));
    if (stream->has_context == (context != NULL)) {
        stream_abandon(stream, command);
        return fail(ANYDSL_INVALID_ARGUMENT, "%s",
                    context ? "the stream already has a context: end that one first"
                            : "the stream has no context: anydsl_begin_context must come first");
    }
    command->context = context ? memcpy(command + 1, context, sizeof *context) : NULL;
    return stream_commit(stream, command);
}

anydsl_status_t stream_enqueue_range(struct stream *stream, int32_t id, const char *name)
{
    const size_t size = name ? strlen(name) + 1 : 0;
    TRY(enter(stream, id, MARK_LOAD + (uint32_t)(size / KIB)));
    const uint64_t begun_ns = trace_begun_ns();
    if (stream->trace_begun_ns != begun_ns)
        stream->open_ranges = 0;
    stream->trace_begun_ns = begun_ns;
    if (!name && stream->open_ranges == 0) {
        work_unlock(&stream->lock);
        // It may have begun before the trace did.
        if (begun_ns != 0)
            return ANYDSL_OK;
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the stream has no open range: anydsl_begin_range must come first");
    }
    const uint32_t depth = name ? stream->open_ranges : stream->open_ranges - 1;
    struct command *command = start_command(stream, COMMAND_RANGE, size);
    if (command) {
        command->range.name = name && !stream->capture ? memcpy(command + 1, name, size) : NULL;
        command->range.depth = depth;
    }
    const anydsl_status_t status = command ? submit(stream, command) : fail_memory();
    if (status == ANYDSL_OK)
        stream->open_ranges = name ? depth + 1 : depth;
    work_unlock(&stream->lock);
    return status;
}

void stream_request_fence(struct stream *stream, uint64_t ticket)
{
    const struct queue *queue = &stream->queue;
    // A synchronous platform passes its tickets by itself, but not one that was taken back.
    const bool passes =
        stream->device->platform->is_synchronous && queue_submitted(queue) >= ticket;
    if (passes || queue_passed(queue) >= ticket || stream->device->inherited ||
        !work_try_lock(&stream->lock))
        return;
    if (stream->fence && mark_poll(stream->fence)) {
        mark_release(stream->fence);
        stream->fence = NULL;
    }
    if (!stream->fence && queue_passed(queue) < ticket && stream->id != STREAM_CLOSED)
        stream_mark_locked(stream, &stream->fence);
    work_unlock(&stream->lock);
}

anydsl_status_t stream_expose(struct stream *stream, int32_t id, anydsl_native_t *native)
{
    if (!stream->device->platform->queue_native)
        return fail(ANYDSL_UNSUPPORTED, "the %s has no native queues",
                    platform_name((uint32_t)id & ID_PLATFORM_MASK));
    TRY(lock_as(stream, id));
    // Timing may take another of the driver's queues, and the user's must be the last.
    struct queue *queue = &stream->queue;
    struct mark *mark = NULL;
    queue_want_timing(queue);
    anydsl_status_t status = backlog_is_empty(&stream->backlog) || stream == served_stream()
                                 ? queue_start_timing(queue)
                                 : stream_mark_locked(stream, &mark);
    if (status == ANYDSL_OK) {
        busy_join(&stream->busy);
        queue_expose(queue);
    }
    queue_pin(queue);
    work_unlock(&stream->lock);
    if (mark)
        status = mark_wait_issued(mark);
    if (status == ANYDSL_OK && !queue_is_timed(queue))
        status = failure_raise(mark_failure(mark));
    if (status == ANYDSL_OK)
        stream->device->platform->queue_native(queue_native(queue), native);
    queue_unpin(queue);
    mark_release(mark);
    return status;
}

// ---- What waits need ----------------------------------------------------------------------------

bool stream_can_finish_natively(const struct stream *stream)
{
    // Another submitter could keep that wait from ever returning, and it may hide the failure of
    // work that the user queued.
    return backlog_is_empty(&stream->backlog) && !stream_has_failure(stream) &&
           !queue_has_foreign_work(&stream->queue) && !stream->has_many_submitters &&
           was_last_submitter(stream);
}

anydsl_status_t stream_mark_end(struct stream *stream, struct mark **mark)
{
    const struct platform *platform = stream->device->platform;
    const uint64_t ticket = queue_submitted(&stream->queue);
    void *native = platform->mark_of_launch && stream_can_finish_natively(stream)
                       ? platform->mark_of_launch(queue_native(&stream->queue), ticket)
                       : NULL;
    if (!native)
        return stream_mark_locked(stream, mark);
    *mark = mark_create(&stream->marks, stream->latest_id, ticket);
    if (!*mark) {
        platform->mark_drop(stream->device->native, native);
        return fail_memory();
    }
    mark_set_issued(*mark, native);
    return ANYDSL_OK;
}

bool stream_may_have_notes(const struct mark *mark)
{
    // A stream gives up its id before it leaves its notes to the device.
    const struct stream *stream = mark_stream(mark);
    return failures_are_noted(&stream->failures) || stream->id != mark_stream_id(mark);
}

void stream_resume_after(const struct mark *mark)
{
    // Work after the mark may have been skipped, which whoever waits for that must still be told.
    struct stream *stream = mark_stream(mark);
    work_lock(&stream->lock);
    if (stream->last_work <= mark_ticket(mark))
        failures_resume_after(&stream->failures, queue_submitted(&stream->queue));
    work_unlock(&stream->lock);
}

static bool is_closed(const struct wait *wait)
{
    return queue_passed(wait->object) >= wait->number;
}

anydsl_status_t stream_wait_closed(struct stream *stream, uint64_t ticket, uint64_t deadline_ns)
{
    struct wait wait = {.awaited = &stream->waiter,
                        .is_over = is_closed,
                        .object = &stream->queue,
                        .number = ticket};
    if (deadline_ns == NO_DEADLINE && !is_closed(&wait))
        TRY(wait_begin(&wait));
    for (;;) {
        const uint32_t token = event_count_prepare(&stream->closed);
        if (is_closed(&wait) || clock_ns() >= deadline_ns)
            break;
        event_count_wait(&stream->closed, token, deadline_ns);
    }
    wait_end(&wait);
    return ANYDSL_OK;
}

// ---- Opening and closing ------------------------------------------------------------------------

/// For a stream that has no work left, or whose work stays with a parent process.
static void forget_work(struct stream *stream)
{
    memset(stream->windows, 0, sizeof stream->windows);
    stream->window_load = 0;
    stream->fence = NULL;
    stream->arena = (struct arena){0};
    stream->submitter = NO_THREAD;
    stream->has_many_submitters = false;
    stream->has_context = false;
    pointer_cache_init(&stream->pointers, stream->device);
    runner_reset(&stream->runner);
    backlog_reset(&stream->backlog);
    queue_forget_work(&stream->queue);
}

static void reset_in_child(struct stream *stream)
{
    const uint64_t passed = queue_passed(&stream->queue);
    struct failure *cancelled = NULL;
    // Other devices refuse all of a child's calls.
    if (stream->device->platform->is_driverless &&
        passed < max_u64(stream->last_work, stream->last_callback)) {
        cancelled = failure_capture(fail_before_fork());
        backlog_spoil(&stream->backlog, passed, cancelled);
    }
    failures_after_fork(&stream->failures, queue_submitted(&stream->queue), cancelled);
    failure_release(cancelled);
    if (stream->id == STREAM_CLOSED)
        failures_close(&stream->failures);
    // Other threads may have been halfway through anything here, so it is left behind, not freed.
    forget_work(stream);
}

static void reset_all_in_child(void)
{
    if (served_stream())
        thread_waiter = NULL;
    for (struct stream *stream = all_streams; stream; stream = stream->next)
        reset_in_child(stream);
}

/// NULL without memory.
static struct stream *create(struct device *device, enum stream_use use,
                             observer_maker make_observer)
{
    static struct fork_hook hook = {.in_child = reset_all_in_child};
    fork_hook_install(&hook);
    struct stream *stream = os_aligned_alloc(CACHE_LINE, sizeof *stream);
    struct observer *observer = stream && make_observer ? make_observer(device) : NULL;
    if (!stream || (make_observer && !observer)) {
        os_aligned_free(stream);
        return NULL;
    }
    *stream = (struct stream){.device = device,
                              .observer = observer,
                              .use = use,
                              .id = STREAM_CLOSED,
                              .waiter.stream = stream};
    struct queue *queue = &stream->queue;
    queue_init(queue, device, use == STREAM_DEFAULT && device->platform->default_queue);
    mark_pool_init(&stream->marks, stream, device, queue, &stream->waiter);
    runner_init(&stream->runner, device, queue, &stream->marks, &stream->failures, observer);
    backlog_init(&stream->backlog, &stream->runner, &stream->waiter);
    busy_init(&stream->busy, stream, &stream->lock, queue, &stream->failures, observer);
    pointer_cache_init(&stream->pointers, device);
    if (use != STREAM_SERVICE) {
        stream->next = all_streams;
        while (!atomic_compare_exchange_weak(&all_streams, &stream->next, stream))
            continue;
    }
    return stream;
}

anydsl_status_t stream_open(struct device *device, enum stream_use use, void *wrapped,
                            observer_maker make_observer, struct stream **stream)
{
    if (!*stream)
        *stream = create(device, use, make_observer);
    if (!*stream)
        return fail_memory();
    (*stream)->is_wrapped = wrapped != NULL;
    return queue_open(&(*stream)->queue, wrapped);
}

void stream_set_id(struct stream *stream, int32_t id)
{
    work_lock(&stream->lock);
    if (stream->observer)
        stream->observer->restart(stream->observer, id);
    if (stream->is_wrapped) {
        busy_join(&stream->busy);
        if (!queue_is_shared(&stream->queue))
            queue_expose(&stream->queue);
    }
    failures_open(&stream->failures, id);
    stream->open_ranges = 0;
    stream->latest_id = id;
    stream->id = id;
    work_unlock(&stream->lock);
}

anydsl_status_t stream_retire(struct stream *stream, int32_t id, void (*closed)(void *),
                              uint64_t *ticket)
{
    TRY(lock_as(stream, id));
    busy_join(&stream->busy);
    struct command *command = start_command(stream, COMMAND_CLOSE, 0);
    if (command) {
        command->thread = thread_id();
        command->callback.function = closed;
        command->callback.user = stream;
        // The user may destroy a wrapped queue as soon as the call returns.
        *ticket = stream->is_wrapped && stream != served_stream() ? command->ticket : 0;
    }
    const anydsl_status_t status = command ? submit(stream, command) : fail_memory();
    if (status == ANYDSL_OK) {
        stream->id = STREAM_CLOSED;
        set_capture(stream, 0);
    }
    work_unlock(&stream->lock);
    return status;
}

void stream_close(struct stream *stream)
{
    if (stream->observer)
        stream->observer->publish(stream->observer);
    queue_wait_unpinned(&stream->queue);

    work_lock(&stream->lock);
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        mark_release(stream->windows[i]);
    mark_release(stream->fence);
    queue_close(&stream->queue);
    arena_free(&stream->arena);
    pointer_cache_free(&stream->pointers);
    failures_close(&stream->failures);
    forget_work(stream);
    work_unlock(&stream->lock);
    event_count_notify(&stream->closed);
}
