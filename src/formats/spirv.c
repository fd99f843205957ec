#include "formats/spirv.h"

#include <limits.h>

enum { MAGIC = 0x07230203, MODEL_KERNEL = 6, PARAMETER_ATTRIBUTE = 38, ATTRIBUTE_NO_WRITE = 6 };

static bool is_kernel(struct spirv_instruction entry)
{
    return entry.opcode == OP_ENTRY_POINT && spirv_operand(entry, 0) == MODEL_KERNEL;
}

/// The indexes point at an instruction's first word. Their keys are bytes of the module.
static anydsl_status_t add_to_index(struct spirv_module *module, struct spirv_instruction added)
{
    const uint32_t opcode = added.opcode;
    if (opcode == OP_NAME && added.operand_count > 1 &&
        memchr(added.operands + SPIRV_WORD, '\0', (size_t)(added.operand_count - 1) * SPIRV_WORD))
        return name_index_add(&module->names, added.operands, SPIRV_WORD,
                              added.operands + SPIRV_WORD);
    if (opcode == OP_DECORATE && spirv_operand(added, 1) == PARAMETER_ATTRIBUTE &&
        spirv_operand(added, 2) == ATTRIBUTE_NO_WRITE)
        return name_index_add(&module->read_only, added.operands, SPIRV_WORD, added.operands);
    const bool is_type =
        (opcode >= OP_TYPE_BOOL && opcode <= OP_TYPE_PIPE) || opcode == OP_TYPE_UNTYPED_POINTER;
    const uint32_t before_key = is_type ? 0 : opcode == OP_FUNCTION ? 1 : 2;
    if (added.operand_count <= before_key)
        return ANYDSL_OK;
    const char *start = added.operands - SPIRV_WORD;
    const char *key = added.operands + (size_t)before_key * SPIRV_WORD;
    if (is_type || opcode == OP_FUNCTION)
        return name_index_add(&module->by_id, key, SPIRV_WORD, start);
    if (!is_kernel(added))
        return ANYDSL_OK;
    const char *end = memchr(key, '\0', (size_t)(added.operand_count - before_key) * SPIRV_WORD);
    if (!end)
        return fail(ANYDSL_INVALID_ARTIFACT, "a kernel's name in the SPIR-V has no end");
    return name_index_add(&module->by_name, key, (size_t)(end - key), start);
}

anydsl_status_t spirv_open(const char *data, size_t size, struct spirv_module *module)
{
    *module = (struct spirv_module){0};
    if (size >= sizeof module->header)
        memcpy(module->header, data, sizeof module->header);
    if (module->header[0] != MAGIC || size % SPIRV_WORD != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not SPIR-V, or is truncated");
    struct spirv_run rest = {data + sizeof module->header, size - sizeof module->header};
    module->instructions = rest;
    for (struct spirv_instruction instruction; spirv_take(&rest, &instruction);)
        TRY(add_to_index(module, instruction));
    return ANYDSL_OK;
}

void spirv_close(struct spirv_module *module)
{
    name_index_free(module->by_id);
    name_index_free(module->by_name);
    name_index_free(module->names);
    name_index_free(module->read_only);
}

static struct spirv_instruction look_up(const struct name_index *index, const void *key,
                                        size_t size)
{
    struct spirv_instruction found = {0};
    const char *start = name_index_find(index, key, size);
    if (start)
        spirv_take(&(struct spirv_run){start, SIZE_MAX}, &found); // It was whole when indexed.
    return found;
}

struct spirv_instruction spirv_find(const struct spirv_module *module, uint32_t id)
{
    return look_up(module->by_id, &id, sizeof id);
}

static struct spirv_instruction type_of_entry(const struct spirv_module *module,
                                              struct spirv_instruction entry)
{
    return spirv_find(module, spirv_operand(spirv_find(module, spirv_operand(entry, 1)), 3));
}

struct spirv_instruction spirv_kernel_type(const struct spirv_module *module, const char *name)
{
    return type_of_entry(module, look_up(module->by_name, name, strlen(name)));
}

uint32_t spirv_parameter_id(const struct spirv_module *module, const char *kernel,
                            uint32_t position)
{
    const struct spirv_instruction function =
        spirv_find(module, spirv_operand(look_up(module->by_name, kernel, strlen(kernel)), 1));
    if (function.opcode != OP_FUNCTION)
        return 0;
    const char *start = function.operands + (size_t)function.operand_count * SPIRV_WORD;
    const struct spirv_run all = module->instructions;
    struct spirv_run rest = {start, all.size - (size_t)(start - all.data)};
    for (struct spirv_instruction next;
         spirv_take(&rest, &next) && next.opcode != OP_LABEL && next.opcode != OP_FUNCTION;)
        if (next.opcode == OP_PARAMETER && position-- == 0)
            return spirv_operand(next, 1);
    return 0;
}

const char *spirv_name(const struct spirv_module *module, uint32_t id)
{
    return name_index_find(module->names, &id, sizeof id);
}

bool spirv_is_read_only(const struct spirv_module *module, uint32_t id)
{
    return name_index_find(module->read_only, &id, sizeof id) != NULL;
}

uint32_t spirv_size(const struct spirv_module *module, struct spirv_instruction type)
{
    uint32_t lanes = 1;
    if (type.opcode == OP_TYPE_VECTOR) {
        lanes = spirv_operand(type, 2) == 3 ? 4 : spirv_operand(type, 2);
        type = spirv_find(module, spirv_operand(type, 1));
    }
    if (type.opcode == OP_TYPE_INT || type.opcode == OP_TYPE_FLOAT)
        return lanes * (spirv_operand(type, 1) / CHAR_BIT);
    return type.opcode == OP_TYPE_BOOL && lanes == 1;
}

/// Whether one of the types from operand `first` on is in the set, or with `or_bool`, is a bool.
static bool has_part(const struct spirv_module *module, struct spirv_instruction type,
                     uint32_t first, const struct name_index *set, bool or_bool)
{
    for (uint32_t i = first; i < type.operand_count; i++) {
        const uint32_t id = spirv_operand(type, i);
        if (name_index_find(set, &id, sizeof id) ||
            (or_bool && spirv_find(module, id).opcode == OP_TYPE_BOOL))
            return true;
    }
    return false;
}

anydsl_status_t spirv_has_stored_bool(const struct spirv_module *module, bool *found)
{
    // The types that contain or point to a bool. Each type is declared after its parts.
    struct name_index *with_bool = NULL;
    anydsl_status_t status = ANYDSL_OK;
    *found = false;
    struct spirv_run rest = module->instructions;
    for (struct spirv_instruction type; status == ANYDSL_OK && spirv_take(&rest, &type);) {
        const bool is_pointer = type.opcode == OP_TYPE_POINTER;
        const bool counts = is_pointer
                                ? spirv_operand(type, 1) != STORAGE_WORKGROUP
                                : type.opcode >= OP_TYPE_ARRAY && type.opcode <= OP_TYPE_STRUCT;
        if (counts && has_part(module, type, is_pointer ? 2 : 1, with_bool, true)) {
            status = name_index_add(&with_bool, type.operands, SPIRV_WORD, type.operands);
            *found |= is_pointer && spirv_operand(type, 1) == STORAGE_GLOBAL;
        }
    }
    rest = module->instructions;
    for (struct spirv_instruction entry; spirv_take(&rest, &entry);)
        *found |= is_kernel(entry) && has_part(module, type_of_entry(module, entry),
                                               SPIRV_FIRST_PARAMETER, with_bool, false);
    name_index_free(with_bool);
    return status;
}
