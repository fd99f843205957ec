#include "os/library.h"

#include "os/float_mode.h"
#include "os/fork.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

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

const char *os_library_missing_symbol(const char *reason, size_t *length)
{
    // glibc says "PATH: undefined symbol: NAME", and musl "... PATH: NAME: symbol not found".
    static const char before[] = "undefined symbol: ";
    const char *name = strstr(reason, before);
    const char *end = name ? strchr(name, '\0') : strstr(reason, ": symbol not found");
    const char *space = name  ? name + strlen(before) - 1
                        : end ? memrchr(reason, ' ', (size_t)(end - reason))
                              : NULL;
    *length = space ? (size_t)(end - space - 1) : 0;
    return space ? space + 1 : NULL;
}

void *os_library_symbol(void *library, const char *name)
{
    return dlsym(library ? library : RTLD_DEFAULT, name);
}

/// Where a table of the dynamic section is. Some loaders relocate these entries, and some do not.
static uintptr_t find_table(const struct link_map *map, int tag)
{
    const ElfW(Dyn) *entry = map->l_ld;
    while (entry->d_tag != tag)
        entry++;
    return entry->d_un.d_ptr + (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0);
}

/// Whether `address` is in `library`. `*symbol` is then the exported one that covers it, or NULL.
static bool owns(void *library, const void *address, const ElfW(Sym) * *symbol)
{
    struct link_map *map = NULL;
    Dl_info place;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 || !dladdr(address, &place) ||
        place.dli_fname != map->l_name)
        return false;
    if (place.dli_sname) {
        // `dladdr` has found the name through this table, so the search ends within it.
        const uintptr_t name = (uintptr_t)place.dli_sname - find_table(map, DT_STRTAB);
        *symbol = (const ElfW(Sym) *)find_table(map, DT_SYMTAB); // NOLINT(*-no-int-to-ptr)
        while ((*symbol)->st_name != name ||
               map->l_addr + (*symbol)->st_value != (uintptr_t)place.dli_saddr)
            ++*symbol;
    }
    return true;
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

static const char in_this_library;

#ifdef __GLIBC__
bool os_library_can_unload(void)
{
    return true;
}

bool os_library_own_folder(char folder[PATH_MAX])
{
    Dl_info place;
    struct link_map *own = NULL;
    return dladdr1(&in_this_library, &place, (void **)&own, RTLD_DL_LINKMAP) && own->l_name[0] &&
           dlinfo(own, RTLD_DI_ORIGIN, folder) == 0;
}
#else
bool os_library_can_unload(void)
{
    return false;
}

bool os_library_own_folder(char folder[PATH_MAX])
{
    const char *path = os_library_at(&in_this_library);
    if (!path || !realpath(path, folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}
#endif

uint16_t os_library_machine(void)
{
    // NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name.
    extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));
    return __ehdr_start.e_machine;
}

/// A pass over the loaded libraries, which lists them all or finds the one with an address.
struct walk {
    os_sink *sink;
    void *context;
    uintptr_t address;
    const char *found;
    bool is_read_only;
    uintptr_t program; // Its segments' table. musl gives it a name.
};

static int visit(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    const char *path = (uintptr_t)library->dlpi_phdr == walk->program ? "" : library->dlpi_name;
    if (walk->sink)
        walk->sink(walk->context, path, strlen(path) + 1);
    for (size_t i = 0; !walk->sink && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (walk->address - (library->dlpi_addr + segment->p_vaddr) >= segment->p_memsz)
            continue;
        if (segment->p_type == PT_LOAD)
            walk->found = path;
        walk->is_read_only |= segment->p_type == PT_GNU_RELRO ||
                              (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
    }
    return walk->found != NULL;
}

static struct walk walk_libraries(struct walk walk)
{
    walk.program = getauxval(AT_PHDR);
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
