#include "stream.h"

#include "library.h"

#include <math.h>

// Fences tell how far a stream is behind, so one follows at least this much work.
enum { LOAD_PER_FENCE = 2500 };
// Python handles signals between two slices of a wait.
#define SLICE_S 0.05
#define NS_PER_S 1e9

PyTypeObject *stream_type;

unsigned long long next_ticket(void)
{
    static unsigned long long latest;
    return ++latest;
}

static bool note_submitter(struct stream *stream)
{
    const unsigned long thread = PyThread_get_thread_ident();
    if (stream->submitter == thread)
        return true;
    PyObject *number = PyLong_FromUnsignedLong(thread);
    const bool is_added = number && PySet_Add(stream->submitters, number) == 0;
    Py_XDECREF(number);
    stream->submitter = is_added ? thread : 0;
    return is_added;
}

PyObject *stream_begin(struct stream *stream, PyObject *keepalives, long long load)
{
    if (stream->is_closed)
        return PyErr_Format(error_class(ANYDSL_INVALID_HANDLE), "stream %d is closed",
                            stream->stream);
    if (!note_submitter(stream))
        return NULL;
    if (stream_is_captured(stream))
        return none_if(true);
    PyObject *fence = NULL;
    if (keepalives && PyList_Size(keepalives) > 0)
        fence = PyObject_CallMethod((PyObject *)stream, "open_fence", "(O)", keepalives);
    else if (stream->load + load >= LOAD_PER_FENCE)
        fence = PyObject_CallMethod((PyObject *)stream, "open_fence", "([])");
    else
        fence = none_if(true);
    stream->load += fence ? load : 0;
    return fence;
}

/// Calls a method while an exception may be set, which stays the one that is raised.
static bool call_anyway(struct stream *stream, const char *method, PyObject *argument)
{
    PyObject *kind = NULL;
    PyObject *value = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&kind, &value, &traceback);
    const bool has_returned =
        returned(PyObject_CallMethod((PyObject *)stream, method, "(O)", argument));
    if (kind)
        PyErr_Restore(kind, value, traceback);
    return has_returned && !kind;
}

bool stream_end(struct stream *stream, PyObject *fence, bool is_queued)
{
    stream->latest = next_ticket();
    if (fence == Py_None)
        return !PyErr_Occurred();
    if (call_anyway(stream, is_queued ? "place" : "abandon", fence))
        return true;
    // Ctrl-C may have cut that short, and the memory would then be kept for good.
    if (is_queued && !PyErr_ExceptionMatches(error_class(ANYDSL_OK)))
        call_anyway(stream, "place", fence);
    return false;
}

/// False if a signal's handler has raised.
static bool wait_in_slices(anydsl_event_t event, double seconds, anydsl_status_t *status)
{
    for (;;) {
        const double slice = seconds < SLICE_S ? seconds : SLICE_S;
        *status = WITHOUT_GIL(runtime.wait_event(event, (uint64_t)(slice * NS_PER_S)));
        seconds -= slice;
        if (*status != ANYDSL_TIMEOUT || seconds <= 0)
            return true;
        if (PyErr_CheckSignals() < 0)
            return false;
    }
}

/// Ends a wait for the work before `ticket`.
static bool end_wait(struct stream *stream, unsigned long long ticket, anydsl_status_t status)
{
    // These are about the wait, and the work may go on.
    if (status == ANYDSL_TIMEOUT || status == ANYDSL_INVALID_HANDLE ||
        status == ANYDSL_INVALID_ARGUMENT)
        return succeeded(status);
    if (stream->waited < ticket)
        stream->waited = ticket;
    stream->has_failed |= status != ANYDSL_OK;
    if (!stream->has_failed && PyObject_Size(stream->fences) == 0)
        return true;
    PyObject *number = PyLong_FromUnsignedLongLong(ticket);
    const bool has_passed =
        number && call_anyway(stream, succeeded(status) ? "note_wait" : "note_failure", number);
    Py_XDECREF(number);
    return has_passed;
}

