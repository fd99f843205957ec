#include "memory.h"

PyTypeObject *region_type, *buffer_type;

/// The latest use so far joins the earlier ones.
static bool change_user(struct region *region, struct stream *stream, unsigned long long ticket)
{
    PyObject *earlier = (PyObject *)region->user;
    PyObject *number = PyLong_FromUnsignedLongLong(region->use_ticket);
    if (!number || (earlier && PyDict_SetItem(region->earlier_uses, earlier, number) < 0)) {
        Py_XDECREF(number);
        return false;
    }
    Py_DECREF(number);
    region->use_ticket = ticket;
    set_reference(&region->user, stream);
    return !earlier || returned(PyObject_CallMethod((PyObject *)region, "forget_past_uses", NULL));
}

bool region_note_use(struct region *region, struct stream *stream, bool writes)
{
    const unsigned long long ticket = next_ticket();
    if (writes) {
        region->write_ticket = ticket;
        set_reference(&region->writer, stream);
    }
    if (region->user != stream)
        return change_user(region, stream, ticket);
    region->use_ticket = ticket;
    return true;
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
    set_reference(&region->earlier_uses, uses);
    return 0;
}

static int init_buffer(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct buffer *buffer = (struct buffer *)self;
    PyObject *region = NULL;
    PyObject *shape = NULL;
    PyObject *dtype = NULL;
    int is_readonly = 0;
    int is_contiguous = 0;
    int is_pointer = 0;
    if (!PyArg_ParseTuple(arguments, "O!KKOOLppp", region_type, &region, &buffer->address,
                          &buffer->base, &shape, &dtype, &buffer->nbytes, &is_readonly,
                          &is_contiguous, &is_pointer))
        return -1;
    set_reference(&buffer->region, region);
    set_reference(&buffer->shape, shape);
    set_reference(&buffer->dtype, dtype);
    buffer->is_readonly = is_readonly;
    buffer->is_contiguous = is_contiguous;
    buffer->is_pointer = is_pointer;
    return 0;
}

bool add_memory(PyObject *module)
{
    static PyMemberDef region_members[] = {
        MEMBER(region, device, T_INT, READONLY),
        MEMBER(region, keepalives, T_OBJECT, READONLY),
        MEMBER(region, user, T_OBJECT, READONLY),
        MEMBER(region, use_ticket, T_ULONGLONG, READONLY),
        MEMBER(region, earlier_uses, T_OBJECT, READONLY),
        MEMBER(region, source_id, T_INT, 0),
        MEMBER(region, target_id, T_INT, 0),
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
        MEMBER(buffer, base, T_ULONGLONG, READONLY),
        MEMBER(buffer, shape, T_OBJECT, READONLY),
        MEMBER(buffer, nbytes, T_LONGLONG, READONLY),
        MEMBER(buffer, is_contiguous, T_BOOL, READONLY),
        MEMBER(buffer, dtype, T_OBJECT, READONLY),
        MEMBER(buffer, is_readonly, T_BOOL, READONLY),
        {0},
    };
    return (region_type = add_type(module, "anydsl_runtime._native.Region", sizeof(struct region),
                                   region_members, region_methods, init_region)) &&
           (buffer_type = add_type(module, "anydsl_runtime._native.Buffer", sizeof(struct buffer),
                                   buffer_members, NULL, init_buffer));
}
