// The files that a build depends on, each with a hash of its state, so that a later process can
// tell without compiling whether the result still holds. A file may be missing: that it appears is
// a change too. Relative paths stay relative, and so follow the current directory.
#pragma once

#include "base/text.h"
#include "os/file.h"

enum input_kind {
    INPUT_FILE = 'f',     // Its contents count.
    INPUT_PRESENCE = 'e', // Only whether it exists does.
    INPUT_PROGRAM = 'p',  // Sought on the PATH.
    INPUT_DRY_RUN = 'r',  // The path is a command for `dry_run_ask`, whose answer counts.
    INPUT_FOLDER = 'd',   // Where the path leads counts.
};

/// The record of a build in progress.
struct inputs {
    struct input_entry *entries;
    int64_t start_ns;
    bool is_incomplete; // The result must not be reused. A failure to record sets this too.
};

/// Call it before the compiler starts.
struct inputs inputs_begin(void);

/// False if that one is there already, or cannot be recorded. Takes NULL for `inputs`.
bool inputs_add(struct inputs *inputs, enum input_kind kind, const char *path);

/// Whether the path, spelled so, was added as an `INPUT_FILE`.
bool inputs_have_file(const struct inputs *inputs, const char *path);

/// `os_file_info`, which makes the record incomplete if the machine fails to tell.
struct file_info inputs_look_at(struct inputs *inputs, const char *path);

/// Notes that the list cannot be complete, if `condition` is true.
static inline void inputs_give_up_if(struct inputs *inputs, bool condition)
{
    inputs->is_incomplete |= condition;
}

/// Adds a dry run that has just given an answer with that hash.
void inputs_add_dry_run(struct inputs *inputs, const char *command, uint64_t hash);

/// Frees `inputs` and gives its list, for the caller to free. NULL if that is incomplete, as when a
/// file has changed since the build began.
char *inputs_finish(struct inputs *inputs);

/// Whether all in a list is as it was. False for NULL. Repeats its dry runs.
bool inputs_are_current(const char *list);

/// Calls `observe` for each regular file whose contents count, and appends to `compiler` what
/// changes with the programs that ran.
void inputs_report(const char *list, void (*observe)(void *user, const char *path), void *user,
                   struct text *compiler);