/// The later slices of a wait. Its event keeps other threads' later work from prolonging it.
static bool wait_at_length(const struct stream *stream, anydsl_status_t *status)
{
    if (PyErr_CheckSignals() < 0)
        return false;
    anydsl_event_t event = 0;
    *status = WITHOUT_GIL(STATUS_OF(event = runtime.create_event(stream->device)));
    if (!event)
        return succeeded(*status);
    *status = WITHOUT_GIL(STATUS_OF(runtime.record_event(stream->stream, event)));
    const bool is_over = *status == ANYDSL_OK
                             ? wait_in_slices(event, INFINITY, status)
                             : *status == ANYDSL_INVALID_HANDLE || succeeded(*status);
    (void)WITHOUT_GIL(STATUS_OF(runtime.destroy_event(stream->device, event)));
    return is_over;
}

bool stream_wait(struct stream *stream)
{
    const unsigned long long ticket = next_ticket();
    const long long load = stream->load;
    anydsl_status_t status = ANYDSL_INVALID_HANDLE;
    if (!stream->is_closed)
        status = WITHOUT_GIL(runtime.wait_stream(stream->stream, (uint64_t)(SLICE_S * NS_PER_S)));
    if (status == ANYDSL_TIMEOUT && !wait_at_length(stream, &status))
        return false;
    // Another thread may have closed the stream meanwhile.
    if (status == ANYDSL_INVALID_HANDLE && stream->is_closed)
        return returned(PyObject_CallMethod((PyObject *)stream, "wait_until_over", NULL));
    if (status == ANYDSL_OK && stream->load >= load)
        stream->load -= load;
    return end_wait(stream, ticket, status);
}

static bool synchronize_alone(struct stream *stream)
{
    const bool has_passed = stream_wait(stream);
    if (!stream->has_failed)
        return has_passed;
    return call_anyway(stream, "end_synchronize", has_passed ? Py_True : Py_False);
}

/// For the device's streams of other code, and the failures of those that are gone. The first
/// failure stays the one that is raised.
static bool wait_for_the_rest(struct stream *stream)
{
    const anydsl_status_t status = WITHOUT_GIL(STATUS_OF(runtime.synchronize(stream->device)));
    return !PyErr_Occurred() && succeeded(status) &&
           (!stream->has_failed ||
            returned(PyObject_CallMethod((PyObject *)stream, "raise_from_callbacks", NULL)));
}

/// Whether no created stream of the device has work or a failure that the package knows of.
static bool are_others_at_rest(const struct stream *stream)
{
    if (PySet_Size(stream->others) == 0)
        return true;
    PyObject *references = PySequence_Tuple(stream->others);
    bool are_at_rest = references != NULL;
    for (Py_ssize_t i = 0; are_at_rest && i < PyTuple_Size(references); i++) {
        PyObject *referent = PyObject_CallNoArgs(PyTuple_GetItem(references, i));
        const struct stream *other = (struct stream *)referent;
        are_at_rest = referent && (referent == Py_None ||
                                   (!other->has_failed && PyObject_Size(other->fences) == 0 &&
                                    (other->is_closed || other->latest <= other->waited)));
        Py_XDECREF(referent);
    }
    Py_XDECREF(references);
    PyErr_Clear();
    return are_at_rest;
}

bool stream_synchronize(struct stream *stream)
{
    if (stream->stream != stream->device)
        return synchronize_alone(stream);
    const bool has_passed =
        are_others_at_rest(stream)
            ? synchronize_alone(stream)
            : returned(PyObject_CallMethod((PyObject *)stream, "synchronize_with_others", NULL));
    return (has_passed || PyErr_ExceptionMatches(error_class(ANYDSL_OK))) &&
           wait_for_the_rest(stream);
}

static PyObject *wait_method(PyObject *self, PyObject *unused)
{
    (void)unused;
    return none_if(stream_wait((struct stream *)self));
}

