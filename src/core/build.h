// Turning a kernel file into a module that a device has loaded.
#pragma once

#include <anydsl_runtime.h>

struct device;

/// `path` is a registered name or an absolute path.
anydsl_status_t build_module(struct device *device, const char *path, void **module);
