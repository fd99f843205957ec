#include "platforms/hsa/module.h"

#include "base/numbers.h"
#include "formats/elf.h"
#include "formats/opencl_c_type.h"
#include "formats/signatures.h"
#include "platforms/hsa/device.h"

#include <stdlib.h>
#include <string.h>

// For recursion and indirect calls, whose depth no compiler knows. LLVM adds as much by itself to
// code objects before version 5.
enum { DYNAMIC_STACK_BYTES = 16384, FIRST_VERSION_WITHOUT_STACK = 5 };

// As in HIP and AMD's OpenCL: enough wavefronts for each of a compute unit's SIMDs.
enum { SUGGESTED_BLOCK_ITEMS = 256 };

struct rocr_module {
    struct rocr_device *device;
    struct code_object object;
    struct signatures signatures;
    struct rocr_kernel *kernels; // As in `object`; each is filled by its lookup.
    void *image;                 // ROCr needs it, and the reader, as long as the executable.
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
};

// ---- Loading ------------------------------------------------------------------------------------

static anydsl_status_t append_names(const struct code_object *object, struct text *names)
{
    for (uint32_t i = 0; i < object->kernel_count; i++)
        text_append(names, object->kernels[i].name, strlen(object->kernels[i].name) + 1);
    return text_status(names);
}

anydsl_status_t rocr_list_functions(void *module, struct text *names)
{
    return append_names(&((struct rocr_module *)module)->object, names);
}

anydsl_status_t rocr_list_kernels(const struct code *binary, struct text *names)
{
    struct code_object object;
    TRY(code_object_read(binary->path, binary->data, binary->size, &object));
    const anydsl_status_t status = append_names(&object, names);
    code_object_free(&object);
    return status;
}

bool rocr_has_variables(void *module, const struct code *binary)
{
    (void)module;
    return elf_may_have_variables(binary->data, binary->size);
}

// Features such as xnack, and targets that stand for a family, are for ROCr to judge.
bool rocr_runs(const char *own, const struct format *format, const char *target)
{
    (void)format;
    size_t length = strcspn(target, ":");
    return strstr(target, "-generic") ||
           (length == strlen(own) && memcmp(target, own, length) == 0);
}

// ROCr flushes the GPU's instruction caches for each load, so code may land where other code was.
static anydsl_status_t make_executable(struct rocr_module *module, size_t size)
{
    hsa_agent_t agent = module->device->agent;
    hsa_profile_t profile = HSA_PROFILE_BASE;
    TRY(ROCR(agent_get_info, agent, HSA_AGENT_INFO_PROFILE, &profile));
    TRY(ROCR(code_object_reader_create_from_memory, module->image, size, &module->reader));
    TRY(ROCR(executable_create_alt, profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL,
             &module->executable));
    TRY(ROCR(executable_load_agent_code_object, module->executable, agent, module->reader, NULL,
             NULL));
    return ROCR(executable_freeze, module->executable, NULL);
}

static anydsl_status_t fill_module(struct rocr_module *module, const struct code *code)
{
    TRY(code_object_read(code->path, code->data, code->size, &module->object));
    TRY(signatures_read(code->data, code->size, &module->signatures));
    if (!rocr_runs(module->device->target, NULL, module->object.target))
        return fail(ANYDSL_INVALID_ARTIFACT, "'%s' is for target %s, but the device is a %s",
                    code->path, module->object.target, module->device->target);
    module->kernels = calloc(module->object.kernel_count + 1, sizeof *module->kernels);
    module->image = malloc(code->size);
    if (!module->kernels || !module->image)
        return fail_memory();
    memcpy(module->image, code->data, code->size);
    anydsl_status_t status = make_executable(module, code->size);
    if (status != ANYDSL_OK)
        error_set("cannot load '%s' (%s, code object version %u): %s", code->path,
                  module->object.target, module->object.version, error_message());
    return status;
}

void rocr_unload(void *handle)
{
    struct rocr_module *module = handle;
    if (module->executable.handle)
        rocr.executable_destroy(module->executable);
    if (module->reader.handle)
        rocr.code_object_reader_destroy(module->reader);
    for (uint32_t i = 0; module->kernels && i < module->object.kernel_count; i++)
        free(module->kernels[i].parameters);
    code_object_free(&module->object);
    signatures_free(&module->signatures);
    free(module->image);
    free(module->kernels);
    free(module);
}

anydsl_status_t rocr_load(void *device, const struct code *code, void **out)
{
    TRY(rocr_device_status(device));
    struct rocr_module *module = calloc(1, sizeof *module);
    if (!module)
        return fail_memory();
    module->device = device;
    anydsl_status_t status = fill_module(module, code);
    if (status == ANYDSL_OK)
        *out = module;
    else
        rocr_unload(module);
    return status;
}

// ---- Symbols ------------------------------------------------------------------------------------

