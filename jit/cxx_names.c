// AnyDSL's header gives these calls C++ linkage, so a binary that was built with it asks for them
// by their mangled names.
#include <anydsl_jit.h>

#pragma GCC visibility push(default)
int32_t cxx_compile(const char *, uint32_t, uint32_t) __asm__("_Z14anydsl_compilePKcjj");
void *cxx_lookup_function(int32_t, const char *) __asm__("_Z22anydsl_lookup_functioniPKc");
void cxx_link(const char *) __asm__("_Z11anydsl_linkPKc");
void cxx_set_log_level(uint32_t) __asm__("_Z20anydsl_set_log_levelj");
void cxx_set_cache_directory(const char *) __asm__("_Z26anydsl_set_cache_directoryPKc");
const char *cxx_get_cache_directory(void) __asm__("_Z26anydsl_get_cache_directoryv");
#pragma GCC visibility pop

int32_t cxx_compile(const char *source, uint32_t size, uint32_t opt)
{
    return anydsl_compile(source, size, opt);
}

void *cxx_lookup_function(int32_t key, const char *name)
{
    return anydsl_lookup_function(key, name);
}

void cxx_link(const char *path)
{
    anydsl_link(path);
}

void cxx_set_log_level(uint32_t level)
{
    anydsl_set_log_level(level);
}

void cxx_set_cache_directory(const char *directory)
{
    anydsl_set_cache_directory(directory);
}

const char *cxx_get_cache_directory(void)
{
    return anydsl_get_cache_directory();
}
