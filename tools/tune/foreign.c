#include "tune/foreign.h"

#include "tune/record.h"

#include <ctype.h>

/// Writers spell units freely, as "miliseconds" or "Microseconds".
static double unit_in_ms(const char *unit, double fallback)
{
    static const struct {
        const char *start;
        double ms;
    } units[] = {{"mil", 1}, {"ms", 1}, {"mic", 1e-3}, {"us", 1e-3}, {"n", 1e-6}, {"s", 1e3}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (tolower((unsigned char)unit[0]) == units[i].start[0] &&
            text_starts_with(unit + 1, units[i].start + 1))
            return units[i].ms;
    return fallback;
}

static json_t *scaled(const json_t *number, double unit_ms)
{
    return json_is_number(number) ? json_real(json_number_value(number) * unit_ms) : NULL;
}

/// The first item with that text under `key`, or NULL.
static json_t *find_named(const json_t *list, const char *key, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(json_text_at(json_array_get(list, i), key), name) == 0)
            return json_array_get(list, i);
    return NULL;
}

static json_t *record_from_t4(const json_t *result, double unit_ms)
{
    const json_t *times = json_object_get(result, "times");
    const json_t *measurements = json_object_get(result, "measurements");
    const json_t *time = find_named(measurements, "name", "time");
    time = time ? time : find_named(measurements, "name", "TotalDuration");
    const double own_ms = unit_in_ms(json_text_at(time, "unit"), unit_ms);
    const json_t *compilation = json_object_get(times, "compilation");
    return json_pack(
        "{s:o*, s:s, s:s, s:o*, s:o*}", "time", scaled(json_object_get(time, "value"), own_ms),
        "invalidity", json_text_at(result, "invalidity"), "message",
        json_text_at(result, "message"), "compile_time",
        scaled(compilation ? compilation : json_object_get(times, "compilation_time"), own_ms),
        "benchmark_time", scaled(json_object_get(times, "benchmark"), own_ms));
}

static json_t *record_from_ktt(const json_t *result, double unit_ms)
{
    const char *status = json_text_at(result, "Status");
    const enum verdict verdict = strcmp(status, "Ok") == 0                  ? CORRECT
                                 : strcmp(status, "CompilationFailed") == 0 ? COMPILE
                                 : strcmp(status, "ValidationFailed") == 0  ? CORRECTNESS
                                                                            : RUNTIME;
    return json_pack("{s:o*, s:s, s:o*}", "time",
                     scaled(json_object_get(result, "TotalDuration"), unit_ms), "invalidity",
                     verdict_names[verdict], "compile_time",
                     scaled(json_object_get(result, "TotalOverhead"), unit_ms));
}

/// T4's configuration is an object, and KTT's a list of names and values.
static char *key_of(const json_t *configuration, const char *path, const struct spec *spec)
{
    const size_t count = json_object_size(configuration) + json_array_size(configuration);
    struct text key = {0};
    for (int i = 0; i < spec->parameter_count; i++) {
        const json_t *pair = find_named(configuration, "Name", spec->names[i]);
        const struct value value = value_from_json(
            pair ? json_object_get(pair, "Value") : json_object_get(configuration, spec->names[i]));
        if (value.kind == VALUE_NONE || count != (size_t)spec->parameter_count)
            die("the results in '%s' are for other parameters than the spec's", path);
        char *text = value_text(value);
        text_printf(&key, "%s%s", i > 0 ? "," : "", text);
        free(text);
    }
    return finish_text(&key);
}

json_t *foreign_to_cache(const json_t *file, const char *path, const struct spec *spec)
{
    const bool is_t4 = json_object_get(file, "results");
    const json_t *results = json_object_get(file, is_t4 ? "results" : "Results");
    if (!json_is_array(results))
        return NULL;
    const json_t *about = json_object_get(file, is_t4 ? "metadata" : "Metadata");
    const double unit_ms = unit_in_ms(json_text_at(about, is_t4 ? "timeunit" : "TimeUnit"), 1);
    json_t *records = json_object();
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        char *key =
            key_of(json_object_get(result, is_t4 ? "configuration" : "Configuration"), path, spec);
        json_object_set_new(records, key,
                            is_t4 ? record_from_t4(result, unit_ms)
                                  : record_from_ktt(result, unit_ms));
        free(key);
    }
    const char *device = json_text_at(about, is_t4 ? "device" : "Device");
    return json_pack("{s:s, s:o}", "device_name", device[0] ? device : "an unnamed device", "cache",
                     records);
}
