// Calling the hooks of a user's device context, for the host's launches, streams and packed calls.
#pragma once

#include "base/error.h"

/// Calls the hook `name`, unless it is NULL.
anydsl_status_t hook_call(int32_t (*hook)(void *), const char *name, void *context);

/// Stands in for `open` in a context that could not be activated.
int32_t hook_inactive(void *context);

/// Precedes work, which must not run if this fails.
anydsl_status_t hooks_open(const anydsl_context_t *hooks);

/// Follows work that ended with `status`, whose failure comes before that of the hook.
anydsl_status_t hooks_close(const anydsl_context_t *hooks, anydsl_status_t status);
