// Where the kernel cache lives.
#pragma once

#include <anydsl_runtime.h>

/// NULL or "" restores the default.
anydsl_status_t cache_directory_set(const char *directory);

/// The folder that was set, else `ANYDSL_CACHE_DIR`, else one in the XDG cache folder, else "".
/// Never freed. NULL without memory.
const char *cache_directory(void);
