// Usage: plugin_host JIT_LIBRARY SOURCE
// Opens the JIT as an interpreter would, and calls it as a binary built with AnyDSL's header would.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return function;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    void *jit = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int32_t (*compile)(const char *, uint32_t, uint32_t) = find(jit, "_Z14anydsl_compilePKcjj");
    void *(*lookup)(int32_t, const char *) = find(jit, "_Z22anydsl_lookup_functioniPKc");
    void (*link)(const char *) = find(jit, "_Z11anydsl_linkPKc");
    void (*set_log_level)(uint32_t) = find(jit, "_Z20anydsl_set_log_levelj");
    void (*set_cache)(const char *) = find(jit, "_Z26anydsl_set_cache_directoryPKc");
    const char *(*get_cache)(void) = find(jit, "_Z26anydsl_get_cache_directoryv");

    link(argv[0]);
    set_log_level(2);
    set_cache("elsewhere");
    int32_t (*answer)(void) = lookup(compile(argv[2], (uint32_t)strlen(argv[2]), 0), "answer");
    if (!answer)
        return EXIT_FAILURE;
    printf("%d, cached in %s\n", answer(), get_cache());
    return EXIT_SUCCESS;
}
