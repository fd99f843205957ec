#include "features/tvm/packed_function.h"

#include "core/life/open.h"
#include "core/module/files.h"
#include "features/tvm/tvm_link.h"

static const char ffi_prefix[] = "__tvm_ffi_";

// Not the host's table of kernels: here a name may mean another symbol, and its module is linked.
static struct name_table functions;

static anydsl_status_t find_symbol(struct device *host, const char *file, const char *name,
                                   const struct kernel **kernel)
{
    struct text symbol = {0};
    text_printf(&symbol, "%s%s", ffi_prefix, name);
    TRY(text_status(&symbol));
    anydsl_status_t status = kernel_acquire(host, file, symbol.data, kernel);
    text_free(&symbol);
    return status == ANYDSL_NOT_FOUND ? kernel_acquire(host, file, name, kernel) : status;
}

static anydsl_status_t resolve(struct device *host, const char *file, const char *name,
                               const struct kernel **kernel)
{
    tvm_before_load();
    TRY(tvm_after_load(find_symbol(host, file, name, kernel)));
    anydsl_status_t status = tvm_link_module((*kernel)->info.kernel);
    return status == ANYDSL_OK ? status : fail(status, "'%s': %s", file, error_message());
}

anydsl_status_t packed_function_find(const char *file, const char *name,
                                     struct packed_function *function)
{
    // The reference is never released: results, and a real TVM, may point into the module.
    const struct kernel *kernel = name_table_peek(&functions, file, name);
    if (!kernel) {
        struct device *host = NULL;
        TRY(device_get(ANYDSL_HOST, &host));
        TRY(name_table_acquire(&functions, resolve, host, file, name, &kernel));
    }
    const size_t prefix = strlen(ffi_prefix);
    const bool is_ffi =
        kernel->name[0] == ffi_prefix[0] && strncmp(kernel->name, ffi_prefix, prefix) == 0;
    const bool was_added = is_ffi && strcmp(kernel->name, name) != 0;
    *function = (struct packed_function){kernel, kernel->name + (was_added ? prefix : 0), is_ffi};
    return ANYDSL_OK;
}
