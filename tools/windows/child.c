// The messages go through a named pipe, which is the worker's standard input. A job holds each
// worker with its compilers, and ends them when the tuner's handle of it closes.
#include "tune/child.h"

#include "os/path.h"
#include "os/windows/command.h"

#include <signal.h>

enum { PIPE_BYTES = 1 << 20, ABORT_STATUS = 3, EXIT_WAIT_MS = 5000 };

struct child {
    HANDLE process, job, pipe;
    bool is_gone;
};

static volatile sig_atomic_t caught;

static BOOL WINAPI catch_event(DWORD event)
{
    caught = event == CTRL_C_EVENT ? SIGINT : SIGTERM;
    return TRUE;
}

int interruption(void)
{
    return caught;
}

void catch_interruptions(void)
{
    SetConsoleCtrlHandler(catch_event, TRUE);
}

/// Windows has no signal for it.
void survive_lost_reader(void)
{
}

static void check(BOOL succeeded)
{
    if (!succeeded)
        die("cannot start a worker process: %s", strerror(last_error()));
}

/// The tuner itself has made its folder by now, and builds nothing.
static void set_environment(const char *folder)
{
    wchar_t wide[PATH_MAX];
    check(widen(folder, wide, PATH_MAX) && SetEnvironmentVariableW(L"TMPDIR", wide) &&
          SetEnvironmentVariableW(L"TMP", wide) && SetEnvironmentVariableW(L"ANYDSL_CACHE", L"0"));
}

/// Gives the worker's end.
static HANDLE connect_pipe(struct child *child)
{
    static unsigned count;
    char *name = format_text("\\\\.\\pipe\\anydsl-tune-%lu-%u", GetCurrentProcessId(), count++);
    // With one instance, opening fails if another program was quicker.
    child->pipe = CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BYTES,
        PIPE_BYTES, 0, NULL);
    check(child->pipe != INVALID_HANDLE_VALUE);
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, .bInheritHandle = TRUE};
    HANDLE end =
        CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING, 0, NULL);
    check(end != INVALID_HANDLE_VALUE);
    free(name);
    return end;
}

struct child *child_start(char **words, const char *folder)
{
    static wchar_t line[MAX_COMMAND], word[MAX_COMMAND];
    if (!join_arguments(words, false, line, word))
        die("cannot start a worker process: %s", strerror(E2BIG));
    set_environment(folder);
    struct child *child = allocate(1, sizeof *child);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    STARTUPINFOW startup = {
        sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = connect_pipe(child),
        .hStdOutput = GetStdHandle(STD_ERROR_HANDLE), .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION started = {0};
    // In a group of its own, Ctrl-C does not reach it.
    check((child->job = CreateJobObjectW(NULL, NULL)) &&
          SetInformationJobObject(child->job, JobObjectExtendedLimitInformation, &limits,
                                  sizeof limits) &&
          GetModuleFileNameW(NULL, word, MAX_COMMAND) &&
          CreateProcessW(word, line, NULL, NULL, TRUE, CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP,
                         NULL, NULL, &startup, &started));
    child->process = started.hProcess;
    AssignProcessToJobObject(child->job, child->process);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    CloseHandle(startup.hStdInput);
    return child;
}

/// The size of a transfer that was just started. Sets the last error if it gives 0.
static DWORD finish(HANDLE pipe, BOOL is_done, OVERLAPPED *transfer, DWORD milliseconds)
{
    if (!is_done && GetLastError() != ERROR_IO_PENDING)
        return 0;
    if (!is_done && WaitForSingleObject(pipe, milliseconds) == WAIT_TIMEOUT)
        CancelIoEx(pipe, transfer);
    DWORD size = 0;
    return GetOverlappedResult(pipe, transfer, &size, TRUE) ? size : 0;
}

void child_send(struct child *child, const void *message, size_t size)
{
    OVERLAPPED transfer = {0};
    finish(child->pipe, WriteFile(child->pipe, message, (DWORD)size, NULL, &transfer), &transfer,
           INFINITE);
}

enum reception child_receive(struct child *child, void *message, size_t size, int milliseconds)
{
    OVERLAPPED transfer = {0};
    const BOOL is_done = ReadFile(child->pipe, message, (DWORD)size, NULL, &transfer);
    const DWORD received = finish(child->pipe, is_done, &transfer, (DWORD)milliseconds);
    if (received == 0 && GetLastError() == ERROR_OPERATION_ABORTED)
        return NOTHING_YET;
    child->is_gone = received != size;
    return child->is_gone ? CHILD_GONE : RECEIVED;
}

bool child_stop(struct child *child, char *cause, size_t size)
{
    // Its pipe may close before it has a status.
    WaitForSingleObject(child->process, child->is_gone ? EXIT_WAIT_MS : 0);
    TerminateJobObject(child->job, ABORT_STATUS);
    TerminateProcess(child->process, ABORT_STATUS);
    WaitForSingleObject(child->process, INFINITE);
    DWORD status = ABORT_STATUS;
    GetExitCodeProcess(child->process, &status);
    CloseHandle(child->process);
    CloseHandle(child->job);
    CloseHandle(child->pipe);
    free(child);
    const bool has_crashed = status == ABORT_STATUS || status >= ERROR_SEVERITY_WARNING;
    snprintf(cause, size, has_crashed ? "it crashed with status %#lx" : "it exited with status %lu",
             status);
    return has_crashed;
}

/// In place of a dialog or a debugger.
static LONG WINAPI end_quietly(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    return EXCEPTION_EXECUTE_HANDLER;
}

void parent_attach(void)
{
    SetUnhandledExceptionFilter(end_quietly);
}

bool parent_receive(void *message, size_t size)
{
    DWORD received = 0;
    if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), message, (DWORD)size, &received, NULL) &&
        GetLastError() != ERROR_BROKEN_PIPE)
        die("cannot hear the tuner: %s", strerror(last_error()));
    return received == size;
}

void parent_send(const void *message, size_t size)
{
    if (!WriteFile(GetStdHandle(STD_INPUT_HANDLE), message, (DWORD)size, &(DWORD){0}, NULL))
        die("cannot answer the tuner: %s", strerror(last_error()));
}
