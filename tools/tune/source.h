// The kernel's source, and what each configuration makes of it.
#pragma once

#include "tune/space.h"

/// The source with the configuration's definitions. The caller frees it.
char *source_specialize(const struct spec *spec, const char *source, configuration_t configuration);

/// The spec's KernelName, with the configuration's values for the parameters among its template
/// arguments. The caller frees it.
char *source_kernel_name(const struct spec *spec, configuration_t configuration);

/// Dies if the variant has a variable that is named like a `MemType: Constant` argument but could
/// not be given its data, as in a header. Without one, the kernel reads the data through its
/// pointer.
void source_check_symbols(const struct spec *spec, const char *source,
                          const anydsl_artifact_t *artifact);
