// What comes before and after queueing on a stream, and waits that Ctrl-C can interrupt.
#pragma once

#include "object.h"

struct stream {
    PyObject ob_base;
    int device, stream;
    bool is_closed, has_failed;
    unsigned long long waited; // A wait has covered all work with an earlier ticket.
    unsigned long long latest; // The ticket of its latest work.
    long long load;            // Of the work since the latest fence.
    unsigned long submitter;   // The thread that queued last.
    PyObject *submitters, *fences;
    PyObject *others;  // For a default stream, a set with an item for each created one.
    PyObject *capture; // NULL or None, unless it is being captured.
};

extern PyTypeObject *stream_type;
bool add_streams(PyObject *module);

/// Rising numbers. Work that takes one after it is queued precedes a record that takes a later one.
unsigned long long next_ticket(void);

static inline bool stream_is_captured(const struct stream *stream)
{
    return stream->capture && stream->capture != Py_None;
}

/// Comes before queueing work, and may wait for room. Gives a fence or None, for `stream_end`.
/// `keepalives` may be NULL.
PyObject *stream_begin(struct stream *stream, PyObject *keepalives, long long load);

/// Places the fence, or abandons it if nothing was queued. An exception that is set stays so.
bool stream_end(struct stream *stream, PyObject *fence, bool is_queued);

/// Waits for all that is queued, and raises its failure.
bool stream_wait(struct stream *stream);

/// The owner's wait for a stream, and for a default one, for all the streams of its device.
bool stream_synchronize(struct stream *stream);
