#include "tune/spec.h"

#include "files.h"
#include "tune/spelling.h"

#include <ctype.h>

// What Kernel Tuner takes for a `block_size_x` that is not tuned.
enum { USUAL_BLOCK_SIZE = 256 };

static const char *const axis_keys[AXES][3] = {{"X", "GridDivX", "block_size_x"},
                                               {"Y", "GridDivY", "block_size_y"},
                                               {"Z", "GridDivZ", "block_size_z"}};

/// Moves text from the heap to the document's pool.
static const char *keep(struct document *document, char *text)
{
    const size_t size = strlen(text) + 1;
    const char *copy = memcpy(pool_allocate(&document->pool, size), text, size);
    free(text);
    return copy;
}

const char *spec_find_file(struct field name)
{
    const char *written = field_string(name, "");
    const char *beside = keep(name.document, path_beside(name.document->path, written));
    return !file_exists(beside) && file_exists(written) ? written : beside;
}

const char *spec_extension(const struct spec *spec)
{
    static const char *const extensions[] = {
        [SPEC_C] = ".c", [SPEC_CXX] = ".cpp", [SPEC_CUDA] = ".cu", [SPEC_OPENCL] = ".cl"};
    return extensions[spec->language];
}

static const char *read_macro_name(struct field field)
{
    const char *name = field_string(field, "");
    bool is_identifier = name[0] && !isdigit((unsigned char)name[0]);
    for (const char *at = name; *at; at++)
        is_identifier &= isalnum((unsigned char)*at) || *at == '_';
    if (!is_identifier)
        field_die(field, "'%s' cannot be the name of a macro", name);
    return name;
}

static const char *read_name(const struct spec *spec, struct field field)
{
    // A cache entry holds the parameters beside these.
    static const char *const reserved[] = {"ProblemSize",  "time",       "times",   "timestamp",
                                           "compile_time", "invalidity", "message", "origin_hash",
                                           "final_time",   "is_unbeaten"};
    const char *name = read_macro_name(field);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            field_die(field, "the name '%s' is reserved", name);
    for (int i = 0; i < spec->parameter_count; i++)
        if (strcmp(name, spec->names[i]) == 0)
            field_die(field, "there are two parameters named '%s'", name);
    return name;
}

static void read_values(struct field field, struct parameter *parameter)
{
    struct scope scope = {0};
    struct value list = {.kind = VALUE_LIST, .count = (uint32_t)json_array_size(field.json)};
    if (!json_is_array(field.json)) {
        const struct formula formula = field_formula(field, NULL, 0);
        list = formula_evaluate(&formula, &scope);
    }
    if (list.kind != VALUE_LIST || list.count == 0 || list.count > MAX_LIST_ITEMS)
        field_die(field, "expected a list of 1 to %d values", MAX_LIST_ITEMS);
    struct value *values = pool_allocate(&field.document->pool, list.count * sizeof *values);
    for (uint32_t i = 0; i < list.count; i++)
        values[i] = list.items ? list.items[i] : value_from_json(json_array_get(field.json, i));
    pool_free(&scope.pool);
    *parameter = (struct parameter){.values = values, .count = list.count};
}

static void check_values(struct field entry, struct parameter *parameter)
{
    enum { INT, UINT, FLOAT, BOOL, STRING, ANY };
    static const char *const types[] = {"int", "uint", "float", "bool", "string", NULL};
    const int type = field_choice(field_member(entry, "Type"), types, ANY);
    const struct field field = field_member(entry, "Values");
    parameter->texts = pool_allocate(&entry.document->pool, parameter->count * sizeof(char *));
    for (uint32_t i = 0; i < parameter->count; i++) {
        const struct value value = parameter->values[i];
        if (value.kind == VALUE_NONE || value.kind == VALUE_LIST)
            field_die(field, "item %u is no number, string or bool", i + 1);
        const char *text = parameter->texts[i] = keep(entry.document, value_text(value));
        const bool fits[] = {[INT] = value_is_number(value), // Kernel Tuner takes 0.5.
                             [UINT] = value_is_int(value) && value.integer >= 0,
                             [FLOAT] = value_is_number(value),
                             [BOOL] = value_is_int(value),
                             [STRING] = true};
        if (type != ANY && !fits[type])
            field_die(field, "%s is not of the Type %s", text, types[type]);
        if (name_index_find(parameter->by_text, text, strlen(text)))
            field_die(field, "%s is in the list twice", text);
        if (name_index_add(&parameter->by_text, text, strlen(text), &parameter->texts[i]) !=
            ANYDSL_OK)
            die("out of memory");
        parameter->longest_text = max_u64(parameter->longest_text, strlen(text));
    }
}

static uint32_t find_default(struct field field, const struct parameter *parameter)
{
    if (!field.json)
        return 0;
    for (uint32_t i = 0; i < parameter->count; i++) {
        int order = 0;
        const char *text = parameter->texts[i];
        const bool matches =
            value_order(value_from_json(field.json), parameter->values[i], &order)
                ? order == 0
                : json_is_string(field.json) && strcmp(json_string_value(field.json), text) == 0;
        if (matches)
            return i;
    }
    // People narrow a list and leave its default behind.
    return 0;
}

