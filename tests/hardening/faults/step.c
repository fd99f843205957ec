#include "hardening/faults/step.h"

#include "hardening/faults/inject.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_HELD = 64 };

int32_t device, peer;
unsigned step_failures;

static jmp_buf step_end;
static anydsl_status_t last_failure;
static unsigned repeats;

static struct held {
    anydsl_status_t (*release)(int32_t dev, uint64_t handle);
    int32_t dev;
    uint64_t handle;
} held[MAX_HELD];
static size_t held_count;

void step_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

/// Whether the status tells the truth about the fault. A file that cannot be read, or a driver that
/// refuses, explains nearly any; but a lack of memory must not pass for something else.
static bool fits(anydsl_status_t status, const struct fault *fault)
{
    if (status == ANYDSL_OUT_OF_MEMORY || status == ANYDSL_DEVICE_LOST)
        return true;
    if (fault->site->kind == FAULT_MEMORY && fault->mode == FAULT_ONCE)
        return false;
    return status != ANYDSL_INVALID_ARGUMENT && status != ANYDSL_INVALID_HANDLE;
}

static void check_failure(anydsl_status_t status, const char *call)
{
    const struct fault *fault = fault_that_struck();
    const char *message = anydsl_last_error();
    fprintf(stderr, "%s gave %d: %.300s\n", call, status, message);
    step_failures++;
    last_failure = status;
    if (!fault)
        step_fail("no fault explains that");
    // A packed function reports what the runtime told it as a failure of its own.
    if (!fits(status, fault) && !(status == ANYDSL_KERNEL_FAILED && strstr(message, "memory")))
        step_fail("that status is misleading");
    if (strncmp(message, "anydsl_", strlen("anydsl_")) != 0 &&
        strcmp(message, "out of host memory") != 0)
        step_fail("the message does not name the call");
}

void step_end_if_failed(anydsl_status_t status, const char *call)
{
    if (status == ANYDSL_OK)
        return;
    check_failure(status, call);
    longjmp(step_end, 1);
}

bool step_must_repeat(anydsl_status_t status, const char *call)
{
    if (status == ANYDSL_OK)
        return false;
    check_failure(status, call);
    if (fault_that_struck()->mode != FAULT_ONCE || repeats++ > 0)
        longjmp(step_end, 1);
    return true;
}

void step_expect_failure(anydsl_status_t status, anydsl_status_t expected, const char *call)
{
    if (status == ANYDSL_OK)
        step_fail("%s did not fail", call);
    if (status != expected)
        step_end_if_failed(status, call);
}

void step_hold(anydsl_status_t (*release)(int32_t, uint64_t), int32_t dev, uint64_t handle)
{
    EXPECT(held_count < MAX_HELD);
    held[held_count++] = (struct held){release, dev, handle};
}

/// Goes from the newest back. Under a fault it stops at a failure, as that may need the older ones.
static void release_held(bool is_lifted)
{
    for (; held_count > 0; held_count--) {
        const struct held *newest = &held[held_count - 1];
        const anydsl_status_t status = newest->release(newest->dev, newest->handle);
        if (status == ANYDSL_OK)
            continue;
        check_failure(status, "a release");
        if (!is_lifted)
            return;
        if (status != ANYDSL_DEVICE_LOST)
            step_fail("the fault was lifted before that");
    }
}

/// Takes the failure that queued work may have left, after which a device works or is lost.
static void drain(int32_t dev)
{
    anydsl_status_t status = HANDLED(anydsl_synchronize(dev));
    if (status != ANYDSL_OK)
        check_failure(status, "anydsl_synchronize");
    if (status != ANYDSL_OK && status != ANYDSL_DEVICE_LOST && status != ANYDSL_NO_DEVICE &&
        HANDLED(anydsl_synchronize(dev)) != ANYDSL_OK)
        step_fail("the failure is reported twice: %s", anydsl_last_error());
    // Blocks that were released under queued work go back at the pool's next use.
    anydsl_trim_pool(dev, 0);
}

anydsl_status_t step_run(const struct step *step)
{
    last_failure = ANYDSL_OK;
    repeats = 0;
    capture_errors();
    if (setjmp(step_end) == 0)
        step->run();
    release_held(false);
    faults_lift();
    release_held(true);
    drain(device);
    drain(peer);
    drain(ANYDSL_HOST);
    return last_failure;
}
