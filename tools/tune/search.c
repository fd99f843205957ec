#include "tune/search.h"

#include "tune/chooser.h"
#include "tune/report.h"

#include <math.h>

// Keeps a product such as 0.07 * 100 from being rounded up past its whole number.
#define ROUNDING_SLACK 1e-9

static bool has_budget(const struct search_settings *settings)
{
    return settings->count > 0 || settings->fraction > 0 || settings->seconds > 0;
}

static size_t find_limit(const struct search *search)
{
    struct search_settings settings = search->settings;
    if (!has_budget(&settings) && settings.strategy) {
        settings.fraction = settings.strategy->fraction;
        settings.count = settings.strategy->count;
    }
    double limit = (double)search->space.allowed;
    if (settings.fraction > 0)
        limit = ceil(limit * settings.fraction - ROUNDING_SLACK);
    if (settings.count > 0)
        limit = fmin(limit, settings.count);
    if (search->space.is_sample && settings.seconds == 0 && limit > (double)search->space.count)
        die("the space is too large to try more than %zu of its configurations: give a budget",
            search->space.count);
    return min_u64((uint64_t)fmax(limit, 1), search->space.count);
}

static enum method choose_method(const struct search *search)
{
    const struct strategy *named = search->settings.strategy;
    if (!named)
        return search->limit < search->space.count || search->settings.seconds > 0 ? BAYES_OPT
                                                                                   : BRUTE_FORCE;
    if (named->method == BAYES_OPT && strcmp(named->name, "bayes_opt") != 0)
        note("bayes_opt searches in place of %s", named->name);
    return named->method;
}

double search_spent_ms(const struct search *search)
{
    return search->recalled_ms + milliseconds_since(search->start_ns);
}

static bool may_go_on(const struct search *search)
{
    return !interruption() && !search->ranks->were_interrupted &&
           search->trial_count + search->round_count < search->limit &&
           (search->settings.seconds == 0 ||
            search_spent_ms(search) * NS_PER_MS < search->settings.seconds * NS_PER_S);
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

static json_t *create_record(struct search *search, const struct reply *result)
{
    struct reply own = *result;
    search->compiler = search->compiler ? search->compiler : own.origin.compiler;
    own.origin.compiler = own.origin.compiler ? search->compiler : 0;
    return record_create(search->spec, &own);
}

static void take_result(void *user, const struct reply *result)
{
    struct search *search = user;
    json_t *record = create_record(search, result);
    store_add(search->store, search->spec, result->configuration, record);
    if (result->verdict == CORRECT && !result->origin.compiler && search->store->is_open &&
        search->verdict_counts[CORRECT] == 0)
        note("the compiler does not tell which files it reads: remove the cache if one changes");
    search->measured_count++;
    add_trial(search, (struct trial){result->configuration, record, true, result->origin.files});
}

static void measure_round(struct search *search)
{
    if (search->workers && search->round_count > 0 && !interruption()) {
        search->workers->best_ms = score(search->best.record);
        ranks_measure(search->ranks, search->workers, search->round, search->round_count,
                      take_result, search);
    }
    search->round_count = 0;
}

/// It is a trial after the next `measure_round`.
static void try_configuration(struct search *search, configuration_t configuration)
{
    const json_t *record = store_find(search->store, search->spec, configuration);
    if (record) {
        search->recalled_ms += record_cost_ms(record);
        add_trial(search, (struct trial){configuration, .record = record});
        return;
    }
    search->round[search->round_count++] = configuration;
    if (search->round_count == search->round_size)
        measure_round(search);
}

static void search_randomly(struct search *search)
{
    const size_t count = search->space.count;
    configuration_t *order = allocate(count, sizeof *order);
    memcpy(order, search->space.members, count * sizeof *order);
    anydsl_random_seed((uint32_t)search->settings.seed);
    for (size_t left = count; left > 0 && may_go_on(search); left--) {
        configuration_t *drawn = &order[anydsl_random_val_u64() % left];
        try_configuration(search, *drawn);
        *drawn = order[left - 1];
    }
    free(order);
}

/// Gives the allowed configurations that have a record to `take`, in the order of the records.
static void visit_records(struct search *search, void *user,
                          void (*take)(void *user, configuration_t configuration))
{
    json_t *records = search->store->records;
    for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at)) {
        configuration_t configuration = 0;
        if (configuration_from_text(search->spec, json_object_iter_key(at), &configuration) &&
            space_has(search->spec, &search->space, configuration))
            take(user, configuration);
    }
}

