#include "features/tvm/packed_function.h"

#include "core/life/open.h"
#include "core/module/kernel_find.h"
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
    anydsl_status_t status = kernel_find(host, file, symbol.data, kernel);
    text_free(&symbol);
    return status == ANYDSL_NOT_FOUND ? kernel_find(host, file, name, kernel) : status;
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
    const struct kernel_entry *entry = entry_from_hint(&functions, file, name);
    if (!entry) {
        struct device *host = NULL;
        TRY(device_get(ANYDSL_HOST, &host));
        TRY(entry_search(&functions, resolve, host, file, name, &entry));
    }
    const struct kernel *kernel = entry->kernel;
    *function = (struct packed_function){
        kernel, entry->name, strncmp(kernel->name, ffi_prefix, strlen(ffi_prefix)) == 0};
    return ANYDSL_OK;
}
