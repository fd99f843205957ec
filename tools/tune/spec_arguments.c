// The kernel's arguments and reference values in a T1 spec.
#include "tune/spec.h"

#define MAX_ELEMENTS (UINT64_C(1) << 40)
enum { MAX_ARGUMENTS = 256, MAX_TYPE_SIZE = 4096, DEFAULT_INTEGER_RANGE = 100 };

static struct element_type read_type(const struct spec *spec, struct field entry)
{
    static const struct {
        const char *name;
        struct element_type type;
    } types[] = {
        {"bool", {UNSIGNED, 1, 1}},   {"int8", {SIGNED, 1, 1}},     {"uint8", {UNSIGNED, 1, 1}},
        {"int16", {SIGNED, 2, 1}},    {"uint16", {UNSIGNED, 2, 1}}, {"int32", {SIGNED, 4, 1}},
        {"uint32", {UNSIGNED, 4, 1}}, {"int64", {SIGNED, 8, 1}},    {"uint64", {UNSIGNED, 8, 1}},
        {"half", {REAL, 2, 1}},       {"float", {REAL, 4, 1}},      {"double", {REAL, 8, 1}},
    };
    static const char *const lanes[] = {"", "2", "3", "4", "8", "16"};
    // OpenCL C pads three lanes to four.
    const uint32_t lane_counts[] = {1, 2, spec->language == SPEC_OPENCL ? 4 : 3, 4, 8, 16};
    const struct field field = field_need(entry, "Type");
    const char *name = field_string(field, "");
    if (strcmp(name, "custom") == 0) {
        const struct formula size = field_formula(field_need(entry, "TypeSize"), NULL, 0);
        struct scope scope = {0};
        const uint32_t bytes = (uint32_t)formula_whole(&size, &scope, 1, MAX_TYPE_SIZE);
        pool_free(&scope.pool);
        return (struct element_type){UNSIGNED, 1, bytes};
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const struct element_type type = types[i].type;
        const size_t length = strlen(types[i].name);
        for (size_t j = 0; j < (type.kind == REAL ? COUNT_OF(lanes) : 1); j++)
            if (strncmp(name, types[i].name, length) == 0 && strcmp(name + length, lanes[j]) == 0)
                return (struct element_type){type.kind, type.size, lane_counts[j]};
    }
    field_die(field, "'%s' is not a type such as int32, uint8, float, double4 or custom", name);
}

static struct fill read_fill(struct field entry, const struct argument *argument, size_t seed)
{
    static const char *const kinds[] = {"Constant", "Random", "Generator", "BinaryRaw", NULL};
    static const char *const generator_names[] = {"i"};
    struct fill fill = {
        .kind = field_choice(field_member(entry, "FillType"), kinds, FILL_CONSTANT),
        .seed = field_whole(field_member(entry, "RandomSeed"), UINT32_MAX, seed),
    };
    const struct field value = field_member(entry, "FillValue");
    // Zeros in place of the data would let wrong variants pass.
    if (!value.json && field_member(entry, "DataSource").json)
        field_need(entry, "FillType");
    if (value.json)
        fill.value =
            json_is_boolean(value.json) ? value_from_json(value.json) : field_constant(value);
    else if (fill.kind == FILL_RANDOM)
        fill.value = value_of_int(argument->type.kind == REAL ? 1 : DEFAULT_INTEGER_RANGE);
    else
        fill.value = value_of_int(0);
    if (!value_is_number(fill.value))
        field_die(value, "expected a number");
    if (fill.kind == FILL_GENERATOR)
        fill.generator = field_formula(field_need(entry, "DataSource"), generator_names, 1);
    if (fill.kind == FILL_BINARY)
        fill.file = field_need(entry, "DataSource");
    return fill;
}

/// A buffer serves all configurations, so in its size a parameter stands for its list of values.
static size_t read_size(const struct spec *spec, const struct formula *size)
{
    struct scope scope = {0};
    for (int i = 0; i < spec->parameter_count; i++)
        scope.slots[i] = (struct value){.kind = VALUE_LIST,
                                        .count = spec->parameters[i].count,
                                        .items = spec->parameters[i].values};
    scope.slots[spec->parameter_count] = spec->problem_size;
    const uint64_t count = formula_whole(size, &scope, 1, MAX_ELEMENTS);
    pool_free(&scope.pool);
    return count;
}

