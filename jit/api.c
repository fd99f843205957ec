// The exported calls. From here, read build.c, which gets a program's image from the cache or from
// compile.c, and program.c, which loads it. saved.c ships images.
#include "base/environment.h"
#include "build.h"
#include "formats/cache.h"
#include "os/file.h"
#include "program.h"
#include "saved.h"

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

/// This library has its own copy of the cache's code.
static anydsl_status_t follow_cache_directory(void)
{
    const char *directory = anydsl_get_cache_directory();
    return directory ? cache_directory_set(directory) : fail_memory();
}

static anydsl_status_t make_request(const char *source, size_t size, uint32_t opt,
                                    struct request *request)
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
    *request =
        (struct request){source, length, opt, log_level, debugging_is_on(), targets_own_cpu()};
    return follow_cache_directory();
}

/// Runs the very code that it saves, if this processor can.
static anydsl_status_t save_and_load(const struct request *request, const char *folder,
                                     int32_t *key)
{
    struct targets targets;
    TRY(targets_parse(environment_string("ANYDSL_JIT_TARGET"), &targets));
    struct request shipped = *request;
    shipped.cpu = targets.cpu;
    TRY(saved_write(&shipped, &targets, folder, true));
    return build_program(shipped.cpu && targets_run_here(shipped.cpu->target) ? &shipped : request,
                         key);
}

static anydsl_status_t compile(const char *source, size_t size, uint32_t opt, int32_t *key)
{
    struct request request;
    TRY(make_request(source, size, opt, &request));
    const char *folder = environment_string("ANYDSL_JIT_SAVE");
    if (folder)
        return save_and_load(&request, folder, key);
    const anydsl_status_t found = saved_find(&request, key);
    if (found == ANYDSL_OK)
        return *key >= 0 ? ANYDSL_OK : build_program(&request, key);
    if (found != ANYDSL_UNSUPPORTED && found != ANYDSL_INVALID_ARTIFACT)
        return found;

    // It is damaged, or for another processor. This machine may have the compilers.
    char *refusal = strdup(error_message());
    const anydsl_status_t built = refusal ? build_program(&request, key) : fail_memory();
    if (built == ANYDSL_OK)
        warn("%s. It was compiled again.", refusal);
    else if (refusal)
        error_set("%s. Compiling it again failed: %s", refusal, error_message());
    free(refusal);
    return built;
}

int32_t anydsl_compile(const char *source, uint32_t size, uint32_t opt)
{
    int32_t key = FAILED_KEY;
    if (compile(source, size, opt, &key) != ANYDSL_OK)
        publish_and_print(__func__);
    return key;
}

static anydsl_status_t save(const char *source, size_t size, uint32_t opt, const char *list,
                            const char *path)
{
    if (!path || !*path)
        return fail(ANYDSL_INVALID_ARGUMENT, "`path` is NULL or empty");
    struct request request;
    struct targets targets;
    TRY(make_request(source, size, opt, &request));
    TRY(targets_parse(list, &targets));
    request.cpu = targets.cpu;
    struct file_info info;
    os_file_info(path, &info);
    return saved_write(&request, &targets, path,
                       info.kind == FILE_FOLDER || strchr(PATH_SEPARATORS, path[strlen(path) - 1]));
}

anydsl_status_t anydsl_jit_save(const char *source, uint32_t size, uint32_t opt,
                                const char *targets, const char *path)
{
    const anydsl_status_t status = save(source, size, opt, targets, path);
    if (status != ANYDSL_OK)
        publish(__func__);
    return status;
}

int32_t anydsl_jit_load(const char *path)
{
    int32_t key = FAILED_KEY;
    anydsl_status_t status =
        path ? follow_cache_directory() : fail(ANYDSL_INVALID_ARGUMENT, "`path` is NULL");
    if (status != ANYDSL_OK || saved_load(path, &key) != ANYDSL_OK)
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
