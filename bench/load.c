// Usage: bench_load LIBRARY SYMBOL
// Prints the nanoseconds that it takes to load a library and find a symbol. If that is
// anydsl_alloc, one allocation is timed with it. A program of its own, so that nothing is loaded
// before.
#include "bench.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 64 };

int main(int argc, char **argv)
{
    if (argc != 3) {
        puts("usage: bench_load LIBRARY SYMBOL");
        return EXIT_FAILURE;
    }
    bool allocates = strcmp(argv[2], "anydsl_alloc") == 0;
    uint64_t start = bench_now_ns();
    void *library = dlopen(argv[1], RTLD_NOW);
    void *result = library ? dlsym(library, argv[2]) : NULL;
    if (result && allocates)
        result = ((void *(*)(int32_t, int64_t))result)(0, SIZE);
    uint64_t took = bench_now_ns() - start;
    if (!result) {
        printf("%s of %s is not usable\n", argv[2], argv[1]);
        return allocates ? EXIT_FAILURE : EXIT_SKIPPED;
    }
    if (allocates) {
        memset(result, 0, SIZE);
        ((void (*)(int32_t, void *))dlsym(library, "anydsl_release"))(0, result);
    }
    printf("%llu\n", (unsigned long long)took);
    return EXIT_SUCCESS;
}
