// Shared libraries, and the dynamic loader's view of the process.
#pragma once

#include "os/libc.h"

enum {
    LIBRARY_LAZY = 1,      // Its undefined functions need not exist until they are called.
    LIBRARY_GLOBAL = 2,    // Libraries that come later may use its symbols.
    LIBRARY_IF_LOADED = 4, // Only one that the process has already.
    LIBRARY_FOR_GOOD = 8,  // It stays loaded after it is closed.
};

/// NULL if that fails. The name "" is the program itself. No other thread forks meanwhile, and the
/// floating-point mode is kept.
void *os_library_open(const char *name, unsigned flags);
void os_library_close(void *library);

/// False with musl, where every library stays until the process ends.
bool os_library_can_unload(void);

/// ELF's number for the processor whose libraries this process can load.
uint16_t os_library_machine(void);

/// Why this thread's last open or look-up failed, until its next call into the loader.
const char *os_library_error(void);

/// The name of the symbol whose lack such a reason reports, and its length. Or NULL.
const char *os_library_missing_symbol(const char *reason, size_t *length);

/// A symbol of `library` or of those that it needs, or NULL. A NULL library is the whole process.
void *os_library_symbol(void *library, const char *name);

/// Whether `address` is in `library` itself, and is not a variable's. Goes through all its symbols.
bool os_library_owns_code(void *library, const void *address);

/// The address and size of a variable that `library` itself exports, or NULL. Not of a thread-local
/// one.
void *os_library_variable(void *library, const char *name, size_t *size);

/// The path that it was loaded by, or NULL.
const char *os_library_path(void *library);

/// The path of the library that `address` is in, "" for the program, or NULL. It is the same
/// pointer as `os_library_path` gives.
const char *os_library_at(const void *address);

/// Whether `address` is in a part of a library that cannot be written.
bool os_library_is_read_only(const void *address);

/// The folder that this code's own library was loaded from. False if it is part of the program.
bool os_library_own_folder(char folder[PATH_MAX]);

/// Lists the paths of all that are loaded. The sink must not call the loader.
void os_library_list(os_sink *sink, void *context);
