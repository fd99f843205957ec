#include "base/library.h"

#include "base/error.h"

anydsl_status_t library_load(const char *const *names, const struct library_symbol *symbols,
                             size_t symbol_count, void *table)
{
    const char *const *name = names;
    void *library = os_library_open(*name, 0);
    if (!library)
        error_set("cannot load %s: %s", *name, os_library_error());
    while (!library && *++name)
        library = os_library_open(*name, 0);
    if (!library)
        return ANYDSL_NOT_FOUND;

    for (size_t i = 0; i < symbol_count; i++) {
        // Where the process already has the symbol, that definition wins, as it would had we been
        // linked against the library. Tools such as Oclgrind and tracers work by preloading.
        void *address = os_library_symbol(library, symbols[i].name);
        void *preloaded = address ? os_library_symbol(NULL, symbols[i].name) : NULL;
        if (preloaded)
            address = preloaded;
        if (!address && !symbols[i].optional)
            return fail(ANYDSL_NOT_FOUND, "%s has no function %s", *name, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return ANYDSL_OK;
}
