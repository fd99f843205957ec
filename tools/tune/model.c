// The names are those of Rasmussen and Williams, "Gaussian Processes for Machine Learning": K holds
// the points' correlations, L is its Cholesky factor, and alpha is K's inverse times the scores.
#include "tune/model.h"

#include <math.h>

enum { MOST_POINTS = MODEL_MOST_RESULTS + 32 };

// A parameter has a weight for each way in which two of its values can differ: at all, in their
// place by size, and in being a power of two. The last weight is the noise.
enum { IDENTITY, PLACE, POWER_OF_TWO, KINDS, MOST_FEATURES = MAX_PARAMETERS * KINDS };
enum { LEAST_ALIGNED_SIZE = 16 }; // In a list of smaller values, a power of two is nothing special.

// Weights start at these, and are drawn back to them unless the results disagree.
static const double usual_weights[KINDS] = {0.06, 0.2, 0.1};
#define USUAL_NOISE 0.03
#define LEAST_NOISE 0.001 // Keeps K invertible.
#define ROOT_OF_TWO_PI 2.5066282746310002
#define LEARNING_RATE 0.5
#define EXPLORATION 1.2 // Kernels have more cliffs than the model believes.

/// One number for each value of a parameter. Two values differ by their distance, up to 1.
struct feature {
    int parameter;
    float *numbers;
};

struct model {
    const struct spec *spec;
    int feature_count;
    struct feature features[MOST_FEATURES];
    double weights[MOST_FEATURES + 1], usual[MOST_FEATURES + 1];

    size_t count, fitted_count; // With and without the points that are only expected.
    float points[MOST_FEATURES][MOST_POINTS];
    double mean, variance;
    double residuals[MOST_POINTS]; // L's inverse times the scores less their mean.
    double k[MOST_POINTS][MOST_POINTS], l[MOST_POINTS][MOST_POINTS];
    double inverse[MOST_POINTS][MOST_POINTS]; // Of L, transposed.
};

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/// Gives its numbers, for the caller to fill.
static float *add_feature(struct model *model, int parameter, double weight)
{
    float *numbers = allocate(model->spec->parameters[parameter].count, sizeof *numbers);
    model->usual[model->feature_count] = weight;
    model->features[model->feature_count++] = (struct feature){parameter, numbers};
    return numbers;
}

static bool is_round(struct value value)
{
    int exponent = 0;
    return 2 * frexp(value_as_double(value), &exponent) == 1;
}

static void add_features(struct model *model, int parameter)
{
    const struct value *values = model->spec->parameters[parameter].values;
    const uint32_t count = model->spec->parameters[parameter].count;
    // A switch mostly changes more than a step in a list does.
    float *numbers = add_feature(model, parameter, usual_weights[IDENTITY] * (count > 2 ? 1 : 2));
    double *sorted = allocate(count, sizeof *sorted);
    bool has_order = count > 2;
    bool has_odd_size = false;
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = (float)i;
        has_order &= value_is_number(values[i]);
        sorted[i] = has_order ? value_as_double(values[i]) : 0;
        has_odd_size |= sorted[i] > LEAST_ALIGNED_SIZE && !is_round(values[i]);
    }
    qsort(sorted, count, sizeof *sorted, ascending);
    numbers = has_order ? add_feature(model, parameter, usual_weights[PLACE]) : NULL;
    for (uint32_t i = 0; numbers && i < count; i++) {
        const double value = value_as_double(values[i]);
        const double *found = bsearch(&value, sorted, count, sizeof value, ascending);
        numbers[i] = (float)(found - sorted) / (float)(count - 1);
    }
    numbers = has_order && has_odd_size ? add_feature(model, parameter, usual_weights[POWER_OF_TWO])
                                        : NULL;
    for (uint32_t i = 0; numbers && i < count; i++)
        numbers[i] = is_round(values[i]);
    free(sorted);
}

struct model *model_create(const struct spec *spec)
{
    struct model *model = allocate(1, sizeof *model);
    model->spec = spec;
    for (int i = 0; i < spec->parameter_count; i++)
        if (spec->parameters[i].count > 1)
            add_features(model, i);
    model->usual[model->feature_count] = USUAL_NOISE;
    memcpy(model->weights, model->usual, sizeof model->weights);
    return model;
}

void model_free(struct model *model)
{
    for (int i = 0; i < model->feature_count; i++)
        free(model->features[i].numbers);
    free(model);
}

