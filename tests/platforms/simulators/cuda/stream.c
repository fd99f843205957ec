// Streams, each with a thread that runs its commands.
#include "platforms/simulators/cuda/state.h"

#include "os/clock.h"

#include <stdlib.h>
#include <utlist.h>

enum { STREAM_DEPTH = 1024 }; // Real streams fill up at about as many.

static pthread_cond_t point_passed = PTHREAD_COND_INITIALIZER;
static uint64_t commands_run;

struct point_command {
    struct command command;
    struct point *point;
};

static void *run_stream(void *argument)
{
    struct stream *stream = argument;
    sim_lock();
    while (stream->first || !stream->destroyed) {
        if (!stream->first || stream->finished == stream->demanded) {
            sim_sleep(&stream->has_work, NO_DEADLINE);
            continue;
        }
        sim_delay();
        struct command *command = stream->first;
        sim_actor_learn(&stream->actor, command->host_past);
        stream->actor.step++;
        command->run(command, stream);
        commands_run++;
        stream->finished++;
        stream->first = command->next;
        if (!stream->first)
            stream->last = &stream->first;
        sim_past_release(command->host_past);
        free(command);
    }
    LL_DELETE(stream->context->streams, stream);
    sim_actor_close(&stream->actor);
    sim_unlock();
    free(stream);
    return NULL;
}

static struct stream *stream_create(struct context *context, bool blocking)
{
    struct stream *stream = sim_allocate(sizeof *stream);
    *stream = (struct stream){.context = context,
                              .blocking = blocking,
                              .last = &stream->first,
                              .has_work = PTHREAD_COND_INITIALIZER};
    sim_actor_open(&stream->actor);
    LL_PREPEND(context->streams, stream);
    sim_start_thread(run_stream, stream);
    return stream;
}

CUresult stream_of(struct context *context, CUstream handle, struct stream **stream)
{
    if (!handle || handle == CU_STREAM_LEGACY) {
        REQUIRE(capture_check_null_stream(context));
        if (!context->null_stream)
            context->null_stream = stream_create(context, false);
        *stream = context->null_stream;
        return CUDA_SUCCESS;
    }
    *stream = handle_object(HANDLE_STREAM, handle);
    if (!*stream)
        return CUDA_ERROR_INVALID_HANDLE;
    if ((*stream)->context != context)
        return REFUSE(CUDA_ERROR_INVALID_HANDLE, "ownership", "the stream is another context's");
    return CUDA_SUCCESS;
}

static void demand(struct stream *stream, uint64_t sequence)
{
    if (stream->demanded < sequence) {
        stream->demanded = sequence;
        pthread_cond_signal(&stream->has_work);
    }
}

static void append(struct stream *stream, struct command *command)
{
    command->host_past = sim_host_past();
    *stream->last = command;
    stream->last = &command->next;
    stream->submitted++;
    if (sim_schedule() != SIM_LAZY || stream->destroyed)
        demand(stream, stream->submitted);
}

static void append_for_point(struct stream *stream, struct point *point,
                             void (*run)(struct command *, struct stream *))
{
    struct point_command *command = sim_allocate(sizeof *command);
    *command = (struct point_command){{.run = run}, point};
    point->references++;
    append(stream, &command->command);
}

static void pass_point(struct command *command, struct stream *stream)
{
    struct point *point = ((struct point_command *)command)->point;
    point->stream = NULL;
    point->time_ns = driver_clock_ns();
    point->past = sim_actor_past(&stream->actor);
    point_release(point);
    pthread_cond_broadcast(&point_passed);
}

struct point *stream_point(struct stream *stream)
{
    struct point *point = sim_allocate(sizeof *point);
    *point = (struct point){.references = 1, .stream = stream, .sequence = stream->submitted + 1};
    append_for_point(stream, point, pass_point);
    return point;
}

void point_release(struct point *point)
{
    if (point && --point->references == 0) {
        sim_past_release(point->past);
        free(point);
    }
}

static void wait_for_point(struct command *command, struct stream *stream)
{
    struct point *point = ((struct point_command *)command)->point;
    while (point->stream) {
        demand(point->stream, point->sequence);
        sim_sleep(&point_passed, NO_DEADLINE);
    }
    sim_actor_learn(&stream->actor, point->past);
    point_release(point);
}

void stream_wait(struct stream *stream, struct point *point)
{
    append_for_point(stream, point, wait_for_point);
}

bool point_poll(struct point *point)
{
    if (point->stream)
        demand(point->stream, point->sequence);
    else
        sim_host_learn(point->past);
    return !point->stream;
}

