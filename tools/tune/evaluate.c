#include "tune/expression.h"

#include <math.h>
#include <stdarg.h>

// A step is one operation or one item of a list. These bound both time and memory.
enum { STEPS_PER_EVALUATION = 1000, MAX_DEBT = 1000000 };

PRINTF_LIKE(2) static void describe(struct scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(scope->problem.text, sizeof scope->problem.text, format, arguments);
    va_end(arguments);
}

#define refuse(scope, ...) (describe(scope, __VA_ARGS__), false)

static bool spend(struct scope *scope, uint64_t steps)
{
    scope->debt += (int64_t)steps;
    return scope->debt <= MAX_DEBT ||
           refuse(scope, "it takes more than the limit of %d steps", MAX_DEBT);
}

/// Gives the items for the caller to fill, or NULL.
static struct value *make_list(struct scope *scope, uint64_t count, struct value *list)
{
    if (count > MAX_LIST_ITEMS)
        describe(scope, "a list is longer than the limit of %d items", MAX_LIST_ITEMS);
    if (count > MAX_LIST_ITEMS || !spend(scope, count))
        return NULL;
    struct value *items = pool_allocate(&scope->pool, count * sizeof *items);
    *list = (struct value){.kind = VALUE_LIST, .count = (uint32_t)count, .items = items};
    return items;
}

static bool need_list(struct scope *scope, struct value value)
{
    return value.kind == VALUE_LIST || refuse(scope, "a list is needed, not a single value");
}

static bool need_order(struct scope *scope, struct value left, struct value right, int *order)
{
    return value_order(left, right, order) ||
           refuse(scope, "only two numbers or two strings can be ordered");
}

static bool evaluate(const struct expression *node, struct scope *scope, struct value *result);

static bool evaluate_list(const struct expression *node, struct scope *scope, struct value *result)
{
    struct value *item = make_list(scope, node->operand_count, result);
    for (const struct expression *operand = node->first; item && operand; operand = operand->next)
        if (!evaluate(operand, scope, item++))
            return false;
    return item != NULL;
}

static bool comprehend(const struct expression *node, struct scope *scope, struct value *result)
{
    const struct expression *condition = node->first->next->next;
    struct value source;
    if (!evaluate(node->first->next, scope, &source) || !need_list(scope, source))
        return false;
    struct value *items = make_list(scope, source.count, result);
    if (!items)
        return false;
    result->count = 0;
    for (uint32_t i = 0; i < source.count; i++) {
        struct value wanted = value_of_bool(true);
        scope->slots[node->slot] = source.items[i];
        if ((condition && !evaluate(condition, scope, &wanted)) ||
            (value_is_true(wanted) && !evaluate(node->first, scope, &items[result->count++])))
            return false;
    }
    return true;
}

/// The caller checks the steps that this takes.
static bool are_equal(struct scope *scope, struct value left, struct value right)
{
    int order = 0;
    if (left.kind != VALUE_LIST || right.kind != VALUE_LIST)
        return value_order(left, right, &order) && order == 0;
    bool equal = left.count == right.count && spend(scope, left.count);
    for (uint32_t i = 0; equal && i < left.count; i++)
        equal = are_equal(scope, left.items[i], right.items[i]);
    return equal;
}

static bool compare(enum operation operation, struct value left, struct value right,
                    struct scope *scope, bool *holds)
{
    if (operation == OP_EQUAL || operation == OP_UNEQUAL) {
        *holds = are_equal(scope, left, right) == (operation == OP_EQUAL);
        return spend(scope, 1);
    }
    if (operation == OP_IN || operation == OP_NOT_IN) {
        if (!need_list(scope, right))
            return false;
        bool found = false;
        for (uint32_t i = 0; !found && i < right.count; i++)
            found = are_equal(scope, left, right.items[i]);
        *holds = found == (operation == OP_IN);
        return spend(scope, right.count);
    }
    int order = 0;
    if (!need_order(scope, left, right, &order))
        return false;
    if (order == 0)
        *holds = operation == OP_LESS_EQUAL || operation == OP_GREATER_EQUAL;
    else
        *holds = (order < 0) == (operation == OP_LESS || operation == OP_LESS_EQUAL);
    return true;
}