/// Also tells whether the argument is marked as an output.
static bool read_argument(const struct spec *spec, struct field entry, size_t index,
                          struct argument *argument)
{
    static const char *const memory_types[] = {"Scalar", "Vector", "Local", "Symbol", NULL};
    static const char *const accesses[] = {"ReadOnly", "WriteOnly", "ReadWrite", NULL};
    *argument = (struct argument){
        .field = entry,
        .name = field_string(field_member(entry, "Name"), ""),
        .memory = field_choice(field_need(entry, "MemoryType"), memory_types, 0),
        .type = read_type(spec, entry),
        .access = READ_ONLY,
        .validation = EACH_CLOSE,
    };
    argument->count = argument->type.lanes;
    if (argument->memory != MEMORY_SCALAR) {
        const struct formula size = spec_formula(spec, field_need(entry, "Size"));
        if (argument->memory == MEMORY_LOCAL)
            argument->local_size = size;
        else
            argument->count *= read_size(spec, &size);
    }
    argument->fill = read_fill(entry, argument, index);
    if (argument->memory == MEMORY_SYMBOL && spec->language != SPEC_CUDA)
        field_die(field_member(entry, "MemoryType"), "only CUDA has symbols");
    argument->is_symbol =
        argument->memory == MEMORY_SYMBOL ||
        (spec->language == SPEC_CUDA &&
         strcmp(field_string(field_member(entry, "MemType"), ""), "Constant") == 0);
    if (argument->memory != MEMORY_VECTOR)
        return false;
    argument->access = field_choice(field_member(entry, "AccessType"), accesses, UNSTATED);
    return field_flag(field_member(entry, "Output"));
}

static void read_reference(struct spec *spec, struct field entry)
{
    static const char *const methods[] = {"AbsoluteDifference", "SideBySideComparison",
                                          "SideBySideRelativeComparison", "AllClose", NULL};
    const struct field target = field_need(entry, "TargetName");
    for (size_t i = 0; i < spec->argument_count; i++) {
        struct argument *argument = &spec->arguments[i];
        if (argument->memory != MEMORY_VECTOR ||
            strcmp(argument->name, field_string(target, "")) != 0)
            continue;
        const struct field threshold = field_member(entry, "ValidationThreshold");
        argument->has_reference = true;
        argument->reference = read_fill(entry, argument, i);
        const enum validation method =
            field_choice(field_member(entry, "ValidationMethod"), methods, EACH_DIFFERENCE);
        argument->validation = threshold.json ? method : EACH_CLOSE;
        argument->threshold = field_number(threshold, 0);
        return;
    }
    field_die(target, "no Vector argument is named '%s'", field_string(target, ""));
}

void spec_read_arguments(struct spec *spec)
{
    const struct field list = field_member(spec->kernel, "Arguments");
    const size_t count = spec->argument_count = field_count(list);
    if (count > MAX_ARGUMENTS)
        field_die(list, "there are more than the limit of %d", MAX_ARGUMENTS);
    spec->arguments = pool_allocate(&spec->document.pool, count * sizeof *spec->arguments);
    bool is_output[MAX_ARGUMENTS] = {0};
    bool has_outputs = false;
    for (size_t i = 0; i < count; i++) {
        is_output[i] = read_argument(spec, field_item(list, i), i, &spec->arguments[i]);
        has_outputs |= is_output[i];
    }
    const struct field references = field_member(spec->kernel, "ReferenceArguments");
    for (size_t i = 0; i < field_count(references); i++)
        read_reference(spec, field_item(references, i));
    for (size_t i = 0; i < count; i++) {
        struct argument *argument = &spec->arguments[i];
        if (has_outputs)
            argument->is_checked = is_output[i];
        else if (field_count(references) > 0)
            argument->is_checked = argument->access == WRITE_ONLY;
        else
            argument->is_checked = argument->access != READ_ONLY;
        argument->is_checked |= argument->has_reference;
        argument->is_writable = argument->is_checked || argument->access == WRITE_ONLY ||
                                argument->access == READ_WRITE;
    }
}

bool spec_needs_default(const struct spec *spec)
{
    for (size_t i = 0; i < spec->argument_count; i++)
        if (spec->arguments[i].is_checked && !spec->arguments[i].has_reference)
            return true;
    return false;
}
