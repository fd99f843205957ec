// What programs can import: all that is in the dynamic loader's global scope.
#pragma once

#include "base/error.h"

anydsl_status_t symbols_add_library(const char *path);

/// Adds the runtime, which is not there yet if a plug-in or an interpreter opened it privately.
void symbols_add_runtime(void);
