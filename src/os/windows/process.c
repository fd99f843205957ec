#include "os/process.h"

#include "os/file.h"
#include "os/path.h"
#include "os/windows/command.h"
#include "os/windows/owner.h"
#include "os/windows/temporary.h"

#include <wchar.h>

/// Only an .exe counts, since Windows would give a batch file to its shell.
static bool is_program(const char *folder, int folder_length, const char *name, char path[PATH_MAX])
{
    const char *dot = strrchr(name, '.');
    const int length =
        snprintf(path, PATH_MAX, "%.*s%s%s%s", folder_length, folder, folder_length > 0 ? "/" : "",
                 name, dot && strcasecmp(dot, ".exe") == 0 ? "" : ".exe");
    struct file_info info;
    return length < PATH_MAX && os_file_info(path, &info) == 0 && info.kind == FILE_REGULAR;
}

bool program_find(const char *name, char path[PATH_MAX])
{
    if (path_last_separator(name))
        return is_program("", 0, name, path);
    for (const char *at = os_environment("PATH"); at && *at; at += strspn(at, "\";")) {
        const int length = (int)strcspn(at, "\";");
        if (length > 0 && is_program(at, length, name, path))
            return true;
        at += length;
    }
    return false;
}

/// The process's variables and `setting`, for the caller to free. NULL without memory.
static wchar_t *environment_with(const char *setting)
{
    char **variables = os_environment_all();
    size_t capacity = (setting ? strlen(setting) : 0) + 2;
    for (size_t i = 0; variables && variables[i]; i++)
        capacity += strlen(variables[i]) + 1;
    wchar_t *block = variables ? calloc(capacity, sizeof *block) : NULL;
    if (!block)
        return NULL;
    size_t length = 0;
    for (; *variables; variables++)
        if ((!setting || strncasecmp(*variables, setting, strcspn(setting, "=") + 1) != 0) &&
            widen(*variables, block + length, capacity - length))
            length += wcslen(block + length) + 1;
    if (setting)
        widen(setting, block + length, capacity - length);
    return block;
}

struct launch {
    wchar_t program[PATH_MAX], folder[PATH_MAX], line[MAX_COMMAND], word[MAX_COMMAND];
    HANDLE files[2]; // Its input and its output, and all that it inherits.
    HANDLE job;      // Holds it and all that it starts.
    PROCESS_INFORMATION child;
};

static int start(const struct os_command *command, struct launch *launch)
{
    char program[PATH_MAX];
    if (!program_find(command->arguments[0], program))
        return ENOENT;
    if (!join_arguments(command->arguments, true, launch->line, launch->word))
        return E2BIG;
    if (!widen_path(program, launch->program) ||
        !widen_path(command->folder ? command->folder : ".", launch->folder) ||
        !(launch->job = CreateJobObjectW(NULL, NULL)))
        return last_error();
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {{.cb = sizeof startup,
                               .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = launch->files[0],
                               .hStdOutput = launch->files[1],
                               .hStdError = launch->files[1]},
                              malloc(size)};
    wchar_t *variables = environment_with(command->setting);
    int error = ENOMEM;
    if (variables && startup.lpAttributeList &&
        InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
        // In the program's console, Ctrl-C reaches it. Without one, it would open a window.
        const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT |
                            EXTENDED_STARTUPINFO_PRESENT | (GetConsoleCP() ? 0 : CREATE_NO_WINDOW);
        error = error_unless(
            UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                      launch->files, sizeof launch->files, NULL, NULL) &&
            CreateProcessW(launch->program, launch->line, NULL, NULL, TRUE, flags, variables,
                           launch->folder, &startup.StartupInfo, &launch->child));
        DeleteProcThreadAttributeList(startup.lpAttributeList);
    }
    free(startup.lpAttributeList);
    free(variables);
    return error;
}

static void run_to_end(const struct launch *launch, uint64_t limit_ns, struct os_outcome *outcome)
{
    HANDLE process = launch->child.hProcess;
    AssignProcessToJobObject(launch->job, process);
    ResumeThread(launch->child.hThread);
    outcome->timed_out = WaitForSingleObject(process, milliseconds(limit_ns)) != WAIT_OBJECT_0;
    if (outcome->timed_out) {
        TerminateJobObject(launch->job, EXIT_FAILURE);
        TerminateProcess(process, EXIT_FAILURE);
        WaitForSingleObject(process, INFINITE);
    }
    DWORD code = 0;
    outcome->failed = !GetExitCodeProcess(process, &code) || code != 0;
    CloseHandle(launch->child.hThread);
    CloseHandle(process);
}

/// Leaves out the CR that ends each line.
static int read_log(HANDLE log, const struct os_command *command)
{
    char piece[4096];
    for (DWORD at = 0, size = 0; at < 2 * PROCESS_OUTPUT_LIMIT; at += size) {
        if (!ReadFile(log, piece, sizeof piece, &size, &(OVERLAPPED){.Offset = at}) || size == 0)
            return error_unless(GetLastError() == ERROR_HANDLE_EOF);
        size_t kept = 0;
        for (size_t i = 0; i < size; i++)
            if (piece[i] != '\r')
                piece[kept++] = piece[i];
        command->sink(command->context, piece, kept);
    }
    return 0;
}

/// An inheritable file that goes with its last handle. A pipe would need a thread to serve it.
static int open_scratch(HANDLE *file)
{
    const SECURITY_ATTRIBUTES *private = private_security();
    char *path = private ? temporary_path() : NULL;
    if (!path)
        return private ? errno : last_error();
    SECURITY_ATTRIBUTES inherited = *private;
    inherited.bInheritHandle = TRUE;
    HANDLE opened = open_path(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, &inherited);
    const int error = error_unless(opened != INVALID_HANDLE_VALUE);
    *file = error == 0 ? opened : NULL;
    free(path);
    return error;
}

static int write_input(const struct os_input *input, HANDLE file)
{
    size_t size = 0;
    const char *data = input->make ? input->make(input->context, &size) : NULL;
    const int error = os_file_write_at(file, 0, data, size);
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    return error;
}

static struct os_outcome run(const struct os_command *command, struct launch *launch)
{
    struct os_outcome outcome = {0};
    if ((outcome.log_error = open_scratch(&launch->files[1])) ||
        (outcome.input_error = open_scratch(&launch->files[0])) ||
        (outcome.input_error = write_input(&command->input, launch->files[0])) ||
        (outcome.start_error = start(command, launch)))
        return outcome;
    run_to_end(launch, command->limit_ns, &outcome);
    const int error = read_log(launch->files[1], command);
    outcome.log_error = outcome.failed ? error : 0;
    return outcome;
}

struct os_outcome os_process_run(const struct os_command *command)
{
    struct launch *launch = calloc(1, sizeof *launch);
    if (!launch)
        return (struct os_outcome){.start_error = ENOMEM};
    const struct os_outcome outcome = run(command, launch);
    os_file_close(launch->job);
    os_file_close(launch->files[0]);
    os_file_close(launch->files[1]);
    free(launch);
    return outcome;
}
