#include "platforms/simulators/cuda/state.h"

#include "base/numbers.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((visibility("default"))) CUresult cuFuncGetParamInfo(CUfunction, size_t, size_t *,
                                                                   size_t *);

enum { CUDA_13_CUBIN_ABI = 8, REGISTERS = 32, BEST_BLOCK_ITEMS = 768, BEST_BLOCKS = 216 };

/// What ptx_to_host.py exports for each kernel as sim_layout_NAME.
struct layout {
    uint32_t max_block_items, static_shared_bytes, argument_bytes, count;
    struct {
        uint32_t offset, size;
    } parameters[];
};

/// What it exports as sim_variables, up to one without a name.
struct variable {
    const char *name;
    const void *bytes;
    uint64_t size;
};

struct module {
    struct context *context;
    CUmodule handle;
    struct sim_module *code;
    struct function *functions;
    uint32_t running_kernels;
    size_t variable_count;
    const struct variable *declared;
    struct sim_variable variables[];
};

struct function {
    struct context *context;
    struct sim_kernel kernel;
    const struct layout *layout;
    int max_dynamic_bytes;
    struct module *module;
    CUfunction handle;
    struct function *next;
};

/// The PTX that came with a cubin, for the caller to free.
static CUresult unpack_cubin(const struct context *context, const char *image, char **ptx)
{
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    bool new_abi = header.e_ident[EI_ABIVERSION] >= CUDA_13_CUBIN_ABI;
    int architecture = (int)(new_abi ? header.e_flags >> 8 : header.e_flags) & 0xff;
    if (header.e_machine != EM_CUDA || (new_abi && architecture < 100 && driver.version < 13000))
        return CUDA_ERROR_INVALID_IMAGE;
    if (architecture / 10 != context->architecture / 10 || architecture > context->architecture)
        return CUDA_ERROR_NO_BINARY_FOR_GPU;

    if (header.e_entry != 0) {
        *ptx = strdup(image + header.e_entry);
        return *ptx ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    }
    // In the section that ptxas keeps it in, lines end in NULs.
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header.e_shoff);
    const char *names = image + sections[header.e_shstrndx].sh_offset;
    for (const Elf64_Shdr *section = sections; section < sections + header.e_shnum; section++) {
        if (strcmp(names + section->sh_name, ".nv_debug_ptx_txt") != 0)
            continue;
        *ptx = sim_allocate(section->sh_size + 1);
        for (size_t i = 0; i < section->sh_size; i++)
            (*ptx)[i] = image[section->sh_offset + i] ? image[section->sh_offset + i] : '\n';
        return CUDA_SUCCESS;
    }
    return REFUSE(CUDA_ERROR_INVALID_IMAGE, "unimplemented", "a cubin without its PTX");
}

/// PTX x.y came with CUDA (x+4).y, except that 12.6 brought none.
static bool driver_knows(const char *ptx)
{
    const char *directive = strstr(ptx, ".version ");
    char *rest = NULL;
    long major = directive ? strtol(directive + strlen(".version "), &rest, 10) : 0;
    long minor = rest && *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return (major + 4) * 1000 + (minor + (major == 8 && minor >= 6)) * 10 <= driver.version;
}

static void write_log(const char *log, unsigned count, const CUjit_option *options, void **values)
{
    char *buffer = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
            buffer = values[i];
        else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            size = (size_t)values[i];
    }
    if (buffer)
        snprintf(buffer, size, "%s", log);
}

static void destroy_module(struct module *module)
{
    for (struct function *function = module->functions, *next = NULL; function; function = next) {
        next = function->next;
        handle_destroy(function->handle);
        free(function);
    }
    for (size_t i = 0; i < module->variable_count; i++)
        memory_destroy_variable(module->variables[i].in_memory);
    handle_destroy(module->handle);
    module->context->census.modules--;
    free(module);
}

