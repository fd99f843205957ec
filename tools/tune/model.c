// The names are those of Rasmussen and Williams, "Gaussian Processes for Machine Learning": K holds
// the points' correlations, L is its Cholesky factor, and alpha is K's inverse times the scores.
#include "tune/model.h"

#include <math.h>

enum { MOST_POINTS = MODEL_MOST_RESULTS + 32 };

// Each parameter has a weight for differing at all, and one for the distance between its values.
// The last weight is the noise.
enum { DIFFERS, DISTANCE, KINDS, MOST_WEIGHTS = MAX_PARAMETERS * KINDS + 1 };

// Weights start at these, and are drawn back to them unless the results disagree.
static const double usual_weights[KINDS] = {0.08, 0.3};
#define USUAL_NOISE 0.01
#define LEAST_NOISE 0.001 // Keeps K invertible.
#define ROOT_OF_TWO_PI 2.5066282746310002
#define LEARNING_RATE 0.5
#define EXPLORATION 1.5 // Kernels have more cliffs than the model believes.

struct point {
    float positions[MAX_PARAMETERS], places[MAX_PARAMETERS];
};

struct model {
    const struct spec *spec;
    int parameters[MAX_PARAMETERS], parameter_count; // Those with several values.
    float *places[MAX_PARAMETERS];                   // Of each value, from 0 to 1 by size.
    double weights[MOST_WEIGHTS];

    size_t count, fitted_count; // With and without the points that are only expected.
    struct point points[MOST_POINTS];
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

/// Strings and switches have no order to learn from.
static float *find_places(const struct parameter *parameter)
{
    const uint32_t count = parameter->count;
    float *places = allocate(count, sizeof *places);
    double *sorted = allocate(count, sizeof *sorted);
    bool has_order = count > 2;
    for (uint32_t i = 0; has_order && i < count; i++) {
        has_order = value_is_number(parameter->values[i]);
        sorted[i] = has_order ? value_as_double(parameter->values[i]) : 0;
    }
    qsort(sorted, count, sizeof *sorted, ascending);
    for (uint32_t i = 0; has_order && i < count; i++) {
        const double value = value_as_double(parameter->values[i]);
        const double *found = bsearch(&value, sorted, count, sizeof value, ascending);
        places[i] = (float)(found - sorted) / (float)(count - 1);
    }
    free(sorted);
    return places;
}

static int noise_index(const struct model *model)
{
    return model->parameter_count * KINDS;
}

static double usual_weight(const struct model *model, int index)
{
    return index == noise_index(model) ? USUAL_NOISE : usual_weights[index % KINDS];
}

struct model *model_create(const struct spec *spec)
{
    struct model *model = allocate(1, sizeof *model);
    model->spec = spec;
    for (int i = 0; i < spec->parameter_count; i++) {
        if (spec->parameters[i].count < 2)
            continue;
        model->places[model->parameter_count] = find_places(&spec->parameters[i]);
        model->parameters[model->parameter_count++] = i;
    }
    for (int i = 0; i <= noise_index(model); i++)
        model->weights[i] = usual_weight(model, i);
    return model;
}

void model_free(struct model *model)
{
    for (int i = 0; i < model->parameter_count; i++)
        free(model->places[i]);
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

static struct point locate(const struct model *model, configuration_t configuration)
{
    struct point point = {0};
    for (int i = 0; i < model->parameter_count; i++) {
        const uint32_t position =
            configuration_position(model->spec, configuration, model->parameters[i]);
        point.positions[i] = (float)position;
        point.places[i] = model->places[i][position];
    }
    return point;
}

/// Gives the point's correlations with the known ones, and L's inverse times those.
static void correlate(const struct model *model, const struct point *point, double *k, double *l)
{
    for (size_t j = 0; j < model->count; j++) {
        const struct point *other = &model->points[j];
        const double *weights = model->weights;
        double distance = 0;
        for (int i = 0; i < model->parameter_count; i++, weights += KINDS)
            distance += weights[DIFFERS] * (point->positions[i] != other->positions[i]) +
                        weights[DISTANCE] * fabsf(point->places[i] - other->places[i]);
        k[j] = exp(-distance);
        l[j] = (k[j] - dot(model->l[j], l, j)) / model->l[j][j];
    }
}

static void add_point(struct model *model, configuration_t configuration)
{
    const size_t i = model->count;
    model->points[i] = locate(model, configuration);
    correlate(model, &model->points[i], model->k[i], model->l[i]);
    const double noise = LEAST_NOISE + model->weights[noise_index(model)];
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
                gradient[noise_index(model)] += share / 2;
            const struct point *a = &model->points[i];
            const struct point *b = &model->points[j];
            const double slope = share * model->k[i][j];
            double *pair = gradient;
            for (int n = 0; n < model->parameter_count; n++, pair += KINDS) {
                pair[DIFFERS] -= slope * (a->positions[n] != b->positions[n]);
                pair[DISTANCE] -= slope * fabsf(a->places[n] - b->places[n]);
            }
        }
    }
}

/// One bounded step, on a logarithmic scale, towards the weights that explain the scores best.
static void learn(struct model *model)
{
    double gradient[MOST_WEIGHTS] = {0};
    find_gradient(model, gradient);
    for (int i = 0; i <= noise_index(model); i++) {
        double *weight = &model->weights[i];
        const double slope = gradient[i] * *weight - log(*weight / usual_weight(model, i));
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
    double ones[MOST_POINTS];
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
    double k[MOST_POINTS];
    double l[MOST_POINTS];
    const struct point point = locate(model, configuration);
    correlate(model, &point, k, l);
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
