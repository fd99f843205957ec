#include "memory.h"

struct array {
    PyObject ob_base;
    PyObject *buffer;
};

/// The start of NumPy's `PyArrayInterface`, which is part of its array interface protocol.
struct array_interface {
    int two, ndim;
    char kind;
    int item_size, flags;
    void *shape, *strides, *data;
};

PyTypeObject *region_type, *buffer_type;
static PyTypeObject *array_type;
static PyObject *interface_name;

struct buffer *buffer_of_array(PyObject *value)
{
    return PyObject_TypeCheck(value, array_type) ? (struct buffer *)((struct array *)value)->buffer
                                                 : NULL;
}

bool region_note_use(struct region *region, struct stream *stream, bool writes)
{
    const unsigned long long ticket = next_ticket();
    PyObject *number = PyLong_FromUnsignedLongLong(ticket);
    const Py_ssize_t users = PyDict_Size(region->last_uses);
    const bool is_set =
        number && PyDict_SetItem(region->last_uses, (PyObject *)stream, number) == 0;
    Py_XDECREF(number);
    if (writes) {
        region->write_ticket = ticket;
        set_reference(&region->writer, stream);
    }
    if (is_set && users > 0 && PyDict_Size(region->last_uses) > users)
        return returned(PyObject_CallMethod((PyObject *)region, "forget_past_uses", NULL));
    return is_set;
}

static PyObject *note_use(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"state", "writes", NULL};
    struct stream *stream = NULL;
    int writes = 0;
    return none_if(PyArg_ParseTupleAndKeywords(arguments, keywords, "O!p", names, stream_type,
                                               &stream, &writes) &&
                   region_note_use((struct region *)self, stream, writes));
}

static int init_region(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct region *region = (struct region *)self;
    PyObject *keepalives = NULL;
    PyObject *uses = NULL;
    if (!PyArg_ParseTuple(arguments, "iO!O!", &region->device, &PyList_Type, &keepalives,
                          &PyDict_Type, &uses))
        return -1;
    set_reference(&region->keepalives, keepalives);
    set_reference(&region->last_uses, uses);
    return 0;
}

static int init_buffer(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct buffer *buffer = (struct buffer *)self;
    PyObject *region = NULL;
    PyObject *dtype = NULL;
    int is_readonly = 0;
    int is_pointer = 0;
    if (!PyArg_ParseTuple(arguments, "O!KOpp", region_type, &region, &buffer->address, &dtype,
                          &is_readonly, &is_pointer))
        return -1;
    set_reference(&buffer->region, region);
    set_reference(&buffer->dtype, dtype);
    buffer->is_readonly = is_readonly;
    buffer->is_pointer = is_pointer;
    return 0;
}

static int init_array(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *buffer = NULL;
    if (!PyArg_ParseTuple(arguments, "O!", buffer_type, &buffer))
        return -1;
    set_reference(&((struct array *)self)->buffer, buffer);
    return 0;
}

/// `array.ctypes.data` takes ten times as long, and the buffer protocol is stable from 3.11 only.
static PyObject *address_of(PyObject *module, PyObject *array)
{
    (void)module;
    PyObject *capsule = PyObject_GetAttr(array, interface_name);
    const struct array_interface *interface = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    PyObject *address = interface ? PyLong_FromVoidPtr(interface->data) : NULL;
    Py_XDECREF(capsule);
    return address;
}

bool add_memory(PyObject *module)
{
    static PyMemberDef region_members[] = {
        MEMBER(region, device, T_INT, READONLY),
        MEMBER(region, keepalives, T_OBJECT, READONLY),
        MEMBER(region, last_uses, T_OBJECT, READONLY),
        MEMBER(region, writer, T_OBJECT, READONLY),
        MEMBER(region, write_ticket, T_ULONGLONG, READONLY),
        {0},
    };
    static PyMethodDef region_methods[] = {
        {"note_use", (PyCFunction)(void (*)(void))note_use, METH_VARARGS | METH_KEYWORDS, NULL},
        {0},
    };
    static PyMemberDef buffer_members[] = {
        MEMBER(buffer, region, T_OBJECT, READONLY),
        MEMBER(buffer, address, T_ULONGLONG, READONLY),
        MEMBER(buffer, dtype, T_OBJECT, READONLY),
        MEMBER(buffer, is_readonly, T_BOOL, READONLY),
        {0},
    };
    static PyMemberDef array_members[] = {
        {"_buffer", T_OBJECT, offsetof(struct array, buffer), READONLY, NULL},
        {0},
    };
    static PyMethodDef functions[] = {{"address_of", address_of, METH_O, NULL}, {0}};
    return (interface_name = PyUnicode_InternFromString("__array_struct__")) &&
           (region_type = add_type(module, "anydsl_runtime._native.Region", sizeof(struct region),
                                   region_members, region_methods, init_region)) &&
           (buffer_type = add_type(module, "anydsl_runtime._native.Buffer", sizeof(struct buffer),
                                   buffer_members, NULL, init_buffer)) &&
           (array_type = add_type(module, "anydsl_runtime._native.Array", sizeof(struct array),
                                  array_members, NULL, init_array)) &&
           PyModule_AddFunctions(module, functions) == 0;
}
