// Reading a SPIR-V module: five words of header, and then instructions, each of which starts with
// its word count and opcode. Drivers need not describe the parameters of such kernels.
#include "platforms/opencl/opencl.h"

#include <string.h>

enum { WORD = sizeof(uint32_t), HEADER_BYTES = 5 * WORD };

// The operands that are read follow each opcode.
enum {
    OP_ENTRY_POINT = 15,    // Execution model, function, name.
    OP_EXECUTION_MODE = 16, // Function, mode, the mode's operands.
    OP_TYPE_INT = 21,       // Id, bits.
    OP_TYPE_FLOAT = 22,     // Id, bits.
    OP_TYPE_VECTOR = 23,    // Id, component type, lanes.
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_SAMPLED_IMAGE = 27,
    OP_TYPE_POINTER = 32,  // Id, storage class.
    OP_TYPE_FUNCTION = 33, // Id, result type, parameter types.
    OP_TYPE_QUEUE = 37,
    OP_TYPE_PIPE = 38,
    OP_FUNCTION = 54,        // Result type, id, control, function type.
    OP_TYPE_UNTYPED = 4417,  // A pointer: id, storage class.
    MODEL_KERNEL = 6,        // An execution model.
    MODE_LOCAL_SIZE = 17,    // Has three sizes.
    LOCAL_SIZE_OPERANDS = 5, // With the function and the mode.
    STORAGE_WORKGROUP = 4,
    STORAGE_FUNCTION = 7, // A parameter that points there is a value.
};

struct instruction {
    uint32_t opcode, operand_count;
    const char *operands;
};

/// Takes the first instruction off `rest`. False at the end, and at one that is not whole.
static bool take(struct opencl_bytes *rest, struct instruction *instruction)
{
    uint32_t first = 0;
    if (rest->size >= WORD)
        memcpy(&first, rest->data, WORD);
    const size_t size = (size_t)(first >> 16) * WORD;
    if (size == 0 || size > rest->size)
        return false;
    *instruction = (struct instruction){first & UINT16_MAX, (first >> 16) - 1, rest->data + WORD};
    *rest = (struct opencl_bytes){rest->data + size, rest->size - size};
    return true;
}

static struct opencl_bytes instructions_of(const char *data, size_t size)
{
    return size < HEADER_BYTES ? (struct opencl_bytes){data, 0}
                               : (struct opencl_bytes){data + HEADER_BYTES, size - HEADER_BYTES};
}

/// 0, which is no id, past the last.
static uint32_t operand(struct instruction instruction, uint32_t index)
{
    uint32_t word = 0;
    if (index < instruction.operand_count)
        memcpy(&word, instruction.operands + (size_t)index * WORD, WORD);
    return word;
}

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

// ---- Parameters ---------------------------------------------------------------------------------

struct definition {
    uint32_t id;
    struct instruction instruction;
};

static int compare_ids(const void *first, const void *second)
{
    const uint32_t a = ((const struct definition *)first)->id;
    const uint32_t b = ((const struct definition *)second)->id;
    return (a > b) - (a < b);
}

/// Gives the module's types and functions, as `struct definition`s by rising id.
static anydsl_status_t list_definitions(struct opencl_bytes rest, struct text *definitions)
{
    for (struct instruction instruction; take(&rest, &instruction);) {
        const uint32_t opcode = instruction.opcode;
        const struct definition definition = {operand(instruction, opcode == OP_FUNCTION),
                                              instruction};
        if ((opcode >= OP_TYPE_INT && opcode <= OP_TYPE_PIPE) || opcode == OP_TYPE_UNTYPED ||
            opcode == OP_FUNCTION)
            text_append(definitions, &definition, sizeof definition);
    }
    TRY(text_status(definitions));
    if (definitions->size > 0)
        qsort(definitions->data, definitions->size / sizeof(struct definition),
              sizeof(struct definition), compare_ids);
    return ANYDSL_OK;
}

