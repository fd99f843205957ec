#include "os/library.h"

#include "os/float_mode.h"
#include "os/fork.h"

#include <dlfcn.h>
#include <link.h>

void *os_library_open(const char *name, unsigned flags)
{
    float_mode_t mode;
    float_mode_read(&mode);
    const uint32_t blocker = fork_block();
    void *library = dlopen(*name ? name : NULL, (flags & LIBRARY_LAZY ? RTLD_LAZY : RTLD_NOW) |
                                                    (flags & LIBRARY_FOR_GOOD ? RTLD_NODELETE : 0) |
                                                    (flags & LIBRARY_GLOBAL ? RTLD_GLOBAL : 0) |
                                                    (flags & LIBRARY_IF_LOADED ? RTLD_NOLOAD : 0));
    fork_unblock(blocker);
    float_mode_enter(&mode);
    return library;
}

void os_library_close(void *library)
{
    const uint32_t blocker = fork_block();
    dlclose(library);
    fork_unblock(blocker);
}

const char *os_library_error(void)
{
    const char *reason = dlerror();
    return reason ? reason : "the loader gives no reason";
}

const char *os_library_missing_symbol(const char *reason)
{
    static const char words[] = "undefined symbol: ";
    const char *found = strstr(reason, words);
    return found ? found + strlen(words) : NULL;
}

void *os_library_symbol(void *library, const char *name)
{
    return dlsym(library ? library : RTLD_DEFAULT, name);
}

/// Whether `address` is in `library`. `*symbol` is then the exported one that covers it, or NULL.
static bool owns(void *library, const void *address, const ElfW(Sym) * *symbol)
{
    void *own = NULL;
    void *owner = NULL;
    Dl_info place;
    return dlinfo(library, RTLD_DI_LINKMAP, &own) == 0 &&
           dladdr1(address, &place, &owner, RTLD_DL_LINKMAP) && owner == own &&
           dladdr1(address, &place, (void **)symbol, RTLD_DL_SYMENT);
}

static bool is_variable(const ElfW(Sym) * symbol)
{
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

bool os_library_owns_code(void *library, const void *address)
{
    const ElfW(Sym) *symbol = NULL;
    return owns(library, address, &symbol) && !is_variable(symbol);
}

void *os_library_variable(void *library, const char *name, size_t *size)
{
    const ElfW(Sym) *symbol = NULL;
    void *address = dlsym(library, name);
    if (!address || !owns(library, address, &symbol) || !is_variable(symbol))
        return NULL;
    *size = symbol->st_size;
    return address;
}

const char *os_library_path(void *library)
{
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}

bool os_library_own_folder(char folder[PATH_MAX])
{
    static const char in_this_library;
    Dl_info place;
    struct link_map *own = NULL;
    return dladdr1(&in_this_library, &place, (void **)&own, RTLD_DL_LINKMAP) && own->l_name[0] &&
           dlinfo(own, RTLD_DI_ORIGIN, folder) == 0;
}

/// A pass over the loaded libraries, which lists them all or finds the one with an address.
struct walk {
    os_sink *sink;
    void *context;
    uintptr_t address;
    const char *found;
    bool is_read_only;
};

static int visit(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    if (walk->sink)
        walk->sink(walk->context, library->dlpi_name, strlen(library->dlpi_name) + 1);
    for (size_t i = 0; !walk->sink && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (walk->address - (library->dlpi_addr + segment->p_vaddr) >= segment->p_memsz)
            continue;
        if (segment->p_type == PT_LOAD)
            walk->found = library->dlpi_name;
        walk->is_read_only |= segment->p_type == PT_GNU_RELRO ||
                              (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
    }
    return walk->found != NULL;
}

static struct walk walk_libraries(struct walk walk)
{
    const uint32_t blocker = fork_block();
    dl_iterate_phdr(visit, &walk);
    fork_unblock(blocker);
    return walk;
}

const char *os_library_at(const void *address)
{
    // dladdr would go through all the library's symbols.
    return walk_libraries((struct walk){.address = (uintptr_t)address}).found;
}

bool os_library_is_read_only(const void *address)
{
    return walk_libraries((struct walk){.address = (uintptr_t)address}).is_read_only;
}

void os_library_list(os_sink *sink, void *context)
{
    walk_libraries((struct walk){.sink = sink, .context = context});
}
