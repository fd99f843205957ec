// The variables of modules that the program has pointers to, so that copies can check their ranges.
#pragma once

#include "core/memory/allocation.h"

/// False without memory.
bool variables_add(const void *module, const void *pointer, size_t size);

/// For a module that is being unloaded. Locations in its variables are then no longer current.
void variables_forget(const void *module);

/// Gives a location without an allocation the offset, size and epoch of the variable that it is in,
/// if any.
void variables_locate(struct location *location);
