// Where failures leave the library. Entry points pass `__func__` as `call`.
#pragma once

#include "base/error.h"

/// In place of a device id, for calls that concern none.
#define NO_DEVICE INT64_MIN

/// Puts the call and the device before the thread's message, and makes it the last error.
__attribute__((cold)) void report_publish(const char *call, int64_t dev, anydsl_status_t status);

/// Publishes a failure and, unless the thread catches it, gives it to the error handler. The
/// default one aborts if `fatal`.
__attribute__((cold)) void report_to_handler(const char *call, int64_t dev, anydsl_status_t status,
                                             bool fatal);

/// Ends a call that returns a status.
static inline anydsl_status_t report_status(const char *call, int64_t dev, anydsl_status_t status)
{
    if (status != ANYDSL_OK)
        report_publish(call, dev, status);
    return status;
}

/// Ends a call that returns none. True on success.
static inline bool report(const char *call, int64_t dev, anydsl_status_t status)
{
    if (status != ANYDSL_OK)
        report_to_handler(call, dev, status, true);
    return status == ANYDSL_OK;
}

/// The failure for a parameter that must not be NULL.
#define fail_null(parameter) fail(ANYDSL_INVALID_ARGUMENT, "`%s` is NULL", parameter)
