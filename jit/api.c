// The exported calls. From here, read build.c, which gets a program's image from the cache or from
// compile.c, and program.c, which loads it.
#include "build.h"
#include "program.h"

#include <anydsl_jit.h>

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { FAILED_KEY = -1, HIGHEST_OPT = 3 };

static _Atomic enum log_level log_level = LOG_WARN;

static const char *publish(const char *call)
{
    error_set("%s: %s", call, error_message());
    return error_publish();
}

static void publish_and_print(const char *call)
{
    fprintf(stderr, "%s\n", publish(call));
}

static anydsl_status_t compile(const char *source, size_t size, uint32_t opt, int32_t *key)
{
    if (!source)
        return fail(ANYDSL_INVALID_ARGUMENT, "`source` is NULL");
    if (opt > HIGHEST_OPT)
        return fail(ANYDSL_INVALID_ARGUMENT, "`opt` is %u, not 0 to %d", opt, HIGHEST_OPT);
    const size_t length = strnlen(source, size);
    for (size_t i = length; i < size; i++)
        if (source[i] != '\0')
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "`size` is %zu, but the source has a NUL after %zu bytes and then goes on",
                        size, length);
    const struct request request = {source, length, opt, log_level};
    return build_program(&request, key);
}

int32_t anydsl_compile(const char *source, uint32_t size, uint32_t opt)
{
    int32_t key = FAILED_KEY;
    if (compile(source, size, opt, &key) != ANYDSL_OK)
        publish_and_print(__func__);
    return key;
}

void *anydsl_lookup_function(int32_t key, const char *name)
{
    if (key == FAILED_KEY) // The compiler's message is worth more than one about the key.
        return NULL;
    void *function = NULL;
    anydsl_status_t status = name ? program_lookup(key, name, &function)
                                  : fail(ANYDSL_INVALID_ARGUMENT, "`name` is NULL");
    if (status == ANYDSL_NOT_FOUND)
        publish(__func__);
    else if (status != ANYDSL_OK)
        publish_and_print(__func__);
    return function;
}

void anydsl_link(const char *path)
{
    if (path && program_link(path) != ANYDSL_OK)
        publish_and_print(__func__);
}

void anydsl_set_log_level(uint32_t level)
{
    log_level = level <= LOG_ERROR ? (enum log_level)level : LOG_WARN;
}

const char *anydsl_jit_last_error(void)
{
    return error_published();
}
