#pragma once

#include "os/temporary.h"

/// A new name in the user's temporary folder, which the caller frees. NULL, with `errno` set, if
/// that fails.
char *temporary_path(void);
