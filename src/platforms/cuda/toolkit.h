// Finding the CUDA toolkit's files: under $CUDA_HOME or $CUDA_PATH, in the toolkit that this was
// built with, and where installers and distributions put them. The caller frees each path.
#pragma once

/// The path of a file given relative to a toolkit's folder, or NULL.
char *toolkit_file(const char *relative);

/// The path of a shared library, or NULL. $LD_LIBRARY_PATH comes first, and the system's loader
/// last. Only that loads the library, which takes long for a compiler.
char *toolkit_library(const char *name);
