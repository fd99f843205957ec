#include "base/error.h"

#include "os/libc.h"
#include "os/thread.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct failure {
    atomic_uint references;
    atomic_bool is_reported;
    anydsl_status_t status;
    const char *message; // NULL in a bare one.
};

struct messages {
    char *current, *published;
};

static char no_memory_message[] = "out of host memory";

/// What is left of a failure that there is no memory to copy: its status, with no message.
static struct failure bare_failures[ANYDSL_IO_ERROR + 1];

static _Thread_local struct messages messages;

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

/// False without memory. A process that has used up its keys still gets messages, and leaks the
/// last of each thread.
static bool free_at_thread_end(void)
{
    static struct thread_key key;
    return thread_key_set(&key, free_messages, &messages) != ENOMEM;
}

void error_set(const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (!free_at_thread_end() || vasprintf(&message, format, arguments) < 0)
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
    if (!failure) {
        bare_failures[status].is_reported = false;
        return &bare_failures[status];
    }
    atomic_init(&failure->references, 1);
    atomic_init(&failure->is_reported, false);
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
    if (failure && failure->message && atomic_fetch_sub(&failure->references, 1) == 1)
        free(failure);
}

anydsl_status_t failure_raise(const struct failure *failure)
{
    if (!failure->message)
        return fail(failure - bare_failures, "the reason is lost: %s", no_memory_message);
    return fail(failure->status, "%s", failure->message);
}

bool failure_is_reported(const struct failure *failure)
{
    return failure->is_reported;
}

void failure_set_reported(struct failure *failure)
{
    failure->is_reported = true;
}
