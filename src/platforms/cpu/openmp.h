// Telling whether a kernel needs -fopenmp, without which a compiler drops its pragmas in silence.
#pragma once

#include <stdbool.h>

/// Whether C or C++ text includes omp.h or has a pragma of OpenMP, whatever conditions surround it.
bool openmp_is_used(const char *text);

/// The same for a header. The system's own have pragmas that they do well without.
bool openmp_is_used_in(const char *header);
