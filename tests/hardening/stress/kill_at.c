// Usage: kill_at POINT PROGRAM [ARGUMENT...]
// Runs a program, and kills it with SIGKILL at a point of its main thread, counted from 0. There is
// a point before each system call that changes a file or folder, and one halfway through each write
// to a file. The exit status says what happened.
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KILLED_BEFORE_CALL = 70,
    KILLED_IN_WRITE = 71,
    CANNOT_TRACE = 77
}; // Else the program's own.
enum { SYSCALL_STOP = SIGTRAP | 0x80, PATH_BYTES = 64 };

static const long changing_calls[] = {
    SYS_writev,   SYS_pwrite64, SYS_ftruncate, SYS_fsync,     SYS_fdatasync, SYS_fchmod,
    SYS_mkdirat,  SYS_unlinkat, SYS_linkat,    SYS_renameat2, SYS_utimensat,
#ifdef SYS_renameat
    SYS_renameat,
#endif
#ifdef SYS_rename
    SYS_rename,   SYS_mkdir,    SYS_unlink,    SYS_rmdir,
#endif
};

static pid_t child;

static long trace(enum __ptrace_request request, uintptr_t address, uintptr_t data)
{
    return ptrace(request, child, address, data);
}

/// Lets the child run until it enters or leaves a system call. Ends this process along with it.
static struct __ptrace_syscall_info next_stop(void)
{
    int status = 0;
    for (int signal = 0; !WIFSTOPPED(status) || WSTOPSIG(status) != SYSCALL_STOP;) {
        if (trace(PTRACE_SYSCALL, 0, signal) != 0 || waitpid(child, &status, 0) != child)
            exit(CANNOT_TRACE);
        if (!WIFSTOPPED(status))
            exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
        signal = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
    }
    struct __ptrace_syscall_info stop = {0};
    if (trace(PTRACE_GET_SYSCALL_INFO, sizeof stop, (uintptr_t)&stop) <= 0)
        exit(CANNOT_TRACE);
    return stop;
}

static bool writes_to_file(const struct __ptrace_syscall_info *call)
{
    char path[PATH_BYTES];
    struct stat info;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", child, (int)call->entry.args[0]);
    return call->entry.nr == SYS_write && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static bool changes_files(const struct __ptrace_syscall_info *call)
{
    for (size_t i = 0; i < sizeof changing_calls / sizeof *changing_calls; i++)
        if (call->entry.nr == (uint64_t)changing_calls[i])
            return true;
    return writes_to_file(call) ||
           (call->entry.nr == SYS_openat && (call->entry.args[2] & (O_CREAT | O_TRUNC)));
}

/// A limit on the file's size makes the write stop halfway.
static void write_half(const struct __ptrace_syscall_info *call)
{
    char path[PATH_BYTES], position[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/fdinfo/%d", child, (int)call->entry.args[0]);
    FILE *info = fopen(path, "r");
    if (!info || !fgets(position, sizeof position, info))
        exit(CANNOT_TRACE);
    fclose(info);
    const rlim_t end = strtoull(position + strlen("pos:"), NULL, 10) + call->entry.args[2] / 2;
    if (prlimit(child, RLIMIT_FSIZE, &(struct rlimit){end, end}, NULL) != 0)
        exit(CANNOT_TRACE);
    next_stop();
}

static int kill_child(int status)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return status;
}

int main(int count, char **words)
{
    if (count < 3 || (child = fork()) < 0)
        return EXIT_FAILURE;
    if (child == 0) {
        if (trace(PTRACE_TRACEME, 0, 0) != 0)
            _exit(CANNOT_TRACE);
        execv(words[2], words + 2);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    if (waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
        return WEXITSTATUS(status);
    trace(PTRACE_SETOPTIONS, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
    for (long points_left = strtol(words[1], NULL, 10);;) {
        const struct __ptrace_syscall_info stop = next_stop();
        if (stop.op != PTRACE_SYSCALL_INFO_ENTRY || !changes_files(&stop))
            continue;
        if (points_left-- == 0)
            return kill_child(KILLED_BEFORE_CALL);
        if (writes_to_file(&stop) && points_left-- == 0) {
            write_half(&stop);
            return kill_child(KILLED_IN_WRITE);
        }
    }
}
