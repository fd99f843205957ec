// The part of a worker that builds variants, and notes what they are built from.
#pragma once

#include "tune/protocol.h"

/// What a configuration is built from. A plain record.
struct variant {
    char *file, *text, *flags;
    char *kernel; // Its name in the source.
};

struct variant variant_create(const struct spec *spec, const char *folder,
                              configuration_t configuration);
void variant_free(struct variant *variant);

/// The action `BUILD`.
void builder_build(const struct spec *spec, const char *folder, const struct request *request,
                   struct reply *reply);
