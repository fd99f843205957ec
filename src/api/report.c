#include "api/report.h"

#include "core/device/exit_gate.h"
#include "core/life/shutdown.h"
#include "os/fork.h"

#include <stdio.h>

struct handler {
    void (*function)(anydsl_status_t, const char *, void *);
    void *user;
};

static struct leaf_lock handler_lock;
static struct handler handler;
static _Thread_local anydsl_status_t *catcher; // That of `anydsl_catch_errors`, or NULL.

void report_publish(const char *call, int64_t dev, anydsl_status_t status)
{
    if (status == ANYDSL_DEVICE_LOST)
        shutdown_note_loss_reported();
    // Exit tears the drivers down under other threads, which would abort over it.
    if (status == ANYDSL_DEVICE_LOST || status == ANYDSL_DRIVER_ERROR)
        exit_gate_pause();
    if (dev == NO_DEVICE)
        error_set("%s: %s", call, error_message());
    else
        error_set("%s: device %d: %s", call, (int32_t)dev, error_message());
    error_publish();
}

void report_to_handler(const char *call, int64_t dev, anydsl_status_t status, bool fatal)
{
    report_publish(call, dev, status);
    if (catcher) {
        *catcher = status;
        return;
    }
    leaf_lock(&handler_lock);
    struct handler current = handler;
    leaf_unlock(&handler_lock);
    if (current.function) {
        current.function(status, error_published(), current.user);
        return;
    }
    fflush(stdout);
    fprintf(stderr, "%s\n", error_published());
    if (fatal)
        abort();
}

const char *anydsl_last_error(void)
{
    return error_published();
}

void anydsl_set_error_handler(void (*function)(anydsl_status_t, const char *, void *), void *user)
{
    leaf_lock(&handler_lock);
    handler = (struct handler){function, user};
    leaf_unlock(&handler_lock);
}

anydsl_status_t *anydsl_catch_errors(anydsl_status_t *status)
{
    anydsl_status_t *replaced = catcher;
    catcher = status;
    return replaced;
}
