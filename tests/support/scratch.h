// Files and child processes of a test's own.
#pragma once

#include "support/harness.h"

/// Changes to a new, empty folder, which is removed when the test ends. Returns its path.
const char *enter_scratch_folder(void);

/// The folder of this program's file.
const char *own_folder(void);

/// The end of a writable page, after which a read crashes.
char *end_of_readable_page(void);

void write_text_file(const char *path, const char *text);

/// The contents of a file, followed by a NUL. The caller frees them. `size` may be NULL.
char *read_whole_file(const char *path, size_t *size);

struct outcome {
    int status;         // As `waitpid` gives it.
    char output[16384]; // The start of standard output and standard error.
};

/// Runs `body` and then `exit(0)` in a child, and waits for it.
void run_in_child(void (*body)(void), struct outcome *outcome);

/// Fills an INHERITED variable, which starts zeroed, without loading a driver before a fork.
void fill_in_child(void (*fill)(void *), void *data, size_t size);

/// Checks that the child ended with status 0.
void assert_clean_exit(const struct outcome *outcome);

/// Checks that `body` ends so in a child, and prints nothing.
static inline void assert_child_passes(void (*body)(void))
{
    struct outcome outcome;
    run_in_child(body, &outcome);
    assert_clean_exit(&outcome);
    ck_assert_str_eq(outcome.output, "");
}

#define assert_output(outcome, words)                                                              \
    ck_assert_msg(strstr((outcome)->output, words), "'%s' is not in: %.1500s", words,              \
                  (outcome)->output)

/// Whether the device takes work. Asks in a child, so that this process loads no driver.
bool device_is_usable(int32_t dev);

/// Ends a program that cannot run here, and prints why.
__attribute__((noreturn)) void skip_program(const char *program, const char *reason);
