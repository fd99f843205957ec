// The parameters of a SPIR-V module's kernels, which drivers need not describe.
#include "platforms/opencl/spirv.h"

struct definition {
    uint32_t id;
    struct instruction instruction;
    bool has_bool; // See `opencl_refuse_stored_bools`.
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
        const struct definition definition = {.id = operand(instruction, opcode == OP_FUNCTION),
                                              .instruction = instruction};
        if ((opcode >= OP_TYPE_BOOL && opcode <= OP_TYPE_PIPE) || opcode == OP_TYPE_UNTYPED ||
            opcode == OP_FUNCTION)
            text_append(definitions, &definition, sizeof definition);
    }
    TRY(text_status(definitions));
    if (definitions->size > 0)
        qsort(definitions->data, definitions->size / sizeof(struct definition),
              sizeof(struct definition), compare_ids);
    return ANYDSL_OK;
}

static struct definition *find_definition(const struct text *definitions, uint32_t id)
{
    const struct definition key = {.id = id};
    const size_t count = definitions->size / sizeof key;
    return count > 0 ? bsearch(&key, definitions->data, count, sizeof key, compare_ids) : NULL;
}

/// An instruction with opcode 0 if the id is not listed.
static struct instruction find(const struct text *definitions, uint32_t id)
{
    const struct definition *found = find_definition(definitions, id);
    return found ? found->instruction : (struct instruction){0};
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
    case OP_TYPE_BOOL:
        return (struct parameter){PARAMETER_ANY, 1};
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

// ---- Bools in memory ----------------------------------------------------------------------------

/// Whether one of the types from operand `first` on has a bool in it, or with `or_is`, is one.
static bool any_has_bool(const struct text *definitions, struct instruction type, uint32_t first,
                         bool or_is)
{
    for (uint32_t i = first; i < type.operand_count; i++) {
        const struct definition *part = find_definition(definitions, operand(type, i));
        if (part && (part->has_bool || (or_is && part->instruction.opcode == OP_TYPE_BOOL)))
            return true;
    }
    return false;
}

/// Marks the types that have a bool in them. Each is declared after its parts.
static bool has_global_bool(const struct text *definitions, struct opencl_bytes rest)
{
    for (struct instruction type; take(&rest, &type);) {
        const bool is_pointer = type.opcode == OP_TYPE_POINTER;
        if (is_pointer ? operand(type, 1) == STORAGE_WORKGROUP
                       : type.opcode < OP_TYPE_ARRAY || type.opcode > OP_TYPE_STRUCT)
            continue;
        struct definition *own = find_definition(definitions, operand(type, 0));
        if (own && any_has_bool(definitions, type, is_pointer ? 2 : 1, true)) {
            own->has_bool = true;
            if (is_pointer && operand(type, 1) == STORAGE_GLOBAL)
                return true;
        }
    }
    return false;
}

anydsl_status_t opencl_refuse_stored_bools(const struct code *code)
{
    struct opencl_bytes rest = instructions_of(code->data, code->size);
    struct text definitions = {0};
    const anydsl_status_t status = list_definitions(rest, &definitions);
    bool found = status == ANYDSL_OK && has_global_bool(&definitions, rest);
    for (struct instruction entry; status == ANYDSL_OK && !found && take(&rest, &entry);) {
        if (entry.opcode != OP_ENTRY_POINT)
            continue;
        const struct instruction function = find(&definitions, operand(entry, 1));
        found = any_has_bool(&definitions, find(&definitions, operand(function, 3)), 2, false);
    }
    text_free(&definitions);
    if (found)
        return fail(ANYDSL_UNSUPPORTED,
                    "it has a bool in global memory or in a struct argument, where this driver "
                    "takes four bytes and the host one: use an 8-bit integer, or a .cl file");
    return status;
}