/// Four sums, since each addition must wait for the one before.
static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i + 1] * b[i + 1];
        sums[2] += a[i + 2] * b[i + 2];
        sums[3] += a[i + 3] * b[i + 3];
    }
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static float number_of(const struct model *model, configuration_t configuration, int feature)
{
    const struct feature *it = &model->features[feature];
    return it->numbers[configuration_position(model->spec, configuration, it->parameter)];
}

static float difference(float a, float b)
{
    const float distance = fabsf(a - b);
    return distance < 1 ? distance : 1;
}

/// Gives the configuration's correlations with the known points, and L's inverse times those.
static void correlate(const struct model *model, configuration_t configuration, double *k,
                      double *l)
{
    float distances[MOST_POINTS] = {0};
    for (int i = 0; i < model->feature_count; i++) {
        const float number = number_of(model, configuration, i);
        const float weight = (float)model->weights[i];
        // A fixed count lets the compiler use vectors.
        for (size_t j = 0; j < MOST_POINTS; j++)
            distances[j] += weight * difference(number, model->points[i][j]);
    }
    for (size_t j = 0; j < model->count; j++) {
        k[j] = exp(-(double)distances[j]);
        l[j] = (k[j] - dot(model->l[j], l, j)) / model->l[j][j];
    }
}

static void add_point(struct model *model, configuration_t configuration)
{
    const size_t i = model->count;
    for (int feature = 0; feature < model->feature_count; feature++)
        model->points[feature][i] = number_of(model, configuration, feature);
    correlate(model, configuration, model->k[i], model->l[i]);
    const double noise = LEAST_NOISE + model->weights[model->feature_count];
    model->l[i][i] = sqrt(1 + noise - dot(model->l[i], model->l[i], i));
    model->residuals[model->count++] = 0;
}

/// How the scores' log likelihood changes with each weight.
static void find_gradient(struct model *model, double *gradient)
{
    const size_t count = model->count;
    double alpha[MOST_POINTS];
    for (size_t i = 0; i < count; i++) {
        double *column = model->inverse[i];
        for (size_t j = i; j < count; j++)
            column[j] = ((i == j) - dot(model->l[j] + i, column + i, j - i)) / model->l[j][j];
        alpha[i] = dot(column + i, model->residuals + i, count - i);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            const double share = alpha[i] * alpha[j] / model->variance -
                                 dot(model->inverse[i] + i, model->inverse[j] + i, count - i);
            if (i == j)
                gradient[model->feature_count] += share / 2;
            for (int n = 0; n < model->feature_count; n++)
                gradient[n] -=
                    share * model->k[i][j] * difference(model->points[n][i], model->points[n][j]);
        }
    }
}

/// One bounded step, on a logarithmic scale, towards the weights that explain the scores best.
static void learn(struct model *model)
{
    double gradient[MOST_FEATURES + 1] = {0};
    find_gradient(model, gradient);
    for (int i = 0; i <= model->feature_count; i++) {
        double *weight = &model->weights[i];
        const double slope = gradient[i] * *weight - log(*weight / model->usual[i]);
        *weight *= exp(LEARNING_RATE * slope / (1 + fabs(slope)));
    }
}

void model_fit(struct model *model, const configuration_t *configurations, const double *scores,
               size_t count)
{
    // From the last fit, so that L always belongs to the weights.
    model->count = model->fitted_count;
    if (model->variance > 0)
        learn(model);
    model->count = 0;
    double ones[MOST_POINTS] = {0};
    double *residuals = model->residuals;
    for (size_t i = 0; i < count; i++) {
        add_point(model, configurations[i]);
        ones[i] = (1 - dot(model->l[i], ones, i)) / model->l[i][i];
        residuals[i] = (scores[i] - dot(model->l[i], residuals, i)) / model->l[i][i];
    }
    model->mean = dot(ones, residuals, count) / dot(ones, ones, count);
    for (size_t i = 0; i < count; i++)
        residuals[i] -= model->mean * ones[i];
    model->variance = dot(residuals, residuals, count) / (double)count;
    model->fitted_count = count;
}

double model_improvement(const struct model *model, configuration_t configuration, double best)
{
    double k[MOST_POINTS] = {0};
    double l[MOST_POINTS] = {0};
    correlate(model, configuration, k, l);
    const double gain = model->mean + dot(l, model->residuals, model->count) - best;
    const double spread = EXPLORATION * sqrt(model->variance * (1 - dot(l, l, model->count)));
    if (!(spread > 0))
        return 0;
    const double z = gain / spread;
    return gain * erfc(-z / sqrt(2)) / 2 + spread * exp(-z * z / 2) / ROOT_OF_TWO_PI;
}

void model_expect(struct model *model, configuration_t configuration)
{
    if (model->count < MOST_POINTS)
        add_point(model, configuration);
}
