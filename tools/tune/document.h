// A JSON file that a person wrote. Every complaint about it names the line.
#pragma once

#include "tune/expression.h"

struct document {
    const char *path;
    struct text text;
    json_t *root;
    struct pool *pool; // For all that is made from it.
};

/// A member of an object or an item of an array, which may be absent or null: then `json` is NULL.
struct field {
    struct document *document;
    json_t *json;
    const json_t *parent;
    const char *key; // Its own or, for an item, its array's.
};

/// Takes over `text`, and gives the root, which is an object.
struct field document_parse(struct document *document, const char *path, struct text text);
void document_free(struct document *document);

PRINTF_LIKE(2) void field_note(struct field field, const char *format, ...);
PRINTF_LIKE(2) _Noreturn void field_die(struct field field, const char *format, ...);

// Each of these dies if the field is present but of another type.

struct field field_member(struct field object, const char *key);
size_t field_count(struct field array);
const char *field_string(struct field field, const char *fallback);
double field_number(struct field field, double fallback);
uint64_t field_whole(struct field field, uint64_t most, uint64_t fallback);

/// Takes a bool, 0 or 1.
bool field_flag(struct field field);

/// The place of the field's text among `choices`, which end with NULL. Letter case is free.
int field_choice(struct field field, const char *const *choices, int fallback);

/// A member that must be present.
struct field field_need(struct field object, const char *key);
struct field field_item(struct field array, size_t index);

/// An expression, with where it came from.
struct formula {
    struct expression *expression; // NULL for an absent field.
    struct field field;
};

/// Takes a number, or a string that is an expression in the `count` names.
struct formula field_formula(struct field field, const char *const *names, int count);

struct value formula_evaluate(const struct formula *formula, struct scope *scope);

/// Evaluates to a whole number from `least` to `most`.
uint64_t formula_whole(const struct formula *formula, struct scope *scope, uint64_t least,
                       uint64_t most);

/// The number in a field that is present, or in an expression without names there.
struct value field_constant(struct field field);
