#include "platforms/cuda/module.h"

#include "base/numbers.h"
#include "platforms/cuda/device.h"
#include "platforms/cuda/image.h"

#include <stdlib.h>
#include <string.h>

enum { JIT_LOG_BYTES = 8192, NAMES_IN_MESSAGE = 8, MAX_ASCII = 0x7F };

struct kernel {
    CUfunction function;
    atomic_uint granted_shared_bytes; // The dynamic shared memory that a launch may have now.
    uint32_t max_shared_bytes;        // The most that the driver can be asked to grant.
    struct text parameters;
    struct kernel_info info;
    char name[];
};

struct module {
    struct cuda_device *device;
    CUmodule handle;
    struct name_index *kernels; // Those that were looked up.
    struct name_index *index;   // The image's description of each kernel.
    struct code image;          // Only its format and data.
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
    TRY(cuda_enter(module->device));
    anydsl_status_t status = cuda_leave(CAPTURE_SAFE(
        CU(ModuleLoadDataEx, &module->handle, module->data, COUNT_OF(options), options, values)));
    if (status == ANYDSL_OK)
        return status;
    return fail(status, "the driver (CUDA %d.%d) refuses it: %s%s%s", cuda_driver_major(),
                cuda_driver_minor(), error_message(), *log ? "\n" : "", log);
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
    if (code->format->kind != FORMAT_BINARY)
        keep_to_ascii(module->data);
    anydsl_status_t status = cuda_image_index(&module->image, &module->index);
    module->image.path = ""; // It belongs to the caller.
    if (status == ANYDSL_OK)
        status = load_image(module);
    if (status == ANYDSL_OK) {
        *out = module;
    } else {
        name_index_free(module->index);
        free(module);
    }
    return status;
}

/// Lists the kernels, since the usual cause is a name that C++ has mangled.
static anydsl_status_t fail_no_kernel(const struct module *module)
{
    struct text names = {0};
    struct text list = {0};
    cuda_list_kernels(&module->image, &names);
    size_t at = 0;
    for (int i = 0; i < NAMES_IN_MESSAGE && at < names.size && !names.failed; i++) {
        text_printf(&list, "%s%s", i > 0 ? ", " : "", names.data + at);
        at += strlen(names.data + at) + 1;
    }
    error_set("its kernels are: %s%s", list.size > 0 ? list.data : "none",
              at < names.size ? " and more" : "");
    text_free(&names);
    text_free(&list);
    return ANYDSL_NOT_FOUND;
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
    CUresult result = cu.ModuleGetFunction(&kernel->function, module->handle, name);
    if (result == CUDA_ERROR_NOT_FOUND)
        return fail_no_kernel(module);
    TRY(cuda_check(result, "cuModuleGetFunction"));

    int block_items = 0;
    int static_bytes = 0;
    int dynamic_bytes = 0;
    CUfunction function = kernel->function;
    TRY(CU(FuncGetAttribute, &block_items, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    TRY(CU(FuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    TRY(CU(FuncGetAttribute, &dynamic_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           function));
    atomic_init(&kernel->granted_shared_bytes, (uint32_t)dynamic_bytes);
    kernel->max_shared_bytes = module->device->max_shared_bytes - (uint32_t)static_bytes;

    info->kernel = kernel;
    info->max_block_items = (uint32_t)block_items;
    info->static_shared_bytes = (uint32_t)static_bytes;
    info->knows_parameters = find_parameters(module, name, kernel);
    info->parameters = (const anydsl_parameter_t *)kernel->parameters.data;
    info->parameter_count = (uint32_t)(kernel->parameters.size / sizeof *info->parameters);
    return text_status(&kernel->parameters);
}

anydsl_status_t cuda_lookup(void *handle, const char *name, struct kernel_info *info)
{
    struct module *module = handle;
    struct kernel *kernel = name_index_find(module->kernels, name, strlen(name));
    if (kernel) {
        *info = kernel->info;
        return ANYDSL_OK;
    }

    kernel = calloc(1, sizeof *kernel + strlen(name) + 1);
    if (!kernel)
        return fail_memory();
    memcpy(kernel->name, name, strlen(name) + 1);
    anydsl_status_t status = cuda_enter(module->device);
    if (status == ANYDSL_OK)
        status = cuda_leave(CAPTURE_SAFE(describe_kernel(module, name, kernel, info)));
    if (status == ANYDSL_OK)
        status = name_index_add(&module->kernels, kernel->name, strlen(name), kernel);
    if (status != ANYDSL_OK) {
        text_free(&kernel->parameters);
        free(kernel);
        return status;
    }
    kernel->info = *info;
    return ANYDSL_OK;
}

anydsl_status_t cuda_prepare_function(const struct launch *launch, CUfunction *function)
{
    struct kernel *kernel = launch->kernel;
    *function = kernel->function;
    if (launch->shared_bytes <= kernel->granted_shared_bytes)
        return ANYDSL_OK;
    // Always asks for the most, so that no thread lowers the limit under another's launch.
    TRY(CU(FuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           (int)kernel->max_shared_bytes));
    kernel->granted_shared_bytes = UINT32_MAX; // Core keeps launches within the most.
    return ANYDSL_OK;
}
