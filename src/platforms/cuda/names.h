// The names that C++ source gives to a binary's symbols.
#pragma once

#include "base/name_index.h"
#include "base/text.h"

/// Starts the names of variables that the runtime adds to a source.
#define NAMING_VARIABLE "anydsl_name_"

/// A plain record.
struct source_name {
    struct source_name *next;
    const char *name;       // As in "lib::fill<float>".
    const char *parameters; // As in "(float*, int)", if the symbol tells them. Else "".
    char symbol[];          // Followed by the text of those two.
};

/// Starts zeroed.
struct source_names {
    struct source_name *first, *last;
    struct name_index *by_symbol;
};

/// Whether it comes from the compiler or from NVIDIA's headers, and is nothing that users look for.
bool source_name_is_foreign(const struct source_name *entry);

/// Adds a list of symbols. Without libstdc++, whose demangler this uses, they keep their own names.
anydsl_status_t source_names_add(struct source_names *names, const struct text *symbols);

/// Adds a name for which the compiler has chosen `symbol`. Call it before `source_names_add`.
anydsl_status_t source_names_add_alias(struct source_names *names, const char *name,
                                       const char *symbol);

/// Finds a symbol by itself, by its name, or by that with its parameters. Spaces do not count.
/// Gives `ANYDSL_NOT_FOUND`, or `ANYDSL_INVALID_ARGUMENT` for a name that several have.
anydsl_status_t source_names_find(const struct source_names *names, const char *name,
                                  const char **symbol);

/// Appends, each with its NUL, one name for each symbol that is not foreign.
anydsl_status_t source_names_list(const struct source_names *names, struct text *list);

void source_names_free(struct source_names *names);
