#include "gate.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// The package finds these with ctypes.
#define EXPORTED __attribute__((visibility("default")))

static _Atomic(void (*)(void *)) entrance;
static atomic_int inside;
static _Thread_local bool is_in_callback;

bool gate_is_in_callback(void)
{
    return is_in_callback;
}

EXPORTED void gate_open(void (*function)(void *))
{
    inside = 0;
    entrance = function;
}

/// Lets no more threads in, and returns how many are inside.
EXPORTED int32_t gate_close(void)
{
    entrance = NULL;
    return inside;
}

/// A stream's callback.
EXPORTED void gate_enter(void *user)
{
    inside++;
    void (*function)(void *) = entrance;
    is_in_callback = true;
    if (function)
        function(user);
    is_in_callback = false;
    inside--;
}

/// A benchmark's observer, which needs no interpreter between the runs.
EXPORTED int32_t gate_observe(void *cancelled, uint32_t run, uint64_t ns)
{
    (void)run;
    (void)ns;
    return *(atomic_int *)cancelled;
}