static anydsl_status_t find_symbol(const struct rocr_module *module, const char *name,
                                   hsa_symbol_kind_t wanted, hsa_executable_symbol_t *out)
{
    hsa_executable_symbol_t symbol = {0};
    hsa_symbol_kind_t kind = wanted;
    const hsa_status_t result = rocr.executable_get_symbol_by_name(module->executable, name,
                                                                   &module->device->agent, &symbol);
    if (result == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
        return fail(ANYDSL_NOT_FOUND, "the code object has no symbol '%s'", name);
    TRY(rocr_check("hsa_executable_get_symbol_by_name", result));
    TRY(ROCR(executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind));
    if (kind != wanted)
        return fail(ANYDSL_NOT_FOUND, "the symbol '%s' is no %s", name,
                    wanted == HSA_SYMBOL_KIND_KERNEL ? "kernel" : "variable");
    *out = symbol;
    return ANYDSL_OK;
}

anydsl_status_t rocr_find_variable(void *module, const char *name, void **pointer, size_t *size)
{
    hsa_executable_symbol_t symbol = {0};
    uint64_t address = 0;
    uint32_t bytes = 0;
    TRY(find_symbol(module, name, HSA_SYMBOL_KIND_VARIABLE, &symbol));
    TRY(ROCR(executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS,
             &address));
    TRY(ROCR(executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, &bytes));
    *pointer = (void *)(uintptr_t)address;
    *size = bytes;
    return ANYDSL_OK;
}

static anydsl_status_t ask_driver(const struct rocr_module *module, const struct code_kernel *code,
                                  struct rocr_kernel *kernel)
{
    hsa_executable_symbol_t symbol = {0};
    const anydsl_status_t status =
        find_symbol(module, code->symbol, HSA_SYMBOL_KIND_KERNEL, &symbol);
    // The metadata has named it.
    TRY(status == ANYDSL_NOT_FOUND ? ANYDSL_INVALID_ARTIFACT : status);
    TRY(ROCR(executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
             &kernel->object));
    TRY(ROCR(executable_symbol_get_info, symbol,
             HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel->group_bytes));
    TRY(ROCR(executable_symbol_get_info, symbol,
             HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel->private_bytes));
    if (code->uses_dynamic_stack && module->object.version >= FIRST_VERSION_WITHOUT_STACK)
        kernel->private_bytes =
            (uint32_t)min_u64((uint64_t)kernel->private_bytes + DYNAMIC_STACK_BYTES, UINT32_MAX);
    return ANYDSL_OK;
}

static anydsl_parameter_t describe_parameter(const struct kernarg *argument)
{
    anydsl_parameter_t parameter = {.size = argument->size, .name = argument->name};
    const char *type = argument->type_name ? argument->type_name : "";
    if (!opencl_c_type(type, &parameter) && !strstr(type, "**") &&
        (text_starts_with(type, "struct ") || text_starts_with(type, "union ")))
        parameter.type = ANYDSL_TYPE_RECORD;

    if (argument->kind == KERNARG_SHARED_POINTER) {
        parameter.kind = ANYDSL_PARAMETER_SHARED;
        parameter.size = 0;
    } else if (argument->is_pointer) {
        parameter.kind = ANYDSL_PARAMETER_POINTER;
        parameter.is_const = argument->is_const;
    } else {
        // A generic pointer, an address in an integer and a struct of one pointer all take one.
        const bool may_be_address = argument->size == sizeof(void *) && parameter.lanes <= 1 &&
                                    parameter.type != ANYDSL_TYPE_FLOAT64;
        parameter.kind = may_be_address ? ANYDSL_PARAMETER_ANY : ANYDSL_PARAMETER_VALUE;
        parameter.element_size = argument->size;
    }
    return parameter;
}

static anydsl_status_t list_parameters(const struct code_object *object, struct rocr_kernel *kernel,
                                       uint32_t *count)
{
    const struct code_kernel *code = kernel->metadata;
    for (uint32_t i = 0; i < code->argument_count; i++) {
        const struct kernarg *argument = &code->arguments[i];
        if (argument->kind == KERNARG_UNSUPPORTED)
            return fail(ANYDSL_UNSUPPORTED,
                        "kernel '%s' needs an image, a sampler or a pipe, which HSA devices do not "
                        "offer here",
                        code->name);
        if (argument->kind == KERNARG_VALUE || argument->kind == KERNARG_SHARED_POINTER)
            kernel->parameters[(*count)++] = describe_parameter(argument);
        if (argument->kind == KERNARG_PRINTF_BUFFER)
            kernel->printf_source = object;
    }
    return ANYDSL_OK;
}

anydsl_status_t rocr_lookup(void *handle, const char *name, struct kernel_info *info)
{
    struct rocr_module *module = handle;
    const struct code_kernel *code = code_object_find(&module->object, name);
    if (!code)
        return fail(ANYDSL_NOT_FOUND, "the code object has no kernel '%s'", name);
    struct rocr_kernel *kernel = &module->kernels[code - module->object.kernels];
    kernel->metadata = code;
    if (!kernel->parameters)
        kernel->parameters = calloc(code->argument_count + 1, sizeof *kernel->parameters);
    if (!kernel->parameters)
        return fail_memory();
    TRY(list_parameters(&module->object, kernel, &info->parameter_count));
    TRY(ask_driver(module, code, kernel));

    info->kernel = kernel;
    info->knows_parameters = true;
    info->parameters = kernel->parameters;
    const struct signature *signature = signatures_find(&module->signatures, name);
    if (signature) {
        TRY(signature_check(signature, info->parameters, info->parameter_count));
        info->parameters = signature->parameters;
        info->parameter_count = signature->count;
        kernel->points_to_structs = signature->is_opencl_c;
    }
    info->max_block_items = code->max_block_items;
    memcpy(info->required_block, code->required_block, sizeof info->required_block);
    info->static_shared_bytes = kernel->group_bytes;
    info->registers = code->vector_registers;
    info->block_multiple = code->wavefront_size;
    info->suggested_block_items = (uint32_t)min_u64(SUGGESTED_BLOCK_ITEMS, code->max_block_items);
    return ANYDSL_OK;
}