static bool evaluate_chain(const struct expression *node, struct scope *scope, struct value *result)
{
    struct value left;
    if (!evaluate(node->first, scope, &left))
        return false;
    bool holds = true;
    for (const struct expression *link = node->first->next; link && holds; link = link->next) {
        struct value right;
        if (!evaluate(link->first, scope, &right) ||
            !compare(link->operation, left, right, scope, &holds))
            return false;
        left = right;
    }
    *result = value_of_bool(holds);
    return true;
}

static bool find_extreme(bool least, struct value among, struct scope *scope, struct value *result)
{
    if (among.count == 1)
        among = among.items[0];
    if (!need_list(scope, among) || !spend(scope, among.count))
        return false;
    if (among.count == 0)
        return refuse(scope, "an empty list has no min or max");
    *result = among.items[0];
    for (uint32_t i = 1; i < among.count; i++) {
        int order = 0;
        if (!need_order(scope, among.items[i], *result, &order))
            return false;
        if (least ? order < 0 : order > 0)
            *result = among.items[i];
    }
    return true;
}

static bool make_range(struct value arguments, struct scope *scope, struct value *result)
{
    int64_t bounds[3] = {0, 0, 1};
    for (uint32_t i = 0; i < arguments.count && i < COUNT_OF(bounds); i++) {
        if (!value_is_int(arguments.items[i]))
            return refuse(scope, "range takes whole numbers");
        bounds[arguments.count == 1 ? 1 : i] = arguments.items[i].integer;
    }
    if (bounds[2] == 0)
        return refuse(scope, "the step of a range is 0");
    // Without a sign, no distance overflows.
    const uint64_t start = (uint64_t)bounds[0];
    const uint64_t stop = (uint64_t)bounds[1];
    const uint64_t step = (uint64_t)bounds[2];
    uint64_t count = 0;
    if (bounds[2] > 0 && bounds[0] < bounds[1])
        count = (stop - start - 1) / step + 1;
    if (bounds[2] < 0 && bounds[0] > bounds[1])
        count = (start - stop - 1) / -step + 1;
    struct value *items = make_list(scope, count, result);
    for (uint64_t i = 0; items && i < count; i++)
        items[i] = value_of_int((int64_t)(start + i * step));
    return items != NULL;
}

static bool calculate(enum operation operation, struct value left, struct value right,
                      struct scope *scope, struct value *result)
{
    const char *problem = value_calculate(operation, left, right, result);
    return !problem || refuse(scope, "%s", problem);
}

static bool fold(enum operation operation, struct value list, struct scope *scope,
                 struct value *result)
{
    *result = operation == OP_SUM ? value_of_int(0) : value_of_bool(operation == OP_ALL);
    bool is_valid = need_list(scope, list) && spend(scope, list.count);
    for (uint32_t i = 0; is_valid && i < list.count; i++) {
        if (operation == OP_SUM)
            is_valid = calculate(OP_ADD, *result, list.items[i], scope, result);
        else if (value_is_true(list.items[i]) == (operation == OP_ANY))
            *result = value_of_bool(operation == OP_ANY);
    }
    return is_valid;
}

