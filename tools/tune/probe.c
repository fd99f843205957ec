#include "tune/probe.h"

#include <float.h>
#include <math.h>

// ---- How far rounding can move each result ------------------------------------------------------
//
// A sum that cancels is small, but its rounding error follows the size and the number of its terms.
// The size shows when all inputs move a little. The number shows when ever fewer of them move: a
// result of 4^n terms still responds in about n such runs.

enum { DIRECTIONS = 8, ORDERED_DIRECTIONS = 2, SPARSE_RUNS = 8 };
enum { STAGES = 4, DENSE_RUNS = DIRECTIONS * STAGES }; // A step each way, then half a step.

#define RANDOM_WEIGHT 4.0 // Random moves partly cancel.
#define EPSILONS 2.0      // Of the terms' size, for each square root of their number.
#define MOST_NOISE 0.01   // Of a result's size. More than that comes from a kink.

/// How one element of an output responds.
struct element {
    double slope, bend; // In the current direction: first and second central differences.
    double move;        // The largest distance from the unmoved result.
    double noise;       // The largest fourth difference, in which curvature cancels.
    unsigned hits;      // The sparse runs in which it responded.
};

/// How one output responds.
struct response {
    void *unmoved, *forward;
    struct element *elements;
    double *change; // For each element: the size of its terms times the step.
};

struct rounding_probe {
    struct runner *runner;
    struct response *responses; // For each buffer. Zeroed where it has an exact check.
    double step;                // The relative size of a move.
};

/// Far above the type's rounding, and small enough that most functions are straight.
static double step_of(struct element_type type)
{
    static const double steps[] = {
        [sizeof(uint16_t)] = 0x1p-5, [sizeof(float)] = 0x1p-10, [sizeof(double)] = 0x1p-22};
    return steps[type.size];
}

static bool can_move(const struct buffer *buffer)
{
    const struct argument *argument = buffer->argument;
    if (argument->type.kind != REAL || argument->access == WRITE_ONLY)
        return false;
    for (size_t i = 0; i < argument->count; i++)
        if (data_get(argument->type, buffer->input, i) != 0)
            return true;
    return false;
}

/// The first direction moves all values up, the second those of every other vector, the rest at
/// random. Each sparse run then moves a quarter as many values as the run before it.
static void move(const struct rounding_probe *probe, size_t index, uint32_t run)
{
    static const double lengths[STAGES] = {1, -1, 0.5, -0.5};
    const struct buffer *buffer = &probe->runner->buffers[index];
    const struct element_type type = buffer->argument->type;
    const bool is_sparse = run > DENSE_RUNS;
    const uint32_t direction = is_sparse ? run : (run - 1) / STAGES;
    const double step = probe->step * (is_sparse ? 1 : lengths[(run - 1) % STAGES]);
    const double density = is_sparse ? ldexp(1, -2 * (int)(run - DENSE_RUNS)) : 1;
    anydsl_random_seed((uint32_t)(index * (DENSE_RUNS + SPARSE_RUNS) + direction));
    for (size_t i = 0; i < buffer->argument->count; i++) {
        const double value = (double)data_get(type, buffer->input, i);
        double share = direction == 1 && index % 2 ? -1 : 1;
        if (is_sparse)
            share = anydsl_random_val_f32() < density;
        else if (direction >= ORDERED_DIRECTIONS)
            share = 2 * anydsl_random_val_f32() - 1;
        data_set_real(type, buffer->actual, i,
                      isfinite(value) ? value + step * share * fabs(value) : value);
    }
    buffer_write(buffer, buffer->actual);
}

static int32_t move_inputs(void *user, uint32_t run)
{
    struct rounding_probe *probe = user;
    for (size_t i = 0; i < probe->runner->buffer_count; i++) {
        const struct buffer *buffer = &probe->runner->buffers[i];
        if (run == 0) {
            buffer_read(buffer, buffer->input);
            probe->step = fmax(probe->step, can_move(buffer) ? step_of(buffer->argument->type) : 0);
        } else if (can_move(buffer)) {
            move(probe, i, run);
        } else if (buffer->argument->is_writable) {
            buffer_write(buffer, buffer->input);
        }
    }
    return probe->step == 0;
}

