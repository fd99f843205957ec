// Hashes of what decides a measurement. None depends on where a file is, so a search may move.
#pragma once

#include "tune/space.h"

/// What is known without a build, as members of a cache's header. `source_hash` covers the source,
/// the headers beside it, the hooks, and the spec's options and arguments. `inputs` has a value for
/// each further thing, under words that name it.
json_t *fingerprint_search(const struct spec *spec, const char *path, const char *source);

uint64_t fingerprint_text(const char *text, uint64_t earlier);
uint64_t fingerprint_file(const char *path);

/// The `reference` of a `struct origin`.
uint64_t fingerprint_default(const struct spec *spec, configuration_t configuration,
                             uint64_t files);
