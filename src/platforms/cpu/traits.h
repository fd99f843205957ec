// What a launch must do for the kernels of a library, beyond calling them.
#pragma once

#include "formats/shared_library.h"
#include "platforms/cpu/cxx.h"

struct traits {
    cxx_guard *guard;   // Or NULL.
    bool is_plain;      // It keeps no state, so it cannot print either.
    bool prints;        // It calls stdio or iostream itself.
    bool is_bound;      // OpenMP may have bound the thread that started the stream's.
    bool binds_threads; // Its own OpenMP binds each thread that runs it.
    // C++'s streams have buffers of their own if the program has parted them from stdio.
    void *streams[2];
    void *(*flush_stream)(void *stream);
};

/// `data` is the file that `library` was loaded from.
struct traits traits_read(const struct shared_library *library, const char *data, size_t size);

/// These enclose a launch, so that what it prints is out, and the program's own output is otherwise
/// left in its buffer. NULL `traits` are a registered function's.
size_t traits_begin_launch(const struct traits *traits);
void traits_end_launch(const struct traits *traits, size_t pending_before);

/// Takes back OpenMP's binding of one of the runtime's threads.
void traits_unbind_thread(void);
