#include "tune/space.h"

#include "files.h"

#include <inttypes.h>
#include <limits.h>

// A space with a larger product is listed only if its conditions leave little of it, and early.
// Otherwise it is drawn from at random.
enum { MOST_LISTED = 50000000, MOST_STEPS = 1 << 22, SAMPLE_SIZE = 1 << 16, MOST_DRAWS = 1 << 24 };

char *configuration_text(const struct spec *spec, configuration_t configuration, bool named)
{
    struct text text = {0};
    for (int i = 0; i < spec->parameter_count; i++) {
        const char *value =
            spec->parameters[i].texts[configuration_position(spec, configuration, i)];
        if (named)
            text_printf(&text, "%s%s=%s", i ? ", " : "", spec->names[i], value);
        else
            text_printf(&text, "%s%s", i ? "," : "", value);
    }
    return finish_text(&text);
}

bool configuration_from_text(const struct spec *spec, const char *text,
                             configuration_t *configuration)
{
    *configuration = 0;
    for (int i = 0; i < spec->parameter_count; i++) {
        const struct parameter *parameter = &spec->parameters[i];
        const char end = i + 1 < spec->parameter_count ? ',' : '\0';
        // The longest, since a string may have commas in it.
        size_t longest = 0;
        uint32_t found = 0;
        for (size_t length = 0; length <= parameter->longest_text; length++) {
            const char **value =
                text[length] == end ? name_index_find(parameter->by_text, text, length) : NULL;
            if (value) {
                longest = length + 1;
                found = (uint32_t)(value - parameter->texts);
            }
            if (!text[length])
                break;
        }
        if (longest == 0)
            return false;
        text += longest;
        *configuration += found * parameter->stride;
    }
    return true;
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

static struct scope scope_of(const struct spec *spec, configuration_t configuration)
{
    struct scope scope = {0};
    for (int i = 0; i < spec->parameter_count; i++)
        scope.slots[i] = configuration_value(spec, configuration, i);
    scope.slots[spec->parameter_count] = spec->problem_size;
    return scope;
}

size_t configuration_choice(const struct spec *spec, configuration_t configuration,
                            const struct formula *choice, size_t count)
{
    struct scope scope = scope_of(spec, configuration);
    const size_t index = choice->expression ? formula_whole(choice, &scope, 0, count - 1) : 0;
    pool_free(&scope.pool);
    return index;
}

struct geometry configuration_geometry(const struct spec *spec, configuration_t configuration)
{
    struct scope scope = scope_of(spec, configuration);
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
    int *due; // For each condition, the parameter after which it can be decided. NULL: all now.
    char *allowed; // A flag for each configuration, or NULL.
    struct scope scope;
    uint64_t steps_left;
    struct space space;
};

static bool meets_conditions(struct walk *walk, int parameter)
{
    bool meets = true;
    for (size_t i = 0; meets && i < walk->spec->condition_count; i++) {
        if (walk->due && walk->due[i] != parameter)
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
    for (uint32_t i = 0; i < parameter->count && walk->steps_left > 0; i++) {
        walk->steps_left--;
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
    const struct text file = read_file(spec_find_file(field), MOST_LISTED);
    if (file.size != spec->product)
        field_die(field, "it has %zu bytes, but there are %" PRIu64 " configurations", file.size,
                  spec->product);
    return file.data;
}

/// How many members are below it.
static size_t place_of(const struct space *space, configuration_t configuration)
{
    size_t low = 0;
    for (size_t high = space->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (space->members[middle] < configuration)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool space_has(const struct spec *spec, const struct space *space, configuration_t configuration)
{
    if (space->is_sample) {
        struct walk walk = {spec, space->limits, .scope = scope_of(spec, configuration)};
        return meets_conditions(&walk, 0) && fits_device(&walk);
    }
    const size_t place = place_of(space, configuration);
    return place < space->count && space->members[place] == configuration;
}

void space_add(struct space *space, configuration_t configuration)
{
    const size_t place = place_of(space, configuration);
    if (place < space->count && space->members[place] == configuration)
        return;
    space->members = grow(space->members, space->count, sizeof configuration);
    memmove(space->members + place + 1, space->members + place,
            (space->count++ - place) * sizeof configuration);
    space->members[place] = configuration;
}

/// The same in every search. It has the default, if that is allowed.
static struct space draw_sample(const struct spec *spec, const struct block_limits *limits)
{
    struct space space = {.is_sample = true, .limits = limits};
    configuration_t drawn = 0;
    for (int i = 0; i < spec->parameter_count; i++)
        drawn += spec->parameters[i].default_position * spec->parameters[i].stride;
    anydsl_random_seed(0);
    uint64_t draws = 0;
    uint64_t hits = 0;
    for (; draws < MOST_DRAWS && hits < SAMPLE_SIZE; draws++) {
        if (space_has(spec, &space, drawn)) {
            space_add(&space, drawn);
            hits++;
        }
        drawn = anydsl_random_val_u64() % spec->product;
    }
    space.allowed = max_u64((uint64_t)((long double)spec->product * hits / draws), space.count);
    return space;
}

struct space space_build(const struct spec *spec, const struct block_limits *limits)
{
    struct walk walk = {spec, limits, .allowed = read_allowed(spec)};
    walk.steps_left = spec->product > MOST_LISTED ? MOST_STEPS : UINT64_MAX;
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
    walk.space.allowed = walk.space.count;
    if (walk.steps_left > 0)
        return walk.space;
    free(walk.space.members);
    return draw_sample(spec, limits);
}

configuration_t space_default(const struct spec *spec, const struct space *space)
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
    return space->members[nearest];
}
