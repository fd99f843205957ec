// Messages, memory and JSON for the subcommands. The command is short-lived, so a failure ends it
// where it happens.
#pragma once

#include "base/numbers.h"
#include "base/text.h"
#include "os/clock.h"

#include <jansson.h>

enum { EXIT_USAGE = 2, EXIT_SIGNAL_BASE = 128 };

/// Prints a line to standard error.
PRINTF_LIKE(1) void note(const char *format, ...);

/// Prints a line to standard error, runs the `at_quick_exit` handlers and exits with 1.
PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);

/// Has `clear_up` run if the command dies. The latest comes first.
void at_death(void (*clear_up)(void));

/// The runtime's latest error, without the name of the call.
const char *runtime_error(void);

/// Dies with the runtime's error unless the call succeeded.
void must(anydsl_status_t status);

// None of these returns NULL. `allocate` zeroes.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *format_text(const char *format, ...);

/// The string in `text`, for the caller to free. Dies if an append has failed.
__attribute__((returns_nonnull)) char *finish_text(struct text *text);

/// Makes room for one more item in an array of `count` that only this function has sized.
__attribute__((returns_nonnull)) void *grow(void *array, size_t count, size_t size);

/// A string value. Text that is not UTF-8 keeps only its ASCII.
json_t *json_text(const char *text);

/// The string under `key`, or "".
const char *json_text_at(const json_t *object, const char *key);

/// Prints `value` to standard output, and releases it.
void print_json(json_t *value);
/// Likewise, on one line and at once, for a program that is waiting for it.
void print_json_line(json_t *value);
