// What the launch of a function may leave out: its block, and its arguments' sizes and kinds.
#pragma once

#include "core/module/kernel.h"

/// Fills those in, where they are zeros or NULL. The grid is not empty.
anydsl_status_t launch_add_defaults(const struct kernel *kernel, anydsl_launch_t *launch);
