#include "tune/space.h"

#include "files.h"

#include <limits.h>

char *configuration_text(const struct spec *spec, configuration_t configuration, bool named)
{
    char *text = format_text("%s", "");
    for (int i = 0; i < spec->parameter_count; i++) {
        char *value = value_text(configuration_value(spec, configuration, i));
        char *longer = named ? format_text("%s%s%s=%s", text, i ? ", " : "", spec->names[i], value)
                             : format_text("%s%s%s", text, i ? "," : "", value);
        free(value);
        free(text);
        text = longer;
    }
    return text;
}

json_t *configuration_to_json(const struct spec *spec, configuration_t configuration)
{
    json_t *values = json_object();
    for (int i = 0; i < spec->parameter_count; i++)
        json_object_set_new(values, spec->names[i],
                            value_to_json(configuration_value(spec, configuration, i)));
    return values;
}

static uint64_t whole_or(const struct formula *formula, struct scope *scope, uint64_t least,
                         uint64_t fallback)
{
    return formula->expression ? formula_whole(formula, scope, least, UINT32_MAX) : fallback;
}

static uint32_t block_size(const struct spec *spec, const struct axis *axis, struct scope *scope)
{
    if (axis->block_parameter < 0)
        return (uint32_t)whole_or(&axis->local, scope, 1, 1);
    const struct value size = scope->slots[axis->block_parameter];
    if (size.kind != VALUE_INT || size.integer < 1 || size.integer > UINT32_MAX)
        die("%s: the values of %s must be positive whole numbers", spec->document.path,
            spec->names[axis->block_parameter]);
    return (uint32_t)size.integer;
}

static uint64_t divide_up(uint64_t size, uint64_t divisor)
{
    return (size - 1) / divisor + 1;
}

static uint32_t block_count(const struct spec *spec, const struct axis *axis, uint32_t block,
                            struct scope *scope)
{
    const struct formula *size = axis->problem.expression ? &axis->problem : &axis->global;
    if (!size->expression)
        return 1;
    uint64_t count = formula_whole(size, scope, 1, INT64_MAX);
    if (size == &axis->global ? spec->global_counts_items : axis->divisor_count == 0)
        count = divide_up(count, block);
    for (size_t i = 0; size == &axis->problem && i < axis->divisor_count; i++)
        count = divide_up(count, formula_whole(&axis->divisors[i], scope, 1, INT64_MAX));
    if (count > UINT32_MAX / block)
        field_die(size->field, "the grid has more than %u work items on one axis", UINT32_MAX);
    return (uint32_t)count;
}

struct geometry configuration_geometry(const struct spec *spec, configuration_t configuration)
{
    struct scope scope = {0};
    for (int i = 0; i < spec->parameter_count; i++)
        scope.slots[i] = configuration_value(spec, configuration, i);
    scope.slots[spec->parameter_count] = spec->problem_size;
    struct geometry geometry;
    for (int i = 0; i < AXES; i++) {
        geometry.block[i] = block_size(spec, &spec->axes[i], &scope);
        geometry.blocks[i] = block_count(spec, &spec->axes[i], geometry.block[i], &scope);
    }
    // Each `__local` pointer of a kernel gets all the shared bytes, so the largest decides.
    uint64_t shared = whole_or(&spec->shared_bytes, &scope, 0, 0);
    for (size_t i = 0; i < spec->argument_count; i++) {
        const struct argument *argument = &spec->arguments[i];
        const uint64_t bytes =
            whole_or(&argument->local_size, &scope, 1, 0) * argument_bytes(argument);
        shared = bytes > shared ? bytes : shared;
    }
    geometry.shared_bytes = shared < UINT32_MAX ? (uint32_t)shared : UINT32_MAX;
    pool_free(&scope.pool);
    return geometry;
}

struct walk {
    const struct spec *spec;
    const struct block_limits *limits;
    int *due;      // For each condition, the parameter after which it can be decided.
    char *allowed; // A flag for each configuration, or NULL.
    struct scope scope;
    struct space space;
};

static bool meets_conditions(struct walk *walk, int parameter)
{
    bool meets = true;
    for (size_t i = 0; meets && i < walk->spec->condition_count; i++) {
        if (walk->due[i] != parameter)
            continue;
        meets = value_is_true(formula_evaluate(&walk->spec->conditions[i], &walk->scope));
        pool_free(&walk->scope.pool);
    }
    return meets;
}

static bool fits_device(struct walk *walk)
{
    uint64_t items = 1;
    for (int i = 0; walk->limits && i < AXES; i++) {
        const uint32_t size = block_size(walk->spec, &walk->spec->axes[i], &walk->scope);
        pool_free(&walk->scope.pool);
        items *= size;
        if (size > walk->limits->axes[i] || items > walk->limits->items)
            return false;
    }
    return true;
}

static void visit(struct walk *walk, int index, configuration_t start)
{
    struct space *space = &walk->space;
    if (index == walk->spec->parameter_count) {
        if ((!walk->allowed || walk->allowed[start]) && fits_device(walk)) {
            space->members = grow(space->members, space->count, sizeof *space->members);
            space->members[space->count++] = start;
        }
        return;
    }
    const struct parameter *parameter = &walk->spec->parameters[index];
    for (uint32_t i = 0; i < parameter->count; i++) {
        walk->scope.slots[index] = parameter->values[i];
        if (meets_conditions(walk, index))
            visit(walk, index + 1, start + i * parameter->stride);
    }
}

static char *read_allowed(const struct spec *spec)
{
    const struct field field =
        field_member(field_member(spec->root, "ConfigurationSpace"), "AllowedFile");
    if (!field.json)
        return NULL;
    const struct text file = read_file(spec_find_file(field), MAX_PRODUCT);
    if (file.size != spec->product)
        field_die(field, "it has %zu bytes, but there are %u configurations", file.size,
                  spec->product);
    return file.data;
}

struct space space_build(const struct spec *spec, const struct block_limits *limits)
{
    struct walk walk = {spec, limits, .allowed = read_allowed(spec)};
    walk.due = allocate(spec->condition_count, sizeof(int));
    walk.scope.slots[spec->parameter_count] = spec->problem_size;
    // No condition comes before an earlier one, which may guard it against a division by zero.
    int due = 0;
    for (size_t i = 0; i < spec->condition_count; i++) {
        const int last =
            expression_last_slot(spec->conditions[i].expression, spec->parameter_count);
        walk.due[i] = due = last > due ? last : due;
    }
    visit(&walk, 0, 0);
    free(walk.allowed);
    free(walk.due);
    return walk.space;
}

static int ascending(const void *left, const void *right)
{
    const configuration_t a = *(const configuration_t *)left;
    const configuration_t b = *(const configuration_t *)right;
    return (a > b) - (a < b);
}

size_t space_find(const struct space *space, configuration_t configuration)
{
    const configuration_t *found =
        bsearch(&configuration, space->members, space->count, sizeof configuration, ascending);
    return found ? (size_t)(found - space->members) : space->count;
}

size_t space_default(const struct spec *spec, const struct space *space)
{
    size_t nearest = 0;
    int least = INT_MAX;
    for (size_t i = 0; i < space->count && least > 0; i++) {
        int distance = 0;
        for (int j = 0; j < spec->parameter_count && distance < least; j++)
            distance += configuration_position(spec, space->members[i], j) !=
                        spec->parameters[j].default_position;
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}