/// False if nothing ran anywhere for so long that nothing will.
static bool sleep_until_passed(struct point *point)
{
    const uint64_t patience_ns = sim_setting("SIM_DEADLOCK_MS", 100000) * NS_PER_MS;
    uint64_t seen = commands_run;
    uint64_t deadline_ns = deadline_after(patience_ns);
    while (point->stream) {
        if (seen != commands_run) {
            seen = commands_run;
            deadline_ns = deadline_after(patience_ns);
        } else if (clock_ns() >= deadline_ns) {
            return REFUSE(false, "deadlock", "the host waits for a stream that does not move");
        }
        demand(point->stream, point->sequence);
        sim_sleep(&point_passed, patience_ns);
    }
    return true;
}

CUresult point_await(struct context *context, struct point *point)
{
    bool passed = sleep_until_passed(point) && point_poll(point);
    point_release(point);
    return passed ? context->error : CUDA_ERROR_UNKNOWN;
}

CUresult stream_drain(struct stream *stream)
{
    return point_await(stream->context, stream_point(stream));
}

static void follow(struct stream *stream, struct stream *leader)
{
    struct point *point = stream_point(leader);
    stream_wait(stream, point);
    point_release(point);
}

CUresult context_drain(struct context *context)
{
    size_t count = 0;
    struct stream *stream = NULL;
    LL_COUNT(context->streams, stream, count);
    struct point **points = sim_allocate(count * sizeof *points);
    count = 0;
    LL_FOREACH (context->streams, stream)
        points[count++] = stream_point(stream);
    CUresult result = context->error;
    for (size_t i = 0; i < count; i++)
        result = point_await(context, points[i]);
    free(points);
    return result;
}

void stream_take_turn(struct stream *stream)
{
    struct stream *null_stream = stream->context->null_stream;
    if (stream->blocking && null_stream)
        follow(stream, null_stream);
    for (struct stream *other = stream->context->streams; other && stream == null_stream;
         other = other->next) {
        if (other->blocking)
            follow(stream, other);
    }
}

void stream_submit(struct stream *stream, struct command *command)
{
    stream_take_turn(stream);
    append(stream, command);
    if (stream->submitted - stream->finished >= STREAM_DEPTH) {
        struct point *point = stream_point(stream);
        sleep_until_passed(point);
        point_release(point);
    }
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags)
{
    ENTER_CONTEXT();
    if (flags > CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    *handle = handle_create(HANDLE_STREAM, stream_create(context, flags == CU_STREAM_DEFAULT));
    context->census.streams++;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream handle)
{
    ENTER_CONTEXT();
    struct stream *stream = handle_object(HANDLE_STREAM, handle);
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    handle_destroy(handle);
    stream->context->census.streams--;
    stream->destroyed = true;
    stream->demanded = stream->submitted;
    pthread_cond_signal(&stream->has_work);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext *owner)
{
    ENTER_CONTEXT();
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) {
        const struct stream *stream = handle_object(HANDLE_STREAM, handle);
        if (!stream)
            return CUDA_ERROR_INVALID_HANDLE;
        context = stream->context;
    }
    *owner = (CUcontext)context;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle)
{
    ENTER_SYNCHRONIZATION();
    struct stream *stream = NULL;
    REQUIRE(stream_of(context, handle, &stream));
    if (stream == context->null_stream)
        stream_take_turn(stream);
    return stream_drain(stream);
}

/// Whether the stream has no work, which the host then knows. If it has, it gets going.
static bool poll_stream(struct stream *stream)
{
    demand(stream, stream->submitted);
    if (stream->finished < stream->submitted)
        return false;
    struct sim_past *past = sim_actor_past(&stream->actor);
    sim_host_learn(past);
    sim_past_release(past);
    return true;
}

CUresult cuStreamQuery(CUstream handle)
{
    ENTER_CONTEXT();
    struct stream *stream = NULL;
    REQUIRE(stream_of(context, handle, &stream));
    bool is_idle = poll_stream(stream);
    for (struct stream *other = context->streams; other && stream == context->null_stream;
         other = other->next) {
        if (other->blocking)
            is_idle &= poll_stream(other);
    }
    return is_idle ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

struct host_function {
    struct command command;
    CUhostFn function;
    void *user;
};

static void run_host_function(struct command *command, struct stream *stream)
{
    // As if one thread ran them all, so that one that blocks holds up those of every stream.
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const struct host_function *call = (const struct host_function *)command;
    if (stream->context->failed)
        return;
    sim_unlock();
    pthread_mutex_lock(&turn);
    in_host_function = true;
    call->function(call->user);
    in_host_function = false;
    pthread_mutex_unlock(&turn);
    sim_lock();
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void *user)
{
    ENTER_CONTEXT();
    struct stream *stream = NULL;
    REQUIRE(stream_of(context, handle, &stream));
    struct host_function *call = sim_allocate(sizeof *call);
    *call = (struct host_function){{.run = run_host_function}, function, user};
    stream_submit(stream, &call->command);
    return CUDA_SUCCESS;
}
