// The result of one configuration, as an entry of Kernel Tuner's cache.
#pragma once

#include "tune/protocol.h"

extern const char *const verdict_names[VERDICT_COUNT];

json_t *record_create(const struct spec *spec, const struct reply *result);

/// These also take the entries that Kernel Tuner writes.
enum verdict record_verdict(const json_t *record);
double record_time_ms(const json_t *record);

/// Its fastest run or, where it lists none, its time.
double record_fastest_ms(const json_t *record);

/// What the finals have shown of a leader. Without them, its time is infinite.
void record_set_final(json_t *record, double time_ms, bool is_unbeaten);
void record_clear_final(json_t *record);
double record_final_ms(const json_t *record);
bool record_is_unbeaten(const json_t *record);

double record_benchmark_ms(const json_t *record);
struct origin record_origin(const json_t *record);

/// How long it took to obtain.
double record_cost_ms(const json_t *record);

/// The same as an item of T4's `results`.
json_t *record_to_t4(const struct spec *spec, configuration_t configuration, const json_t *record);
