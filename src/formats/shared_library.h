// Loading the host's shared libraries from their bytes, and finding their functions.
#pragma once

#include "base/text.h"

/// The runtime's calls that keep a function for later.
#define SHARED_LIBRARY_OWN_TAKERS                                                                  \
    "anydsl_enqueue_callback", "anydsl_spawn_thread", "anydsl_create_task",                        \
        "anydsl_register_kernel", "anydsl_set_error_handler", "anydsl_begin_context"

struct shared_library;

/// Appends the names of the functions that it exports, each with its NUL, without loading it.
anydsl_status_t shared_library_list(const char *data, size_t size, struct text *names);

/// Loads a private copy, with variables of its own. `path` is the file that the bytes came from, or
/// NULL; some files are loaded themselves, though only once. With `may_share`, a file that the
/// program has loaded is used as it is. What the loader refuses is `ANYDSL_INVALID_ARTIFACT`.
anydsl_status_t shared_library_load(const char *data, size_t size, const char *path, bool may_share,
                                    struct shared_library **library);

/// The undefined symbol for which this thread's last load failed, or NULL. Tells it only once. The
/// name is never freed.
const char *shared_library_take_missing_symbol(void);

/// The address of one of its own functions, or NULL.
void *shared_library_find(const struct shared_library *library, const char *name);

/// The names that `shared_library_list` gives.
const struct text *shared_library_names(const struct shared_library *library);

/// The address and size of one of its own variables, or NULL.
void *shared_library_variable(const struct shared_library *library, const char *name, size_t *size);

/// The address that one of its imports has, or NULL.
void *shared_library_import(const struct shared_library *library, const char *name);

/// How its functions may keep state, as `elf_describe_state` words it, or "" if they cannot.
const char *shared_library_state(const struct shared_library *library);

/// Nothing runs its code any more. The libraries that it needs stay, since they may have threads,
/// and so does one that may have started a thread or set a handler itself.
void shared_library_unload(struct shared_library *library);
