// Arrays as a launch sees them, and which streams have used their memory.
#pragma once

#include "stream.h"

struct region {
    PyObject ob_base;
    int device;
    PyObject *keepalives; // A list.
    PyObject *last_uses;  // A ticket for each stream.
    struct stream *writer;
    unsigned long long write_ticket;
};

struct buffer {
    PyObject ob_base;
    struct region *region;
    unsigned long long address;
    PyObject *dtype;
    bool is_readonly;
    bool is_pointer; // Its address is all that a kernel needs.
};

extern PyTypeObject *region_type, *buffer_type;
bool add_memory(PyObject *module);

/// The buffer of an `Array`, borrowed, or NULL without an exception for any other value.
struct buffer *buffer_of_array(PyObject *value);

/// Comes after queueing the work.
bool region_note_use(struct region *region, struct stream *stream, bool writes);
