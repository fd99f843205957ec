// Turns a kernel, its arguments and a grid into the runtime's description of a launch.
#pragma once

#include "arguments.h"

enum { FEW_ARGUMENTS = 16 };

/// A plain record: what a call gives. None leaves one of the last three to the kernel.
struct request {
    PyObject *kernel;
    PyObject *const *values;
    Py_ssize_t count;
    PyObject *grid, *block, *shared_bytes;
};

/// It points into itself.
struct packed {
    anydsl_launch_t launch;
    struct function *function;
    struct argument *arguments;
    PyObject *keepalives; // A list, or NULL.
    long long load;
    struct {
        struct argument arguments[FEW_ARGUMENTS];
        void *data[FEW_ARGUMENTS];
        uint32_t sizes[FEW_ARGUMENTS];
        uint8_t kinds[FEW_ARGUMENTS];
    } few; // More are allocated.
};

bool add_kernels(PyObject *module);

/// Builds the kernel if need be. `packed_release` must follow, also after a failure.
bool pack(struct packed *packed, struct stream *stream, const struct request *request);
void packed_release(struct packed *packed);

/// Calls `visit` for each region that the launch uses, until that fails.
bool packed_visit_uses(const struct packed *packed,
                       bool (*visit)(void *context, struct region *region, bool writes),
                       void *context);

/// The same as a list of pairs.
PyObject *packed_list_uses(const struct packed *packed);
