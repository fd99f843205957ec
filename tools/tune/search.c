#include "tune/search.h"

#include "tune/report.h"

#include <math.h>

// The budgets of Kernel Tuner's strategies, where a spec has none.
#define DEFAULT_SAMPLE_FRACTION 0.1
#define DEFAULT_LOCAL_COUNT 100.0
// Keeps a product such as 0.07 * 100 from being rounded up past its whole number.
#define ROUNDING_SLACK 1e-9

static size_t find_limit(const struct search *search)
{
    struct search_settings settings = search->settings;
    if (settings.count == 0 && settings.fraction == 0 && settings.seconds == 0) {
        settings.fraction = settings.strategy == RANDOM_SAMPLE ? DEFAULT_SAMPLE_FRACTION : 0;
        settings.count = settings.strategy == GREEDY_MLS ? DEFAULT_LOCAL_COUNT : 0;
    }
    double limit = (double)search->space.count;
    if (settings.fraction > 0)
        limit = ceil(limit * settings.fraction - ROUNDING_SLACK);
    if (settings.count > 0)
        limit = fmin(limit, settings.count);
    return (size_t)fmax(limit, 1);
}

static bool may_go_on(const struct search *search)
{
    const double spent_ms = search->recalled_ms + milliseconds_since(search->start_ns);
    return !interruption() && !search->ranks->were_interrupted &&
           search->trial_count + search->round_count < search->limit &&
           (search->settings.seconds == 0 ||
            spent_ms * NS_PER_MS < search->settings.seconds * NS_PER_S);
}

static double score(const json_t *record)
{
    return record && record_verdict(record) == CORRECT ? record_time_ms(record) : INFINITY;
}

static void add_trial(struct search *search, struct trial trial)
{
    search->trials = grow(search->trials, search->trial_count, sizeof trial);
    search->trials[search->trial_count++] = trial;
    search->verdict_counts[record_verdict(trial.record)]++;
    if (score(trial.record) < score(search->best.record))
        search->best = trial;
    if (search->prints_trials)
        print_json_line(json_pack("{s:I, s:o}", "limit", (json_int_t)search->limit, "result",
                                  record_to_t4(search->spec, trial.configuration, trial.record)));
    report_progress(search, false);
}

json_t *search_record(struct search *search, const struct reply *result)
{
    struct reply own = *result;
    search->compiler = search->compiler ? search->compiler : own.origin.compiler;
    own.origin.compiler = own.origin.compiler ? search->compiler : 0;
    return record_create(search->spec, &own);
}

static void take_result(void *user, const struct reply *result)
{
    struct search *search = user;
    json_t *record = search_record(search, result);
    store_add(search->store, search->spec, result->configuration, record);
    if (result->verdict == CORRECT && !result->origin.compiler && search->store->file &&
        search->verdict_counts[CORRECT] == 0)
        note("the compiler does not tell which files it reads: remove the cache if one changes");
    search->measured_count++;
    add_trial(search, (struct trial){result->configuration, record, true, result->origin.files});
}

static void measure_round(struct search *search)
{
    if (search->round_count > 0 && !interruption())
        ranks_measure(search->ranks, search->workers, search->round, search->round_count,
                      take_result, search);
    search->round_count = 0;
}

/// Its result is in the store after the next `measure_round`, if the budget allowed.
static void try_member(struct search *search, size_t member)
{
    if (search->is_tried[member] || !may_go_on(search))
        return;
    search->is_tried[member] = true;
    const configuration_t configuration = search->space.members[member];
    const json_t *record = store_find(search->store, search->spec, configuration);
    if (record) {
        search->recalled_ms += record_cost_ms(record);
        add_trial(search, (struct trial){configuration, .record = record});
    } else if (!search->workers) {
        search->absent_count++;
    } else {
        search->round[search->round_count++] = configuration;
        if (search->round_count == search->round_size)
            measure_round(search);
    }
}

static double score_of_member(const struct search *search, size_t member)
{
    return search->is_tried[member]
               ? score(store_find(search->store, search->spec, search->space.members[member]))
               : INFINITY;
}

/// The member that differs from `member` in having the parameter's value at `position`, or none.
static size_t neighbour(const struct search *search, size_t member, int parameter,
                        uint32_t position)
{
    const configuration_t from = search->space.members[member];
    const uint32_t stride = search->spec->parameters[parameter].stride;
    const uint32_t own = configuration_position(search->spec, from, parameter);
    return space_find(&search->space, from - own * stride + position * stride);
}

static size_t best_along(struct search *search, size_t start, int parameter)
{
    const uint32_t count = search->spec->parameters[parameter].count;
    for (uint32_t position = 0; position < count; position++) {
        const size_t member = neighbour(search, start, parameter, position);
        if (member < search->space.count)
            try_member(search, member);
    }
    measure_round(search);
    size_t best = start;
    for (uint32_t position = 0; position < count; position++) {
        const size_t member = neighbour(search, start, parameter, position);
        if (member < search->space.count &&
            score_of_member(search, member) < score_of_member(search, best))
            best = member;
    }
    return best;
}

/// Gives each parameter in turn its best value, until none can improve.
static void climb(struct search *search, size_t member)
{
    const int count = search->spec->parameter_count;
    try_member(search, member);
    for (int parameter = 0, settled = 0; settled < count && may_go_on(search);
         parameter = (parameter + 1) % count) {
        const size_t best = best_along(search, member, parameter);
        settled = best == member ? settled + 1 : 1;
        member = best;
    }
}

/// Starts a trial or a climb from each member in a shuffled order.
static void search_randomly(struct search *search)
{
    const size_t count = search->space.count;
    uint32_t *order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    anydsl_random_seed((uint32_t)search->settings.seed);
    for (size_t left = count; left > 0 && may_go_on(search); left--) {
        uint32_t *drawn = &order[anydsl_random_val_u64() % left];
        const size_t member = *drawn;
        *drawn = order[left - 1];
        if (search->settings.strategy == RANDOM_SAMPLE)
            try_member(search, member);
        else if (!search->is_tried[member])
            climb(search, member);
    }
    free(order);
}

void search_run(struct search *search, size_t start)
{
    search->limit = find_limit(search);
    search->is_tried = allocate(search->space.count, sizeof(bool));
    search->round = allocate(search->round_size, sizeof *search->round);
    search->start_ns = clock_ns();
    report_progress(search, false);
    if (search->settings.strategy == GREEDY_MLS)
        climb(search, start);
    if (search->settings.strategy == BRUTE_FORCE)
        for (size_t member = 0; member < search->space.count && may_go_on(search); member++)
            try_member(search, member);
    else
        search_randomly(search);
    measure_round(search);
    report_progress(search, true);
    free(search->round);
    free(search->is_tried);
}