static void read_parameters(struct spec *spec, struct field space)
{
    const struct field list = field_need(space, "TuningParameters");
    if (field_count(list) == 0 || field_count(list) > MAX_PARAMETERS)
        field_die(list, "expected 1 to %d parameters", MAX_PARAMETERS);
    uint64_t product = 1;
    for (size_t i = 0; i < field_count(list); i++) {
        const struct field entry = field_item(list, i);
        struct parameter *parameter = &spec->parameters[i];
        spec->names[i] = read_name(spec, field_need(entry, "Name"));
        spec->parameter_count++;
        read_values(field_need(entry, "Values"), parameter);
        if (product > MAX_PRODUCT / parameter->count)
            field_die(field_member(entry, "Values"),
                      "with these, the space is larger than the limit of 2^63 configurations");
        product *= parameter->count;
        check_values(entry, parameter);
        parameter->default_position = find_default(field_member(entry, "Default"), parameter);
    }
    spec->product = product;
    for (int i = 0; i < spec->parameter_count; i++)
        spec->parameters[i].stride = product /= spec->parameters[i].count;
    spec->names[spec->parameter_count] = "ProblemSize";
    for (int i = 0; i < AXES; i++)
        spec->names[spec->parameter_count + 1 + i] = axis_keys[i][2];
}

struct formula spec_formula(const struct spec *spec, struct field field)
{
    static const struct expression usual[AXES] = {
        {.constant = {.kind = VALUE_INT, .integer = USUAL_BLOCK_SIZE}},
        {.constant = {.kind = VALUE_INT, .integer = 1}},
        {.constant = {.kind = VALUE_INT, .integer = 1}}};
    // A tuned size is found first, among the parameters.
    const int first = spec->parameter_count + 1;
    const struct formula formula = field_formula(field, spec->names, first + AXES);
    for (int i = 0; formula.expression && i < AXES; i++) {
        const struct expression *local = spec->axes[i].local.expression;
        const bool is_read = spec->axes[i].local.field.document;
        expression_replace(formula.expression, first + i,
                           local ? local : &usual[is_read ? AXES - 1 : i]);
    }
    return formula;
}

static void read_block(struct spec *spec)
{
    const struct field local = field_member(spec->kernel, "LocalSize");
    for (int i = 0; i < AXES; i++) {
        struct axis *axis = &spec->axes[i];
        axis->block_parameter = spec->parameter_count - 1;
        while (axis->block_parameter >= 0 &&
               strcmp(spec->names[axis->block_parameter], axis_keys[i][2]) != 0)
            axis->block_parameter--;
        axis->local = spec_formula(spec, field_member(local, axis_keys[i][0]));
    }
}

static void read_conditions(struct spec *spec, struct field space)
{
    const struct field conditions = field_member(space, "Conditions");
    spec->condition_count = field_count(conditions);
    spec->conditions =
        pool_allocate(&spec->document.pool, spec->condition_count * sizeof *spec->conditions);
    for (size_t i = 0; i < spec->condition_count; i++)
        spec->conditions[i] =
            spec_formula(spec, field_need(field_item(conditions, i), "Expression"));
}

static void read_problem_size(struct spec *spec)
{
    const struct field field = field_member(spec->kernel, "ProblemSize");
    const bool is_list = json_is_array(field.json);
    const size_t count = is_list ? field_count(field) : field.json != NULL;
    if (count > AXES)
        field_die(field, "expected at most %d sizes", AXES);
    struct value *sizes = pool_allocate(&spec->document.pool, count * sizeof *sizes);
    struct scope scope = {0};
    bool is_fixed = count > 0;
    for (size_t i = 0; i < count; i++) {
        struct formula *size = &spec->axes[i].problem;
        *size = spec_formula(spec, is_list ? field_item(field, i) : field);
        is_fixed &= expression_last_slot(size->expression, MAX_NAMES) < 0;
        if (is_fixed)
            sizes[i] = value_of_int((int64_t)formula_whole(size, &scope, 1, INT64_MAX));
    }
    pool_free(&scope.pool);
    if (is_fixed)
        spec->problem_size =
            (struct value){.kind = VALUE_LIST, .count = (uint32_t)count, .items = sizes};
}

