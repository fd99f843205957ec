// The platforms by number, which is below `PLATFORM_COUNT`.
#pragma once

#include "platforms/platform.h"

/// NULL where this build has none.
const struct platform *platform_get(uint32_t number);

const char *platform_name(uint32_t number);

/// As `anydsl_platform_extensions`.
const char *platform_extensions(uint32_t number);
