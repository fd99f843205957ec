// Finding the CUDA toolkit's files: under $CUDA_HOME or $CUDA_PATH, in the toolkit that this was
// built with, and where installers and distributions put them.
#pragma once

#include <limits.h>
#include <stdbool.h>

/// Finds a file that is given relative to a toolkit's folder.
bool toolkit_file(const char *relative, char path[PATH_MAX]);

/// Finds a shared library. $LD_LIBRARY_PATH comes first, and the system's loader last. Only that
/// loads the library, which takes long for a compiler.
bool toolkit_library(const char *name, char path[PATH_MAX]);
