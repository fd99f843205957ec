#include "tune/strategy.h"

#include "tune/spelling.h"

// Kernel Tuner's budgets.
#define SAMPLE_FRACTION 0.1
#define SEARCH_COUNT 100

static const struct strategy strategies[] = {
    {"brute_force", BRUTE_FORCE, 0, 0},
    {"random_sample", RANDOM_SAMPLE, 0, SAMPLE_FRACTION},
    {"bayes_opt", BAYES_OPT, SEARCH_COUNT, 0},
    // KTT's, which end only with the space.
    {"Deterministic", BRUTE_FORCE, 0, 0},
    {"Random", RANDOM_SAMPLE, 0, 0},
    {"MCMC", BAYES_OPT, 0, 0},
    {"ProfileBased", BAYES_OPT, 0, 0},
    // Kernel Tuner's others.
    {"adaptive_tabu_greywolf", BAYES_OPT, SEARCH_COUNT, 0},
    {"basinhopping", BAYES_OPT, SEARCH_COUNT, 0},
    {"diff_evo", BAYES_OPT, SEARCH_COUNT, 0},
    {"dual_annealing", BAYES_OPT, SEARCH_COUNT, 0},
    {"firefly_algorithm", BAYES_OPT, SEARCH_COUNT, 0},
    {"genetic_algorithm", BAYES_OPT, SEARCH_COUNT, 0},
    {"greedy_ils", BAYES_OPT, SEARCH_COUNT, 0},
    {"greedy_mls", BAYES_OPT, SEARCH_COUNT, 0},
    {"hybrid_vndx", BAYES_OPT, SEARCH_COUNT, 0},
    {"minimize", BAYES_OPT, SEARCH_COUNT, 0},
    {"mls", BAYES_OPT, SEARCH_COUNT, 0},
    {"nsga2", BAYES_OPT, SEARCH_COUNT, 0},
    {"nsga3", BAYES_OPT, SEARCH_COUNT, 0},
    {"ordered_greedy_mls", BAYES_OPT, SEARCH_COUNT, 0},
    {"pso", BAYES_OPT, SEARCH_COUNT, 0},
    {"pyatf_strategies", BAYES_OPT, SEARCH_COUNT, 0},
    {"simulated_annealing", BAYES_OPT, SEARCH_COUNT, 0},
    {"skopt", BAYES_OPT, SEARCH_COUNT, 0},
};

const struct strategy *strategy_find(const char *name, const char **nearest)
{
    const struct strategy *found = strategies;
    for (const struct strategy *it = strategies; it < strategies + COUNT_OF(strategies); it++)
        if (spelling_distance(name, it->name) < spelling_distance(name, found->name))
            found = it;
    *nearest = found->name;
    return spelling_distance(name, found->name) == 0 ? found : NULL;
}

/// Of two budgets of one kind, the smaller holds.
static void tighten(struct search_settings *settings, int kind, struct field field)
{
    double *const budgets[] = {&settings->count, &settings->fraction, &settings->seconds};
    const double value = value_as_double(field_constant(field));
    if (!(value > 0) || (budgets[kind] == &settings->fraction && value > 1))
        field_die(field, "a budget is above 0, and a fraction at most 1");
    if (*budgets[kind] == 0 || value < *budgets[kind])
        *budgets[kind] = value;
}

/// Other attributes steer other tuners' strategies.
static void read_attribute(struct field attribute, struct search_settings *settings)
{
    enum { SEED = 3 }; // The budgets come first.
    static const char *const names[] = {"max_fevals", "fraction", "time_limit", "seed"};
    const struct field field = field_need(attribute, "Name");
    const char *name = field_string(field, "");
    for (int kind = 0; kind < (int)COUNT_OF(names); kind++) {
        if (!spelling_is_near(name, names[kind]))
            continue;
        if (spelling_distance(name, names[kind]) > 0)
            field_die(field, "'%s' is not known; did you mean '%s'?", name, names[kind]);
        const struct field value = field_need(attribute, "Value");
        if (kind == SEED)
            settings->seed = field_whole(value, UINT32_MAX, 0);
        else
            tighten(settings, kind, value);
    }
}

void strategy_read_settings(struct field root, struct search_settings *settings)
{
    static const char *const types[] = {"ConfigurationCount", "ConfigurationFraction",
                                        "TuningDuration", NULL};
    const struct field search = field_member(root, "Search");
    const struct field name = field_member(search, "Name");
    const char *nearest = NULL;
    if (!settings->strategy && name.json &&
        !(settings->strategy = strategy_find(field_string(name, ""), &nearest)))
        field_die(name, "'%s' is no strategy; the nearest is '%s'", field_string(name, ""),
                  nearest);
    const struct field attributes = field_member(search, "Attributes");
    for (size_t i = 0; i < field_count(attributes); i++)
        read_attribute(field_item(attributes, i), settings);
    // BAT writes one budget without a list.
    const struct field budgets = field_member(root, "Budget");
    const bool is_single = json_is_object(budgets.json);
    for (size_t i = 0; i < (is_single ? 1 : field_count(budgets)); i++) {
        const struct field budget = is_single ? budgets : field_item(budgets, i);
        tighten(settings, field_choice(field_need(budget, "Type"), types, 0),
                field_need(budget, "BudgetValue"));
    }
}
