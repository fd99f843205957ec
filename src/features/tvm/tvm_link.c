#include "features/tvm/tvm_link.h"

#include "base/file.h"
#include "base/numbers.h"
#include "features/tvm/tvm_backend.h"
#include "features/tvm/tvm_error.h"
#include "formats/shared_library.h"
#include "os/fork.h"
#include "os/library.h"

static atomic_bool linked;

static anydsl_status_t link_globally(void)
{
    if (linked)
        return ANYDSL_OK;
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!os_library_own_folder(folder) || !path_format(path, "%s/" TVM_COMPANION_FILE, folder))
        text_copy(path, sizeof path, TVM_COMPANION_FILE);
    // It becomes globally visible only once it works.
    void *companion = os_library_open(path, 0);
    void (*attach)(const struct tvm_backend *) =
        companion ? os_library_symbol(companion, "anydsl_tvm_attach") : NULL;
    if (attach)
        attach(&tvm_backend);
    if (!attach || !os_library_open(path, LIBRARY_GLOBAL))
        return fail(ANYDSL_NOT_FOUND, "cannot load the companion library: %s", os_library_error());
    linked = true;
    return ANYDSL_OK;
}

void tvm_before_load(void)
{
    // A module that imports nothing does without. For any other, `tvm_after_load` says what failed.
    link_globally();
    shared_library_take_missing_symbol(); // Drops that of an earlier failure.
}

anydsl_status_t tvm_after_load(anydsl_status_t status)
{
    const char *missing = shared_library_take_missing_symbol();
    if (status != ANYDSL_INVALID_ARTIFACT || !missing || !text_starts_with(missing, "TVM"))
        return status;
    if (!linked) {
        TRY(link_globally());
        return fail(ANYDSL_IO_ERROR, "%s; the companion library failed to load, but has now",
                    error_message());
    }
    return fail(ANYDSL_UNSUPPORTED, "%s; this module needs TVM's own runtime", error_message());
}

static int refuse_call_by_name(void)
{
    error_set("a module that calls functions by name needs TVM's own runtime");
    return tvm_raise_own();
}

/// A module from TVM's `llvm` target calls through these variables, which its loader must fill.
static void fill_slots(void *module)
{
    const struct {
        const char *name;
        void *function;
    } slots[] = {
        {"__TVMBackendAllocWorkspace", (void *)tvm_backend.allocate},
        {"__TVMBackendFreeWorkspace", (void *)tvm_backend.release},
        {"__TVMBackendParallelLaunch", (void *)tvm_backend.launch},
        {"__TVMBackendParallelBarrier", (void *)tvm_backend.barrier},
        {"__TVMAPISetLastError", (void *)tvm_backend.set_error},
        {"__TVMFFIErrorSetRaisedFromCStr", (void *)tvm_backend.raise},
        {"__TVMFFIErrorSetRaisedFromCStrParts", (void *)tvm_backend.raise_parts},
        {"__TVMBackendGetFuncFromEnv", (void *)refuse_call_by_name},
        {"__TVMFuncCall", (void *)refuse_call_by_name},
        {"__TVMFFIFunctionCall", (void *)refuse_call_by_name},
    };
    static struct leaf_lock lock;
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        void **slot = os_library_symbol(module, slots[i].name);
        leaf_lock(&lock);
        // A real TVM that loaded the same file has filled it.
        if (slot && !*slot)
            *slot = slots[i].function;
        leaf_unlock(&lock);
    }
}

anydsl_status_t tvm_link_module(const void *address)
{
    const char *path = os_library_at(address);
    if (!path)
        return ANYDSL_OK;
    void *module = os_library_open(path, LIBRARY_LAZY | LIBRARY_IF_LOADED);
    if (!module)
        return fail(ANYDSL_IO_ERROR, "cannot open '%s' again: %s", path, os_library_error());
    const bool embeds_code = os_library_symbol(module, "__tvm_ffi__library_bin") ||
                             os_library_symbol(module, "__tvm_dev_mblob");
    if (!embeds_code)
        fill_slots(module);
    os_library_close(module);
    if (embeds_code)
        return fail(ANYDSL_UNSUPPORTED,
                    "a module that embeds GPU code or other modules needs TVM's own runtime");
    return ANYDSL_OK;
}
