// From a source to a loaded program: by way of this process's memory, the cache, or the compilers.
#pragma once

#include "compile.h"

/// Blocks while another thread builds the same program, and only then. Sets `key` on success.
anydsl_status_t build_program(const struct request *request, int32_t *key);
