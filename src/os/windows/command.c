#include "os/windows/command.h"

#include <wchar.h>

/// Most compilers get their arguments in the code page, which may lack a letter of a path.
static bool widen_argument(const char *argument, wchar_t wide[MAX_COMMAND])
{
    BOOL is_lossy = FALSE;
    if (!widen(argument, wide, MAX_COMMAND))
        return false;
    if (GetACP() != CP_UTF8)
        WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, wide, -1, NULL, 0, NULL, &is_lossy);
    const size_t option = argument[0] == '-' && argument[1] && strchr("IL", argument[1]) ? 2 : 0;
    char path[PATH_MAX];
    return !is_lossy || short_path(argument + option, path) != 0 ||
           widen(path, wide + option, MAX_COMMAND - option);
}

// Backslashes are doubled only before a quote.
bool join_arguments(char **arguments, bool shortens, wchar_t line[MAX_COMMAND],
                    wchar_t word[MAX_COMMAND])
{
    wchar_t *end = line;
    for (; *arguments; arguments++) {
        if (!(shortens ? widen_argument(*arguments, word) : widen(*arguments, word, MAX_COMMAND)) ||
            2 * wcslen(word) + sizeof "'' " > (size_t)(line + MAX_COMMAND - end))
            return false;
        *end++ = '"';
        for (const wchar_t *at = word; *at; *end++ = *at++) {
            const wchar_t next = at[wcsspn(at, L"\\")];
            if (next == '"' || next == '\0')
                *end++ = '\\';
        }
        *end++ = '"';
        *end++ = arguments[1] ? ' ' : '\0';
    }
    return true;
}
