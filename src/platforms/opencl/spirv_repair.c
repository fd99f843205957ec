// What the AnyDSL compiler writes in SPIR-V although OpenCL forbids it.
#include "platforms/opencl/spirv.h"

static bool requires_negative_block(struct instruction mode)
{
    return mode.opcode == OP_EXECUTION_MODE && mode.operand_count == LOCAL_SIZE_OPERANDS &&
           operand(mode, 1) == MODE_LOCAL_SIZE &&
           (operand(mode, 2) == UINT32_MAX || operand(mode, 3) == UINT32_MAX ||
            operand(mode, 4) == UINT32_MAX);
}

void opencl_repair_spirv(const char *data, size_t size, struct text *repaired)
{
    const char *copied = data;
    struct instruction instruction;
    for (struct opencl_bytes rest = instructions_of(data, size); take(&rest, &instruction);) {
        if (requires_negative_block(instruction)) {
            text_append(repaired, copied, (size_t)(instruction.operands - WORD - copied));
            copied = rest.data;
        }
    }
    text_append(repaired, copied, (size_t)(data + size - copied));
}

// ---- A kernel's bool parameters -----------------------------------------------------------------

/// Each gets a new id and the type uchar. Its old id goes to a comparison of that with zero.
struct widening {
    struct opencl_bytes declarations; // All instructions before the first function.
    uint32_t bool_type, next_id;
    struct text added, functions;
    struct text comparisons; // Of all kernels so far.
};

static void append_word(struct text *text, uint32_t word)
{
    text_append(text, &word, WORD);
}

static void append_instruction(struct text *text, struct instruction instruction)
{
    append_word(text, (instruction.operand_count + 1) << 16 | instruction.opcode);
    text_append(text, instruction.operands, (size_t)instruction.operand_count * WORD);
}

#define EMIT(text, opcode, ...)                                                                    \
    append_instruction(text,                                                                       \
                       (struct instruction){opcode, sizeof((uint32_t[]){__VA_ARGS__}) / WORD,      \
                                            (const char *)(uint32_t[]){__VA_ARGS__}})

static struct opencl_bytes bytes_of(const struct text *text)
{
    return (struct opencl_bytes){text_string(text), text->size};
}

static bool contains(struct opencl_bytes rest, uint32_t opcode, uint32_t index, uint32_t value)
{
    for (struct instruction instruction; take(&rest, &instruction);)
        if (instruction.opcode == opcode && operand(instruction, index) == value)
            return true;
    return false;
}

/// The id of the type that has these operands after its id, or 0.
static uint32_t find_type(struct opencl_bytes rest, uint32_t opcode, struct opencl_bytes operands)
{
    for (struct instruction type; take(&rest, &type);)
        if (type.opcode == opcode && type.operand_count == 1 + operands.size / WORD &&
            memcmp(type.operands + WORD, operands.data, operands.size) == 0)
            return operand(type, 0);
    return 0;
}

/// No type may be declared twice.
static uint32_t declare_type(struct widening *widening, uint32_t opcode,
                             struct opencl_bytes operands)
{
    uint32_t id = find_type(widening->declarations, opcode, operands);
    if (id == 0)
        id = find_type(bytes_of(&widening->added), opcode, operands);
    if (id == 0) {
        id = widening->next_id++;
        append_word(&widening->added, (uint32_t)(2 + operands.size / WORD) << 16 | opcode);
        append_word(&widening->added, id);
        text_append(&widening->added, operands.data, operands.size);
    }
    return id;
}

/// Takes the instructions off `rest` for as long as they have one of the opcodes, which end in 0.
static struct opencl_bytes take_run(struct opencl_bytes *rest, const uint32_t *opcodes)
{
    const char *start = rest->data;
    struct instruction instruction;
    for (struct opencl_bytes next = *rest; take(&next, &instruction); *rest = next) {
        const uint32_t *opcode = opcodes;
        while (*opcode && *opcode != instruction.opcode)
            opcode++;
        if (!*opcode)
            break;
    }
    return (struct opencl_bytes){start, (size_t)(rest->data - start)};
}

static void widen_kernel(struct widening *widening, struct instruction function,
                         struct opencl_bytes parameters, struct opencl_bytes prologue)
{
    static const uint32_t byte[] = {8, 0};
    const uint32_t byte_type =
        declare_type(widening, OP_TYPE_INT, (struct opencl_bytes){(const char *)byte, sizeof byte});
    const uint32_t zero = widening->next_id++;
    EMIT(&widening->added, OP_CONSTANT_NULL, byte_type, zero);

