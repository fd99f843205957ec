// Arrays as a launch sees them, and which streams have used their memory.
#pragma once

#include "stream.h"

struct region {
    PyObject ob_base;
    int device;
    PyObject *keepalives; // A list.
    // The streams that used it and that wrote it last, or NULL, and their tickets.
    struct stream *user, *writer;
    unsigned long long use_ticket, write_ticket;
    PyObject *earlier_uses; // A ticket for each other stream that may still use it.
    // The ids under which a blocking copy reads it to the host. 0 unless all its uses are noted.
    int source_id, target_id;
};

struct buffer {
    PyObject ob_base;
    struct region *region;
    unsigned long long address, base; // The runtime's copies take the second, and an offset.
    PyObject *shape, *dtype;
    long long nbytes;
    bool is_contiguous;
    bool is_readonly;
    bool is_pointer; // Its address is all that a kernel needs.
};

extern PyTypeObject *region_type, *buffer_type;
bool add_memory(PyObject *module);

/// Comes after queueing the work.
bool region_note_use(struct region *region, struct stream *stream, bool writes);