static void read_geometry(struct spec *spec)
{
    static const char *const size_types[] = {"OpenCL", "CUDA", "Vulkan", NULL};
    read_problem_size(spec);
    const struct field global = field_member(spec->kernel, "GlobalSize");
    const bool has_problem_size = spec->axes[0].problem.expression != NULL;
    if (!has_problem_size)
        field_need(field_need(spec->kernel, "GlobalSize"), "X");
    for (int i = 0; i < AXES; i++) {
        struct axis *axis = &spec->axes[i];
        if (!has_problem_size)
            axis->global = spec_formula(spec, field_member(global, axis_keys[i][0]));
        const struct field divisors = field_member(spec->kernel, axis_keys[i][1]);
        axis->divisor_count = field_count(divisors);
        axis->divisors =
            pool_allocate(&spec->document.pool, axis->divisor_count * sizeof *axis->divisors);
        for (size_t j = 0; j < axis->divisor_count; j++)
            axis->divisors[j] = spec_formula(spec, field_item(divisors, j));
    }
    spec->global_counts_items = field_choice(field_member(spec->kernel, "GlobalSizeType"),
                                             size_types, spec->language == SPEC_CUDA) == 0;
    spec->shared_bytes = spec_formula(spec, field_member(spec->kernel, "SharedMemory"));
}

static const char *read_flags(struct spec *spec)
{
    const struct field options = field_member(spec->kernel, "CompilerOptions");
    struct text flags = {0};
    for (size_t i = 0; i < field_count(options); i++) {
        // An entry may hold several words, unless it names a folder or a file as a whole.
        const char *entry = field_string(field_item(options, i), "");
        const bool is_path = strchr(entry, ' ') && !strchr(entry, '"') &&
                             file_exists(entry + (text_starts_with(entry, "-I") ? 2 : 0));
        text_printf(&flags, is_path ? "\"%s\" " : "%s ", entry);
    }
    return keep(&spec->document, finish_text(&flags));
}

static void read_defines(struct spec *spec)
{
    const struct field list = field_member(spec->kernel, "Defines");
    if (!list.json)
        return;
    spec->define_count = field_count(list);
    spec->defines = pool_allocate(&spec->document.pool, spec->define_count * sizeof *spec->defines);
    for (size_t i = 0; i < spec->define_count; i++) {
        const struct field entry = field_item(list, i);
        struct define *define = &spec->defines[i];
        define->name = read_macro_name(field_need(entry, "Name"));
        define->values = field_need(entry, "Values");
        define->choice = spec_formula(spec, field_member(entry, "Choice"));
        const size_t count = field_count(define->values);
        if (count == 0 || (count > 1 && !define->choice.expression))
            field_die(define->values, "expected one string, or several and a Choice");
    }
}

/// KTT lists a template's arguments apart.
static const char *read_kernel_name(struct spec *spec)
{
    const struct field types = field_member(spec->kernel, "KernelTypeNames");
    struct text name = {0};
    text_append_string(&name, field_string(field_need(spec->kernel, "KernelName"), NULL));
    for (size_t i = 0; i < field_count(types); i++)
        text_printf(&name, "%s%s%s", i > 0 ? ", " : "<", field_string(field_item(types, i), ""),
                    i + 1 < field_count(types) ? "" : ">");
    return keep(&spec->document, finish_text(&name));
}

static anydsl_hook_t read_hook(struct field field)
{
    if (!field.json)
        return (anydsl_hook_t){0};
    const struct field file = field_member(field, "KernelFile");
    return (anydsl_hook_t){
        .source = file.json ? spec_find_file(file) : NULL,
        .name = field_string(field_need(field, "KernelName"), NULL),
        .num_args =
            (uint32_t)field_whole(field_member(field, "ArgumentCount"), INT32_MAX, ALL_ARGUMENTS),
        .items = (uint32_t)field_whole(field_member(field, "Items"), UINT32_MAX, 0),
        .every_run = field_flag(field_member(field, "EveryRun"))};
}

void spec_parse(struct spec *spec, const char *path, struct text text, bool checks_keys)
{
    static const char *const languages[] = {
        [SPEC_C] = "C", [SPEC_CUDA] = "CUDA", [SPEC_OPENCL] = "OpenCL", [SPEC_CXX] = "C++", NULL};
    *spec = (struct spec){0};
    spec->root = document_parse(&spec->document, path, text);
    if (checks_keys)
        spelling_check_keys(spec->root);
    const struct field space = field_need(spec->root, "ConfigurationSpace");
    read_parameters(spec, space);
    spec->kernel = field_need(spec->root, "KernelSpecification");
    read_block(spec);
    read_conditions(spec, space);
    const struct field language = field_need(spec->kernel, "Language");
    spec->kernel_name = read_kernel_name(spec);
    spec->flags = read_flags(spec);
    read_defines(spec);
    spec->has_kernel = strcmp(field_string(language, ""), "Hypertuner") != 0;
    if (!spec->has_kernel)
        return;
    spec->language = field_choice(language, languages, 0);
    read_geometry(spec);
    spec_read_arguments(spec);
    spec->setup = read_hook(field_member(spec->kernel, "Setup"));
    spec->cleanup = read_hook(field_member(spec->kernel, "Cleanup"));
}

void spec_free(struct spec *spec)
{
    for (int i = 0; i < spec->parameter_count; i++)
        name_index_free(spec->parameters[i].by_text);
    document_free(&spec->document);
    *spec = (struct spec){0};
}
