#include "platforms/cpu/module.h"

#include "formats/elf.h"
#include "formats/shared_library.h"

// Enough work that the call for each block costs little.
enum { SUGGESTED_BLOCK_ITEMS = 1024 };

anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names)
{
    return shared_library_list(code->data, code->size, names);
}

anydsl_status_t cpu_load(void *device, const struct code *code, void **module)
{
    (void)device;
    struct shared_library *library = NULL;
    TRY(shared_library_load(code->data, code->size, code->is_file ? code->path : NULL, true,
                            &library));
    *module = library;
    return ANYDSL_OK;
}

void cpu_unload(void *module)
{
    shared_library_unload(module);
}

anydsl_status_t cpu_list_functions(void *module, struct text *names)
{
    const struct text *own = shared_library_names(module);
    text_append(names, text_string(own), own->size);
    return text_status(names);
}

anydsl_status_t cpu_find_variable(void *module, const char *name, void **pointer, size_t *size)
{
    *pointer = shared_library_variable(module, name, size);
    return *pointer ? ANYDSL_OK
                    : fail(ANYDSL_NOT_FOUND, "it exports no such variable; one that is static or "
                                             "thread-local does not count");
}

bool cpu_has_variables(void *module, const struct code *code)
{
    (void)module;
    return elf_may_have_variables(code->data, code->size);
}

anydsl_status_t cpu_lookup(void *module, const char *name, struct kernel_info *info)
{
    info->kernel = shared_library_find(module, name);
    info->state = shared_library_state(module);
    info->suggested_block_items = SUGGESTED_BLOCK_ITEMS;
    return info->kernel ? ANYDSL_OK : fail(ANYDSL_NOT_FOUND, "it exports no such function");
}
