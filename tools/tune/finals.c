#include "tune/finals.h"

#include <math.h>

enum { MOST_LEADERS = 5, MOST_TURNS = 8, LEAST_TURNS = 2, RUNS_PER_TURN = 3 };
enum { TURNS_PER_EXCEPTION = 5 }; // A leader may win one in so many and still be the slower.

#define LEAST_DIFFERENCE 1.005
// Beyond the least turns, the finals take this share of the search's time, or a second.
#define TIME_SHARE 0.1
#define LEAST_TIME_MS 1000.0

struct leader {
    struct trial *trial;
    struct reply build;
    double turns_ms[MOST_TURNS];
    size_t turn_count;
    bool is_out;
};

struct finals {
    struct search *search;
    struct leader leaders[MOST_LEADERS];
    size_t count;
};

static double median(const double *values, size_t count)
{
    double sorted[MAX_ITERATIONS] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double time_of(const struct leader *leader)
{
    return median(leader->turns_ms, leader->turn_count);
}

/// The best trial that is no leader yet, unless it is clearly slower than `best_ms`. One disturbed
/// run spoils a mean, so the fastest run counts.
static struct trial *next_leader(const struct finals *finals, double best_ms)
{
    struct trial *next = NULL;
    double least_ms = slower_bound_ms(best_ms, LEAST_TURNS);
    for (size_t i = 0; i < finals->search->trial_count; i++) {
        struct trial *trial = &finals->search->trials[i];
        bool is_new = record_verdict(trial->record) == CORRECT;
        for (size_t j = 0; j < finals->count; j++)
            is_new &= finals->leaders[j].trial != trial;
        if (is_new && record_fastest_ms(trial->record) < least_ms) {
            least_ms = record_fastest_ms(trial->record);
            next = trial;
        }
    }
    return next;
}

static void take_turn(struct finals *finals, struct leader *leader)
{
    struct workers *workers = finals->search->workers;
    const uint32_t runs = (uint32_t)min_u64(workers->options->iterations, RUNS_PER_TURN);
    struct reply result = leader->build;
    if (leader->is_out || interruption() ||
        (result.verdict == CORRECT && !workers_time(workers, &leader->build, runs, &result)))
        return;
    leader->is_out = result.verdict != CORRECT;
    if (leader->is_out)
        search_replace_result(finals->search, leader->trial, &result);
    else
        leader->turns_ms[leader->turn_count++] = median(result.runs_ms, result.run_count);
}

/// Builds the leaders from `first` on.
static void build(struct finals *finals, size_t first)
{
    configuration_t configurations[MOST_LEADERS] = {0};
    struct reply *builds = allocate(MOST_LEADERS, sizeof *builds);
    const size_t jobs = finals->search->round_size / (size_t)finals->search->ranks->count;
    for (size_t i = first; i < finals->count; i++)
        configurations[i] = finals->leaders[i].trial->configuration;
    for (size_t i = first; i < finals->count && !interruption(); i += jobs)
        workers_build(finals->search->workers, configurations + i, min_u64(jobs, finals->count - i),
                      builds + i);
    for (size_t i = first; i < finals->count; i++)
        finals->leaders[i].build = builds[i];
    free(builds);
}

/// The best goes first and alone: if it was only lucky, more of the others are near it.
static void choose_leaders(struct finals *finals, struct trial *best)
{
    struct leader *first = &finals->leaders[finals->count++];
    first->trial = best;
    double best_ms = record_time_ms(best->record);
    if (!next_leader(finals, INFINITY))
        return;
    build(finals, 0);
    take_turn(finals, first);
    best_ms = first->turn_count > 0 ? fmax(best_ms, time_of(first)) : INFINITY;
    first->turn_count = 0;
    for (struct trial *next = NULL;
         finals->count < MOST_LEADERS && (next = next_leader(finals, best_ms));)
        finals->leaders[finals->count++].trial = next;
    build(finals, 1);
}

/// Compares within each turn. The fewer turns, the clearer each must be. Gives how many remain.
static size_t drop_slower(struct finals *finals, size_t turns)
{
    const struct leader *best = NULL;
    for (struct leader *it = finals->leaders; it < finals->leaders + finals->count; it++)
        if (!it->is_out && (!best || time_of(it) < time_of(best)))
            best = it;
    size_t remaining = 0;
    for (struct leader *it = finals->leaders; it < finals->leaders + finals->count; it++) {
        size_t lost = 0;
        for (size_t i = 0; best && !it->is_out && i < turns; i++)
            lost +=
                it->turns_ms[i] > (turns < MOST_TURNS ? slower_bound_ms(best->turns_ms[i], turns)
                                                      : best->turns_ms[i] * LEAST_DIFFERENCE);
        it->is_out |= lost >= turns - turns / TURNS_PER_EXCEPTION;
        remaining += !it->is_out;
    }
    return remaining;
}

static void keep_outcome(const struct finals *finals)
{
    struct store *store = finals->search->store;
    for (void *at = json_object_iter(store->records); at;
         at = json_object_iter_next(store->records, at))
        record_clear_final(json_object_iter_value(at));
    for (const struct leader *it = finals->leaders; it < finals->leaders + finals->count; it++)
        if (it->turn_count > 0 && record_verdict(it->trial->record) == CORRECT)
            record_set_final(store_find(store, finals->search->spec, it->trial->configuration),
                             time_of(it), !it->is_out);
    store_save(store);
}

void finals_run(struct search *search)
{
    struct trial *best = search_fastest(search);
    if (!best)
        return;
    const double allowed_ms = fmax(TIME_SHARE * search_spent_ms(search), LEAST_TIME_MS);
    struct finals *finals = allocate(1, sizeof *finals);
    finals->search = search;
    choose_leaders(finals, best);
    const uint64_t start = clock_ns();
    for (size_t turns = 1, remaining = finals->count; remaining > 1; turns++) {
        for (size_t i = 0; i < finals->count; i++)
            take_turn(finals, &finals->leaders[(i + turns) % finals->count]);
        if (interruption())
            break;
        remaining = drop_slower(finals, turns);
        if (turns == MOST_TURNS || (turns >= LEAST_TURNS && milliseconds_since(start) > allowed_ms))
            break;
    }
    if (!interruption())
        keep_outcome(finals);
    for (size_t i = 0; i < finals->count; i++)
        workers_discard(finals->leaders[i].trial->configuration);
    free(finals);
}
