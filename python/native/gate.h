// What the runtime's threads call on behalf of the Python package. They run on while the
// interpreter shuts down, when entering it would crash, so the way in has to close outside it.
#pragma once

#include <stdbool.h>

/// Whether this thread is running a stream's callback.
bool gate_is_in_callback(void);
