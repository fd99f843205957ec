// The names of a kernel's parameters, read from its text without a preprocessor.
#pragma once

#include "base/text.h"

/// Appends `count` names, each with its NUL and "" where it is not sure. Appends none unless the
/// source defines exactly one kernel of that name, with that many.
void parameter_names_find(const char *source, const char *kernel, size_t count, struct text *names);
