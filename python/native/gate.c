// What the runtime's threads call on behalf of the Python package. They run on while the
// interpreter shuts down, when entering it would crash, so the way in has to close outside it.
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

// The package finds these with ctypes.
#define EXPORTED __attribute__((visibility("default")))

static _Atomic(void (*)(void *)) entrance;
static atomic_int inside;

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
    if (function)
        function(user);
    inside--;
}

/// A benchmark's observer, which needs no interpreter between the runs.
EXPORTED int32_t gate_observe(void *cancelled, uint32_t run, uint64_t ns)
{
    (void)run;
    (void)ns;
    return *(atomic_int *)cancelled;
}
