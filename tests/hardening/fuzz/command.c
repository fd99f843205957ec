// The parsers of the anydsl command.
#include "command_line.h"
#include "devices.h"
#include "hardening/fuzz/fuzz.h"
#include "timeline.h"
#include "tune/compare.h"
#include "tune/fingerprint.h"
#include "tune/options.h"
#include "tune/record.h"
#include "tune/source.h"
#include "tune/space.h"
#include "tune/store.h"

#include <math.h>
#include <setjmp.h>
#include <string.h>

enum { SMALL = 256, MOST_WORDS = 16 };

// The command refuses an input by exiting, and frees nothing before it does.
static jmp_buf refused;

_Noreturn void __wrap_quick_exit(int status)
{
    (void)status;
    longjmp(refused, 1);
}

int __lsan_is_turned_off(void)
{
    return 1;
}

static struct spec spec;

static void parse_spec(const char *text)
{
    spec_parse(&spec, "spec.json",
               (struct text){.data = format_text("%s", text), .size = strlen(text)}, true);
}

static void try_variant(const char *source, configuration_t configuration)
{
    const struct geometry geometry = configuration_geometry(&spec, configuration);
    for (int axis = 0; axis < AXES; axis++) {
        const uint64_t items = (uint64_t)geometry.block[axis] * geometry.blocks[axis];
        HOLDS(items >= 1 && items <= UINT32_MAX);
    }
    for (size_t i = 0; i < spec.argument_count; i++) {
        const struct argument *argument = &spec.arguments[i];
        if (argument->count > SMALL)
            return;
        struct problem problem;
        void *data = data_create(argument, &argument->fill);
        const struct expectation expected = compare_expect(argument, data);
        HOLDS(argument->fill.kind == FILL_BINARY ||
              compare_all(argument, &expected, data, &problem));
        free(data);
    }
    free(source_specialize(&spec, source, configuration));
}

static void use_spec(struct input input)
{
    parse_spec(next_field(&input));
    const char *source = next_field(&input);
    struct search_settings settings = {0};
    strategy_read_settings(spec.root, &settings);
    HOLDS(settings.count >= 0 && settings.fraction >= 0 && settings.fraction <= 1 &&
          settings.seconds >= 0);
    json_decref(fingerprint_search(&spec, "kernel", source));
    if (spec.product > SMALL)
        return;
    const struct space space = space_build(&spec, &(struct block_limits){1024, {1024, 1024, 64}});
    for (size_t i = 0; i < space.count; i++)
        HOLDS(space.members[i] < spec.product && space_has(&spec, &space, space.members[i]));
    const configuration_t chosen = space.count ? space_default(&spec, &space) : 0;
    free(space.members);
    try_variant(source, chosen);
}

/// Fields: a spec and its kernel.
static void fuzz_spec(struct input input)
{
    if (may_name_other_files(input) || memmem(input.data, input.size, "\\/", 2) ||
        memmem(input.data, input.size, "\\u002", strlen("\\u002")))
        return;
    if (setjmp(refused) == 0)
        use_spec(input);
    spec_free(&spec);
}

static struct store store;

static void close_store(void)
{
    store_close(&store);
    store = (struct store){0};
}

/// Every record of a cache converts to T4, and continuing the cache loses none.
static void fuzz_tuning_cache(struct input input)
{
    static json_t *records;
    parse_spec("{\"ConfigurationSpace\": {\"TuningParameters\": [{\"Name\": \"x\", \"Values\": "
               "[1]}]}, \"KernelSpecification\": {\"Language\": \"C\", \"KernelName\": \"k\", "
               "\"ProblemSize\": 1}}");
    put_file("cache.json", input.data, input.size);
    records = NULL;
    if (setjmp(refused) == 0) {
        store_read(&store, "cache.json", &spec, NULL);
        for (void *at = json_object_iter(store.records); at;
             at = json_object_iter_next(store.records, at)) {
            json_t *result = record_to_t4(&spec, 0, json_object_iter_value(at));
            HOLDS(result);
            json_decref(result);
        }
        // Only a replay converts results, and a cache of another search may be dropped.
        const bool can_continue = strcmp(json_text_at(store.root, "device_name"), "d") == 0 &&
                                  memmem(input.data, input.size, "[\"x\"]", strlen("[\"x\"]")) &&
                                  !memmem(input.data, input.size, "esults", strlen("esults"));
        records = can_continue ? json_incref(store.records) : NULL;
    }
    close_store();
    if (records) {
        HOLDS(setjmp(refused) == 0);
        store_open(&store, "cache.json", &spec, NULL, "d");
        close_store();
        store_read(&store, "cache.json", &spec, NULL);
        HOLDS(json_equal(records, store.records));
        close_store();
        json_decref(records);
    }
    spec_free(&spec);
}

/// The merged trace is JSON, and no track is busy for longer than the whole took.
static void fuzz_trace(struct input input)
{
    HOLDS(setjmp(refused) == 0);
    put_file("trace.json", input.data, input.size);
    struct text text = {0};
    FILE *merged = open_memstream(&text.data, &text.size);
    struct timeline timeline = {0};
    HOLDS(merged && fputc('[', merged) != EOF);
    timeline_read(&timeline, "trace.json", merged);
    HOLDS(fputc(']', merged) != EOF && fclose(merged) == 0);
    json_t *events = json_loadb(text.data, text.size, 0, NULL);
    HOLDS(events);
    timeline_finish(&timeline);
    const double span_us = timeline.end_us - timeline.start_us;
    HOLDS(isfinite(span_us));
    for (size_t i = 0; i < timeline.track_count; i++)
        HOLDS(timeline.tracks[i].busy_us >= 0 && timeline.tracks[i].busy_us <= 1.001 * span_us);
    remove("trace.svg");
    if (timeline.activity_count > 0)
        timeline_draw(&timeline, "trace.svg");
    timeline_free(&timeline);
    json_decref(events);
    free(text.data);
}

static void parse_words(struct input input)
{
    char *words[MOST_WORDS + 1] = {"tune"};
    int count = 1;
    while (input.size > 0 && count < MOST_WORDS)
        words[count++] = next_field(&input);
    optind = 0;
    const struct tune_options options = tune_options_parse(count, words);
    HOLDS(options.iterations >= 1 && options.iterations <= MAX_ITERATIONS);
    HOLDS(options.jobs <= MAX_JOBS && options.time_limit > 0);
    HOLDS(options.device == -1 || is_platform(platform_of_device(options.device)));
    tune_options_apply(&options, &spec);
    parse_size("--size", options.spec);
}

/// Each field is a word after `anydsl tune`.
static void fuzz_command_line(struct input input)
{
    if (setjmp(refused) == 0)
        parse_words(input);
    spec_free(&spec);
}

const struct target targets[] = {
    {"expression", fuzz_expression},     {"spec", fuzz_spec},
    {"tuning_cache", fuzz_tuning_cache}, {"trace", fuzz_trace},
    {"command_line", fuzz_command_line}, {0},
};
