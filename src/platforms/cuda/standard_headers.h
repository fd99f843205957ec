// The C and C++ headers that device code usually includes, for NVRTC, which has none. They lead to
// NVRTC's own functions and to libcu++.
#pragma once

#include "base/error.h"

/// Has the names that nvcc gives without any `#include`.
#define IMPLICIT_HEADER "anydsl_implicit.h"

anydsl_status_t standard_headers_write(const char *folder);
