// In-order command queues. Profiling slows every command, so a queue starts without it, and moves
// to one that has it when its marks first need a time.
#pragma once

#include "platforms/opencl/device.h"
#include "platforms/opencl/kernel_object.h"

struct opencl_queue {
    // Read-only for other files.
    struct opencl_device *device;
    _Atomic(cl_command_queue) handle; // Takes the commands.
    // Each private to the file that defines it.
    struct opencl_kernel_objects kernel_objects;
    struct opencl_tracker tracker;
    // Private to this file.
    bool keeps_launches; // Once a mark of one was asked for.
    cl_event kept_launch;
    uint64_t kept_ticket;
    const struct progress *progress;
    cl_command_queue first;    // It stays until the end, since a thread may be waiting for it.
    cl_command_queue profiled; // NULL until it is needed. It may be `first`.
    bool is_wrapped;
    cl_mem mark_word; // What marks fill. Sharing one could order the queues.
};

anydsl_status_t opencl_queue_open(void *device, void *wrapped, const struct progress *progress,
                                  void **queue);
void opencl_queue_close(void *queue);
anydsl_status_t opencl_queue_finish(void *queue);
anydsl_status_t opencl_queue_start_timing(void *queue);
void opencl_queue_native(void *queue, anydsl_native_t *native);
anydsl_status_t opencl_queue_wait(void *queue, void *mark);
anydsl_status_t opencl_mark(void *queue, void **mark);
void *opencl_mark_of_launch(void *queue, uint64_t ticket);

/// Takes over the event of the current command, a launch, for `opencl_mark_of_launch`.
void opencl_keep_launch(struct opencl_queue *queue, cl_event event);

/// For a failure after a command was queued, which loses the device. Waits for the queue, since
/// the caller of a failed call may free the memory that the command uses.
anydsl_status_t opencl_fail_queued(const struct opencl_queue *queue);

/// Starts the command just queued if the device has nothing else to do. Later ones are left to the
/// driver's batching, or to the next mark.
anydsl_status_t opencl_flush_if_idle(const struct opencl_queue *queue);

/// Whether all commands before the current one are known to be done.
static inline bool opencl_was_idle(const struct opencl_queue *queue)
{
    return queue->progress->passed + 1 >= queue->progress->current;
}

/// Whether a wait is likely to follow a launch at once, and to ask for its event.
static inline bool opencl_keeps_launch(const struct opencl_queue *queue)
{
    return queue->keeps_launches && opencl_was_idle(queue);
}

/// Whether a command needs an event for the tracker.
static inline bool opencl_tracks(const struct opencl_queue *queue, bool is_first_use)
{
    const enum opencl_tracking tracking = queue->device->tracking;
    return tracking == TRACK_ALL || (tracking == TRACK_FIRST_USES && is_first_use);
}

/// Calls a `clEnqueue` function, given its arguments between the queue and the wait list.
#define CL_ENQUEUE(queue, function, ...)                                                           \
    __extension__({                                                                                \
        const bool tracked = opencl_tracks(queue, opencl_was_idle(queue));                         \
        cl_event cl_tracked = NULL;                                                                \
        anydsl_status_t cl_status =                                                                \
            tracked ? opencl_tracker_reserve(&(queue)->tracker) : ANYDSL_OK;                       \
        if (cl_status == ANYDSL_OK)                                                                \
            cl_status = CL_STATUS(function, (queue)->handle, __VA_ARGS__, 0, NULL,                 \
                                  tracked ? &cl_tracked : NULL);                                   \
        if (tracked && cl_status == ANYDSL_OK)                                                     \
            opencl_tracker_add(&(queue)->tracker, cl_tracked);                                     \
        cl_status;                                                                                 \
    })
