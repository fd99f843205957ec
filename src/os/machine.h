// What only the system knows of the processor.
#pragma once

#include "os/libc.h"

/// As "x86_64" or "aarch64" on Linux. Other systems add their name, since they run other binaries.
void os_machine_name(char *buffer, size_t capacity);

/// Valgrind poses as an older processor, and compilers, which run outside it, see the real one.
bool processor_is_emulated(void);
