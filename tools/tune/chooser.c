#include "tune/chooser.h"

#include <math.h>

enum {
    RANDOM_START = 6, // Results, before there is a model.
    // The model is asked about the neighbours of the best results and about random members, and
    // then about the neighbours of its favourite.
    PARENTS = 8,
    MOST_NEIGHBOURS = 64,
    RANDOM_CANDIDATES = 64,
    CLIMBS = 2,
    WHOLE_LIST = 32, // Of a longer list, a neighbour has a near value or a random one.
};

struct result {
    configuration_t configuration;
    double time_ms;
};

struct chooser {
    const struct spec *spec;
    const struct space *space;
    configuration_t first;
    uint64_t seed;
    struct model *model;
    struct space taken;     // Chosen or told.
    struct result *results; // The fastest first.
    size_t result_count, correct_count, fitted_count;

    configuration_t favourite; // Of the choice that is being made.
    double improvement;        // The favourite's, or negative while there is none.
};

struct chooser *chooser_create(const struct spec *spec, const struct space *space,
                               configuration_t first, uint64_t seed)
{
    struct chooser *chooser = allocate(1, sizeof *chooser);
    *chooser = (struct chooser){spec, space, first, seed, .model = model_create(spec)};
    return chooser;
}

void chooser_free(struct chooser *chooser)
{
    model_free(chooser->model);
    free(chooser->taken.members);
    free(chooser->results);
    free(chooser);
}

/// Only the order of times counts, so a few very slow variants hide nothing among the fast. A
/// failure counts as the slowest.
static double score_of(const struct chooser *chooser, size_t rank)
{
    const double better = (double)min_u64(rank, chooser->correct_count) + 1.0 / 2;
    return log(((double)chooser->result_count + 1 - better) / better);
}

/// Of too many results, half of what the model gets are the best, and half are spread over the
/// rest.
static void fit(struct chooser *chooser)
{
    configuration_t configurations[MODEL_MOST_RESULTS];
    double scores[MODEL_MOST_RESULTS];
    const size_t count = min_u64(chooser->result_count, MODEL_MOST_RESULTS);
    const size_t half = count / 2;
    for (size_t i = 0; i < count; i++) {
        const size_t rank =
            i < half ? i : half + (i - half) * (chooser->result_count - half) / (count - half);
        configurations[i] = chooser->results[rank].configuration;
        scores[i] = score_of(chooser, rank);
    }
    model_fit(chooser->model, configurations, scores, count);
    chooser->fitted_count = chooser->result_count;
}

void chooser_tell(struct chooser *chooser, configuration_t configuration, double time_ms)
{
    space_add(&chooser->taken, configuration);
    chooser->results = grow(chooser->results, chooser->result_count, sizeof *chooser->results);
    size_t rank = chooser->result_count++;
    for (; rank > 0 && chooser->results[rank - 1].time_ms > time_ms; rank--)
        chooser->results[rank] = chooser->results[rank - 1];
    chooser->results[rank] = (struct result){configuration, time_ms};
    chooser->correct_count += time_ms < INFINITY;
    if (chooser->result_count <= MODEL_MOST_RESULTS)
        fit(chooser);
}

static bool is_open(const struct chooser *chooser, configuration_t configuration)
{
    return !space_has(chooser->spec, &chooser->taken, configuration) &&
           space_has(chooser->spec, chooser->space, configuration);
}

static size_t random_below(size_t limit)
{
    return anydsl_random_val_u64() % limit;
}

static configuration_t random_member(const struct chooser *chooser)
{
    return chooser->space->members[random_below(chooser->space->count)];
}

static void consider(struct chooser *chooser, configuration_t configuration)
{
    const double improvement =
        fmax(model_improvement(chooser->model, configuration, score_of(chooser, 0)), 0);
    if (improvement > chooser->improvement) {
        chooser->improvement = improvement;
        chooser->favourite = configuration;
    }
}

/// The `i`th position to try in place of `own`. It may lie beyond the list.
static uint32_t other_position(const struct parameter *parameter, uint32_t own, uint32_t i)
{
    if (parameter->count <= WHOLE_LIST)
        return i;
    return i < WHOLE_LIST / 2 ? own + i - WHOLE_LIST / 4 : (uint32_t)random_below(parameter->count);
}

/// Those that differ in one parameter, or a sample of them. False if all are taken.
static bool consider_neighbours(struct chooser *chooser, configuration_t centre)
{
    configuration_t sample[MOST_NEIGHBOURS];
    size_t count = 0;
    for (int index = 0; index < chooser->spec->parameter_count; index++) {
        const struct parameter *parameter = &chooser->spec->parameters[index];
        const uint32_t own = configuration_position(chooser->spec, centre, index);
        for (uint32_t i = 0; i < min_u64(parameter->count, WHOLE_LIST); i++) {
            const uint32_t position = other_position(parameter, own, i);
            const configuration_t other =
                centre - own * parameter->stride + position * parameter->stride;
            if (position == own || position >= parameter->count || !is_open(chooser, other))
                continue;
            const size_t slot = count < MOST_NEIGHBOURS ? count : random_below(count + 1);
            count++;
            if (slot < MOST_NEIGHBOURS)
                sample[slot] = other;
        }
    }
    for (size_t i = 0; i < min_u64(count, MOST_NEIGHBOURS); i++)
        consider(chooser, sample[i]);
    return count > 0;
}

static void ask_model(struct chooser *chooser)
{
    if (chooser->fitted_count != chooser->result_count)
        fit(chooser);
    const size_t ranks = min_u64(chooser->correct_count, MODEL_MOST_RESULTS);
    for (size_t rank = 0, parents = 0; rank < ranks && parents < PARENTS; rank++)
        parents += consider_neighbours(chooser, chooser->results[rank].configuration);
    for (int i = 0; i < RANDOM_CANDIDATES; i++) {
        const configuration_t member = random_member(chooser);
        if (is_open(chooser, member))
            consider(chooser, member);
    }
    for (int i = 0; i < CLIMBS && chooser->improvement >= 0; i++) {
        const configuration_t centre = chooser->favourite;
        consider_neighbours(chooser, centre);
        if (chooser->favourite == centre)
            break;
    }
}

configuration_t chooser_choose(struct chooser *chooser)
{
    // Seeded for each choice, since a resumed search has not made the earlier ones.
    anydsl_random_seed((uint32_t)chooser->seed);
    anydsl_random_seed((uint32_t)(anydsl_random_val_u64() + chooser->taken.count));
    chooser->favourite = chooser->first;
    chooser->improvement = -1;
    const bool has_model = chooser->result_count >= RANDOM_START && chooser->correct_count > 0;
    if (has_model)
        ask_model(chooser);
    while (!is_open(chooser, chooser->favourite))
        chooser->favourite = random_member(chooser);
    if (has_model)
        model_expect(chooser->model, chooser->favourite);
    space_add(&chooser->taken, chooser->favourite);
    return chooser->favourite;
}
