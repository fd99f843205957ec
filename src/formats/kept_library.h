// Loading a shared library from a copy that stays in the kernel cache. Debuggers and profilers read
// a library's names from the file that it was loaded from, often after the process has ended.
#pragma once

#include "base/text.h"

/// Opens a copy of `library` that this process has not loaded, and which so has variables of its
/// own. NULL, without a message, if the cache cannot hold one or the loader refuses it.
void *kept_library_open(const struct text *library);
