// An array's buffer, and reading it back.
#pragma once

#include "memory.h"

bool add_arrays(PyObject *module);

/// The buffer of an `Array`, borrowed, or NULL without an exception for any other value.
struct buffer *buffer_of_array(PyObject *value);
