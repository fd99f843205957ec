#include "arguments.h"

struct parameter {
    PyObject ob_base;
    PyObject *what; // Bytes, for messages.
    bool is_const;
    PyObject *taken_class; // Of the numbers that become a `taken_type`.
    anydsl_type_t taken_type;
    PyObject *taken_dtype; // Of arrays.
};

static PyTypeObject *parameter_type;

static bool keep(PyObject **keepalives, PyObject *more)
{
    if (!*keepalives)
        *keepalives = PyList_New(0);
    return *keepalives && more &&
           PyList_SetSlice(*keepalives, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, more) == 0;
}

static bool store_number(struct argument *argument, const struct parameter *parameter,
                         PyObject *value, anydsl_type_t type, struct place place)
{
    *place.kind = ANYDSL_ARG_VALUE;
    *place.size = number_convert(PyBytes_AsString(parameter->what), value, type, &argument->number);
    return *place.size != 0;
}

static bool store_bytes(struct argument *argument, PyObject *converted, struct place place,
                        PyObject **keepalives)
{
    PyObject *bytes = NULL;
    PyObject *more = NULL;
    if (!PyArg_ParseTuple(converted, "bSO", place.kind, &bytes, &more))
        return false;
    set_reference(&argument->bytes, bytes);
    const Py_ssize_t size = PyBytes_Size(bytes);
    *place.data = PyBytes_AsString(bytes);
    *place.size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    return keep(keepalives, more);
}

static bool takes(struct parameter *parameter, const struct buffer *buffer, int device)
{
    if (buffer->dtype == parameter->taken_dtype && buffer->is_pointer &&
        buffer->region->device == device && (parameter->is_const || !buffer->is_readonly))
        return true;
    PyObject *by_dtype =
        PyObject_CallMethod((PyObject *)parameter, "check_array", "Oi", buffer, device);
    if (by_dtype == Py_True)
        set_reference(&parameter->taken_dtype, buffer->dtype);
    return returned(by_dtype);
}

static bool store_buffer(struct argument *argument, struct parameter *parameter,
                         const struct buffer *buffer, int device, struct place place,
                         PyObject **keepalives)
{
    struct region *region = buffer->region;
    if (!takes(parameter, buffer, device))
        return false;
    if (region->writer && region->writer->has_failed &&
        !returned(PyObject_CallMethod((PyObject *)region, "check_input", "i", parameter->is_const)))
        return false;
    set_reference(&argument->region, region);
    argument->writes = !parameter->is_const;
    const uintptr_t pointer = buffer->address;
    memcpy(&argument->number, &pointer, sizeof pointer);
    *place.size = sizeof pointer;
    *place.kind = argument->writes ? ANYDSL_ARG_POINTER : ANYDSL_ARG_CONST_POINTER;
    if (PyList_Size(region->keepalives) == 0)
        return true;
    PyObject *more = PyObject_CallMethod((PyObject *)buffer, "keepalives", "i", argument->writes);
    const bool is_kept = more && keep(keepalives, more);
    Py_XDECREF(more);
    return is_kept;
}

bool argument_convert(struct argument *argument, PyObject *object, PyObject *value,
                      struct stream *stream, struct place place, PyObject **keepalives)
{
    if (!PyObject_TypeCheck(object, parameter_type))
        return PyErr_BadArgument();
    struct parameter *parameter = (struct parameter *)object;
    *place.data = &argument->number;
    if ((PyObject *)Py_TYPE(value) == parameter->taken_class)
        return store_number(argument, parameter, value, parameter->taken_type, place);
    const struct buffer *buffer = buffer_of_array(value);
    if (buffer)
        return store_buffer(argument, parameter, buffer, stream->device, place, keepalives);

    PyObject *converted = PyObject_CallMethod(object, "convert", "OO", value, stream);
    if (!converted)
        return false;
    bool is_stored = false;
    if (PyLong_Check(converted)) {
        parameter->taken_type = (anydsl_type_t)PyLong_AsLong(converted);
        set_reference(&parameter->taken_class, Py_TYPE(value));
        is_stored = store_number(argument, parameter, value, parameter->taken_type, place);
    } else if (PyObject_TypeCheck(converted, buffer_type)) {
        is_stored = store_buffer(argument, parameter, (struct buffer *)converted, stream->device,
                                 place, keepalives);
    } else {
        is_stored = store_bytes(argument, converted, place, keepalives);
    }
    Py_DECREF(converted);
    return is_stored;
}

void argument_release(struct argument *argument)
{
    set_reference(&argument->bytes, NULL);
    set_reference(&argument->region, NULL);
}

static int init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct parameter *parameter = (struct parameter *)self;
    PyObject *what = NULL;
    int is_const = 0;
    if (!PyArg_ParseTuple(arguments, "Sp", &what, &is_const))
        return -1;
    set_reference(&parameter->what, what);
    parameter->is_const = is_const;
    return 0;
}

bool add_parameters(PyObject *module)
{
    static PyMemberDef members[] = {
        MEMBER(parameter, what, T_OBJECT, READONLY),
        MEMBER(parameter, is_const, T_BOOL, READONLY),
        MEMBER(parameter, taken_class, T_OBJECT, READONLY),
        MEMBER(parameter, taken_dtype, T_OBJECT, READONLY),
        {0},
    };
    parameter_type = add_type(module, "anydsl_runtime._native.Parameter", sizeof(struct parameter),
                              members, NULL, init);
    return parameter_type != NULL;
}
