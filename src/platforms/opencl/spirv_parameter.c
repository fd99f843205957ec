#include "platforms/opencl/spirv_parameter.h"

#include "platforms/opencl/probe.h"

enum { GENERATOR_LLVM_TRANSLATOR = 6, GENERATOR_LLVM = 43 };

/// A kernel's integers have no sign. A struct's layout is the driver's choice.
static void describe_element(const struct spirv_module *module, struct spirv_instruction type,
                             anydsl_parameter_t *parameter)
{
    static const anydsl_type_t integers[] = {[1] = ANYDSL_TYPE_INT8,
                                             [2] = ANYDSL_TYPE_INT16,
                                             [4] = ANYDSL_TYPE_INT32,
                                             [8] = ANYDSL_TYPE_INT64};
    static const anydsl_type_t floats[] = {
        [2] = ANYDSL_TYPE_FLOAT16, [4] = ANYDSL_TYPE_FLOAT32, [8] = ANYDSL_TYPE_FLOAT64};
    const bool is_vector = type.opcode == OP_TYPE_VECTOR;
    const struct spirv_instruction lane =
        is_vector ? spirv_find(module, spirv_operand(type, 1)) : type;
    const uint32_t lane_size = spirv_size(module, lane);
    if (lane.opcode == OP_TYPE_INT && lane_size <= sizeof(int64_t))
        parameter->type = integers[lane_size];
    else if (lane.opcode == OP_TYPE_FLOAT && lane_size <= sizeof(double) && lane.operand_count == 2)
        parameter->type = floats[lane_size]; // A third operand names another encoding.
    else if (type.opcode == OP_TYPE_BOOL)
        parameter->type = ANYDSL_TYPE_BOOL;
    else if (type.opcode == OP_TYPE_STRUCT)
        parameter->type = ANYDSL_TYPE_RECORD;
    if (parameter->type != ANYDSL_TYPE_UNKNOWN)
        parameter->lanes = is_vector ? spirv_operand(type, 2) : 1;
    parameter->element_size = spirv_size(module, type);
}

static void describe_pointer(const struct spirv_module *module, struct spirv_instruction type,
                             anydsl_parameter_t *parameter)
{
    const uint32_t storage = spirv_operand(type, 1);
    anydsl_parameter_t element = *parameter;
    describe_element(module, spirv_find(module, spirv_operand(type, 2)), &element);
    // LLVM's pointers have no types, so its tools infer them from uses. Anything may be moved as
    // integers, and bytes also stand for `void`.
    const uint32_t generator = module->header[SPIRV_GENERATOR] >> 16;
    const bool is_inferred = generator == GENERATOR_LLVM_TRANSLATOR || generator == GENERATOR_LLVM;
    if (element.type >= ANYDSL_TYPE_FLOAT16 || (!is_inferred && element.element_size > 1))
        *parameter = element;
    parameter->is_const |= storage == STORAGE_CONSTANT;
    if (storage == STORAGE_WORKGROUP) {
        parameter->kind = ANYDSL_PARAMETER_SHARED;
    } else if (storage != STORAGE_FUNCTION) { // That is a struct by value.
        parameter->kind = ANYDSL_PARAMETER_POINTER;
        parameter->size =
            sizeof(cl_mem); // With a size, it also takes a buffer's handle as a value.
    }
}

anydsl_parameter_t opencl_spirv_parameter(const struct spirv_module *module, const char *kernel,
                                          uint32_t position)
{
    const struct spirv_instruction type = spirv_find(
        module, spirv_operand(spirv_kernel_type(module, kernel), SPIRV_FIRST_PARAMETER + position));
    const uint32_t id = spirv_parameter_id(module, kernel, position);
    anydsl_parameter_t parameter = {.name = spirv_name(module, id)};
    switch (type.opcode) {
    case OP_TYPE_POINTER:
    case OP_TYPE_UNTYPED_POINTER:
        parameter.is_const = spirv_is_read_only(module, id);
        describe_pointer(module, type, &parameter);
        break;
    case OP_TYPE_IMAGE:
    case OP_TYPE_SAMPLER:
    case OP_TYPE_SAMPLED_IMAGE:
    case OP_TYPE_QUEUE:
    case OP_TYPE_PIPE:
        parameter.kind = ANYDSL_PARAMETER_VALUE;
        parameter.size = OPENCL_OBJECT_SIZE;
        break;
    default:
        describe_element(module, type, &parameter);
        parameter.size = parameter.element_size;
    }
    return parameter;
}
