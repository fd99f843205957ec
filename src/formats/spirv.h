// Reading SPIR-V. A module is five words of header, and then instructions, each of which starts
// with its word count and opcode. Any bytes are safe to read: what is missing reads as 0.
#pragma once

#include "base/name_index.h"

#include <string.h>

enum {
    SPIRV_WORD = sizeof(uint32_t),
    SPIRV_HEADER_WORDS = 5,
    SPIRV_GENERATOR = 2,
    SPIRV_ID_BOUND = 3
};

// The operands that are read follow each opcode.
enum {
    OP_NAME = 5, // Target, name.
    OP_LINE = 8,
    OP_ENTRY_POINT = 15,    // Execution model, function, name.
    OP_EXECUTION_MODE = 16, // Function, mode, the mode's operands.
    OP_CAPABILITY = 17,     // Capability.
    OP_TYPE_BOOL = 20,      // Id.
    OP_TYPE_INT = 21,       // Id, bits, signedness.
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
    OP_DECORATE = 71,   // Target, decoration, its operands.
    OP_NOT_EQUAL = 171, // Result type, id, two integers.
    OP_LABEL = 248,
    OP_NO_LINE = 317,
    OP_TYPE_UNTYPED_POINTER = 4417, // Id, storage class.
};

enum { STORAGE_CONSTANT = 0, STORAGE_WORKGROUP = 4, STORAGE_GLOBAL = 5, STORAGE_FUNCTION = 7 };
enum { SPIRV_FIRST_PARAMETER = 2 }; // Among the operands of a function's type.

/// A run of instructions.
struct spirv_run {
    const char *data;
    size_t size;
};

struct spirv_instruction {
    uint32_t opcode, operand_count;
    const char *operands;
};

/// Takes the first instruction off `rest`. False at the end, and at one that is not whole.
static inline bool spirv_take(struct spirv_run *rest, struct spirv_instruction *instruction)
{
    uint32_t first = 0;
    if (rest->size >= SPIRV_WORD)
        memcpy(&first, rest->data, SPIRV_WORD);
    const size_t size = (size_t)(first >> 16) * SPIRV_WORD;
    if (size == 0 || size > rest->size)
        return false;
    *instruction =
        (struct spirv_instruction){first & UINT16_MAX, (first >> 16) - 1, rest->data + SPIRV_WORD};
    *rest = (struct spirv_run){rest->data + size, rest->size - size};
    return true;
}

/// 0, which is no id, past the last.
static inline uint32_t spirv_operand(struct spirv_instruction instruction, uint32_t index)
{
    uint32_t word = 0;
    if (index < instruction.operand_count)
        memcpy(&word, instruction.operands + (size_t)index * SPIRV_WORD, SPIRV_WORD);
    return word;
}

struct spirv_module {
    uint32_t header[SPIRV_HEADER_WORDS];
    struct spirv_run instructions;
    struct name_index *by_id, *by_name, *names, *read_only; // Private.
};

/// The module borrows `data`. The caller closes it, also after a failure.
anydsl_status_t spirv_open(const char *data, size_t size, struct spirv_module *module);
void spirv_close(struct spirv_module *module);

/// The declaration of a type or function. Its opcode is 0 if there is none.
struct spirv_instruction spirv_find(const struct spirv_module *module, uint32_t id);

/// The type of the kernel with that name, likewise.
struct spirv_instruction spirv_kernel_type(const struct spirv_module *module, const char *name);

/// The id of a kernel's parameter, or 0.
uint32_t spirv_parameter_id(const struct spirv_module *module, const char *kernel,
                            uint32_t position);

/// What the module calls an id, or NULL.
const char *spirv_name(const struct spirv_module *module, uint32_t id);

/// Whether a parameter is marked as one that is not written through.
bool spirv_is_read_only(const struct spirv_module *module, uint32_t id);

/// The bytes of a scalar or vector type, or 0 for another. A bool counts as one.
uint32_t spirv_size(const struct spirv_module *module, struct spirv_instruction type);

/// Whether there is a bool in global memory, or in a struct or array that a kernel takes.
anydsl_status_t spirv_has_stored_bool(const struct spirv_module *module, bool *found);
