// The part of Python's expressions that tuning specs use. They are parsed to a tree, and can do
// nothing but compute a value.
#pragma once

#include "support.h"

enum {
    MAX_EXPRESSION_BYTES = 65536,
    MAX_EXPRESSION_DEPTH = 100,
    MAX_LIST_ITEMS = 65536,
    MAX_NAMES = 67, // In a scope.
};

enum value_kind { VALUE_NONE, VALUE_BOOL, VALUE_INT, VALUE_FLOAT, VALUE_STRING, VALUE_LIST };

struct value {
    enum value_kind kind;
    uint32_t count; // Of a list.
    union {
        int64_t integer; // Also of a bool.
        double real;
        const char *string;
        const struct value *items;
    };
};

/// Memory that is freed all at once. Starts NULL.
struct pool;
void *pool_allocate(struct pool **pool, size_t size);
void pool_free(struct pool **pool);

struct problem {
    char text[256];
};

enum operation {
    OP_CONSTANT,
    OP_NAME,
    OP_LIST,
    OP_COMPREHENSION, // Operands: the element, the list, and perhaps a condition.
    OP_CHOICE,        // Operands: the value, the condition, the other value.
    OP_INDEX,
    OP_OR,
    OP_AND,
    OP_NOT,
    OP_NEGATE,
    OP_CHAIN, // Each operand after the first is a comparison, with its right side as operand.
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_IN,
    OP_NOT_IN,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_MIN,
    OP_MAX,
    OP_RANGE,
    OP_TO_LIST,
    OP_TO_INT,
    OP_ABS,
    OP_LENGTH,
    OP_SUM,
    OP_ALL,
    OP_ANY,
    OP_TO_FLOAT,
    OP_ROUND,
    OP_CEIL,
    OP_FLOOR,
    OP_SQRT,
    OP_LOG2,
};

struct expression {
    enum operation operation;
    struct value constant;
    const char *name; // Of a variable.
    int slot;         // Its place in the scope; the last for that of a comprehension.
    int depth;
    uint32_t operand_count;
    struct expression *first, *last, *next; // Its operands, and the one after it.
};

/// Parses `text`, in which the `count` names of `names` are known, into `pool`. NULL on a problem.
struct expression *expression_parse(const char *text, const char *const *names, int count,
                                    struct pool **pool, struct problem *problem);

/// Puts `other` wherever the expression reads the slot. The two then share operands.
void expression_replace(struct expression *expression, int slot, const struct expression *other);

/// The highest slot below `limit` that the expression reads, or -1.
int expression_last_slot(const struct expression *expression, int limit);

/// Starts zeroed. The owner frees `pool`, which holds the lists among the results.
struct scope {
    struct value slots[MAX_NAMES + 1];
    struct pool *pool;
    int64_t debt; // Steps taken beyond what the evaluations so far were allowed.
    struct problem problem;
};

/// False on a problem, which it leaves in the scope.
bool expression_evaluate(const struct expression *expression, struct scope *scope,
                         struct value *result);

// ---- Values (value.c) ---------------------------------------------------------------------------

static inline struct value value_of_int(int64_t integer)
{
    return (struct value){.kind = VALUE_INT, .integer = integer};
}

static inline struct value value_of_bool(bool truth)
{
    return (struct value){.kind = VALUE_BOOL, .integer = truth};
}

static inline struct value value_of_float(double real)
{
    return (struct value){.kind = VALUE_FLOAT, .real = real};
}

static inline bool value_is_int(struct value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_BOOL;
}

static inline bool value_is_number(struct value value)
{
    return value_is_int(value) || value.kind == VALUE_FLOAT;
}

static inline double value_as_double(struct value value)
{
    return value.kind == VALUE_FLOAT ? value.real : (double)value.integer;
}

bool value_is_true(struct value value);

/// Orders two numbers or two strings, as `strcmp` does. False for any other pair.
bool value_order(struct value left, struct value right, int *order);

/// Applies one of `OP_ADD` to `OP_BIT_XOR` to two numbers. Gives NULL, or what is wrong.
const char *value_calculate(enum operation operation, struct value left, struct value right,
                            struct value *result);

/// What Python's `str` gives for anything but a list. The caller frees it.
char *value_text(struct value value);

json_t *value_to_json(struct value value);

/// `VALUE_NONE` unless it is a number, string or bool. A string stays in `json`.
struct value value_from_json(const json_t *json);
