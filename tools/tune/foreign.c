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
    json_t *record = json_pack(
        "{s:o*, s:s, s:s, s:o*, s:o*}", "time", scaled(json_object_get(time, "value"), own_ms),
        "invalidity", json_text_at(result, "invalidity"), "message",
        json_text_at(result, "message"), "compile_time",
        scaled(compilation ? compilation : json_object_get(times, "compilation_time"), own_ms),
        "benchmark_time", scaled(json_object_get(times, "benchmark"), own_ms));
    const json_t *final = json_object_get(find_named(measurements, "name", "final_time"), "value");
    if (json_is_number(final))
        record_set_final(record, json_number_value(final),
                         json_is_true(json_object_get(result, "is_unbeaten")));
    return record;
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

struct conversion {
    const char *path;
    const struct spec *spec;
    json_t *records;
    json_t *constants; // The first record's values of the parameters that the spec lacks.
};

/// Takes over both. `values` has the text of each parameter under its name.
static void add_record(struct conversion *conversion, json_t *values, json_t *record)
{
    const struct spec *spec = conversion->spec;
    const size_t count = json_object_size(values);
    struct text key = {0};
    struct text defaults = {0};
    for (int i = 0; i < spec->parameter_count; i++) {
        const struct parameter *parameter = &spec->parameters[i];
        const char *own = json_string_value(json_object_get(values, spec->names[i]));
        const char *text = own ? own : parameter->texts[parameter->default_position];
        text_printf(&key, "%s%s", i > 0 ? "," : "", text);
        if (!own && !conversion->constants)
            text_printf(&defaults, "%s%s=%s", defaults.size > 0 ? ", " : "", spec->names[i], text);
        json_object_del(values, spec->names[i]);
    }
    if (!conversion->constants)
        conversion->constants = json_incref(values);
    if (json_object_size(values) == count || !json_equal(values, conversion->constants)) {
        struct text others = {0};
        for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at))
            text_printf(&others, "%s %s", others.size > 0 ? "," : ":", json_object_iter_key(at));
        die("the results in '%s' are for other parameters than the spec's%s", conversion->path,
            finish_text(&others));
    }
    if (defaults.size > 0)
        note("'%s' lacks parameters, which are taken as %s", conversion->path,
             finish_text(&defaults));
    json_object_set_new(conversion->records, finish_text(&key), record);
    text_free(&defaults);
    text_free(&key);
    json_decref(values);
}

static void set_text(json_t *values, const char *name, const json_t *json)
{
    const struct value value = value_from_json(json);
    char *text = value.kind == VALUE_NONE ? format_text("None") : value_text(value);
    json_object_set_new(values, name, json_text(text));
    free(text);
}

/// T4's configuration is an object, and KTT's a list of names and values.
static json_t *values_of(json_t *configuration)
{
    json_t *values = json_object();
    for (void *at = json_object_iter(configuration); at;
         at = json_object_iter_next(configuration, at))
        set_text(values, json_object_iter_key(at), json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(configuration); i++) {
        const json_t *pair = json_array_get(configuration, i);
        set_text(values, json_text_at(pair, "Name"), json_object_get(pair, "Value"));
    }
    return values;
}

/// Gives the header.
static json_t *convert_results(struct conversion *conversion, const json_t *file, bool is_t4)
{
    const json_t *results = json_object_get(file, is_t4 ? "results" : "Results");
    const json_t *about = json_object_get(file, is_t4 ? "metadata" : "Metadata");
    const double unit_ms = unit_in_ms(json_text_at(about, is_t4 ? "timeunit" : "TimeUnit"), 1);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        add_record(conversion,
                   values_of(json_object_get(result, is_t4 ? "configuration" : "Configuration")),
                   is_t4 ? record_from_t4(result, unit_ms) : record_from_ktt(result, unit_ms));
    }
    const char *device = json_text_at(about, is_t4 ? "device" : "Device");
    const char *kernel = json_text_at(about, "kernel");
    return json_pack("{s:s, s:s}", "device_name", device[0] ? device : "an unnamed device",
                     "kernel_name", kernel[0] ? kernel : conversion->spec->kernel_name);
}

static void convert_keys(struct conversion *conversion, json_t *records, const json_t *names)
{
    for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at)) {
        json_t *values = json_object();
        const char *text = json_object_iter_key(at);
        for (size_t i = 0; i < json_array_size(names); i++) {
            const size_t length = strcspn(text, ",");
            json_object_set_new(values, json_string_value(json_array_get(names, i)),
                                json_stringn(text, length));
            text += length + (text[length] == ',');
        }
        add_record(conversion, values, json_incref(json_object_iter_value(at)));
    }
}

json_t *foreign_to_cache(json_t *file, const char *path, const struct spec *spec)
{
    json_t *names = json_array();
    for (int i = 0; i < spec->parameter_count; i++)
        json_array_append_new(names, json_string(spec->names[i]));
    struct conversion conversion = {path, spec, .records = json_object()};
    const json_t *own_names = json_object_get(file, "tune_params_keys");
    const bool is_t4 = json_is_array(json_object_get(file, "results"));
    json_t *cache = NULL;
    if (is_t4 || json_is_array(json_object_get(file, "Results"))) {
        cache = convert_results(&conversion, file, is_t4);
    } else if (own_names && !json_equal(own_names, names)) {
        convert_keys(&conversion, json_object_get(file, "cache"), own_names);
        cache = json_incref(file);
    }
    json_object_set_new(cache, "tune_params_keys", names);
    json_object_set_new(cache, "cache", conversion.records);
    json_decref(conversion.constants);
    json_decref(cache ? file : NULL);
    return cache ? cache : file;
}
