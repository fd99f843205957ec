#include "queue.h"

#include "pack.h"

struct queue {
    PyObject ob_base;
    PyObject *state;
};

static const char *const keyword_texts[] = {"grid", "block", "shared_bytes", "kernel"};
enum { KEYWORD_COUNT = sizeof keyword_texts / sizeof keyword_texts[0] };
static PyObject *keywords[KEYWORD_COUNT];

static int find_keyword(PyObject *name)
{
    // Names in source code are interned.
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (name == keywords[i])
            return i;
    for (int i = 0; i < KEYWORD_COUNT; i++)
        if (PyUnicode_Compare(name, keywords[i]) == 0)
            return i;
    return -1;
}

static bool read_request(PyObject *const *values, Py_ssize_t count, PyObject *names,
                         struct request *request)
{
    *request = (struct request){.grid = Py_None, .block = Py_None, .shared_bytes = Py_None};
    if (count > 0) {
        request->kernel = values[0];
        request->values = values + 1;
        request->count = count - 1;
    }
    PyObject **fields[] = {&request->grid, &request->block, &request->shared_bytes,
                           count == 0 ? &request->kernel : NULL};
    for (Py_ssize_t i = 0, named = names ? PyTuple_Size(names) : 0; i < named; i++) {
        PyObject *name = PyTuple_GetItem(names, i);
        const int keyword = find_keyword(name);
        if (keyword < 0 || !fields[keyword])
            return PyErr_Format(PyExc_TypeError, "launch() got an unexpected keyword %R", name);
        *fields[keyword] = values[count + i];
    }
    return request->kernel || PyErr_Format(PyExc_TypeError, "launch() needs a kernel");
}

static PyObject *list_keepalives(const struct packed *packed)
{
    return packed->keepalives ? Py_NewRef(packed->keepalives) : PyList_New(0);
}

static bool hand_to_capture(struct stream *stream, const struct packed *packed,
                            const struct request *request)
{
    PyObject *values = PyTuple_New(request->count);
    for (Py_ssize_t i = 0; values && i < request->count; i++)
        PyTuple_SetItem(values, i, Py_NewRef(request->values[i]));
    return values && returned(PyObject_CallMethod((PyObject *)stream, "capture", "NN(ONOOO)",
                                                  list_keepalives(packed), packed_list_uses(packed),
                                                  request->kernel, values, request->grid,
                                                  request->block, request->shared_bytes));
}

static bool note_use(void *stream, struct region *region, bool writes)
{
    return region_note_use(region, stream, writes);
}

static bool submit(struct stream *stream, const struct packed *packed,
                   const struct request *request)
{
    PyObject *fence = stream_begin(stream, packed->keepalives, packed->load);
    if (!fence)
        return false;
    const bool is_queued =
        succeeded(WITHOUT_GIL(runtime.enqueue_launch(stream->stream, &packed->launch)));
    if (is_queued && stream_is_captured(stream))
        hand_to_capture(stream, packed, request);
    else if (is_queued)
        packed_visit_uses(packed, note_use, stream);
    const bool has_succeeded = stream_end(stream, fence, is_queued);
    Py_DECREF(fence);
    return has_succeeded;
}

static struct stream *stream_of(PyObject *self)
{
    PyObject *state = ((struct queue *)self)->state;
    if (!state || !PyObject_TypeCheck(state, stream_type))
        return (void *)PyErr_Format(PyExc_TypeError, "a queue must be a Device or a Stream");
    return (struct stream *)state;
}

static PyObject *synchronize(PyObject *self, PyObject *unused)
{
    (void)unused;
    struct stream *stream = stream_of(self);
    return none_if(stream && stream_synchronize(stream));
}

static PyObject *launch(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *names)
{
    struct stream *stream = stream_of(self);
    struct request request;
    if (!stream || !read_request(values, count, names, &request))
        return NULL;
    struct packed packed;
    const bool is_queued = pack(&packed, stream, &request) && submit(stream, &packed, &request);
    packed_release(&packed);
    return none_if(is_queued);
}

static void free_packed(PyObject *capsule)
{
    struct packed *packed = PyCapsule_GetPointer(capsule, NULL);
    packed_release(packed);
    PyMem_Free(packed);
}

/// Takes a stream, and then what `launch` does.
static PyObject *pack_launch(PyObject *module, PyObject *const *values, Py_ssize_t count,
                             PyObject *names)
{
    (void)module;
    if (count == 0 || !PyObject_TypeCheck(values[0], stream_type))
        return PyErr_Format(PyExc_TypeError, "pack() needs a stream");
    struct request request;
    if (!read_request(values + 1, count - 1, names, &request))
        return NULL;
    struct packed *packed = PyMem_Calloc(1, sizeof *packed);
    PyObject *owner = packed ? PyCapsule_New(packed, NULL, free_packed) : PyErr_NoMemory();
    if (!owner) {
        PyMem_Free(packed);
        return NULL;
    }
    PyObject *result = NULL;
    if (pack(packed, (struct stream *)values[0], &request))
        result = Py_BuildValue("ONNNL", owner, PyLong_FromVoidPtr(&packed->launch),
                               list_keepalives(packed), packed_list_uses(packed), packed->load);
    Py_DECREF(owner);
    return result;
}

bool add_queues(PyObject *module)
{
    static PyMemberDef members[] = {{"_state", T_OBJECT, offsetof(struct queue, state), 0, NULL},
                                    {0}};
    static PyMethodDef methods[] = {
        {"launch", (PyCFunction)(void (*)(void))launch, METH_FASTCALL | METH_KEYWORDS,
         "launch($self, kernel, *arguments, grid=None, block=None, shared_bytes=None)\n--\n\n"
         "Queues a kernel. `grid` counts work items, and is a multiple of `block`.\n\n"
         "What is left out is the kernel's own. Without any block, the runtime chooses one."},
        {"synchronize", synchronize, METH_NOARGS,
         "synchronize($self)\n--\n\n"
         "Waits for the queued work, on a device for all its streams, and raises the first "
         "failure."},
        {0},
    };
    static PyMethodDef functions[] = {
        {"pack", (PyCFunction)(void (*)(void))pack_launch, METH_FASTCALL | METH_KEYWORDS, NULL},
        {0},
    };
    for (int i = 0; i < KEYWORD_COUNT; i++) {
        keywords[i] = PyUnicode_InternFromString(keyword_texts[i]);
        if (!keywords[i])
            return false;
    }
    return add_type(module, "anydsl_runtime._native.Queue", sizeof(struct queue), members, methods,
                    NULL) &&
           PyModule_AddFunctions(module, functions) == 0;
}