    const size_t earlier = widening->comparisons.size;
    struct text types = {0};
    struct text widened = {0};
    append_word(&types, operand(function, 0));
    for (struct instruction parameter; take(&parameters, &parameter);) {
        if (parameter.opcode != OP_PARAMETER)
            continue;
        uint32_t type = operand(parameter, 0);
        uint32_t id = operand(parameter, 1);
        if (type == widening->bool_type) {
            EMIT(&widening->comparisons, OP_NOT_EQUAL, type, id, widening->next_id, zero);
            type = byte_type;
            id = widening->next_id++;
        }
        append_word(&types, type);
        EMIT(&widened, OP_PARAMETER, type, id);
    }
    const uint32_t type = declare_type(widening, OP_TYPE_FUNCTION, bytes_of(&types));
    struct text *functions = &widening->functions;
    EMIT(functions, OP_FUNCTION, operand(function, 0), operand(function, 1), operand(function, 2),
         type);
    text_append(functions, text_string(&widened), widened.size);
    text_append(functions, prologue.data, prologue.size);
    text_append(functions, text_string(&widening->comparisons) + earlier,
                widening->comparisons.size - earlier);
    functions->failed |= types.failed || widened.failed;
    text_free(&types);
    text_free(&widened);
}

static void widen_functions(struct widening *widening, struct opencl_bytes rest)
{
    static const uint32_t in_parameters[] = {OP_PARAMETER, OP_LINE, OP_NO_LINE, 0};
    static const uint32_t in_prologue[] = {OP_LABEL, OP_VARIABLE, OP_LINE, OP_NO_LINE, 0};
    for (struct instruction instruction; take(&rest, &instruction);) {
        struct opencl_bytes body = rest;
        if (instruction.opcode == OP_FUNCTION) {
            const struct opencl_bytes parameters = take_run(&body, in_parameters);
            if (contains(parameters, OP_PARAMETER, 0, widening->bool_type) &&
                contains(widening->declarations, OP_ENTRY_POINT, 1, operand(instruction, 1))) {
                widen_kernel(widening, instruction, parameters, take_run(&body, in_prologue));
                rest = body;
                continue;
            }
        }
        append_instruction(&widening->functions, instruction);
    }
    text_append(&widening->functions, rest.data, rest.size);
}

static void write_module(const struct widening *widening, const char *header, struct text *module)
{
    text_append(module, header, ID_BOUND_OFFSET);
    append_word(module, widening->next_id);
    text_append(module, header + ID_BOUND_OFFSET + WORD, WORD);
    struct opencl_bytes rest = widening->declarations;
    if (!contains(rest, OP_CAPABILITY, 0, CAPABILITY_INT8))
        EMIT(module, OP_CAPABILITY, CAPABILITY_INT8);
    // What decorates a parameter does not suit a comparison.
    for (struct instruction instruction; take(&rest, &instruction);)
        if (instruction.opcode != OP_DECORATE ||
            !contains(bytes_of(&widening->comparisons), OP_NOT_EQUAL, 1, operand(instruction, 0)))
            append_instruction(module, instruction);
    text_append(module, text_string(&widening->added), widening->added.size);
    text_append(module, text_string(&widening->functions), widening->functions.size);
}

void opencl_widen_spirv_bools(const char *data, size_t size, struct text *widened)
{
    struct opencl_bytes rest = instructions_of(data, size);
    struct widening widening = {.declarations = {rest.data, 0}};
    struct instruction instruction;
    for (struct opencl_bytes next = rest;
         take(&next, &instruction) && instruction.opcode != OP_FUNCTION; rest = next)
        if (instruction.opcode == OP_TYPE_BOOL)
            widening.bool_type = operand(instruction, 0);
    widening.declarations.size = (size_t)(rest.data - widening.declarations.data);
    if (widening.bool_type != 0) {
        memcpy(&widening.next_id, data + ID_BOUND_OFFSET, WORD);
        widen_functions(&widening, rest);
    }
    if (widening.comparisons.size > 0)
        write_module(&widening, data, widened);
    else
        text_append(widened, data, size);
    widened->failed |=
        widening.added.failed || widening.functions.failed || widening.comparisons.failed;
    text_free(&widening.added);
    text_free(&widening.functions);
    text_free(&widening.comparisons);
}
