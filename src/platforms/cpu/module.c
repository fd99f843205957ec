#include "platforms/cpu/module.h"

#include "formats/elf.h"
#include "formats/shared_library.h"

anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names)
{
    return shared_library_list(code->data, code->size, names);
}

anydsl_status_t cpu_load(void *device, const struct code *code, void **module)
{
    (void)device;
    struct shared_library *library = NULL;
    TRY(shared_library_load(code->data, code->size, code->is_file ? code->path : NULL, &library));
    *module = library;
    return ANYDSL_OK;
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
    return info->kernel ? ANYDSL_OK : fail(ANYDSL_NOT_FOUND, "it exports no such function");
}
