// Finding the files that C-like source names, in `#include` and its relatives.
#pragma once

#include "base/numbers.h"
#include "base/text.h"
#include "formats/c_token.h"

#define MAX_HEADER_BYTES (256 * MIB)

struct c_include {
    const char *name; // Points into the source. NULL where a macro gives it, or it is unclear.
    int length;
    bool quoted;
    bool is_test; // As in `__has_include`.
};

/// Where `c_include_next` starts.
struct c_token c_include_start(const char *source);

/// Finds the next mention of a file from `*token` on, whatever conditions surround it.
bool c_include_next(struct c_token *token, struct c_include *include);

/// The file that a named `include` would mean in `folder`. False if its path is too long.
bool c_include_path(const char *folder, struct c_include include, char path[PATH_MAX]);

/// Whether compiling the source reads what no list of headers shows: the clock, or a file that the
/// assembler includes.
bool c_has_hidden_inputs(const char *source);

/// Drops the byte-order mark and all from a NUL on, and makes each line end in LF. True if there
/// was such a mark, or a line that ended in CR alone.
bool c_normalize(struct text *source);
