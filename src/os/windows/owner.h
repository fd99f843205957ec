// Who may change a file. The user, the administrators and Windows itself are trusted.
#pragma once

#include "os/windows/win32.h"

/// Makes a new file or folder private. NULL, with the last error set, if that cannot be had.
SECURITY_ATTRIBUTES *private_security(void);

/// 0 if no others own the file or have one of the `rights`, else EPERM or why that is unknown. The
/// handle needs READ_CONTROL.
int check_owner(HANDLE file, DWORD rights);
