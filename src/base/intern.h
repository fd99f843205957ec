// Strings that live until the process ends.
#pragma once

/// The one lasting copy of `string`. NULL without memory.
const char *intern(const char *string);

/// As `intern`, for a string that the caller can do without. Also gives NULL for a new one once
/// such strings take 256 KiB in all.
const char *intern_optional(const char *string);
