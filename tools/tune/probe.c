// Learning from the default configuration what to demand of the others.
#include "tune/runner.h"

#include <math.h>

// ---- How far rounding can move each result ------------------------------------------------------
//
// A sum that cancels is small, but its rounding error follows its terms. Those show when the inputs
// move a little: each pair of runs moves them one way, and then the opposite way.

enum { PAIRS = 6, ORDERED_PAIRS = 2 };
// Random moves partly cancel, and a few runs see only a sample of the noise.
#define MARGIN 4.0

/// How one output responds.
struct response {
    void *unmoved, *forward;
    double *change; // Half the distance between the results of a pair, at most.
    double *noise;  // How far a pair is from lying evenly around `unmoved`, at most.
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

/// The first pair moves all values up, the second those of every other vector, the rest at random.
static void move(const struct rounding_probe *probe, size_t index, uint32_t run)
{
    const struct buffer *buffer = &probe->runner->buffers[index];
    const struct element_type type = buffer->argument->type;
    const uint32_t pair = (run - 1) / 2;
    const double step = run % 2 ? probe->step : -probe->step;
    anydsl_random_seed((uint32_t)(index * PAIRS + pair));
    for (size_t i = 0; i < buffer->argument->count; i++) {
        const double value = (double)data_get(type, buffer->input, i);
        double share = pair == 1 && index % 2 ? -1 : 1;
        if (pair >= ORDERED_PAIRS)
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

static void add_pair(const struct buffer *buffer, const struct response *response, double weight)
{
    const struct element_type type = buffer->argument->type;
    for (size_t i = 0; i < buffer->argument->count; i++) {
        const long double unmoved = data_get(type, response->unmoved, i);
        const double forward = (double)(data_get(type, response->forward, i) - unmoved);
        const double backward = (double)(data_get(type, buffer->actual, i) - unmoved);
        if (!isfinite(forward) || !isfinite(backward))
            continue;
        response->change[i] = fmax(response->change[i], weight * fabs(forward - backward) / 2);
        response->noise[i] = fmax(response->noise[i], MARGIN * fabs(forward + backward));
    }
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
        buffer_read(buffer, run == 0  ? response->unmoved
                            : run % 2 ? response->forward
                                      : buffer->actual);
        if (run > 0 && run % 2 == 0)
            add_pair(buffer, response, run > 2 * ORDERED_PAIRS ? MARGIN : 1);
    }
    return 0;
}

/// Turns `change` into the errors. False if the output does not respond at all.
static bool find_errors(const struct argument *argument, const struct response *response,
                        double step)
{
    // Coarser inputs move so far that curvature would pass for noise.
    const bool shows_noise = step <= step_of(argument->type);
    bool responds = false;
    for (size_t i = 0; i < argument->count; i++) {
        const double change = response->change[i];
        // What is as large as the change itself is a jump, as at a threshold.
        const double noise = shows_noise && response->noise[i] < change ? response->noise[i] : 0;
        response->change[i] = fmax(compare_precision(argument->type) / step * change, noise);
        responds |= change > 0;
    }
    return responds;
}

/// A default configuration that misses the spec's reference says nothing about a right one.
static void adopt_errors(const struct rounding_probe *probe, size_t index)
{
    struct buffer *buffer = &probe->runner->buffers[index];
    struct response *response = &probe->responses[index];
    struct expectation expected = buffer->expected;
    expected.errors = response->change;
    struct problem problem;
    if (!find_errors(buffer->argument, response, probe->step) ||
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
        probe.responses[i] = (struct response){
            allocate(1, argument_bytes(argument)), allocate(1, argument_bytes(argument)),
            allocate(argument->count, sizeof(double)), allocate(argument->count, sizeof(double))};
    }
    const struct run_plan plan = {2 * PAIRS, move_inputs, note_responses, &probe};
    const bool has_run = is_needed && runner_run(runner, plan) && probe.step > 0;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        const struct response *response = &probe.responses[i];
        if (has_run && response->change)
            adopt_errors(&probe, i);
        free(response->unmoved);
        free(response->forward);
        free(response->change);
        free(response->noise);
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
static void spoil(const struct buffer *buffer)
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
static void mend(const struct buffer *buffer, const char *original)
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
        spoil(buffer);
    }
    bool passes = is_needed && runner_run_once(runner);
    for (size_t i = 0; passes && i < runner->buffer_count; i++)
        if (originals[i])
            mend(&runner->buffers[i], originals[i]);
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
