#include "tune/resume.h"

struct list {
    configuration_t *items;
    size_t count;
};

static void add(struct list *list, configuration_t configuration)
{
    list->items = grow(list->items, list->count, sizeof configuration);
    list->items[list->count++] = configuration;
}

struct review {
    struct search *search;
    struct list samples;  // One variant of each origin and verdict.
    struct list failures; // Of all that the search itself found.
    json_t *outdated;     // As `store_replace` takes them.
};

static const json_t *record_of(const struct review *review, configuration_t configuration)
{
    return store_find(review->search->store, review->search->spec, configuration);
}

static void sort_records(struct review *review)
{
    const struct search *search = review->search;
    json_t *records = search->store->records;
    json_t *seen = json_object();
    for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at)) {
        const json_t *record = json_object_iter_value(at);
        const char *origin = json_text_at(record, "origin_hash");
        const bool has_failed = json_object_get(record, "invalidity");
        char *kind = format_text("%s %d", origin, record_verdict(record) == CORRECT);
        const bool is_sample = origin[0] && !json_object_get(seen, kind);
        configuration_t configuration = 0;
        if ((is_sample || has_failed) &&
            configuration_from_text(search->spec, json_object_iter_key(at), &configuration) &&
            space_has(search->spec, &search->space, configuration)) {
            if (is_sample)
                add(&review->samples, configuration);
            if (has_failed)
                add(&review->failures, configuration);
            json_object_set_new(seen, kind, json_true());
        }
        free(kind);
    }
    json_decref(seen);
}

static void build_each(struct review *review, struct list list,
                       void (*take)(struct review *review, const struct reply *build))
{
    const struct search *search = review->search;
    const size_t jobs = search->round_size / (size_t)search->ranks->count;
    struct reply *builds = allocate(jobs, sizeof *builds);
    for (size_t first = 0; first < list.count; first += jobs) {
        const size_t count = list.count - first < jobs ? list.count - first : jobs;
        if (!workers_build(search->workers, list.items + first, count, builds))
            break;
        for (size_t i = 0; i < count; i++) {
            workers_discard(builds[i].configuration);
            take(review, &builds[i]);
        }
    }
    free(builds);
}

static _Noreturn void refuse(const struct review *review, const char *cause)
{
    die("the cache '%s' is from before a change in %s; remove it or name another",
        review->search->store->path, cause);
}

/// Variants that read the same files then still do, so one speaks for all.
static void compare_origin(struct review *review, const struct reply *build)
{
    const struct origin old = record_origin(record_of(review, build->configuration));
    if (build->verdict != CORRECT)
        die("a variant in the cache '%s' no longer builds (%s): %s", review->search->store->path,
            configuration_text(review->search->spec, build->configuration, true), build->message);
    if (!build->origin.compiler)
        refuse(review, "the files that the compiler reads, which it no longer tells");
    if (build->origin.compiler != old.compiler)
        refuse(review, "the compiler, the driver or their options in the environment");
    if (build->origin.files != old.files)
        refuse(review, format_text("the files that the compiler reads (the newest is '%s')",
                                   build->message));
    review->search->compiler = old.compiler;
}

/// Other values or conditions may bring another default, which will do if it agrees with the old.
static void compare_reference(struct review *review, configuration_t sample)
{
    const struct search *search = review->search;
    const json_t *record = record_of(review, sample);
    struct reply result;
    if (workers_study_default(search->workers) && record_verdict(record) == CORRECT &&
        record_origin(record).reference != search->workers->reference_hash &&
        workers_check(search->workers, sample, &result) && result.verdict == CORRECTNESS)
        refuse(review,
               format_text("the default configuration, which is now %s and has other "
                           "results than %s",
                           configuration_text(search->spec, search->workers->reference, true),
                           configuration_text(search->spec, sample, true)));
}

static void drop(struct review *review, configuration_t configuration)
{
    char *key = configuration_text(review->search->spec, configuration, false);
    json_object_set_new(review->outdated, key, json_null());
    free(key);
}

static void drop_if_built(struct review *review, const struct reply *build)
{
    if (build->verdict == CORRECT)
        drop(review, build->configuration);
}

static void review_failures(struct review *review)
{
    const struct workers *workers = review->search->workers;
    // A compiler that fails does not say what it has read.
    struct list unbuilt = {0};
    for (size_t i = 0; i < review->failures.count; i++) {
        const configuration_t configuration = review->failures.items[i];
        const json_t *record = record_of(review, configuration);
        const enum verdict verdict = record_verdict(record);
        const struct origin origin = record_origin(record);
        const double waited_s = record_benchmark_ms(record) * NS_PER_MS / NS_PER_S;
        if (verdict == COMPILE)
            add(&unbuilt, configuration);
        if ((verdict == TIMEOUT && waited_s < workers->options->time_limit) ||
            (verdict == CORRECTNESS && workers->options->asks) ||
            (verdict == CORRECTNESS && origin.compiler &&
             origin.reference != workers->reference_hash))
            drop(review, configuration);
    }
    build_each(review, unbuilt, drop_if_built);
    free(unbuilt.items);
}

void resume_check_cache(struct search *search)
{
    struct review review = {search, .outdated = json_object()};
    sort_records(&review);
    build_each(&review, review.samples, compare_origin);
    for (size_t i = 0; i < review.samples.count && !interruption(); i++)
        compare_reference(&review, review.samples.items[i]);
    if (!interruption())
        review_failures(&review);
    store_replace(search->store, review.outdated);
    free(review.samples.items);
    free(review.failures.items);
}

void resume_check_winner(struct search *search)
{
    struct trial *best = NULL;
    struct reply result;
    while ((best = search_winner(search)) && search->workers && !best->is_checked &&
           !interruption()) {
        if (!workers_check(search->workers, best->configuration, &result))
            continue;
        best->is_checked = true;
        best->files = result.origin.files;
        // A record without an origin was timed on what its earlier runs had left.
        if (result.verdict != CORRECT ||
            (result.works_in_place && !record_origin(best->record).compiler)) {
            search_replace_result(search, best, &result);
            search->measured_count++;
        }
    }
    search->best = best ? *best : (struct trial){0};
}
