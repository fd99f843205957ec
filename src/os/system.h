// The types, names and inline functions that differ between systems. A port is chosen here.
//
// Among them is AT_VERY_END(run), which has `exit` call a function after the program's handlers.
#pragma once

#ifdef _WIN32
#include "os/windows/inline.h"
#else
#include "os/posix/inline.h"
#endif
