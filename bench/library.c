#include "library.h"

#include "bench.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *library_path(void)
{
    Dl_info library;
    REQUIRE(dladdr(dlsym(RTLD_NEXT, "anydsl_alloc"), &library));
    return library.dli_fname;
}

const char *command_path(void)
{
    static char path[PATH_MAX];
    const char *library = library_path();
    const int folder_length = (int)(strrchr(library, '/') - library);
    snprintf(path, sizeof path, "%.*s/../bin/anydsl", folder_length, library);
    if (access(path, X_OK) != 0)
        bench_skip("the anydsl command was not built");
    return path;
}
