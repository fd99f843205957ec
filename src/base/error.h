// Failures inside the library: functions return a status, and its message is kept for each thread.
#pragma once

#include <anydsl_runtime.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/// Returns from the enclosing function if `call` fails.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        anydsl_status_t try_status = (call);                                                       \
        if (try_status != ANYDSL_OK)                                                               \
            return try_status;                                                                     \
    } while (0)

/// Sets this thread's message and evaluates to `status`. Arguments may include `error_message()`.
#define fail(status, ...) (error_set(__VA_ARGS__), (anydsl_status_t)(status))

/// The failure of an allocation of the runtime's own.
#define fail_memory() fail(ANYDSL_OUT_OF_MEMORY, "out of host memory")

PRINTF_LIKE(1) __attribute__((cold)) void error_set(const char *format, ...);

/// The message of this thread's latest `fail`.
const char *error_message(void);

/// Makes the current message that of `anydsl_last_error`. A failure that the library handles itself
/// is never published.
const char *error_publish(void);
const char *error_published(void);

/// Prints one line to standard error, for trouble that fails no call.
PRINTF_LIKE(1) void warn(const char *format, ...);

/// A reference-counted, unchanging copy of a failure, for handing it to other threads.
struct failure;

/// Copies this thread's message. Never NULL: without memory, only the status is kept.
struct failure *failure_capture(anydsl_status_t status);
struct failure *failure_retain(struct failure *failure);
void failure_release(struct failure *failure);

/// Makes `failure` this thread's, and returns its status.
anydsl_status_t failure_raise(const struct failure *failure);

/// Whether a call on any thread has returned the failure to the program.
bool failure_is_reported(const struct failure *failure);
void failure_set_reported(struct failure *failure);
