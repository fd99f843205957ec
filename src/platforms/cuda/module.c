#include "platforms/cuda/module.h"

#include "base/numbers.h"
#include "platforms/cuda/device.h"
#include "platforms/cuda/image.h"

#include <stdlib.h>
#include <string.h>

enum { JIT_LOG_BYTES = 8192, WARP_ITEMS = 32, MAX_ASCII = 0x7F };

struct kernel {
    CUfunction function;
    atomic_uint granted_shared_bytes; // The dynamic shared memory that a launch may have now.
    uint32_t max_shared_bytes;        // The most that the driver can be asked to grant.
    struct text parameters;
    const struct signature *signature; // Or NULL.
    struct kernel_info info;
    struct kernel *next;
};

struct module {
    struct cuda_device *device;
    CUmodule handle;
    struct source_names names;  // Of all its kernels.
    struct kernel *first;       // Those that were looked up.
    struct name_index *kernels; // The same, by symbol: core asks again if it fails to keep one.
    struct name_index *index;   // The image's description of each kernel.
    struct signatures signatures;
    struct code image; // Only its format and data.
    _Alignas(max_align_t) char data[];
};

/// The driver refuses any other character in PTX, even in a comment.
static void keep_to_ascii(char *text)
{
    for (; *text; text++) {
        if ((unsigned char)*text > MAX_ASCII)
            *text = '?';
    }
}

static anydsl_status_t load_image(struct module *module)
{
    char log[JIT_LOG_BYTES] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    const anydsl_status_t status =
        IN_CONTEXT(module->device, CU(ModuleLoadDataEx, &module->handle, module->data,
                                      COUNT_OF(options), options, values));
    if (status == ANYDSL_OK)
        return status;
    return fail(status, "the driver (CUDA %d.%d) refuses it: %s%s%s", cuda_driver_major(),
                cuda_driver_minor(), error_message(), *log ? "\n" : "", log);
}

static void free_module(struct module *module)
{
    for (struct kernel *kernel = module->first, *next = NULL; kernel; kernel = next) {
        next = kernel->next;
        text_free(&kernel->parameters);
        free(kernel);
    }
    name_index_free(module->kernels);
    name_index_free(module->index);
    source_names_free(&module->names);
    signatures_free(&module->signatures);
    free(module);
}

anydsl_status_t cuda_load(void *device, const struct code *code, void **out)
{
    struct module *module = malloc(sizeof *module + code->size + 1);
    if (!module)
        return fail_memory();
    *module = (struct module){.device = device};
    module->image = (struct code){
        .format = code->format, .path = code->path, .data = module->data, .size = code->size};
    memcpy(module->data, code->data, code->size + 1);
    anydsl_status_t status = cuda_image_index(&module->image, &module->index);
    if (status == ANYDSL_OK)
        status = cuda_image_kernels(&module->image, &module->names);
    if (status == ANYDSL_OK)
        status = signatures_read(code->data, code->size, &module->signatures);
    if (code->format->kind != FORMAT_BINARY)
        keep_to_ascii(module->data);
    if (memmem(code->data, code->size, "vprintf", strlen("vprintf")))
        cuda_expect_printing(device);
    module->image.path = ""; // It belongs to the caller.
    if (status == ANYDSL_OK)
        status = load_image(module);
    if (status == ANYDSL_OK)
        *out = module;
    else
        free_module(module);
    return status;
}

void cuda_unload(void *handle)
{
    struct module *module = handle;
    // This fails only where the context is lost, and its modules with it.
    IN_CONTEXT(module->device, CU(ModuleUnload, module->handle));
    free_module(module);
}

anydsl_status_t cuda_list_functions(void *handle, struct text *names)
{
    const struct module *module = handle;
    return source_names_list(&module->names, names);
}

anydsl_status_t cuda_find_variable(void *handle, const char *name, void **pointer, size_t *size)
{
    const struct module *module = handle;
    struct source_names variables = {0};
    const char *symbol = NULL;
    CUdeviceptr address = 0;
    anydsl_status_t status = cuda_image_variables(&module->image, true, &variables);
    if (status == ANYDSL_OK)
        status = source_names_find(&variables, name, &symbol);
    if (status == ANYDSL_OK)
        status =
            IN_CONTEXT(module->device, CU(ModuleGetGlobal, &address, size, module->handle, symbol));
    source_names_free(&variables);
    *pointer = (void *)(uintptr_t)address;
    return status;
}

