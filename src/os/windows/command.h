// A program gets its arguments as one line.
#pragma once

#include "os/windows/win32.h"

enum { MAX_COMMAND = 32767 };

/// Quotes each argument as C libraries read them. With `shortens`, a path with letters that the
/// code page lacks gets its short name. `word` is room to work in. False if the line is too long.
bool join_arguments(char **arguments, bool shortens, wchar_t line[MAX_COMMAND],
                    wchar_t word[MAX_COMMAND]);
