#include "library.h"

#include <dlfcn.h>

struct runtime runtime;
static PyObject *error_classes;

PyObject *error_class(anydsl_status_t status)
{
    return PyTuple_GetItem(error_classes, status);
}

bool succeeded(anydsl_status_t status)
{
    if (status != ANYDSL_OK)
        PyErr_Format(error_class(status), "%s", runtime.last_error());
    return status == ANYDSL_OK;
}

static PyObject *bind_library(PyObject *module, PyObject *arguments)
{
    (void)module;
    void *handle = NULL;
    PyObject *classes = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!", to_pointer, &handle, &PyTuple_Type, &classes))
        return NULL;
    error_classes = Py_NewRef(classes);
#define LOOK_UP(name)                                                                              \
    runtime.name = (__typeof__(runtime.name))dlsym(handle, "anydsl_" #name);                       \
    if (!runtime.name)                                                                             \
        return PyErr_Format(PyExc_ImportError, "libruntime.so lacks anydsl_%s", #name);
    RUNTIME_CALLS(LOOK_UP)
#undef LOOK_UP
    return none_if(true);
}

static PyObject *copy(PyObject *module, PyObject *arguments)
{
    (void)module;
    int from_id = 0;
    int to_id = 0;
    void *from = NULL;
    void *to = NULL;
    long long from_offset = 0;
    long long to_offset = 0;
    long long size = 0;
    if (!PyArg_ParseTuple(arguments, "iO&LiO&LL", &from_id, to_pointer, &from, &from_offset, &to_id,
                          to_pointer, &to, &to_offset, &size))
        return NULL;
    return none_if(succeeded(WITHOUT_GIL(
        STATUS_OF(runtime.copy(from_id, from, from_offset, to_id, to, to_offset, size)))));
}

static PyObject *check_buffer(PyObject *module, PyObject *address)
{
    (void)module;
    void *pointer = NULL;
    return none_if(to_pointer(address, &pointer) &&
                   succeeded(WITHOUT_GIL(runtime.get_buffer_status(pointer))));
}

PyMethodDef library_functions[] = {
    {"bind", bind_library, METH_VARARGS, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {"check_buffer", check_buffer, METH_O, NULL},
    {0},
};
