// Connecting TVM's modules to our backend functions, and finding a real TVM in the process.
#include "base/file.h"
#include "base/fork.h"
#include "base/library.h"
#include "base/numbers.h"
#include "base/text.h"
#include "features/tvm/tvm_backend.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

/// The path of the companion beside this library, if its folder is known. Else the bare name.
static void locate_companion(char path[PATH_MAX])
{
    Dl_info place;
    struct link_map *own = NULL;
    char folder[PATH_MAX];
    if (!dladdr1(&tvm_backend, &place, (void **)&own, RTLD_DL_LINKMAP) || !own->l_name[0] ||
        dlinfo(own, RTLD_DI_ORIGIN, folder) != 0 ||
        !path_format(path, "%s/" TVM_COMPANION_FILE, folder))
        text_copy(path, PATH_MAX, TVM_COMPANION_FILE);
}

static anydsl_status_t load_companion(const char *path)
{
    // It becomes visible only once it works.
    void *companion = library_open(path, RTLD_NOW | RTLD_LOCAL);
    void (*attach)(const struct tvm_backend *) =
        companion ? dlsym(companion, "anydsl_tvm_attach") : NULL;
    if (attach)
        attach(&tvm_backend);
    if (!attach || !library_open(path, RTLD_NOW | RTLD_GLOBAL))
        return fail(ANYDSL_NOT_FOUND, "cannot load the companion library: %s", dlerror());
    return ANYDSL_OK;
}

static atomic_bool linked;

anydsl_status_t tvm_link_globally(void)
{
    if (linked)
        return ANYDSL_OK;
    char path[PATH_MAX];
    locate_companion(path);
    TRY(load_companion(path));
    linked = true;
    return ANYDSL_OK;
}

anydsl_status_t tvm_explain_load(anydsl_status_t status)
{
    if (status != ANYDSL_INVALID_ARTIFACT || !strstr(error_message(), "undefined symbol: TVM"))
        return status;
    if (!linked) {
        TRY(tvm_link_globally());
        return fail(ANYDSL_IO_ERROR, "%s; the companion library failed to load, but has now",
                    error_message());
    }
    return fail(ANYDSL_UNSUPPORTED, "%s; this module needs TVM's own runtime", error_message());
}

/// A handle of a library that is loaded already, or NULL. The program's own name is "".
static void *open_loaded(const char *path)
{
    return library_open(path[0] ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

struct holder_search {
    uintptr_t address;
    const char *path;
};

static int note_holder(struct dl_phdr_info *library, size_t size, void *user)
{
    (void)size;
    struct holder_search *search = user;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            search->path = library->dlpi_name;
    }
    return search->path != NULL;
}

/// The path of the library that an address is in, or NULL. `dladdr` would go through all its
/// symbols.
static const char *holder_of(const void *address)
{
    struct holder_search search = {(uintptr_t)address, NULL};
    const uint32_t hold = fork_block();
    dl_iterate_phdr(note_holder, &search);
    fork_unblock(hold);
    return search.path;
}

// ---- Pointer slots ------------------------------------------------------------------------------

static int refuse_call_by_name(void)
{
    error_set("a module that calls functions by name needs TVM's own runtime");
    tvm_raise_own();
    return -1;
}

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
        void **slot = dlsym(module, slots[i].name);
        leaf_lock(&lock);
        // A real TVM that loaded the same file has filled it.
        if (slot && !*slot)
            *slot = slots[i].function;
        leaf_unlock(&lock);
    }
}

anydsl_status_t tvm_link_module(const void *address)
{
    const char *holder = holder_of(address);
    if (!holder)
        return ANYDSL_OK;
    void *module = open_loaded(holder);
    if (!module) {
        const char *reason = dlerror();
        return fail(ANYDSL_IO_ERROR, "cannot open '%s' again: %s", holder,
                    reason ? reason : "it is not loaded");
    }
    const bool embeds_code =
        dlsym(module, "__tvm_ffi__library_bin") || dlsym(module, "__tvm_dev_mblob");
    if (!embeds_code)
        fill_slots(module);
    dlclose(module);
    if (embeds_code)
        return fail(ANYDSL_UNSUPPORTED,
                    "a module that embeds GPU code or other modules needs TVM's own runtime");
    return ANYDSL_OK;
}

// ---- A real TVM ---------------------------------------------------------------------------------

/// Closes the handle, which may be NULL.
static void *find_real_in(void *library, const char *name)
{
    if (!library)
        return NULL;
    void *address = dlsym(library, name);
    Dl_info place;
    if (address && dladdr(address, &place) && strstr(place.dli_fname, TVM_COMPANION_FILE))
        address = NULL;
    dlclose(library);
    return address;
}

static int note_path(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    text_append(paths, library->dlpi_name, strlen(library->dlpi_name) + 1);
    return 0;
}

void *tvm_find_real(const char *name)
{
    // The loader holds a lock during its walk, under which no library may be opened.
    struct text paths = {0};
    const uint32_t hold = fork_block();
    dl_iterate_phdr(note_path, &paths);
    fork_unblock(hold);
    void *address = NULL;
    for (size_t at = 0; at < paths.size && !address; at += strlen(paths.data + at) + 1)
        address = find_real_in(open_loaded(paths.data + at), name);
    text_free(&paths);
    return address;
}

void *tvm_find_real_for(const void *address, const char *name)
{
    void *function = find_real_in(open_loaded(""), name);
    const char *holder = function ? NULL : holder_of(address);
    if (holder)
        function = find_real_in(open_loaded(holder), name);
    return function ? function : tvm_find_real(name);
}
