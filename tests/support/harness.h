// What every test program shares. Each defines `test_suite`; the harness has `main`.
#pragma once

#include <anydsl_runtime.h>

#include <check.h>
#include <string.h>

#undef fail // Check's is deprecated, and tests of internals need the name.

// windows/posix.h has other values. Without fork, a child gets only the variables marked INHERITED.
#ifndef ON_WINDOWS
#define ON_WINDOWS 0
#define INHERITED
#endif

Suite *test_suite(void);

/// Adds a test case whose time limit allows for sanitizers and a busy machine.
TCase *add_case(Suite *suite, const char *name);

/// Ends a test that cannot run here, and prints why.
#define SKIP(reason)                                                                               \
    do {                                                                                           \
        print_skip(__func__, reason);                                                              \
        return;                                                                                    \
    } while (0)
void print_skip(const char *test, const char *reason);

#if defined(__linux__) && !defined(__GLIBC__)
#define SKIP_WITH_MUSL(reason) SKIP("with musl, " reason)
#else
#define SKIP_WITH_MUSL(reason) (void)0
#endif

/// Replaces the aborting error handler with one that keeps each thread's errors.
void capture_errors(void);

/// The status of this thread's latest captured error, which is then forgotten; else `ANYDSL_OK`.
anydsl_status_t take_error(void);

#define assert_ok(call) ck_assert_msg((call) == ANYDSL_OK, "%s: %s", #call, anydsl_last_error())

#define assert_message(words)                                                                      \
    ck_assert_msg(strstr(anydsl_last_error(), words), "'%s' is not in: %s", words,                 \
                  anydsl_last_error())

/// For calls that return a status.
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        anydsl_status_t actual_status = (call);                                                    \
        ck_assert_msg(actual_status == (status), "%s gave %d, not %s: %s", #call, actual_status,   \
                      #status, anydsl_last_error());                                               \
        assert_message(words);                                                                     \
    } while (0)

/// For calls that go to the handler, after `capture_errors`.
#define assert_reports(call, status, words)                                                        \
    assert_fails(((void)(call), take_error()), status, words)

void sleep_ms(unsigned milliseconds);

/// Returns once that thread of this process has been seen blocked several times in a row. A thread
/// that only waits for a CPU is not blocked, so a busy machine cannot cut this short.
void await_blocked(pid_t thread);
