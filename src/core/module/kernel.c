#include "core/module/kernel.h"

#include "core/device/device.h"

enum { USUAL_BLOCK_ITEMS = 256 };

/// Fills in the declaration, whose three arrays are to lie at `storage`.
static void declare(struct kernel *kernel, void *storage)
{
    const struct kernel_info *info = &kernel->info;
    anydsl_parameter_t *parameters = storage;
    uint32_t *sizes = (uint32_t *)(parameters + info->parameter_count);
    uint8_t *kinds = (uint8_t *)(sizes + info->parameter_count);
    bool has_sizes = info->knows_parameters;
    for (uint32_t i = 0; i < info->parameter_count; i++) {
        anydsl_parameter_t *parameter = &parameters[i];
        *parameter = info->parameters[i];
        parameter->name = parameter->name ? parameter->name : "";
        if (parameter->kind == ANYDSL_PARAMETER_SHARED)
            continue;
        uint8_t kind = ANYDSL_ARG_VALUE;
        if (parameter->kind == ANYDSL_PARAMETER_POINTER) {
            parameter->size = sizeof(void *);
            kind = parameter->is_const ? ANYDSL_ARG_CONST_POINTER : ANYDSL_ARG_POINTER;
        }
        has_sizes = has_sizes && parameter->size != 0;
        sizes[kernel->argument_count] = parameter->size;
        kinds[kernel->argument_count++] = kind;
    }
    kernel->parameters = parameters;
    kernel->sizes = has_sizes ? sizes : NULL;
    kernel->kinds = has_sizes ? kinds : NULL;
}

struct kernel *kernel_create(const struct device *device, const char *name,
                             const struct kernel_info *info)
{
    const size_t declaration_bytes =
        info->parameter_count * (sizeof(anydsl_parameter_t) + sizeof(uint32_t) + sizeof(uint8_t));
    const size_t name_bytes = strlen(name) + 1;
    struct kernel *kernel = malloc(sizeof *kernel + declaration_bytes + name_bytes);
    if (!kernel)
        return NULL;
    *kernel = (struct kernel){.info = *info, .device = device};
    declare(kernel, kernel + 1);
    kernel->name = memcpy((char *)(kernel + 1) + declaration_bytes, name, name_bytes);

    struct kernel_info *own = &kernel->info;
    if (own->max_block_items == 0 || own->max_block_items > device->info->max_block_items)
        own->max_block_items = device->info->max_block_items;
    const uint32_t *required = own->required_block;
    if (required[0] != 0)
        own->suggested_block_items = required[0] * required[1] * required[2];
    if (own->suggested_block_items == 0)
        own->suggested_block_items = USUAL_BLOCK_ITEMS;
    own->suggested_block_items =
        (uint32_t)min_u64(own->suggested_block_items, own->max_block_items);
    return kernel;
}

void kernel_free(struct kernel *kernel)
{
    for (size_t i = 0; i < KEPT_LAYOUTS; i++)
        free(kernel->layouts[i]);
    free(kernel);
}

void kernel_describe(const struct kernel *kernel, anydsl_function_info_t *info)
{
    const struct kernel_info *own = &kernel->info;
    *info = (anydsl_function_info_t){.name = kernel->name,
                                     .declares_parameters = own->knows_parameters,
                                     .num_parameters = own->parameter_count,
                                     .parameters = kernel->parameters,
                                     .max_block_items = own->max_block_items,
                                     .suggested_block_items = own->suggested_block_items,
                                     .static_shared_bytes = own->static_shared_bytes,
                                     .registers = own->registers};
    memcpy(info->required_block, own->required_block, sizeof info->required_block);
}