static PyObject *synchronize(PyObject *self, PyObject *unused)
{
    (void)unused;
    return none_if(synchronize_alone((struct stream *)self));
}

static PyObject *synchronize_device(PyObject *self, PyObject *unused)
{
    (void)unused;
    return none_if(stream_synchronize((struct stream *)self));
}

static PyObject *wait_for_record(PyObject *self, PyObject *arguments)
{
    unsigned long long event = 0;
    unsigned long long ticket = 0;
    double seconds = INFINITY;
    anydsl_status_t status = ANYDSL_OK;
    return none_if(PyArg_ParseTuple(arguments, "KK|d", &event, &ticket, &seconds) &&
                   wait_in_slices(event, seconds, &status) &&
                   end_wait((struct stream *)self, ticket, status));
}

static PyObject *wait_for_event(PyObject *module, PyObject *arguments)
{
    (void)module;
    unsigned long long event = 0;
    double seconds = 0;
    anydsl_status_t status = ANYDSL_OK;
    return none_if(PyArg_ParseTuple(arguments, "Kd", &event, &seconds) &&
                   wait_in_slices(event, seconds, &status) && succeeded(status));
}

static PyObject *begin(PyObject *self, PyObject *arguments)
{
    PyObject *keepalives = NULL;
    long long load = 0;
    if (!PyArg_ParseTuple(arguments, "O!L", &PyList_Type, &keepalives, &load))
        return NULL;
    return stream_begin((struct stream *)self, keepalives, load);
}

static PyObject *end(PyObject *self, PyObject *arguments)
{
    PyObject *fence = NULL;
    int is_queued = 0;
    return none_if(PyArg_ParseTuple(arguments, "Op", &fence, &is_queued) &&
                   stream_end((struct stream *)self, fence, is_queued));
}

static PyObject *take_ticket(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyLong_FromUnsignedLongLong(next_ticket());
}

static int init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct stream *stream = (struct stream *)self;
    PyObject *fences = NULL;
    if (!PyArg_ParseTuple(arguments, "iiO", &stream->device, &stream->stream, &fences) ||
        !(stream->submitters = PySet_New(NULL)) || !(stream->others = PySet_New(NULL)))
        return -1;
    set_reference(&stream->fences, fences);
    return 0;
}

bool add_streams(PyObject *module)
{
    static PyMemberDef members[] = {
        MEMBER(stream, device, T_INT, READONLY),
        MEMBER(stream, stream, T_INT, READONLY),
        MEMBER(stream, is_closed, T_BOOL, 0),
        MEMBER(stream, has_failed, T_BOOL, 0),
        MEMBER(stream, waited, T_ULONGLONG, READONLY),
        MEMBER(stream, load, T_LONGLONG, 0),
        MEMBER(stream, submitters, T_OBJECT, READONLY),
        MEMBER(stream, fences, T_OBJECT, READONLY),
        MEMBER(stream, others, T_OBJECT, READONLY),
        MEMBER(stream, capture, T_OBJECT, 0),
        {0},
    };
    static PyMethodDef methods[] = {
        {"begin", begin, METH_VARARGS, NULL},
        {"end", end, METH_VARARGS, NULL},
        {"wait", wait_method, METH_NOARGS, NULL},
        {"synchronize", synchronize, METH_NOARGS, NULL},
        {"synchronize_device", synchronize_device, METH_NOARGS, NULL},
        {"wait_for_record", wait_for_record, METH_VARARGS, NULL},
        {0},
    };
    static PyMethodDef functions[] = {
        {"next_ticket", take_ticket, METH_NOARGS, NULL},
        {"wait_for_event", wait_for_event, METH_VARARGS, NULL},
        {0},
    };
    stream_type = add_type(module, "anydsl_runtime._native.Stream", sizeof(struct stream), members,
                           methods, init);
    return stream_type && PyModule_AddFunctions(module, functions) == 0;
}
