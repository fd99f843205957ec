#include "tune/record.h"

#include <inttypes.h>
#include <time.h>

// Old versions of Kernel Tuner give this time to what failed.
#define FAILED_TIME_MS 1e20

const char *const verdict_names[VERDICT_COUNT] = {"correct",     "compile", "runtime",
                                                  "correctness", "timeout", "constraints"};

static const char compile_failure[] = "CompilationFailedConfig";
static const char runtime_failure[] = "RuntimeFailedConfig";

static json_t *timestamp(void)
{
    char text[sizeof "2000-01-01 00:00:00+00:00"] = "";
    const time_t now = time(NULL);
    const struct tm *parts = gmtime(&now);
    if (parts)
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S+00:00", parts);
    return json_string(text);
}

json_t *record_create(const struct spec *spec, const struct reply *result)
{
    json_t *record = configuration_to_json(spec, result->configuration);
    if (result->verdict == CORRECT) {
        json_t *times = json_array();
        for (uint32_t i = 0; i < result->run_count; i++)
            json_array_append_new(times, json_real(result->runs_ms[i]));
        json_object_set_new(record, "time", json_real(reply_mean_ms(result)));
        json_object_set_new(record, "times", times);
    } else {
        // Kernel Tuner knows two kinds of failure, and takes no notice of the finer one.
        json_object_set_new(
            record, "time",
            json_string(result->verdict == COMPILE ? compile_failure : runtime_failure));
        json_object_set_new(record, "invalidity", json_string(verdict_names[result->verdict]));
        json_object_set_new(record, "message", json_text(result->message));
    }
    json_object_update_new(record, json_pack("{s:f, s:f, s:f, s:i, s:i, s:o}", "compile_time",
                                             result->compile_ms, "verification_time",
                                             result->verification_ms, "benchmark_time",
                                             result->benchmark_ms, "strategy_time", 0,
                                             "framework_time", 0, "timestamp", timestamp()));
    const struct origin *origin = &result->origin;
    if (origin->compiler)
        json_object_set_new(record, "origin_hash",
                            json_sprintf("%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64,
                                         origin->compiler, origin->files, origin->reference));
    return record;
}

struct origin record_origin(const json_t *record)
{
    enum { HEXADECIMAL = 16 };
    struct origin origin;
    uint64_t *const parts[] = {&origin.compiler, &origin.files, &origin.reference};
    const char *at = json_text_at(record, "origin_hash");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *end = NULL;
        *parts[i] = strtoull(at, &end, HEXADECIMAL);
        at = end + (*end == '-');
    }
    return origin;
}

static double number_at(const json_t *record, const char *key)
{
    return json_number_value(json_object_get(record, key));
}

double record_time_ms(const json_t *record)
{
    return number_at(record, "time");
}

double record_fastest_ms(const json_t *record)
{
    const json_t *runs = json_object_get(record, "times");
    double fastest = record_time_ms(record);
    for (size_t i = 0; i < json_array_size(runs); i++)
        fastest = fmin(fastest, json_number_value(json_array_get(runs, i)));
    return fastest;
}

void record_set_final(json_t *record, double time_ms, bool is_unbeaten)
{
    json_object_set_new(record, "final_time", json_real(time_ms));
    json_object_set_new(record, "is_unbeaten", json_boolean(is_unbeaten));
}

void record_clear_final(json_t *record)
{
    json_object_del(record, "final_time");
    json_object_del(record, "is_unbeaten");
}

double record_final_ms(const json_t *record)
{
    return json_object_get(record, "final_time") ? number_at(record, "final_time") : INFINITY;
}

bool record_is_unbeaten(const json_t *record)
{
    return json_is_true(json_object_get(record, "is_unbeaten"));
}

double record_benchmark_ms(const json_t *record)
{
    return number_at(record, "benchmark_time");
}

enum verdict record_verdict(const json_t *record)
{
    for (enum verdict verdict = COMPILE; verdict < VERDICT_COUNT; verdict++)
        if (strcmp(json_text_at(record, "invalidity"), verdict_names[verdict]) == 0)
            return verdict;
    const char *error = json_text_at(record, "__error__");
    if (!error[0] && json_is_number(json_object_get(record, "time")) &&
        record_time_ms(record) >= 0 && record_time_ms(record) < FAILED_TIME_MS)
        return CORRECT;
    if (!error[0])
        error = json_text_at(record, "time");
    if (strcmp(error, compile_failure) == 0)
        return COMPILE;
    return strcmp(error, "InvalidConfig") == 0 ? CONSTRAINTS : RUNTIME;
}

double record_cost_ms(const json_t *record)
{
    return number_at(record, "compile_time") + number_at(record, "verification_time") +
           number_at(record, "benchmark_time");
}

json_t *record_to_t4(const struct spec *spec, configuration_t configuration, const json_t *record)
{
    const enum verdict verdict = record_verdict(record);
    json_t *runs = json_object_get(record, "times");
    // The schema says `compilation_time`, and Kernel Tuner `compilation`.
    json_t *times = json_pack(
        "{s:f, s:f, s:f, s:f, s:f, s:f, s:o}", "compilation", number_at(record, "compile_time"),
        "compilation_time", number_at(record, "compile_time"), "benchmark",
        number_at(record, "benchmark_time"), "framework", number_at(record, "framework_time"),
        "search_algorithm", number_at(record, "strategy_time"), "validation",
        number_at(record, "verification_time"), "runtimes",
        json_is_array(runs) ? json_incref(runs) : json_array());
    json_t *time = verdict == CORRECT
                       ? json_real(record_time_ms(record))
                       : json_string(verdict == COMPILE ? compile_failure : runtime_failure);
    json_t *measurements =
        json_pack("[{s:s, s:o, s:s}]", "name", "time", "value", time, "unit", "ms");
    if (record_final_ms(record) < INFINITY)
        json_array_append_new(measurements,
                              json_pack("{s:s, s:f, s:s}", "name", "final_time", "value",
                                        record_final_ms(record), "unit", "ms"));
    const char *message = json_text_at(record, "message");
    return json_pack("{s:s, s:o, s:o, s:s, s:i, s:o, s:[s], s:s*, s:O*}", "timestamp",
                     json_text_at(record, "timestamp"), "configuration",
                     configuration_to_json(spec, configuration), "times", times, "invalidity",
                     verdict_names[verdict], "correctness", verdict == CORRECT, "measurements",
                     measurements, "objectives", "time", "message", message[0] ? message : NULL,
                     "is_unbeaten", json_object_get(record, "is_unbeaten"));
}
