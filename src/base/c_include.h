// Finding the files that C-like source names, in `#include` and its relatives.
#pragma once

#include "base/c_token.h"

struct c_include {
    const char *name; // Points into the source. NULL where a macro gives it.
    int length;
    bool quoted;
};

/// Where `c_include_next` starts.
struct c_token c_include_start(const char *source);

/// Finds the next mention of a file from `*token` on, whatever conditions surround it.
bool c_include_next(struct c_token *token, struct c_include *include);