/// An instruction with opcode 0 if the id is not listed.
static struct instruction find(const struct text *definitions, uint32_t id)
{
    const struct definition key = {.id = id};
    const struct definition *found = bsearch(
        &key, text_string(definitions), definitions->size / sizeof key, sizeof key, compare_ids);
    return found ? found->instruction : key.instruction;
}

/// 0 for another type.
static uint32_t scalar_size(struct instruction type)
{
    return type.opcode == OP_TYPE_INT || type.opcode == OP_TYPE_FLOAT ? operand(type, 1) / 8 : 0;
}

/// To a driver that describes no parameters, a buffer's handle is a value like any other.
/// A struct's layout is the driver's choice, so its size is left for the driver to check.
static struct parameter describe(const struct text *definitions, struct instruction type)
{
    const uint32_t lanes = operand(type, 2) == 3 ? 4 : operand(type, 2);
    switch (type.opcode) {
    case OP_TYPE_INT:
    case OP_TYPE_FLOAT:
        return (struct parameter){PARAMETER_ANY, scalar_size(type)};
    case OP_TYPE_VECTOR:
        return (struct parameter){PARAMETER_ANY,
                                  lanes * scalar_size(find(definitions, operand(type, 1)))};
    case OP_TYPE_POINTER:
    case OP_TYPE_UNTYPED:
        if (operand(type, 1) == STORAGE_FUNCTION)
            return (struct parameter){PARAMETER_ANY, 0};
        if (operand(type, 1) == STORAGE_WORKGROUP)
            return (struct parameter){PARAMETER_SHARED, 0};
        return (struct parameter){PARAMETER_POINTER, sizeof(cl_mem)};
    case OP_TYPE_IMAGE:
    case OP_TYPE_SAMPLER:
    case OP_TYPE_SAMPLED_IMAGE:
    case OP_TYPE_QUEUE:
    case OP_TYPE_PIPE:
        return (struct parameter){PARAMETER_VALUE, OPENCL_OBJECT_SIZE};
    default:
        return (struct parameter){PARAMETER_ANY, 0};
    }
}

static anydsl_status_t read_kernel(const struct text *definitions, struct instruction entry,
                                   struct opencl_kernel **kernels)
{
    enum { BEFORE_NAME = 2, BEFORE_PARAMETERS = 2 };
    const struct instruction function = find(definitions, operand(entry, 1));
    const struct instruction type = find(definitions, operand(function, 3));
    if (function.opcode != OP_FUNCTION || type.opcode != OP_TYPE_FUNCTION ||
        type.operand_count < BEFORE_PARAMETERS || entry.operand_count <= BEFORE_NAME)
        return fail(ANYDSL_INVALID_ARTIFACT, "a kernel in the SPIR-V is truncated or damaged");
    const char *name = entry.operands + (size_t)BEFORE_NAME * WORD;
    if (!memchr(name, '\0', (size_t)(entry.operand_count - BEFORE_NAME) * WORD))
        return fail(ANYDSL_INVALID_ARTIFACT, "a kernel's name in the SPIR-V has no end");
    const uint32_t count = type.operand_count - BEFORE_PARAMETERS;
    TRY(opencl_add_kernel(name, count, kernels));
    for (uint32_t i = 0; i < count; i++)
        (*kernels)->parameters[i] =
            describe(definitions, find(definitions, operand(type, BEFORE_PARAMETERS + i)));
    return ANYDSL_OK;
}

anydsl_status_t opencl_read_spirv_signatures(const struct code *code,
                                             struct opencl_kernel **kernels)
{
    struct opencl_bytes rest = instructions_of(code->data, code->size);
    struct text definitions = {0};
    anydsl_status_t status = list_definitions(rest, &definitions);
    for (struct instruction entry; status == ANYDSL_OK && take(&rest, &entry);)
        if (entry.opcode == OP_ENTRY_POINT && operand(entry, 0) == MODEL_KERNEL)
            status = read_kernel(&definitions, entry, kernels);
    text_free(&definitions);
    return status;
}
