#include "symbols.h"

#include "base/library.h"

#include <dlfcn.h>
#include <sys/stat.h>

static bool is_the_executable(const char *path)
{
    struct stat named;
    struct stat own;
    return stat(path, &named) == 0 && stat("/proc/self/exe", &own) == 0 &&
           named.st_dev == own.st_dev && named.st_ino == own.st_ino;
}

anydsl_status_t symbols_add_library(const char *path)
{
    // The loader refuses to open an executable. Lazy binding lets libraries come in any order.
    if (is_the_executable(path) || library_open(path, RTLD_LAZY | RTLD_GLOBAL))
        return ANYDSL_OK;
    return fail(ANYDSL_NOT_FOUND, "cannot load '%s': %s", path, dlerror());
}

void symbols_add_runtime(void)
{
    // A library takes those that it needs along into the global scope, and keeps them there.
    static char in_this_library;
    Dl_info place;
    void *self = dladdr(&in_this_library, &place)
                     ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD)
                     : NULL;
    if (self)
        dlclose(self);
}
