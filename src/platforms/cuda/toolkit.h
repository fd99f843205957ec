// Finding the CUDA toolkit's files: under $CUDA_HOME or $CUDA_PATH, in the toolkit that this was
// built with, and where installers and distributions put them.
#pragma once

#include "os/libc.h"

/// Finds a file in a `place` such as "bin".
bool cuda_find_file(const char *place, const char *name, char path[PATH_MAX]);

/// Finds a shared library. $LD_LIBRARY_PATH comes first, and the system's loader last. Only that
/// loads the library, which takes long for a compiler.
bool cuda_find_library(const char *name, char path[PATH_MAX]);
