// A SPIR-V module is five words of header, and then instructions, each of which starts with its
// word count and opcode.
#pragma once

#include "platforms/opencl/opencl.h"

#include <string.h>

enum { WORD = sizeof(uint32_t), ID_BOUND_OFFSET = 3 * WORD, HEADER_BYTES = 5 * WORD };

// The operands that are read follow each opcode.
enum {
    OP_LINE = 8,
    OP_ENTRY_POINT = 15,    // Execution model, function, name.
    OP_EXECUTION_MODE = 16, // Function, mode, the mode's operands.
    OP_CAPABILITY = 17,     // Capability.
    OP_TYPE_BOOL = 20,      // Id.
    OP_TYPE_INT = 21,       // Id, bits.
    OP_TYPE_FLOAT = 22,     // Id, bits.
    OP_TYPE_VECTOR = 23,    // Id, component type, lanes.
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_SAMPLED_IMAGE = 27,
    OP_TYPE_ARRAY = 28,    // Id, element type.
    OP_TYPE_STRUCT = 30,   // Id, member types.
    OP_TYPE_POINTER = 32,  // Id, storage class, pointee.
    OP_TYPE_FUNCTION = 33, // Id, result type, parameter types.
    OP_TYPE_QUEUE = 37,
    OP_TYPE_PIPE = 38,
    OP_CONSTANT_NULL = 46, // Type, id.
    OP_FUNCTION = 54,      // Result type, id, control, function type.
    OP_PARAMETER = 55,     // Type, id.
    OP_VARIABLE = 59,
    OP_DECORATE = 71,   // Target.
    OP_NOT_EQUAL = 171, // Result type, id, two integers.
    OP_LABEL = 248,
    OP_NO_LINE = 317,
    OP_TYPE_UNTYPED = 4417,  // A pointer: id, storage class.
    MODEL_KERNEL = 6,        // An execution model.
    MODE_LOCAL_SIZE = 17,    // Has three sizes.
    LOCAL_SIZE_OPERANDS = 5, // With the function and the mode.
    CAPABILITY_INT8 = 39,
    STORAGE_WORKGROUP = 4,
    STORAGE_GLOBAL = 5,
    STORAGE_FUNCTION = 7, // A parameter that points there is a value.
};

struct instruction {
    uint32_t opcode, operand_count;
    const char *operands;
};

/// Takes the first instruction off `rest`. False at the end, and at one that is not whole.
static inline bool take(struct opencl_bytes *rest, struct instruction *instruction)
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

static inline struct opencl_bytes instructions_of(const char *data, size_t size)
{
    return size < HEADER_BYTES ? (struct opencl_bytes){data, 0}
                               : (struct opencl_bytes){data + HEADER_BYTES, size - HEADER_BYTES};
}

/// 0, which is no id, past the last.
static inline uint32_t operand(struct instruction instruction, uint32_t index)
{
    uint32_t word = 0;
    if (index < instruction.operand_count)
        memcpy(&word, instruction.operands + (size_t)index * WORD, WORD);
    return word;
}
