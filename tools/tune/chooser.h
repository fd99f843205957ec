// Bayesian optimization: chooses the configuration that the model expects most of. Its choices
// depend only on the seed and on the results, in their order.
#pragma once

#include "tune/model.h"

struct chooser;

/// `first` is its first choice. The caller frees it with `chooser_free`.
struct chooser *chooser_create(const struct spec *spec, const struct space *space,
                               configuration_t first, uint64_t seed);
void chooser_free(struct chooser *chooser);

/// A configuration that was neither chosen nor told before, of which there must be one. Several may
/// be chosen before their results are told.
configuration_t chooser_choose(struct chooser *chooser);

/// A failure has an infinite time.
void chooser_tell(struct chooser *chooser, configuration_t configuration, double time_ms);