/// The driver reads as many arguments as the kernel has, however few it is given. It is asked about
/// them last, because only drivers from 12.4 on can tell, and only by failing at the end of the
/// list, which compute-sanitizer reports.
static bool find_parameters(const struct module *module, const char *name, struct kernel *kernel)
{
    if (cuda_image_parameters(&module->image, module->index, name, &kernel->parameters))
        return true;
    text_free(&kernel->parameters);
    if (!cu.FuncGetParamInfo)
        return false;
    for (size_t index = 0;; index++) {
        size_t offset = 0;
        size_t size = 0;
        CUresult result = cu.FuncGetParamInfo(kernel->function, index, &offset, &size);
        if (result != CUDA_SUCCESS)
            return result == CUDA_ERROR_INVALID_VALUE;
        anydsl_parameter_t parameter = {.kind = ANYDSL_PARAMETER_ANY, .size = (uint32_t)size};
        text_append(&kernel->parameters, &parameter, sizeof parameter);
    }
}

static anydsl_status_t describe_kernel(const struct module *module, const char *name,
                                       struct kernel *kernel, struct kernel_info *info)
{
    TRY(CU(ModuleGetFunction, &kernel->function, module->handle, name));

    int block_items = 0;
    int static_bytes = 0;
    int dynamic_bytes = 0;
    int registers = 0;
    int best_blocks = 0;
    int best_items = 0;
    CUfunction function = kernel->function;
    TRY(CU(FuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function));
    TRY(CU(OccupancyMaxPotentialBlockSize, &best_blocks, &best_items, function, NULL, 0, 0));
    TRY(CU(FuncGetAttribute, &block_items, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    TRY(CU(FuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    TRY(CU(FuncGetAttribute, &dynamic_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           function));
    atomic_init(&kernel->granted_shared_bytes, (uint32_t)dynamic_bytes);
    kernel->max_shared_bytes = module->device->max_shared_bytes - (uint32_t)static_bytes;

    info->kernel = kernel;
    info->max_block_items = (uint32_t)block_items;
    info->static_shared_bytes = (uint32_t)static_bytes;
    info->registers = (uint32_t)registers;
    info->suggested_block_items = (uint32_t)best_items;
    info->block_multiple = WARP_ITEMS;
    info->knows_parameters = find_parameters(module, name, kernel);
    info->parameters = (const anydsl_parameter_t *)kernel->parameters.data;
    info->parameter_count = (uint32_t)(kernel->parameters.size / sizeof *info->parameters);
    TRY(text_status(&kernel->parameters));
    const struct signature *signature = signatures_find(&module->signatures, name);
    if (!signature)
        return ANYDSL_OK;
    if (info->knows_parameters)
        TRY(signature_check(signature, info->parameters, info->parameter_count));
    kernel->signature = signature;
    info->knows_parameters = true;
    info->pointers_are_values = !signature->is_opencl_c;
    info->parameters = signature->parameters;
    info->parameter_count = signature->count;
    memcpy(info->required_block, signature->required_block, sizeof info->required_block);
    return ANYDSL_OK;
}

anydsl_status_t cuda_lookup(void *handle, const char *name, struct kernel_info *info)
{
    struct module *module = handle;
    const char *symbol = NULL;
    TRY(source_names_find(&module->names, name, &symbol));
    struct kernel *kernel = name_index_find(module->kernels, symbol, strlen(symbol));
    if (kernel) {
        *info = kernel->info;
        return ANYDSL_OK;
    }

    kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return fail_memory();
    anydsl_status_t status =
        IN_CONTEXT(module->device, describe_kernel(module, symbol, kernel, info));
    if (status == ANYDSL_OK)
        status = name_index_add(&module->kernels, symbol, strlen(symbol), kernel);
    if (status != ANYDSL_OK) {
        text_free(&kernel->parameters);
        free(kernel);
        return status;
    }
    kernel->info = *info;
    kernel->next = module->first;
    module->first = kernel;
    return ANYDSL_OK;
}

const struct signature *cuda_opencl_c_signature(const struct launch *launch)
{
    const struct signature *signature = ((const struct kernel *)launch->kernel)->signature;
    return signature && signature->is_opencl_c ? signature : NULL;
}

anydsl_status_t cuda_prepare_function(const struct launch *launch, CUfunction *function)
{
    struct kernel *kernel = launch->kernel;
    *function = kernel->function;
    if (launch->shared_bytes <= kernel->granted_shared_bytes)
        return ANYDSL_OK;
    // With several `local` parameters, this is more than core has checked.
    if (launch->shared_bytes > kernel->max_shared_bytes)
        return fail(ANYDSL_INVALID_ARGUMENT, "%u bytes of shared memory exceed the limit of %u",
                    launch->shared_bytes, kernel->max_shared_bytes);
    // Always asks for the most, so that no thread lowers the limit under another's launch.
    TRY(CU(FuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           (int)kernel->max_shared_bytes));
    kernel->granted_shared_bytes = kernel->max_shared_bytes;
    return ANYDSL_OK;
}