static CUresult create_module(struct context *context, struct sim_module *code, CUmodule *handle)
{
    const struct variable *declared = sim_module_symbol(code, "sim_", "variables");
    size_t count = 0;
    while (declared[count].name)
        count++;
    struct module *module = sim_allocate(sizeof *module + count * sizeof *module->variables);
    *module = (struct module){.context = context, .code = code, .declared = declared};
    module->handle = handle_create(HANDLE_MODULE, module);
    context->census.modules++;
    for (const struct variable *at = declared; at->name; at++) {
        const CUdeviceptr address = memory_create_variable(context, at->bytes, at->size);
        if (!address) {
            destroy_module(module);
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
        module->variables[module->variable_count++] =
            (struct sim_variable){(uintptr_t)at->bytes, address, at->size};
    }
    *handle = module->handle;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *handle, const void *image, unsigned count,
                            CUjit_option *options, void **values)
{
    ENTER_CONTEXT();
    char *ptx = NULL;
    if (strncmp(image, ELFMAG, SELFMAG) == 0)
        REQUIRE(unpack_cubin(context, image, &ptx));
    else if (!driver_knows(image))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    // The last line has the translator put the PTX through ptxas, as the driver's JIT would.
    else if (asprintf(&ptx, "%s\n//check sm_%d %s", (const char *)image, context->architecture,
                      SIM_PTXAS) < 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    sim_unlock();
    struct sim_module *code = sim_module_build(SIM_PTX_TRANSLATOR, ptx, strlen(ptx));
    sim_lock();
    free(ptx);
    if (!code)
        return CUDA_ERROR_UNKNOWN;
    const char *log = sim_module_symbol(code, "sim_", "error_log");
    if (log) {
        write_log(log, count, options, values);
        return CUDA_ERROR_INVALID_PTX;
    }
    void (**print)(const char *, const char *) = sim_module_symbol(code, "sim_", "print");
    *print = print_from_kernel;
    print_flush(context);
    return create_module(context, code, handle);
}

static CUresult module_of(const struct context *context, CUmodule handle, struct module **module)
{
    *module = handle_object(HANDLE_MODULE, handle);
    if (!*module)
        return CUDA_ERROR_INVALID_HANDLE;
    if ((*module)->context != context)
        return REFUSE(CUDA_ERROR_INVALID_HANDLE, "ownership", "the module is another context's");
    return CUDA_SUCCESS;
}

/// cuda.h does not promise a wait, so a launch that is still queued breaks the rule "handle".
CUresult cuModuleUnload(CUmodule handle)
{
    ENTER_CONTEXT();
    struct module *module = NULL;
    REQUIRE(module_of(context, handle, &module));
    if (module->running_kernels > 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "lifetime", "the module's kernel is running");
    print_flush(context);
    destroy_module(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name)
{
    ENTER_CONTEXT();
    struct module *module = NULL;
    REQUIRE(module_of(context, handle, &module));
    for (size_t i = 0; i < module->variable_count; i++) {
        if (strcmp(module->declared[i].name, name) == 0) {
            *address = module->variables[i].in_memory;
            *size = module->variables[i].size;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunction(CUfunction *handle, CUmodule module_handle, const char *name)
{
    ENTER_CONTEXT();
    struct module *module = NULL;
    REQUIRE(module_of(context, module_handle, &module));
    struct sim_kernel kernel;
    if (!sim_module_find(module->code, name, &kernel))
        return CUDA_ERROR_NOT_FOUND;
    const struct layout *layout = sim_module_symbol(module->code, "sim_layout_", name);
    struct function *function = sim_allocate(sizeof *function);
    *handle = handle_create(HANDLE_FUNCTION, function);
    *function = (struct function){.context = context,
                                  .kernel = kernel,
                                  .layout = layout,
                                  .max_dynamic_bytes =
                                      USUAL_SHARED_BYTES - (int)layout->static_shared_bytes,
                                  .module = module,
                                  .handle = *handle,
                                  .next = module->functions};
    module->functions = function;
    return CUDA_SUCCESS;
}

static CUresult function_of(const struct context *context, CUfunction handle,
                            struct function **function)
{
    *function = handle_object(HANDLE_FUNCTION, handle);
    if (!*function)
        return CUDA_ERROR_INVALID_HANDLE;
    if ((*function)->context != context)
        return REFUSE(CUDA_ERROR_INVALID_HANDLE, "ownership", "the kernel is another context's");
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle)
{
    ENTER_CONTEXT();
    struct function *function = NULL;
    REQUIRE(function_of(context, handle, &function));
    if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS)
        *value = REGISTERS;
    else if (attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        *value = (int)function->layout->max_block_items;
    else if (attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
        *value = (int)function->layout->static_shared_bytes;
    else if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        *value = function->max_dynamic_bytes;
    else
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "kernel attribute %d", attribute);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *items, CUfunction handle,
                                          CUoccupancyB2DSize bytes_of, size_t bytes, int limit)
{
    ENTER_CONTEXT();
    struct function *function = NULL;
    REQUIRE(function_of(context, handle, &function));
    if (bytes_of || bytes > 0 || limit > 0)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "occupancy within limits");
    *blocks = BEST_BLOCKS;
    *items = (int)min_u64(BEST_BLOCK_ITEMS, function->layout->max_block_items);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value)
{
    ENTER_CONTEXT();
    struct function *function = NULL;
    REQUIRE(function_of(context, handle, &function));
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "kernel attribute %d", attribute);
    if (value < 0 || value > MAX_SHARED_BYTES - (int)function->layout->static_shared_bytes)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "limits", "%d bytes of shared memory", value);
    function->max_dynamic_bytes = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction handle, size_t index, size_t *offset, size_t *size)
{
    ENTER_CONTEXT();
    if (driver.version < 12040)
        return REFUSE(CUDA_ERROR_NOT_SUPPORTED, "version", "%s is from CUDA 12.4", __func__);
    struct function *function = NULL;
    REQUIRE(function_of(context, handle, &function));
    if (index >= function->layout->count)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = function->layout->parameters[index].offset;
    *size = function->layout->parameters[index].size;
    return CUDA_SUCCESS;
}

struct launch {
    struct command command;
    struct sim_launch launch;
    CUmodule module;
    char arguments[];
};

static void run_launch(struct command *command, struct stream *stream)
{
    if (stream->context->failed)
        return;
    struct launch *launch = (struct launch *)command;
    struct module *module = handle_object(HANDLE_MODULE, launch->module);
    if (!module)
        return;
    launch->launch.arguments = launch->arguments;
    printing_context = stream->context;
    module->running_kernels++;
    enum sim_outcome outcome = sim_execute(&launch->launch, &stream->actor);
    module->running_kernels--;
    if (outcome != SIM_FINISHED)
        context_fail(stream->context, outcome == SIM_BAD_ADDRESS ? CUDA_ERROR_ILLEGAL_ADDRESS
                                                                 : CUDA_ERROR_LAUNCH_FAILED);
}

static CUresult check_limits(const struct function *function, const struct sim_launch *launch)
{
    static const uint32_t max_blocks[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    static const uint32_t max_block[] = {MAX_BLOCK_ITEMS, MAX_BLOCK_ITEMS, MAX_BLOCK_DEPTH};
    for (int axis = 0; axis < 3; axis++) {
        if (launch->blocks[axis] - 1 >= max_blocks[axis] ||
            launch->block[axis] - 1 >= max_block[axis])
            return REFUSE(CUDA_ERROR_INVALID_VALUE, "limits", "%u blocks of %u on axis %d",
                          launch->blocks[axis], launch->block[axis], axis);
    }
    uint32_t items = launch->block[0] * launch->block[1] * launch->block[2];
    if (items > function->layout->max_block_items)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "limits", "a block of %u items", items);
    if (launch->dynamic_shared_bytes > (size_t)function->max_dynamic_bytes)
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "limits", "%zu bytes of shared memory",
                      launch->dynamic_shared_bytes);
    return CUDA_SUCCESS;
}

CUresult kernel_command(struct context *context, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel,
                        struct command **result, size_t *size)
{
    struct function *function = NULL;
    REQUIRE(function_of(context, kernel->func, &function));
    const struct layout *layout = function->layout;
    const struct sim_launch launch = {
        .kernel = function->kernel,
        .agent = (uint32_t)context->device,
        .blocks = {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
        .block = {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
        .dynamic_shared_bytes = kernel->sharedMemBytes,
        .argument_bytes = layout->argument_bytes,
        .variables = function->module->variables,
        .variable_count = function->module->variable_count,
        .cancelled = &context->failed};
    REQUIRE(check_limits(function, &launch));
    if (kernel->extra || (!kernel->kernelParams && layout->count > 0))
        return REFUSE(CUDA_ERROR_INVALID_VALUE, "unimplemented", "arguments in one buffer");

    *size = sizeof(struct launch) + layout->argument_bytes;
    struct launch *command = sim_allocate(*size);
    *command = (struct launch){{.run = run_launch}, launch, function->module->handle};
    for (uint32_t i = 0; i < layout->count; i++)
        memcpy(command->arguments + layout->parameters[i].offset, kernel->kernelParams[i],
               layout->parameters[i].size);
    *result = &command->command;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream_handle, void **arguments, void **extra)
{
    ENTER_CONTEXT();
    const CUDA_KERNEL_NODE_PARAMS_v1 kernel = {handle,  blocks_x, blocks_y,     blocks_z,  block_x,
                                               block_y, block_z,  shared_bytes, arguments, extra};
    struct stream *stream = NULL;
    struct command *command = NULL;
    size_t size = 0;
    REQUIRE(stream_of(context, stream_handle, &stream));
    REQUIRE(kernel_command(context, &kernel, &command, &size));
    print_flush(context);
    stream_submit(stream, command);
    return CUDA_SUCCESS;
}
