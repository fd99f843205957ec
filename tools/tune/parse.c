// Recursive descent, from the loosest operator to the tightest. The first problem ends the text,
// so that every rule returns at once and need not check.
#include "tune/expression.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>

struct parser {
    const char *text, *at;
    int nesting;
    bool failed;
    struct pool **pool;
    struct problem *problem;
};

struct symbol {
    const char *text;
    enum operation operation;
};

// Where one symbol starts another, the longer comes first.
static const struct symbol comparisons[] = {{"==", OP_EQUAL},
                                            {"!=", OP_UNEQUAL},
                                            {"<=", OP_LESS_EQUAL},
                                            {">=", OP_GREATER_EQUAL},
                                            {"<", OP_LESS},
                                            {">", OP_GREATER},
                                            {"in", OP_IN},
                                            {"not", OP_NOT_IN},
                                            {0}};
static const struct symbol disjunctions[] = {{"or", OP_OR}, {0}};
static const struct symbol conjunctions[] = {{"and", OP_AND}, {0}};
static const struct symbol bit_ors[] = {{"|", OP_BIT_OR}, {0}};
static const struct symbol bit_xors[] = {{"^", OP_BIT_XOR}, {0}};
static const struct symbol bit_ands[] = {{"&", OP_BIT_AND}, {0}};
static const struct symbol shifts[] = {{"<<", OP_SHIFT_LEFT}, {">>", OP_SHIFT_RIGHT}, {0}};
static const struct symbol sums[] = {{"+", OP_ADD}, {"-", OP_SUBTRACT}, {0}};
static const struct symbol products[] = {
    {"*", OP_MULTIPLY}, {"//", OP_FLOOR_DIVIDE}, {"/", OP_DIVIDE}, {"%", OP_MODULO}, {0}};

static const struct {
    const char *name;
    enum operation operation;
    uint32_t most_operands;
} functions[] = {{"min", OP_MIN, UINT32_MAX}, {"max", OP_MAX, UINT32_MAX}, {"range", OP_RANGE, 3},
                 {"list", OP_TO_LIST, 1},     {"int", OP_TO_INT, 1},       {"abs", OP_ABS, 1},
                 {"len", OP_LENGTH, 1},       {"tuple", OP_TO_LIST, 1},    {"sum", OP_SUM, 1},
                 {"all", OP_ALL, 1},          {"any", OP_ANY, 1},          {"pow", OP_POWER, 2},
                 {"float", OP_TO_FLOAT, 1},   {"round", OP_ROUND, 1},      {"ceil", OP_CEIL, 1},
                 {"floor", OP_FLOOR, 1},      {"sqrt", OP_SQRT, 1},        {"log2", OP_LOG2, 1}};

PRINTF_LIKE(2) static void complain(struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!parser->failed)
        vsnprintf(parser->problem->text, sizeof parser->problem->text, format, arguments);
    va_end(arguments);
    parser->failed = true;
    parser->at = parser->text + strlen(parser->text);
}

static void complain_expected(struct parser *parser, const char *what)
{
    if (*parser->at)
        complain(parser, "expected %s at column %td, before '%.20s'", what,
                 parser->at - parser->text + 1, parser->at);
    else
        complain(parser, "expected %s at the end", what);
}