static bool apply_unary(enum operation operation, struct value operand, struct scope *scope,
                        struct value *result)
{
    if (operation == OP_NOT) {
        *result = value_of_bool(!value_is_true(operand));
        return true;
    }
    if (operation == OP_TO_LIST || operation == OP_LENGTH) {
        *result = operation == OP_TO_LIST ? operand : value_of_int(operand.count);
        return need_list(scope, operand);
    }
    if (operation == OP_SUM || operation == OP_ALL || operation == OP_ANY)
        return fold(operation, operand, scope, result);
    if (value_is_number(operand) &&
        (operation == OP_TO_FLOAT || operation == OP_SQRT || operation == OP_LOG2)) {
        const double real = value_as_double(operand);
        operand = value_of_float(operation == OP_SQRT   ? sqrt(real)
                                 : operation == OP_LOG2 ? log2(real)
                                                        : real);
    } else if (operand.kind == VALUE_FLOAT && operation != OP_NEGATE && operation != OP_ABS) {
        operand.real = operation == OP_ROUND   ? nearbyint(operand.real)
                       : operation == OP_CEIL  ? ceil(operand.real)
                       : operation == OP_FLOOR ? floor(operand.real)
                                               : operand.real;
        if (fabs(operand.real) >= (double)INT64_MAX)
            return refuse(scope, "a number is too large");
        operand = value_of_int((int64_t)operand.real);
    }
    const bool negates =
        operation == OP_NEGATE ||
        (operation == OP_ABS && value_is_number(operand) && signbit(value_as_double(operand)));
    return calculate(OP_MULTIPLY, operand, value_of_int(negates ? -1 : 1), scope, result);
}

static bool apply_binary(enum operation operation, struct value left, struct value right,
                         struct scope *scope, struct value *result)
{
    if (operation == OP_INDEX) {
        if (!need_list(scope, left))
            return false;
        if (!value_is_int(right) || right.integer >= left.count ||
            right.integer < -(int64_t)left.count)
            return refuse(scope, "an index is outside a list of %u items", left.count);
        *result = left.items[right.integer + (right.integer < 0 ? left.count : 0)];
        return true;
    }
    if (operation != OP_ADD || left.kind != VALUE_LIST || right.kind != VALUE_LIST)
        return calculate(operation, left, right, scope, result);
    struct value *items = make_list(scope, (uint64_t)left.count + right.count, result);
    for (uint32_t i = 0; items && i < result->count; i++)
        items[i] = i < left.count ? left.items[i] : right.items[i - left.count];
    return items != NULL;
}

static bool evaluate(const struct expression *node, struct scope *scope, struct value *result)
{
    const enum operation operation = node->operation;
    struct value left;
    struct value right;
    if (!spend(scope, 1))
        return false;
    switch (operation) {
    case OP_CONSTANT:
        *result = node->constant;
        return true;
    case OP_NAME:
        *result = scope->slots[node->slot];
        return result->kind != VALUE_NONE || refuse(scope, "'%s' has no value here", node->name);
    case OP_LIST:
        return evaluate_list(node, scope, result);
    case OP_COMPREHENSION:
        return comprehend(node, scope, result);
    case OP_CHAIN:
        return evaluate_chain(node, scope, result);
    case OP_CHOICE:
        return evaluate(node->first->next, scope, &left) &&
               evaluate(value_is_true(left) ? node->first : node->last, scope, result);
    case OP_OR:
    case OP_AND:
        return evaluate(node->first, scope, result) &&
               (value_is_true(*result) == (operation == OP_OR) ||
                evaluate(node->last, scope, result));
    case OP_MIN:
    case OP_MAX:
        return evaluate_list(node, scope, &left) &&
               find_extreme(operation == OP_MIN, left, scope, result);
    case OP_RANGE:
        return evaluate_list(node, scope, &left) && make_range(left, scope, result);
    default:
        if (!evaluate(node->first, scope, &left))
            return false;
        if (node->operand_count == 1)
            return apply_unary(operation, left, scope, result);
        return evaluate(node->last, scope, &right) &&
               apply_binary(operation, left, right, scope, result);
    }
}

bool expression_evaluate(const struct expression *expression, struct scope *scope,
                         struct value *result)
{
    scope->debt = scope->debt > STEPS_PER_EVALUATION ? scope->debt - STEPS_PER_EVALUATION : 0;
    return evaluate(expression, scope, result);
}

int expression_last_slot(const struct expression *expression, int limit)
{
    int last = expression->operation == OP_NAME && expression->slot < limit ? expression->slot : -1;
    for (const struct expression *operand = expression->first; operand; operand = operand->next) {
        const int slot = expression_last_slot(operand, limit);
        last = slot > last ? slot : last;
    }
    return last;
}
