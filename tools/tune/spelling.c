#include "tune/spelling.h"

#include <ctype.h>

enum { MOST_LETTERS = 40, LETTERS_PER_SLIP = 4, MOST_SLIPS = 2, MOST_KEYS = 28 };

// T1's keys, ours, and those that other tuners add, under the key of their object or its list.
static const struct {
    const char *object, *keys[MOST_KEYS];
} objects[] = {
    {"the file",
     {"ConfigurationSpace", "KernelSpecification", "Search", "Budget", "General", "BenchmarkConfig",
      "SearchSettings", "verification", "$schema"}},
    {"ConfigurationSpace", {"TuningParameters", "Conditions", "AllowedFile"}},
    {"TuningParameters", {"Name", "Type", "Values", "Default"}},
    {"Conditions", {"Expression", "Parameters"}},
    {"Search", {"Name", "Attributes"}},
    {"Attributes", {"Name", "Value"}},
    {"Budget", {"Type", "BudgetValue"}},
    {"KernelSpecification",
     {"Language",        "KernelName",    "KernelFile",    "KernelTypeNames",
      "CompilerOptions", "Device",        "LocalSize",     "GlobalSize",
      "GlobalSizeType",  "ProblemSize",   "GridDivX",      "GridDivY",
      "GridDivZ",        "SharedMemory",  "Arguments",     "ReferenceArguments",
      "Setup",           "Cleanup",       "Profiling",     "SimulationInput",
      "Stream",          "BenchmarkName", "BenchmarkPath", "Misc",
      "Defines"}},
    {"Defines", {"Name", "Values", "Choice"}},
    {"Device", {"PlatformId", "DeviceId", "Name"}},
    {"LocalSize", {"X", "Y", "Z"}},
    {"GlobalSize", {"X", "Y", "Z"}},
    {"Arguments",
     {"Name", "Type", "TypeSize", "Size", "MemoryType", "MemType", "AccessType", "Output",
      "FillType", "FillValue", "DataSource", "RandomSeed"}},
    {"ReferenceArguments",
     {"Name", "TargetName", "FillType", "FillValue", "DataSource", "RandomSeed", "ValidationMethod",
      "ValidationThreshold"}},
    {"Setup", {"KernelName", "KernelFile", "ArgumentCount", "Items", "EveryRun"}},
    {"Cleanup", {"KernelName", "KernelFile", "ArgumentCount", "Items", "EveryRun"}},
};

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t spelling_distance(const char *word, const char *right)
{
    const size_t rows = min_u64(strlen(word), MOST_LETTERS);
    const size_t columns = min_u64(strlen(right), MOST_LETTERS);
    size_t costs[MOST_LETTERS + 1][MOST_LETTERS + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t cost = i + j;
            if (i > 0 && j > 0)
                cost = min_u64(min_u64(costs[i - 1][j], costs[i][j - 1]) + 1,
                               costs[i - 1][j - 1] + !is_same_letter(word[i - 1], right[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(word[i - 1], right[j - 2]) &&
                is_same_letter(word[i - 2], right[j - 1]))
                cost = min_u64(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[rows][columns];
}

bool spelling_is_near(const char *word, const char *right)
{
    return spelling_distance(word, right) <= min_u64(strlen(right) / LETTERS_PER_SLIP, MOST_SLIPS);
}

static void check(struct field field);

static void check_key(struct field object, const char *key, const char *const *known)
{
    const struct field member = field_member(object, key);
    const char *nearest = *known ? *known : "";
    for (; *known; known++) {
        if (strcmp(key, *known) == 0) {
            check(member);
            return;
        }
        if (spelling_distance(key, *known) < spelling_distance(key, nearest))
            nearest = *known;
    }
    if (spelling_is_near(key, nearest) && !json_object_get(object.json, nearest))
        field_die(member, "this key is not known; did you mean '%s'?", nearest);
    field_note(member, "this key is ignored; the nearest known one is '%s'", nearest);
}

static void check(struct field field)
{
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        if (strcmp(field.key, objects[i].object) != 0)
            continue;
        for (size_t j = 0; j < json_array_size(field.json); j++)
            check(field_item(field, j));
        for (void *at = json_object_iter(field.json); at;
             at = json_object_iter_next(field.json, at))
            check_key(field, json_object_iter_key(at), objects[i].keys);
    }
}

void spelling_check_keys(struct field root)
{
    check(root);
}