static void check_depth(struct parser *parser, int depth)
{
    if (depth > MAX_EXPRESSION_DEPTH)
        complain(parser, "it is nested deeper than the limit of %d", MAX_EXPRESSION_DEPTH);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static void skip_space(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool take(struct parser *parser, const char *token)
{
    skip_space(parser);
    const size_t length = strlen(token);
    if (strncmp(parser->at, token, length) != 0 ||
        (is_in_word(token[0]) && is_in_word(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    char quoted[8];
    snprintf(quoted, sizeof quoted, "'%s'", token);
    if (!take(parser, token))
        complain_expected(parser, quoted);
}

static const struct symbol *take_symbol(struct parser *parser, const struct symbol *symbols)
{
    for (; symbols->text; symbols++)
        if (take(parser, symbols->text))
            return symbols;
    return NULL;
}

static const char *take_text(struct parser *parser, size_t length)
{
    char *copy = memcpy(pool_allocate(parser->pool, length + 1), parser->at, length);
    parser->at += length;
    return copy;
}

static const char *take_name(struct parser *parser, const char *what)
{
    skip_space(parser);
    size_t length = 0;
    while (is_in_word(parser->at[length]))
        length++;
    if (length == 0)
        complain_expected(parser, what);
    return take_text(parser, length);
}

static struct expression *append(struct parser *parser, struct expression *parent,
                                 struct expression *operand)
{
    *(parent->first ? &parent->last->next : &parent->first) = operand;
    parent->last = operand;
    parent->operand_count++;
    if (operand->depth >= parent->depth)
        parent->depth = operand->depth + 1;
    check_depth(parser, parent->depth);
    return parent;
}

/// `first` may be NULL.
static struct expression *make(struct parser *parser, enum operation operation,
                               struct expression *first)
{
    struct expression *node = pool_allocate(parser->pool, sizeof *node);
    node->operation = operation;
    return first ? append(parser, node, first) : node;
}

static struct expression *make_constant(struct parser *parser, struct value value)
{
    struct expression *node = make(parser, OP_CONSTANT, NULL);
    node->constant = value;
    return node;
}

typedef struct expression *(*rule)(struct parser *parser);
static struct expression *parse_choice(struct parser *parser);
static struct expression *parse_or(struct parser *parser);
static struct expression *parse_factor(struct parser *parser);

/// Every recursion passes through here, which bounds the stack.
static struct expression *descend(struct parser *parser, rule parse)
{
    check_depth(parser, ++parser->nesting);
    struct expression *node = parser->failed ? make(parser, OP_CONSTANT, NULL) : parse(parser);
    parser->nesting--;
    return node;
}

static struct expression *parse_number(struct parser *parser)
{
    const char *start = parser->at;
    const bool is_hex = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    char *end = NULL;
    errno = 0;
    struct value value = value_of_int(strtoll(start, &end, is_hex ? 16 : 10));
    bool fits = errno == 0;
    if (!is_hex && *end && strchr(".eE", *end)) {
        value = value_of_float(strtod(start, &end));
        fits = isfinite(value.real);
    }
    if (end == start)
        complain_expected(parser, "a value");
    else if (!fits)
        complain(parser, "the number at column %td is too large", start - parser->text + 1);
    else
        parser->at = end;
    return make_constant(parser, value);
}

static struct expression *parse_string(struct parser *parser)
{
    const char ends[] = {*parser->at++, '\\', '\0'};
    const char *string = take_text(parser, strcspn(parser->at, ends));
    if (*parser->at == ends[0])
        parser->at++;
    else
        complain_expected(parser, "a closing quote (strings have no escapes)");
    return make_constant(parser, (struct value){.kind = VALUE_STRING, .string = string});
}

/// What stands between brackets: items, or one comprehension. `*has_comma` tells (1,) from (1).
static struct expression *parse_items(struct parser *parser, const char *closer, bool *has_comma)
{
    struct expression *list = make(parser, OP_LIST, NULL);
    *has_comma = false;
    while (!take(parser, closer) && !parser->failed) {
        append(parser, list, descend(parser, parse_choice));
        if (list->operand_count == 1 && take(parser, "for")) {
            list->operation = OP_COMPREHENSION;
            list->name = take_name(parser, "a name");
            expect(parser, "in");
            append(parser, list, descend(parser, parse_or));
            if (take(parser, "if"))
                append(parser, list, descend(parser, parse_or));
        } else if (take(parser, ",")) {
            *has_comma = true;
            continue;
        }
        expect(parser, closer);
        break;
    }
    return list;
}

static struct expression *parse_call(struct parser *parser, const char *name)
{
    bool has_comma = false;
    struct expression *call = parse_items(parser, ")", &has_comma);
    if (call->operation == OP_COMPREHENSION)
        call = make(parser, OP_LIST, call);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) != 0)
            continue;
        const uint32_t least = functions[i].operation == OP_POWER ? 2 : 1;
        if (call->operand_count < least || call->operand_count > functions[i].most_operands)
            complain(parser, "%s does not take %u arguments", name, call->operand_count);
        call->operation = functions[i].operation;
        return call;
    }
    complain(parser, "'%s' is none of the functions that a spec may call", name);
    return call;
}

static struct expression *parse_atom(struct parser *parser)
{
    bool has_comma = false;
    if (take(parser, "["))
        return parse_items(parser, "]", &has_comma);
    if (take(parser, "(")) {
        struct expression *items = parse_items(parser, ")", &has_comma);
        return items->operand_count == 1 && !has_comma ? items->first : items;
    }
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
        return parse_number(parser);
    if (*parser->at == '"' || *parser->at == '\'')
        return parse_string(parser);
    if (take(parser, "True") || take(parser, "true"))
        return make_constant(parser, value_of_bool(true));
    if (take(parser, "False") || take(parser, "false"))
        return make_constant(parser, value_of_bool(false));
    if (text_starts_with(parser->at, "math."))
        parser->at += strlen("math.");
    const char *name = take_name(parser, "a value");
    if (take(parser, "("))
        return parse_call(parser, name);
    struct expression *variable = make(parser, OP_NAME, NULL);
    variable->name = name;
    return variable;
}

static struct expression *parse_factor(struct parser *parser)
{
    if (take(parser, "-"))
        return make(parser, OP_NEGATE, descend(parser, parse_factor));
    if (take(parser, "+"))
        return make(parser, OP_NEGATE, make(parser, OP_NEGATE, descend(parser, parse_factor)));
    struct expression *node = parse_atom(parser);
    while (take(parser, "[")) {
        node = append(parser, make(parser, OP_INDEX, node), descend(parser, parse_choice));
        expect(parser, "]");
    }
    if (take(parser, "**"))
        node = append(parser, make(parser, OP_POWER, node), descend(parser, parse_factor));
    return node;
}

static struct expression *parse_series(struct parser *parser, const struct symbol *symbols,
                                       rule parse)
{
    struct expression *left = parse(parser);
    for (const struct symbol *symbol = NULL; (symbol = take_symbol(parser, symbols));)
        left = append(parser, make(parser, symbol->operation, left), parse(parser));
    return left;
}

static struct expression *parse_product(struct parser *parser)
{
    return parse_series(parser, products, parse_factor);
}

static struct expression *parse_sum(struct parser *parser)
{
    return parse_series(parser, sums, parse_product);
}

static struct expression *parse_shift(struct parser *parser)
{
    return parse_series(parser, shifts, parse_sum);
}

static struct expression *parse_bit_and(struct parser *parser)
{
    return parse_series(parser, bit_ands, parse_shift);
}

static struct expression *parse_bit_xor(struct parser *parser)
{
    return parse_series(parser, bit_xors, parse_bit_and);
}

static struct expression *parse_bit_or(struct parser *parser)
{
    return parse_series(parser, bit_ors, parse_bit_xor);
}

static struct expression *parse_not(struct parser *parser)
{
    if (take(parser, "not"))
        return make(parser, OP_NOT, descend(parser, parse_not));
    struct expression *first = parse_bit_or(parser);
    struct expression *chain = NULL;
    for (const struct symbol *symbol = NULL; (symbol = take_symbol(parser, comparisons));) {
        if (symbol->operation == OP_NOT_IN)
            expect(parser, "in");
        chain = chain ? chain : make(parser, OP_CHAIN, first);
        append(parser, chain, make(parser, symbol->operation, parse_bit_or(parser)));
    }
    return chain ? chain : first;
}

static struct expression *parse_and(struct parser *parser)
{
    return parse_series(parser, conjunctions, parse_not);
}

static struct expression *parse_or(struct parser *parser)
{
    return parse_series(parser, disjunctions, parse_and);
}

static struct expression *parse_choice(struct parser *parser)
{
    struct expression *value = parse_or(parser);
    if (!take(parser, "if"))
        return value;
    struct expression *choice = append(parser, make(parser, OP_CHOICE, value), parse_or(parser));
    expect(parser, "else");
    return append(parser, choice, descend(parser, parse_choice));
}

/// Gives each name its slot. `local` is the variable of the enclosing comprehension, or NULL.
static void resolve(struct parser *parser, struct expression *node, const char *const *names,
                    int count, const char *local)
{
    const bool binds = node->operation == OP_COMPREHENSION;
    if (binds && local)
        complain(parser, "comprehensions do not nest");
    node->slot = MAX_NAMES;
    if (node->operation == OP_NAME && !(local && strcmp(node->name, local) == 0)) {
        node->slot = 0;
        while (node->slot < count && strcmp(node->name, names[node->slot]) != 0)
            node->slot++;
        if (node->slot == count)
            complain(parser, "the name '%s' is not known here", node->name);
    }
    for (struct expression *operand = node->first; operand; operand = operand->next)
        resolve(parser, operand, names, count,
                binds && operand != node->first->next ? node->name : local);
}

struct expression *expression_parse(const char *text, const char *const *names, int count,
                                    struct pool **pool, struct problem *problem)
{
    struct parser parser = {.text = text, .at = text, .pool = pool, .problem = problem};
    if (strlen(text) > MAX_EXPRESSION_BYTES)
        complain(&parser, "it is longer than the limit of %d bytes", MAX_EXPRESSION_BYTES);
    struct expression *root = parse_choice(&parser);
    skip_space(&parser);
    if (*parser.at)
        complain_expected(&parser, "an operator");
    if (!parser.failed)
        resolve(&parser, root, names, count, NULL);
    return parser.failed ? NULL : root;
}

void expression_replace(struct expression *expression, int slot, const struct expression *other)
{
    if (expression->operation == OP_NAME && expression->slot == slot) {
        struct expression *next = expression->next;
        *expression = *other;
        expression->next = next;
        return;
    }
    for (struct expression *operand = expression->first; operand; operand = operand->next)
        expression_replace(operand, slot, other);
}
