// The errors that a packed function raises, with us or with a real TVM.
#pragma once

#include "base/error.h"

/// One running packed call, on whichever threads it has. Starts zeroed.
struct tvm_call {
    _Atomic(char *) message; // What it last raised. Whoever made the call frees it.
};

/// The call that this thread works for, or NULL.
extern _Thread_local struct tvm_call *tvm_current_call;

/// Makes "KIND: PARTS" the current call's message, if there is a call. Any string may be NULL.
void tvm_raise(const char *kind, const char *const *parts, int32_t count);

/// Raises this thread's message. Returns -1, by which TVM's functions fail.
int tvm_raise_own(void);

/// Fails with the text that the function at `address` raised, or else with its result.
anydsl_status_t tvm_fail(const struct tvm_call *call, const void *address, int32_t result);