static void recall(void *search, configuration_t configuration)
{
    if (may_go_on(search))
        try_configuration(search, configuration);
}

static void search_by_model(struct search *search, configuration_t start)
{
    struct chooser *chooser =
        chooser_create(search->spec, &search->space, start, search->settings.seed);
    // Whichever search has filled the cache, and in whatever rounds, this one goes on from there.
    if (search->workers)
        visit_records(search, search, recall);
    for (size_t told = 0; may_go_on(search);) {
        for (; told < search->trial_count; told++)
            chooser_tell(chooser, search->trials[told].configuration,
                         score(search->trials[told].record));
        for (size_t i = 0; i < search->round_size && may_go_on(search); i++)
            try_configuration(search, chooser_choose(chooser));
        measure_round(search);
    }
    chooser_free(chooser);
}

static void add_member(void *space, configuration_t configuration)
{
    space_add(space, configuration);
}

/// A replay can try only what the cache has.
static void narrow_to_records(struct search *search)
{
    struct space kept = {.allowed = search->space.allowed};
    visit_records(search, &kept, add_member);
    if (kept.count < kept.allowed)
        note("the cache lacks %" PRIu64 " of the configurations, which are left out",
             kept.allowed - kept.count);
    free(search->space.members);
    search->space = kept;
}

void search_run(struct search *search, configuration_t start)
{
    if (!search->workers)
        narrow_to_records(search);
    search->limit = find_limit(search);
    search->round = allocate(search->round_size, sizeof *search->round);
    search->start_ns = clock_ns();
    const enum method method = choose_method(search);
    report_progress(search, false);
    if (method == BAYES_OPT)
        search_by_model(search, start);
    else if (method == RANDOM_SAMPLE)
        search_randomly(search);
    for (size_t i = 0; method == BRUTE_FORCE && i < search->space.count && may_go_on(search); i++)
        try_configuration(search, search->space.members[i]);
    measure_round(search);
    report_progress(search, true);
    free(search->round);
}

static bool can_win(const struct search *search, const struct trial *trial)
{
    // What can no longer be checked must have passed the same checks before.
    return record_verdict(trial->record) == CORRECT &&
           (!search->workers || !interruption() || trial->is_checked ||
            record_origin(trial->record).compiler);
}

struct trial *search_fastest(const struct search *search)
{
    struct trial *best = NULL;
    for (size_t i = 0; i < search->trial_count; i++) {
        struct trial *trial = &search->trials[i];
        if (can_win(search, trial) && (!best || score(trial->record) < score(best->record)))
            best = trial;
    }
    return best;
}

struct trial *search_winner(const struct search *search)
{
    struct trial *best = search_fastest(search);
    if (!best || record_final_ms(best->record) == INFINITY)
        return best;
    for (size_t i = 0; i < search->trial_count; i++) {
        struct trial *trial = &search->trials[i];
        // One that has dropped out was timed in fewer turns, so its time does not compare.
        const int order = record_is_unbeaten(trial->record) - record_is_unbeaten(best->record);
        if (can_win(search, trial) &&
            (order > 0 ||
             (order == 0 && record_final_ms(trial->record) < record_final_ms(best->record))))
            best = trial;
    }
    return best;
}

void search_replace_result(struct search *search, struct trial *trial, const struct reply *result)
{
    json_t *record = create_record(search, result);
    trial->record = record;
    search->verdict_counts[CORRECT]--;
    search->verdict_counts[result->verdict]++;
    // Trouble with the device would strike one winner after another, and must not cost the cache.
    if (result->verdict != CORRECT && result->verdict != CORRECTNESS) {
        search->failed_rechecks = search->failed_rechecks ? search->failed_rechecks : json_array();
        json_array_append_new(search->failed_rechecks, record);
        return;
    }
    char *key = configuration_text(search->spec, trial->configuration, false);
    store_replace(search->store, json_pack("{s:o}", key, record));
    free(key);
}
