#include "array.h"

#include "gate.h"
#include "library.h"

struct array {
    PyObject ob_base;
    struct buffer *buffer;
};

/// The start of NumPy's `PyArrayInterface`, which is part of its array interface protocol.
struct array_interface {
    int two, ndim;
    char kind;
    int item_size, flags;
    void *shape, *strides, *data;
};

static PyTypeObject *array_type;
static PyObject *interface_name, *numpy_empty;

struct buffer *buffer_of_array(PyObject *value)
{
    return PyObject_TypeCheck(value, array_type) ? ((struct array *)value)->buffer : NULL;
}

/// `array.ctypes.data` takes ten times as long, and the buffer protocol is stable from 3.11 only.
static bool find_data(PyObject *array, void **data)
{
    PyObject *capsule = PyObject_GetAttr(array, interface_name);
    const struct array_interface *interface = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    *data = interface ? interface->data : NULL;
    Py_XDECREF(capsule);
    return interface != NULL;
}

static anydsl_status_t copy_out(const struct buffer *buffer, int from_id, int to_id, void *to)
{
    const void *base = (void *)(uintptr_t)buffer->base; // NOLINT(performance-no-int-to-ptr)
    const anydsl_status_t status = runtime.get_buffer_status(base);
    if (status != ANYDSL_OK)
        return status;
    const int64_t offset = (int64_t)(buffer->address - buffer->base);
    return STATUS_OF(runtime.copy(from_id, base, offset, to_id, to, 0, buffer->nbytes));
}

/// A NumPy array with the values of a contiguous buffer, which no work writes.
static PyObject *fetch(const struct buffer *buffer, int from_id, int to_id)
{
    PyObject *result =
        PyObject_CallFunctionObjArgs(numpy_empty, buffer->shape, buffer->dtype, NULL);
    void *data = NULL;
    if (result && !(find_data(result, &data) &&
                    succeeded(WITHOUT_GIL(copy_out(buffer, from_id, to_id, data)))))
        set_reference(&result, NULL);
    return result;
}

/// Whether there is neither work to wait for nor a failure to look into.
static bool is_at_rest(const struct region *region)
{
    const struct stream *user = region->user;
    return region->source_id != 0 && PyDict_Size(region->earlier_uses) == 0 &&
           (!user || (region->use_ticket < user->waited && !user->has_failed)) &&
           (!region->writer || !region->writer->has_failed);
}

/// Several users are left to the Python class, as is a callback, whose own stream is past its use.
static bool wait_for_only_user(const struct region *region)
{
    struct stream *user = region->user;
    if (!user || region->use_ticket < user->waited || PyDict_Size(region->earlier_uses) > 0 ||
        gate_is_in_callback())
        return true;
    Py_INCREF((PyObject *)user);
    const bool has_passed = stream_wait(user);
    Py_DECREF((PyObject *)user);
    return has_passed;
}

static PyObject *to_numpy(PyObject *self, PyObject *unused)
{
    (void)unused;
    const struct buffer *buffer = ((struct array *)self)->buffer;
    if (buffer && !wait_for_only_user(buffer->region))
        return NULL;
    if (buffer && buffer->is_contiguous && is_at_rest(buffer->region))
        return fetch(buffer, buffer->region->source_id, buffer->region->target_id);
    return PyObject_CallMethod(self, "_wait_and_fetch", NULL);
}

static PyObject *fetch_buffer(PyObject *module, PyObject *arguments)
{
    (void)module;
    const struct buffer *buffer = NULL;
    int from_id = 0;
    int to_id = 0;
    if (!PyArg_ParseTuple(arguments, "O!ii", buffer_type, &buffer, &from_id, &to_id))
        return NULL;
    return fetch(buffer, from_id, to_id);
}

static PyObject *address_of(PyObject *module, PyObject *array)
{
    (void)module;
    void *data = NULL;
    return find_data(array, &data) ? PyLong_FromVoidPtr(data) : NULL;
}

static int init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *buffer = NULL;
    if (!PyArg_ParseTuple(arguments, "O!", buffer_type, &buffer))
        return -1;
    set_reference(&((struct array *)self)->buffer, buffer);
    return 0;
}

bool add_arrays(PyObject *module)
{
    static PyMemberDef members[] = {
        {"_buffer", T_OBJECT, offsetof(struct array, buffer), READONLY, NULL},
        {0},
    };
    static PyMethodDef methods[] = {
        {"to_numpy", to_numpy, METH_NOARGS,
         "to_numpy($self)\n--\n\nA C-contiguous copy on the host."},
        {0},
    };
    static PyMethodDef functions[] = {
        {"fetch", fetch_buffer, METH_VARARGS, NULL},
        {"address_of", address_of, METH_O, NULL},
        {0},
    };
    PyObject *numpy = PyImport_ImportModule("numpy");
    numpy_empty = numpy ? PyObject_GetAttrString(numpy, "empty") : NULL;
    Py_XDECREF(numpy);
    return numpy_empty && (interface_name = PyUnicode_InternFromString("__array_struct__")) &&
           (array_type = add_type(module, "anydsl_runtime._native.Array", sizeof(struct array),
                                  members, methods, init)) &&
           PyModule_AddFunctions(module, functions) == 0;
}
