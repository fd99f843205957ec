// Each test of a limit runs in a process whose memory and CPU time are capped.
#pragma once

#include "support/harness.h"

/// Its tests get 1.5 GiB of address space and 20 s of CPU time, and have their errors captured.
TCase *add_capped_case(Suite *suite, const char *name);

/// Lowers the cap on memory to this much more than the process has mapped.
void allow_only(uint64_t mebibytes);
