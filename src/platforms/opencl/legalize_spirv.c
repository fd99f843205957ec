// A kernel's bool parameter gets a new id and the type uchar. Its old id goes to a comparison of
// that with zero, so the kernel's body stays as it is.
#include "platforms/opencl/legalize_spirv.h"

#include <stdlib.h>

enum { MODE_LOCAL_SIZE = 17, LOCAL_SIZE_OPERANDS = 5, CAPABILITY_INT8 = 39 };

struct rewrite {
    const struct spirv_module *module;
    struct text declarations, functions; // The two halves of the new module.
    struct text comparisons;             // Of all kernels so far.
    size_t placed;                       // How much of that is in `functions`.
    uint32_t next_id;
    uint32_t byte_type, zero; // `zero` is 0 in a function that stays as it is.
};

static void append(struct text *text, struct spirv_instruction instruction)
{
    const uint32_t first = (instruction.operand_count + 1) << 16 | instruction.opcode;
    text_append(text, &first, SPIRV_WORD);
    text_append(text, instruction.operands, (size_t)instruction.operand_count * SPIRV_WORD);
}

#define EMIT(text, opcode, ...)                                                                    \
    append(text,                                                                                   \
           (struct spirv_instruction){opcode, sizeof((uint32_t[]){__VA_ARGS__}) / SPIRV_WORD,      \
                                      (const char *)(uint32_t[]){__VA_ARGS__}})

static bool contains(const struct text *text, uint32_t opcode, uint32_t index, uint32_t value)
{
    struct spirv_run rest = {text->data, text->size};
    for (struct spirv_instruction instruction; spirv_take(&rest, &instruction);)
        if (instruction.opcode == opcode && spirv_operand(instruction, index) == value)
            return true;
    return false;
}

/// Gives the id of the type with these operands, of which the first is left for that id. No type
/// may be declared twice.
static uint32_t declare_type(struct rewrite *rewrite, uint32_t opcode, uint32_t *operands,
                             uint32_t count)
{
    struct spirv_run rest = {rewrite->declarations.data, rewrite->declarations.size};
    for (struct spirv_instruction type; spirv_take(&rest, &type);)
        if (type.opcode == opcode && type.operand_count == count &&
            memcmp(type.operands + SPIRV_WORD, operands + 1, (size_t)(count - 1) * SPIRV_WORD) == 0)
            return spirv_operand(type, 0);
    operands[0] = rewrite->next_id++;
    append(&rewrite->declarations, (struct spirv_instruction){opcode, count, (char *)operands});
    return operands[0];
}

static bool is_bool(const struct rewrite *rewrite, uint32_t type)
{
    return spirv_find(rewrite->module, type).opcode == OP_TYPE_BOOL;
}

/// Gives the id of a function type like `type`, with bytes for its bools.
static uint32_t widen_type(struct rewrite *rewrite, struct spirv_instruction type)
{
    rewrite->byte_type = declare_type(rewrite, OP_TYPE_INT, (uint32_t[]){0, 8, 0}, 3);
    rewrite->zero = rewrite->next_id++;
    EMIT(&rewrite->declarations, OP_CONSTANT_NULL, rewrite->byte_type, rewrite->zero);
    uint32_t *operands = calloc(type.operand_count, SPIRV_WORD);
    if (!operands) {
        rewrite->declarations.failed = true;
        return 0;
    }
    for (uint32_t i = 1; i < type.operand_count; i++)
        operands[i] =
            is_bool(rewrite, spirv_operand(type, i)) ? rewrite->byte_type : spirv_operand(type, i);
    const uint32_t id = declare_type(rewrite, OP_TYPE_FUNCTION, operands, type.operand_count);
    free(operands);
    return id;
}

