#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct failure {
    atomic_uint references;
    anydsl_status_t status;
    const char *message;
};

struct messages {
    char *current, *published;
};

static char no_memory_message[] = "out of host memory";
static struct failure no_memory_failure = {1, ANYDSL_OUT_OF_MEMORY, no_memory_message};

static _Thread_local struct messages messages;
static pthread_key_t cleanup_key;
static bool has_cleanup_key;

static void replace(char **slot, char *message)
{
    if (*slot != no_memory_message)
        free(*slot);
    *slot = message;
}

static void free_messages(void *unused)
{
    (void)unused;
    replace(&messages.current, NULL);
    replace(&messages.published, NULL);
}

static void create_cleanup_key(void)
{
    has_cleanup_key = pthread_key_create(&cleanup_key, free_messages) == 0;
}

void error_set(const char *format, ...)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_cleanup_key);
    if (has_cleanup_key)
        pthread_setspecific(cleanup_key, &messages);

    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = no_memory_message;
    va_end(arguments);
    replace(&messages.current, message);
}

const char *error_message(void)
{
    return messages.current ? messages.current : "";
}

const char *error_publish(void)
{
    replace(&messages.published, messages.current);
    messages.current = NULL;
    return error_published();
}

const char *error_published(void)
{
    return messages.published ? messages.published : "";
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("anydsl: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

struct failure *failure_capture(anydsl_status_t status)
{
    size_t size = strlen(error_message()) + 1;
    struct failure *failure = malloc(sizeof *failure + size);
    if (!failure)
        return &no_memory_failure;
    atomic_init(&failure->references, 1);
    failure->status = status;
    failure->message = memcpy(failure + 1, error_message(), size);
    return failure;
}

struct failure *failure_retain(struct failure *failure)
{
    if (failure)
        atomic_fetch_add_explicit(&failure->references, 1, memory_order_relaxed);
    return failure;
}

void failure_release(struct failure *failure)
{
    if (failure && failure != &no_memory_failure && atomic_fetch_sub(&failure->references, 1) == 1)
        free(failure);
}

anydsl_status_t failure_raise(const struct failure *failure)
{
    return fail(failure->status, "%s", failure->message);
}
