// The kernel's source, and what each configuration makes of it.
#pragma once

#include "tune/space.h"

/// The source with the configuration's definitions. The caller frees it.
char *source_specialize(const struct spec *spec, const char *source, configuration_t configuration);

/// A hash of what decides a measurement, apart from the device and the configuration: the source,
/// the headers beside it, the hooks, and the spec's options and arguments. The caller frees it.
char *source_fingerprint(const struct spec *spec, const char *path, const char *source);
