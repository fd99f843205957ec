// Fusing OpenCL C. The files follow each other in one program, where macros rename what two of them
// declare.
//
// A stage must compile as it does alone, so it is told nothing of the others: each argument is a
// parameter of its own, even where two are one buffer, and no call is inlined.
#pragma once

#include "features/fusion/dialect.h"

extern const struct dialect opencl_dialect;
