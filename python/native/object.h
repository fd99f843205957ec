// What the module's types share. Each holds the few fields that a launch or a wait reads, and is
// the base of a Python class, which has the rules and the rare cases. _native.pyi describes them.
//
// A function that returns false or NULL has set an exception.
#pragma once

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000 // NOLINT(readability-identifier-naming)
#include <Python.h>
#include <stdbool.h>
#include <stddef.h>
#include <structmember.h>

#define MEMBER(type, field, kind, flags)                                                           \
    {                                                                                              \
#field, kind, offsetof(struct type, field), flags, NULL                                    \
    }

/// Adds a type, whose references are its members of kind `T_OBJECT`. `init` and `methods` may be
/// NULL.
PyTypeObject *add_type(PyObject *module, const char *name, size_t size, PyMemberDef *members,
                       PyMethodDef *methods, initproc init);

/// Gives a field a new reference to `value`, which may be NULL.
static inline void set_reference(void *field, void *value)
{
    PyObject *old = *(PyObject **)field;
    *(PyObject **)field = Py_XNewRef((PyObject *)value);
    Py_XDECREF(old);
}

/// Drops the result of a call, and says whether there was one.
static inline bool returned(PyObject *result)
{
    Py_XDECREF(result);
    return result != NULL;
}

static inline PyObject *none_if(bool has_succeeded)
{
    // Py_RETURN_NONE of newer headers takes no reference, which older interpreters need.
    return has_succeeded ? Py_NewRef(Py_None) : NULL;
}

/// A converter for "O&".
static inline int to_pointer(PyObject *number, void *pointer)
{
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}
