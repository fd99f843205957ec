// The diagnostic id that a program gives an artifact, which starts every message about it.
#pragma once

#include "base/error.h"

/// Passes `status` on. If it is a failure, puts `id` before the message, unless that is NULL or "".
static inline anydsl_status_t diagnostic_tag(anydsl_status_t status, const char *id)
{
    if (status != ANYDSL_OK && id && *id)
        error_set("%s: %s", id, error_message());
    return status;
}
