#include "tune/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <strings.h>

/// For what people type by habit. Jansson stops just after the token that it did not expect.
static const char *hint_for(struct text text, const json_error_t *error)
{
    if (error->position < 1 || (size_t)error->position > text.size ||
        json_error_code(error) != json_error_invalid_syntax)
        return "";
    const char *at = text.data + error->position - 1;
    if (*at == '/' || *at == '#')
        return " (JSON has no comments)";
    const bool closes = *at == '}' || *at == ']';
    while (at > text.data && strchr(" \t\r\n", *--at))
        continue;
    return closes && *at == ',' ? " (JSON has no comma after the last item)" : "";
}

struct field document_parse(struct document *document, const char *path, struct text text)
{
    json_error_t error;
    *document = (struct document){.path = path, .text = text};
    document->root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!document->root && json_error_code(&error) == json_error_null_character)
        die("%s:%d: a string has a NUL character in it", path, error.line);
    if (!document->root)
        die("%s:%d: %s%s", path, error.line, error.text, hint_for(text, &error));
    if (!json_is_object(document->root))
        die("%s:1: the file must hold a JSON object", path);
    return (struct field){document, document->root, document->root, "the file"};
}

void document_free(struct document *document)
{
    free(document->text.data);
    json_decref(document->root);
    pool_free(&document->pool);
}

// Jansson keeps no positions, but it keeps the order. So the nth key or value of the tree is the
// nth token of the text.

/// Counts the keys and values before the field or, if it is absent, before its parent.
static bool count_tokens(json_t *json, const struct field *field, size_t *count)
{
    if (!field->json && json == field->parent)
        return true;
    ++*count;
    for (size_t i = 0; i < json_array_size(json); i++) {
        json_t *item = json_array_get(json, i);
        if ((json == field->parent && item == field->json) || count_tokens(item, field, count))
            return true;
    }
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        ++*count;
        if ((json == field->parent && strcmp(json_object_iter_key(at), field->key) == 0) ||
            count_tokens(json_object_iter_value(at), field, count))
            return true;
    }
    return false;
}

static int line_of(const struct field *field)
{
    static const char separators[] = " \t\r\n,:]}";
    size_t skipped = 0;
    if (!count_tokens(field->document->root, field, &skipped))
        return 1;
    int line = 1;
    for (const char *at = field->document->text.data; *at;) {
        if (strchr(separators, *at)) {
            line += *at++ == '\n';
        } else if (skipped-- == 0) {
            break;
        } else if (*at == '"') {
            for (at++; *at != '"'; at++)
                at += *at == '\\';
            at++;
        } else {
            at += *at == '[' || *at == '{' ? 1 : strcspn(at, separators);
        }
    }
    return line;
}

/// The message with its place, valid until the next call.
__attribute__((format(printf, 2, 0))) static const char *
locate(struct field field, const char *format, va_list arguments)
{
    static char text[4096];
    const int length = snprintf(text, sizeof text, "%.2000s:%d: %.80s: ", field.document->path,
                                line_of(&field), field.key);
    vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return text;
}

void field_note(struct field field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note("%s", locate(field, format, arguments));
    va_end(arguments);
}

void field_die(struct field field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = locate(field, format, arguments);
    va_end(arguments);
    die("%s", message);
}

struct field field_member(struct field object, const char *key)
{
    if (object.json && !json_is_object(object.json))
        field_die(object, "expected an object");
    json_t *json = json_object_get(object.json, key);
    return (struct field){object.document, json_is_null(json) ? NULL : json,
                          object.json ? object.json : object.parent, key};
}

struct field field_need(struct field object, const char *key)
{
    const struct field member = field_member(object, key);
    if (!member.json)
        field_die(member, "it is missing from %s", object.key);
    return member;
}

size_t field_count(struct field array)
{
    if (array.json && !json_is_array(array.json))
        field_die(array, "expected a list");
    return json_array_size(array.json);
}

struct field field_item(struct field array, size_t index)
{
    return (struct field){array.document, json_array_get(array.json, index), array.json, array.key};
}

const char *field_string(struct field field, const char *fallback)
{
    if (field.json && !json_is_string(field.json))
        field_die(field, "expected a string");
    return field.json ? json_string_value(field.json) : fallback;
}

double field_number(struct field field, double fallback)
{
    if (field.json && !json_is_number(field.json))
        field_die(field, "expected a number");
    return field.json ? json_number_value(field.json) : fallback;
}

static uint64_t to_whole(struct field field, struct value value, uint64_t least, uint64_t most)
{
    if (!value_is_number(value))
        field_die(field, "expected a number");
    const double number = value_as_double(value);
    if (number != floor(number) || number < (double)least || number > (double)most)
        field_die(field, "%.15g is not a whole number from %" PRIu64 " to %" PRIu64, number, least,
                  most);
    return value_is_int(value) ? (uint64_t)value.integer : (uint64_t)number;
}

uint64_t field_whole(struct field field, uint64_t most, uint64_t fallback)
{
    if (!field.json)
        return fallback;
    // KTT writes some numbers as strings.
    return to_whole(
        field, json_is_string(field.json) ? field_constant(field) : value_from_json(field.json), 0,
        most);
}

bool field_flag(struct field field)
{
    return field_whole(field, 1, 0) != 0;
}

int field_choice(struct field field, const char *const *choices, int fallback)
{
    const char *text = field_string(field, NULL);
    if (!text)
        return fallback;
    char *known = format_text("%s", "");
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            free(known);
            return i;
        }
        char *longer = format_text("%s%s%s", known, i > 0 ? ", " : "", choices[i]);
        free(known);
        known = longer;
    }
    field_die(field, "'%s' is not one of %s", text, known);
}

struct formula field_formula(struct field field, const char *const *names, int count)
{
    struct formula formula = {.field = field};
    struct pool **pool = &field.document->pool;
    if (json_is_number(field.json)) {
        struct expression *number = pool_allocate(pool, sizeof *number);
        number->constant = value_from_json(field.json);
        formula.expression = number;
    } else if (field.json) {
        if (!json_is_string(field.json))
            field_die(field, "expected a number or an expression");
        struct problem problem;
        const char *text = field_string(field, NULL);
        formula.expression = expression_parse(text, names, count, pool, &problem);
        if (!formula.expression)
            field_die(field, "in \"%.80s\": %s", text, problem.text);
    }
    return formula;
}

struct value formula_evaluate(const struct formula *formula, struct scope *scope)
{
    struct value value;
    if (!expression_evaluate(formula->expression, scope, &value))
        field_die(formula->field, "in \"%.80s\": %s", field_string(formula->field, ""),
                  scope->problem.text);
    return value;
}

uint64_t formula_whole(const struct formula *formula, struct scope *scope, uint64_t least,
                       uint64_t most)
{
    return to_whole(formula->field, formula_evaluate(formula, scope), least, most);
}

struct value field_constant(struct field field)
{
    const struct formula formula = field_formula(field, NULL, 0);
    struct scope scope = {0};
    const struct value value = formula_evaluate(&formula, &scope);
    pool_free(&scope.pool);
    if (!value_is_number(value))
        field_die(field, "expected a number");
    return value;
}
