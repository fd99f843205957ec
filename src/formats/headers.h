// The one include walker: finds and reads the headers of C-like source, without a preprocessor.
#pragma once

#include "formats/c_include.h"

#include <stdint.h>

enum { MAX_HEADERS = 4096 };

/// A plain record.
struct header {
    const char *path;   // Links in its folder are resolved, so one file has one path.
    const char *folder; // Where its own quoted includes are sought first.
    const char *text;   // Has no byte-order mark, and its lines end in LF.
    uint64_t hash[2];   // Of the file as it is.
    bool was_mended;    // The file has a byte-order mark, or a line that ends in CR alone.
    bool is_own;        // For the caller to use. Starts false.
};

/// The headers found so far, in that order. Starts zeroed, and owns them until `headers_free`.
struct headers {
    struct header_entry *entries;
};

/// Sets `*header` to the file that `include` means in `folder`, or to NULL if there is none. Each
/// file is read once, and always gives the same pointer. Fails with `ANYDSL_INVALID_ARGUMENT` only
/// for a pipe or a device, which a compiler would read without end.
anydsl_status_t headers_find(struct headers *headers, const char *folder, struct c_include include,
                             struct header **header);

/// Called for an `#include` in `from`. It calls `headers_find` for the folders that its compiler
/// searches.
typedef anydsl_status_t (*include_visitor)(void *user, const struct header *from,
                                           struct c_include include);

/// Visits each `#include` of `source`, and then those of each header that has been found, whatever
/// conditions surround them. `source` needs only a text and a folder. Stops at a failure.
anydsl_status_t headers_walk(struct headers *headers, const struct header *source,
                             include_visitor visit, void *user);

/// The header that was found after `header`, or the first after NULL. NULL at the end.
struct header *headers_next(const struct headers *headers, const struct header *header);

void headers_free(struct headers *headers);
