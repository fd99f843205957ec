#include "program.h"

#include "os/process.h"
#include "os/windows/command.h"
#include "support.h"

/// Ctrl-C reaches the program by itself, and its trace is still worth showing.
static BOOL WINAPI stay(DWORD event)
{
    return event == CTRL_C_EVENT;
}

int run_program(char **words, const char *trace, bool diverts_output)
{
    static wchar_t line[MAX_COMMAND], word[MAX_COMMAND];
    char path[PATH_MAX];
    wchar_t wide[PATH_MAX];
    STARTUPINFOW startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                            .hStdOutput =
                                GetStdHandle(diverts_output ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child = {0};
    SetConsoleCtrlHandler(stay, TRUE);
    // As at Windows' prompt, a program may be in the current folder.
    const bool is_found =
        program_find(format_text("./%s", words[0]), path) || program_find(words[0], path);
    const int error =
        !is_found ? ENOENT
        : !join_arguments(words, false, line, word)
            ? E2BIG
            : error_unless(
                  widen_path(trace, wide) && SetEnvironmentVariableW(L"ANYDSL_TRACE", wide) &&
                  widen_path(path, wide) &&
                  CreateProcessW(wide, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child));
    if (error != 0) {
        note("cannot run '%s': %s", words[0], strerror(error));
        quick_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    }
    DWORD status = EXIT_FAILURE;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    SetConsoleCtrlHandler(stay, FALSE);
    return (int)status;
}
