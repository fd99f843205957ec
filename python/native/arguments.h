// Turns Python's values into a kernel's arguments.
//
// A parameter's Python class says what it takes. This remembers the class of number and the dtype
// that it took last, so that it is not asked again for the like.
#pragma once

#include "array.h"
#include "number.h"

/// One argument. It starts zeroed.
struct argument {
    union number number; // Or a pointer.
    PyObject *bytes;     // In place of that.
    struct region *region;
    bool writes;
};

bool add_parameters(PyObject *module);

/// A plain record: where an argument goes in `anydsl_args_t`.
struct place {
    void **data;
    uint32_t *size;
    uint8_t *kind;
};

/// Adds what the work must keep alive to `*keepalives`, a list or NULL.
bool argument_convert(struct argument *argument, PyObject *parameter, PyObject *value,
                      struct stream *stream, struct place place, PyObject **keepalives);

/// Also after a failure.
void argument_release(struct argument *argument);