/// Ends a direction, given the second difference at half the step.
static void add_direction(struct element *element, double *change, double half_bend, double weight)
{
    const double fourth = fabs(element->bend - 4 * half_bend);
    if (!isfinite(fourth))
        return;
    // Half the step leaves a quarter of a smooth curve's bend, but not of a kink's or of noise.
    const bool is_smooth = fourth < fabs(element->bend) / 2;
    const double move = (fabs(element->slope) + (is_smooth ? 0 : fabs(element->bend))) / 2;
    *change = fmax(*change, weight * move);
    element->move = fmax(element->move, move);
    element->noise = fmax(element->noise, is_smooth ? 0 : fourth);
}

static void add_pair(const struct buffer *buffer, const struct response *response, uint32_t run)
{
    const struct element_type type = buffer->argument->type;
    const double weight = run > ORDERED_DIRECTIONS * STAGES ? RANDOM_WEIGHT : 1;
    for (size_t i = 0; i < buffer->argument->count; i++) {
        struct element *element = &response->elements[i];
        const long double unmoved = data_get(type, response->unmoved, i);
        const double forward = (double)(data_get(type, response->forward, i) - unmoved);
        const double backward = (double)(data_get(type, buffer->actual, i) - unmoved);
        if (run % STAGES != 0) {
            element->slope = forward - backward;
            element->bend = forward + backward;
        } else {
            add_direction(element, &response->change[i], forward + backward, weight);
        }
    }
}

static void add_sparse_run(const struct buffer *buffer, const struct response *response)
{
    const struct element_type type = buffer->argument->type;
    for (size_t i = 0; i < buffer->argument->count; i++)
        response->elements[i].hits +=
            data_get(type, buffer->actual, i) != data_get(type, response->unmoved, i);
}

static int32_t note_responses(void *user, uint32_t run, uint64_t ns)
{
    (void)ns;
    const struct rounding_probe *probe = user;
    for (size_t i = 0; i < probe->runner->buffer_count; i++) {
        const struct buffer *buffer = &probe->runner->buffers[i];
        const struct response *response = &probe->responses[i];
        if (!response->change)
            continue;
        if (run == 0) {
            buffer_read(buffer, response->unmoved);
        } else if (run > DENSE_RUNS) {
            buffer_read(buffer, buffer->actual);
            add_sparse_run(buffer, response);
        } else if (run % 2) {
            buffer_read(buffer, response->forward);
        } else {
            buffer_read(buffer, buffer->actual);
            add_pair(buffer, response, run);
        }
    }
    return 0;
}

/// The error of a sum of 4^`levels` terms, relative to their size.
static double error_of_sum(struct element_type type, double levels)
{
    // More than this would leave nothing to check in a half's few digits.
    if (type.size == sizeof(uint16_t))
        return compare_precision(type);
    return EPSILONS * (type.size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON) * pow(2, levels);
}

/// Turns `change` into the errors. False if the output does not respond at all.
static bool find_errors(const struct buffer *buffer, const struct response *response, double step)
{
    const struct argument *argument = buffer->argument;
    size_t responding = 0;
    size_t hits = 0;
    for (size_t i = 0; i < argument->count; i++) {
        responding += response->change[i] > 0;
        hits += response->elements[i].hits;
    }
    if (responding == 0)
        return false;
    // One element's count may be low by chance.
    const double mean_hits = (double)hits / (double)responding;
    // Coarser inputs move so far that curvature would pass for noise.
    const bool shows_noise = step <= step_of(argument->type);
    for (size_t i = 0; i < argument->count; i++) {
        const struct element *element = &response->elements[i];
        const double size = fmax(fabs((double)data_get(argument->type, response->unmoved, i)),
                                 buffer->expected.typical_size);
        // What is as large as the move itself is a jump, as at a threshold.
        const bool is_noise =
            shows_noise && element->noise < fmin(element->move, MOST_NOISE * size);
        const double error = error_of_sum(argument->type, fmax(element->hits, mean_hits));
        response->change[i] =
            fmax(error / step * response->change[i], is_noise ? element->noise : 0);
    }
    return true;
}

/// A default configuration that misses the spec's reference says nothing about a right one.
static void adopt_errors(const struct rounding_probe *probe, size_t index)
{
    struct buffer *buffer = &probe->runner->buffers[index];
    struct response *response = &probe->responses[index];
    struct expectation expected = buffer->expected;
    expected.errors = response->change;
    struct problem problem;
    if (!find_errors(buffer, response, probe->step) ||
        !compare_all(buffer->argument, &expected, response->unmoved, &problem))
        return;
    response->change = buffer->expected.errors;
    buffer->expected = expected;
    runner_keep(probe->runner, buffer, EXPECTED_ERRORS);
}