static void start_function(struct rewrite *rewrite, struct spirv_instruction function)
{
    const uint32_t id = spirv_operand(function, 1);
    const struct spirv_instruction type = spirv_find(rewrite->module, spirv_operand(function, 3));
    bool takes_bool = false;
    for (uint32_t i = SPIRV_FIRST_PARAMETER; i < type.operand_count; i++)
        takes_bool |= is_bool(rewrite, spirv_operand(type, i));
    rewrite->zero = 0;
    if (takes_bool && contains(&rewrite->declarations, OP_ENTRY_POINT, 1, id))
        EMIT(&rewrite->functions, OP_FUNCTION, spirv_operand(function, 0), id,
             spirv_operand(function, 2), widen_type(rewrite, type));
    else
        append(&rewrite->functions, function);
}

static void continue_function(struct rewrite *rewrite, struct spirv_instruction instruction)
{
    const uint32_t opcode = instruction.opcode;
    const uint32_t type = spirv_operand(instruction, 0);
    if (opcode == OP_PARAMETER && rewrite->zero != 0 && is_bool(rewrite, type)) {
        const uint32_t byte = rewrite->next_id++;
        EMIT(&rewrite->functions, OP_PARAMETER, rewrite->byte_type, byte);
        EMIT(&rewrite->comparisons, OP_NOT_EQUAL, type, spirv_operand(instruction, 1), byte,
             rewrite->zero);
        return;
    }
    // Nothing may be computed before the function's variables.
    if (opcode != OP_PARAMETER && opcode != OP_LABEL && opcode != OP_VARIABLE &&
        opcode != OP_LINE && opcode != OP_NO_LINE) {
        text_append(&rewrite->functions, text_string(&rewrite->comparisons) + rewrite->placed,
                    rewrite->comparisons.size - rewrite->placed);
        rewrite->placed = rewrite->comparisons.size;
    }
    append(&rewrite->functions, instruction);
}

static bool is_dropped(const struct rewrite *rewrite, struct spirv_instruction declaration)
{
    // What decorates a parameter does not suit a comparison.
    if (declaration.opcode == OP_DECORATE)
        return contains(&rewrite->comparisons, OP_NOT_EQUAL, 1, spirv_operand(declaration, 0));
    return declaration.opcode == OP_EXECUTION_MODE &&
           declaration.operand_count == LOCAL_SIZE_OPERANDS &&
           spirv_operand(declaration, 1) == MODE_LOCAL_SIZE &&
           (spirv_operand(declaration, 2) == UINT32_MAX ||
            spirv_operand(declaration, 3) == UINT32_MAX ||
            spirv_operand(declaration, 4) == UINT32_MAX);
}

void opencl_legalize_spirv(const struct spirv_module *module, struct text *legal)
{
    struct rewrite rewrite = {.module = module, .next_id = module->header[SPIRV_ID_BOUND]};
    struct spirv_instruction instruction;
    struct spirv_run rest = module->instructions;
    while (spirv_take(&rest, &instruction)) {
        if (instruction.opcode == OP_FUNCTION)
            start_function(&rewrite, instruction);
        else if (rewrite.functions.size > 0)
            continue_function(&rewrite, instruction);
        else
            append(&rewrite.declarations, instruction);
    }

    uint32_t header[SPIRV_HEADER_WORDS];
    memcpy(header, module->header, sizeof header);
    header[SPIRV_ID_BOUND] = rewrite.next_id;
    text_append(legal, header, sizeof header);
    if (rewrite.byte_type && !contains(&rewrite.declarations, OP_CAPABILITY, 0, CAPABILITY_INT8))
        EMIT(legal, OP_CAPABILITY, CAPABILITY_INT8);
    struct spirv_run declarations = {rewrite.declarations.data, rewrite.declarations.size};
    while (spirv_take(&declarations, &instruction))
        if (!is_dropped(&rewrite, instruction))
            append(legal, instruction);
    text_append(legal, text_string(&rewrite.functions), rewrite.functions.size);
    text_append(legal, rest.data, rest.size); // A damaged end, for the driver to refuse.
    legal->failed |=
        rewrite.declarations.failed || rewrite.functions.failed || rewrite.comparisons.failed;
    text_free(&rewrite.declarations);
    text_free(&rewrite.functions);
    text_free(&rewrite.comparisons);
}
