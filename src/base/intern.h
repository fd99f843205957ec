// Strings that live until the process ends.
#pragma once

/// The one lasting copy of `string`. NULL without memory.
const char *intern(const char *string);