void runner_probe_rounding(struct runner *runner)
{
    struct rounding_probe probe = {runner, .step = 0};
    probe.responses = allocate(runner->buffer_count, sizeof *probe.responses);
    bool is_needed = false;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        const struct argument *argument = runner->buffers[i].argument;
        if (!argument->is_checked || argument->validation != EACH_CLOSE ||
            argument->type.kind != REAL)
            continue;
        is_needed = true;
        probe.responses[i] = (struct response){allocate(1, argument_bytes(argument)),
                                               allocate(1, argument_bytes(argument)),
                                               allocate(argument->count, sizeof(struct element)),
                                               allocate(argument->count, sizeof(double))};
    }
    const struct run_options how = {DENSE_RUNS + SPARSE_RUNS, move_inputs, note_responses, &probe};
    const bool has_run = is_needed && runner_run(runner, how) && probe.step > 0;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        const struct response *response = &probe.responses[i];
        if (has_run && response->change)
            adopt_errors(&probe, i);
        free(response->unmoved);
        free(response->forward);
        free(response->change);
        free(response->elements);
    }
    free(probe.responses);
}

// ---- Which elements a variant must write --------------------------------------------------------
//
// Where the result is what the spec fills in, as 0 often is, a variant that writes nothing would
// pass. So outputs start wrong wherever the default configuration does not mind.

static bool may_start_wrong(const struct buffer *buffer)
{
    const struct argument *argument = buffer->argument;
    if (!argument->is_checked || argument->access == READ_WRITE)
        return false;
    return argument->access == WRITE_ONLY ||
           (argument->fill.kind == FILL_CONSTANT &&
            memcmp(buffer->initial, buffer->expected.values, argument_bytes(argument)) != 0);
}

/// Floats get a value beyond all results. Integers stay small, since they may count or index.
static void fill_with_wrong_values(const struct buffer *buffer)
{
    const struct argument *argument = buffer->argument;
    const struct element_type type = argument->type;
    double largest = 0;
    for (size_t i = 0; i < argument->count; i++) {
        const double size = fabs((double)data_get(type, buffer->expected.values, i));
        largest = isfinite(size) ? fmax(largest, size) : largest;
    }
    for (size_t i = 0; i < argument->count; i++) {
        const struct value wrong =
            type.kind == REAL
                ? value_of_float(largest > 0 ? 2 * largest : 1)
                : value_of_int(data_get(type, buffer->expected.values, i) == 1 ? 2 : 1);
        data_set(argument, buffer->initial, i, wrong);
    }
}

/// Gives the spec's value back to each element that the latest run has not put right.
static void restore_unwritten(const struct buffer *buffer, const char *original)
{
    const size_t size = buffer->argument->type.size;
    for (size_t i = 0; i < buffer->argument->count; i++)
        if (!compare_element(buffer->argument, &buffer->expected, buffer->actual, i))
            memcpy((char *)buffer->initial + i * size, original + i * size, size);
}

void runner_probe_outputs(struct runner *runner)
{
    char **originals = allocate(runner->buffer_count, sizeof *originals);
    bool is_needed = false;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        const struct buffer *buffer = &runner->buffers[i];
        if (!may_start_wrong(buffer))
            continue;
        is_needed = true;
        originals[i] = data_copy(buffer->argument, buffer->initial);
        fill_with_wrong_values(buffer);
    }
    bool passes = is_needed && runner_run_once(runner);
    for (size_t i = 0; passes && i < runner->buffer_count; i++)
        if (originals[i])
            restore_unwritten(&runner->buffers[i], originals[i]);
    // An element that ends up right may have misled another on the way.
    passes = passes && runner_run_once(runner) && runner_check_outputs(runner);
    for (size_t i = 0; i < runner->buffer_count; i++) {
        const struct buffer *buffer = &runner->buffers[i];
        if (originals[i] && passes)
            runner_keep(runner, buffer, INITIAL_VALUES);
        else if (originals[i])
            memcpy(buffer->initial, originals[i], argument_bytes(buffer->argument));
        free(originals[i]);
    }
    free(originals);
}
