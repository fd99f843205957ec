#include "os/stack.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { GUARD_BYTES = 64 * 1024 }; // The largest usual page.

/// Stored above the new stack, since the old one may have no room for it.
struct call {
    ucontext_t caller, callee;
    void (*run)(void *);
    void *context;
};

static _Thread_local struct call *starting; // makecontext passes no pointers.

size_t thread_stack(uintptr_t *lowest)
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
