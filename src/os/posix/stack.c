#include "os/stack.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

enum { GUARD_BYTES = 64 * 1024 }; // The largest usual page.

/// Stored above the new stack, since the old one may have no room for it.
struct call {
    ucontext_t caller, callee;
    void (*run)(void *);
    void *context;
};

static size_t ask_libc(uintptr_t *lowest)
{
    pthread_attr_t attributes;
    void *address = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &address, &size);
        pthread_attr_destroy(&attributes);
    }
    *lowest = (uintptr_t)address;
    return size;
}

#ifdef __GLIBC__
size_t thread_stack(uintptr_t *lowest)
{
    return ask_libc(lowest);
}

static _Thread_local struct call *starting; // makecontext passes no pointers.

static void start_call(void)
{
    starting->run(starting->context);
}

static void switch_to(struct call *call, void *stack, size_t bytes)
{
    getcontext(&call->callee);
    call->callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    call->callee.uc_link = &call->caller;
    makecontext(&call->callee, start_call, 0);
    starting = call;
    swapcontext(&call->caller, &call->callee);
}
#else
/// Of the main stack, musl counts only what has been used so far.
size_t thread_stack(uintptr_t *lowest)
{
    const size_t size = ask_libc(lowest);
    // Linux puts the program's name at that stack's top. A forked child may have another stack.
    const uintptr_t top = getauxval(AT_EXECFN) + PATH_MAX;
    struct rlimit limit;
    if (gettid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0)
        return size;
    if (limit.rlim_cur == RLIM_INFINITY)
        return *lowest = 0;
    if (top - *lowest > limit.rlim_cur + 2 * PATH_MAX)
        return size;
    *lowest = top - limit.rlim_cur;
    return limit.rlim_cur;
}

/// musl has no `swapcontext`. The frame pointer keeps the old stack's place.
void call_on_stack(void *context, void (*run)(void *), void *top);
__asm__(".pushsection .text; .p2align 4; .globl call_on_stack; .hidden call_on_stack\n"
        ".type call_on_stack, %function; call_on_stack: .cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp; mov %rsp, %rbp; .cfi_def_cfa rbp, 16; .cfi_offset rbp, -16\n"
        "mov %rdx, %rsp; call *%rsi; leave; ret\n"
#elif defined(__aarch64__)
        "stp x29, x30, [sp, -16]!; mov x29, sp\n"
        ".cfi_def_cfa x29, 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"
        "mov sp, x2; blr x1; mov sp, x29; ldp x29, x30, [sp], 16; ret\n"
#else
#error "Without glibc, the runtime is for x86-64 and aarch64."
#endif
        ".cfi_endproc; .popsection");

static void switch_to(struct call *call, void *stack, size_t bytes)
{
    call_on_stack(call->context, call->run, (char *)stack + bytes);
}
#endif

int os_run_on_stack(size_t bytes, void (*run)(void *), void *context)
{
    bytes = (bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
    const size_t mapped = GUARD_BYTES + bytes + sizeof(struct call);
    char *guard =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED)
        return errno;
    struct call *call = (struct call *)(guard + GUARD_BYTES + bytes);
    call->run = run;
    call->context = context;
    const int error = mprotect(guard, GUARD_BYTES, PROT_NONE) == 0 ? 0 : errno;
    if (error == 0)
        switch_to(call, guard + GUARD_BYTES, bytes);
    munmap(guard, mapped);
    return error;
}
