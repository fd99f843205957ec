// The calls of libruntime.so that this module makes, and their failures as exceptions.
#pragma once

#include "object.h"

#include <anydsl_runtime.h>

#define RUNTIME_CALLS(X)                                                                           \
    X(last_error)                                                                                  \
    X(catch_errors)                                                                                \
    X(copy)                                                                                        \
    X(get_buffer_status)                                                                           \
    X(enqueue_launch)                                                                              \
    X(create_event)                                                                                \
    X(destroy_event)                                                                               \
    X(record_event)                                                                                \
    X(wait_stream)                                                                                 \
    X(wait_event)                                                                                  \
    X(synchronize)

/// They are looked up in the package's own library. Linking would give whichever library of that
/// name the process has loaded first.
extern struct runtime {
#define DECLARE(name) __typeof__(anydsl_##name) *name; // NOLINT(bugprone-macro-parentheses)
    RUNTIME_CALLS(DECLARE)
#undef DECLARE
} runtime;

/// The status of a call that would report to the program's error handler.
#define STATUS_OF(call)                                                                            \
    __extension__({                                                                                \
        anydsl_status_t caught = ANYDSL_OK;                                                        \
        anydsl_status_t *outer = runtime.catch_errors(&caught);                                    \
        call;                                                                                      \
        runtime.catch_errors(outer);                                                               \
        caught;                                                                                    \
    })

/// Evaluates to a status, and lets other threads run Python meanwhile.
#define WITHOUT_GIL(expression)                                                                    \
    __extension__({                                                                                \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        const anydsl_status_t outcome = (expression);                                              \
        PyEval_RestoreThread(thread);                                                              \
        outcome;                                                                                   \
    })

/// The class of exception for a status. For `ANYDSL_OK`, their base.
PyObject *error_class(anydsl_status_t status);

/// Raises the thread's latest error of the runtime, unless the status is `ANYDSL_OK`.
bool succeeded(anydsl_status_t status);

extern PyMethodDef library_functions[];
