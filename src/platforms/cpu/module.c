#include "platforms/cpu/module.h"

#include "formats/elf.h"
#include "os/library.h"
#include "platforms/cpu/traits.h"

// Enough work that the call for each block costs little.
enum { SUGGESTED_BLOCK_ITEMS = 1024 };

struct cpu_module {
    struct shared_library *library;
    struct traits traits;
};

anydsl_status_t cpu_list_kernels(const struct code *code, struct text *names)
{
    struct text symbols = {0};
    const anydsl_status_t status = shared_library_list(code->data, code->size, &symbols);
    cxx_list_kernels(&symbols, names);
    text_free(&symbols);
    return status == ANYDSL_OK ? text_status(names) : status;
}

anydsl_status_t cpu_load(void *device, const struct code *code, void **module)
{
    (void)device;
    struct cpu_module *own = calloc(1, sizeof *own);
    if (!own)
        return fail_memory();
    const anydsl_status_t status = shared_library_load(
        code->data, code->size, code->is_file ? code->path : NULL, code->is_by_name, &own->library);
    if (status != ANYDSL_OK) {
        free(own);
        return status;
    }
    own->traits = traits_read(own->library, code->data, code->size);
    *module = own;
    return ANYDSL_OK;
}

void cpu_unload(void *module)
{
    struct cpu_module *own = module;
    shared_library_unload(own->library);
    free(own);
}

anydsl_status_t cpu_list_functions(void *module, struct text *names)
{
    const struct cpu_module *own = module;
    cxx_list_kernels(shared_library_names(own->library), names);
    return text_status(names);
}

anydsl_status_t cpu_find_variable(void *module, const char *name, void **pointer, size_t *size)
{
    const struct cpu_module *own = module;
    *pointer = shared_library_variable(own->library, name, size);
    if (!*pointer && strstr(name, "::")) {
        struct text symbol = {0};
        cxx_mangle_variable(name, &symbol);
        const anydsl_status_t status = text_status(&symbol);
        *pointer = shared_library_variable(own->library, text_string(&symbol), size);
        text_free(&symbol);
        TRY(status);
    }
    if (!*pointer)
        return fail(ANYDSL_NOT_FOUND,
                    "it exports no such variable; one that is " LIBRARY_HIDDEN_VARIABLES
                    " does not count");
    return os_library_is_read_only(*pointer)
               ? fail(ANYDSL_UNSUPPORTED, "it is const, and a copy to it would crash")
               : ANYDSL_OK;
}

bool cpu_has_variables(void *module, const struct code *code)
{
    (void)module;
    return elf_may_have_variables(code->data, code->size);
}

anydsl_status_t cpu_lookup(void *module, const char *name, struct kernel_info *info)
{
    const struct cpu_module *own = module;
    info->kernel = strcmp(name, CXX_GUARD) != 0 ? shared_library_find(own->library, name) : NULL;
    if (!info->kernel) {
        const char *symbol = NULL;
        TRY(cxx_find_symbol(shared_library_names(own->library), name, &symbol));
        info->kernel = shared_library_find(own->library, symbol);
    }
    info->traits = &own->traits;
    info->state = shared_library_state(own->library);
    info->suggested_block_items = SUGGESTED_BLOCK_ITEMS;
    return info->kernel ? ANYDSL_OK : fail(ANYDSL_NOT_FOUND, "it exports no such function");
}
