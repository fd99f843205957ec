// The part of a worker that builds variants, and notes what they are built from.
#pragma once

#include "tune/protocol.h"

/// Registers the variant's source, and gives the name for the caller to free. Its text too, unless
/// `text` is NULL.
char *builder_register(const struct spec *spec, const char *folder, configuration_t configuration,
                       char **text);

/// The action `BUILD`.
void builder_build(const struct spec *spec, const char *folder, const struct request *request,
                   struct reply *reply);
