// Starting a thread, with a message if that fails.
#pragma once

#include "base/error.h"
#include "os/thread.h"

#include <string.h>

static inline anydsl_status_t thread_start(const char *name, void *(*run)(void *), void *argument)
{
    const int error = os_thread_start(name, run, argument);
    return error == 0 ? ANYDSL_OK
                      : fail(ANYDSL_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
}
