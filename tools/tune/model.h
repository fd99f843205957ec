// Predicts how good a configuration is from those measured: a Gaussian process, in which two
// configurations are the more alike the fewer parameters differ, and the less they do.
#pragma once

#include "tune/space.h"

/// A step's cost grows with the cube of the results that the model knows.
enum { MODEL_MOST_RESULTS = 128 };

struct model;

/// The caller frees it with `model_free`.
struct model *model_create(const struct spec *spec);
void model_free(struct model *model);

/// Replaces all that the model knows, and learns a little more of which parameters matter. A higher
/// score is better.
void model_fit(struct model *model, const configuration_t *configurations, const double *scores,
               size_t count);

/// By how much the configuration can be expected to beat the score `best`.
double model_improvement(const struct model *model, configuration_t configuration, double best);

/// Takes it that the configuration will score as predicted, so that the next choice is elsewhere.
void model_expect(struct model *model, configuration_t configuration);
