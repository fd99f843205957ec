#include "number.h"

#include <math.h>

static const struct integer {
    uint32_t size;
    long long least;
    unsigned long long most;
} integers[] = {
    [ANYDSL_TYPE_BOOL] = {1, 0, 1},
    [ANYDSL_TYPE_INT8] = {1, INT8_MIN, INT8_MAX},
    [ANYDSL_TYPE_INT16] = {2, INT16_MIN, INT16_MAX},
    [ANYDSL_TYPE_INT32] = {4, INT32_MIN, INT32_MAX},
    [ANYDSL_TYPE_INT64] = {8, INT64_MIN, INT64_MAX},
    [ANYDSL_TYPE_UINT8] = {1, 0, UINT8_MAX},
    [ANYDSL_TYPE_UINT16] = {2, 0, UINT16_MAX},
    [ANYDSL_TYPE_UINT32] = {4, 0, UINT32_MAX},
    [ANYDSL_TYPE_UINT64] = {8, 0, UINT64_MAX},
};

static bool fits(PyObject *index, const struct integer *type, uint64_t *bits)
{
    int overflow = 0;
    const long long small = PyLong_AsLongLongAndOverflow(index, &overflow);
    *bits = overflow ? PyLong_AsUnsignedLongLong(index) : (uint64_t)small;
    if (overflow && PyErr_Occurred()) {
        PyErr_Clear();
        return false;
    }
    return !overflow && small < 0 ? small >= type->least : *bits <= type->most;
}

static uint32_t convert_integer(const char *what, PyObject *value, const struct integer *type,
                                union number *number)
{
    PyObject *index = PyNumber_Index(value);
    if (!index) {
        if (PyErr_ExceptionMatches(PyExc_TypeError)) {
            PyErr_Clear();
            PyErr_Format(PyExc_TypeError, "%s must be an integer, not %R", what, value);
        }
        return 0;
    }
    uint64_t bits = 0;
    const bool is_in_range = fits(index, type, &bits);
    if (!is_in_range)
        PyErr_Format(error_class(ANYDSL_INVALID_ARGUMENT),
                     "%s is %S, but must be from %lld to %llu", what, index, type->least,
                     type->most);
    Py_DECREF(index);
    if (type->size == sizeof number->u8)
        number->u8 = (uint8_t)bits;
    else if (type->size == sizeof number->u16)
        number->u16 = (uint16_t)bits;
    else if (type->size == sizeof number->u32)
        number->u32 = (uint32_t)bits;
    else
        number->u64 = bits;
    return is_in_range ? type->size : 0;
}

static bool equals(PyObject *value, double real)
{
    PyObject *other = PyFloat_FromDouble(real);
    const bool is_equal = other && PyObject_RichCompareBool(value, other, Py_EQ) == 1;
    Py_XDECREF(other);
    return is_equal;
}

static uint32_t convert_float(const char *what, PyObject *value, bool is_double,
                              union number *number)
{
    double real = PyFloat_AsDouble(value);
    if (real == -1 && PyErr_Occurred()) {
        if (!PyErr_ExceptionMatches(PyExc_OverflowError))
            return 0;
        PyErr_Clear();
        real = INFINITY;
    }
    if (is_double)
        number->f64 = real;
    else
        number->f32 = (float)real;
    if (!isinf(is_double ? real : number->f32) || (isinf(real) && equals(value, real)))
        return is_double ? sizeof number->f64 : sizeof number->f32;
    PyErr_Format(error_class(ANYDSL_INVALID_ARGUMENT), "%s is too large for %s", what,
                 is_double ? "float64" : "float32");
    return 0;
}

uint32_t number_convert(const char *what, PyObject *value, anydsl_type_t type, union number *number)
{
    if (type == ANYDSL_TYPE_FLOAT32 || type == ANYDSL_TYPE_FLOAT64)
        return convert_float(what, value, type == ANYDSL_TYPE_FLOAT64, number);
    if (type >= ANYDSL_TYPE_BOOL && type <= ANYDSL_TYPE_UINT64)
        return convert_integer(what, value, &integers[type], number);
    PyErr_Format(PyExc_SystemError, "type %d is no number of C's", (int)type);
    return 0;
}

static PyObject *pack_number(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *what = NULL;
    PyObject *value = NULL;
    int type = 0;
    union number number;
    if (!PyArg_ParseTuple(arguments, "sOi", &what, &value, &type))
        return NULL;
    const uint32_t size = number_convert(what, value, (anydsl_type_t)type, &number);
    return size ? PyBytes_FromStringAndSize((const char *)&number, size) : NULL;
}

PyMethodDef number_functions[] = {{"pack_number", pack_number, METH_VARARGS, NULL}, {0}};
