// The CPU quota of the process's control groups.
#pragma once

#include <stdint.h>

#define NO_CPU_QUOTA UINT32_MAX

/// The tightest quota of this process's groups and their ancestors, under cgroup v1 and v2, in
/// CPUs rounded up. `root` goes before every path, and is "" except in tests.
uint32_t cgroup_quota(const char *root);
