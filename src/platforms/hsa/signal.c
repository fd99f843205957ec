#include "platforms/hsa/signal.h"

#include "os/wait.h"

#include <stdlib.h>

// The kernel driver gives a process about 4096 signals that interrupt. Half are left to ROCr itself
// and to other libraries. The rest of ours are "GPU only": plain words of host memory in ROCr,
// which the host loads and stores but never sleeps on.
enum { MAX_INTERRUPTING_SIGNALS = 2048 };

// A lost device completes no signal, so sleepers wake this often to look.
enum { WAKEUPS_PER_S = 50 };

struct rocr_signal {
    hsa_signal_t handle;
    bool interrupts;
    atomic_uint references;
    struct rocr_device *device, *peer;
    struct rocr_signal *awaited;         // What its packet waits for, or NULL. A reference.
    const struct rocr_signal_list *list; // The one that it was added to, or NULL.
    struct rocr_signal *next;            // In that list, or among the spare ones.
    struct rocr_mark start, end;
};

// A signal belongs to no agent, so all GPUs share the pool.
static struct {
    struct mutex lock;
    struct rocr_signal *spare[2]; // By whether they interrupt.
    uint32_t interrupts_requested;
} pool;

// ---- The pool -----------------------------------------------------------------------------------

/// Sets only the handle. Under the pool's lock.
static anydsl_status_t reuse_or_create(bool interrupts, struct rocr_signal **out)
{
    struct rocr_signal *signal = pool.spare[interrupts];
    if (signal) {
        pool.spare[interrupts] = signal->next;
        rocr.signal_silent_store_screlease(signal->handle, 1);
        *out = signal;
        return ANYDSL_OK;
    }
    // A refusal counts too, so that asking comes to an end.
    pool.interrupts_requested += interrupts;
    signal = malloc(sizeof *signal);
    if (!signal)
        return fail_memory();
    const anydsl_status_t status =
        ROCR(amd_signal_create, 1, 0, NULL, interrupts ? 0 : HSA_AMD_SIGNAL_AMD_GPU_ONLY,
             &signal->handle);
    if (status == ANYDSL_OK)
        *out = signal;
    else
        free(signal);
    return status;
}

anydsl_status_t rocr_signal_take(struct rocr_device *device, enum rocr_waiter waiter,
                                 struct rocr_signal **out)
{
    struct rocr_signal *signal = NULL;
    mutex_lock(&pool.lock);
    const bool interrupts =
        waiter == ROCR_HOST_WAITS &&
        (pool.spare[true] || pool.interrupts_requested < MAX_INTERRUPTING_SIGNALS) &&
        reuse_or_create(true, &signal) == ANYDSL_OK;
    const anydsl_status_t status = interrupts ? ANYDSL_OK : reuse_or_create(false, &signal);
    mutex_unlock(&pool.lock);
    TRY(status);
    *signal = (struct rocr_signal){.handle = signal->handle,
                                   .interrupts = interrupts,
                                   .references = 1,
                                   .device = device,
                                   .start.signal = signal,
                                   .end.signal = signal};
    *out = signal;
    return ANYDSL_OK;
}

struct rocr_signal *rocr_signal_retain(struct rocr_signal *signal)
{
    atomic_fetch_add_explicit(&signal->references, 1, memory_order_relaxed);
    return signal;
}

void rocr_signal_release(struct rocr_signal *signal)
{
    while (signal && atomic_fetch_sub_explicit(&signal->references, 1, memory_order_acq_rel) == 1) {
        struct rocr_signal *awaited = signal->awaited;
        if (rocr_device_is_lost(signal->device)) {
            free(signal); // Its work may still end, so the handle is never used again.
        } else {
            mutex_lock(&pool.lock);
            signal->next = pool.spare[signal->interrupts];
            pool.spare[signal->interrupts] = signal;
            mutex_unlock(&pool.lock);
        }
        signal = awaited;
    }
}

// ---- One signal ---------------------------------------------------------------------------------

hsa_signal_t rocr_signal_handle(const struct rocr_signal *signal)
{
    return signal->handle;
}

void rocr_signal_set_peer(struct rocr_signal *signal, struct rocr_device *peer)
{
    signal->peer = peer;
}

struct rocr_mark *rocr_signal_start(struct rocr_signal *signal)
{
    return &signal->start;
}

struct rocr_mark *rocr_signal_end(struct rocr_signal *signal)
{
    return &signal->end;
}

/// 1 while its work is pending, 0 once that is done, and negative if it failed.
static hsa_signal_value_t value_of(const struct rocr_signal *signal)
{
    return rocr.signal_load_scacquire(signal->handle);
}

anydsl_status_t rocr_signal_poll(struct rocr_signal *signal, bool *done)
{
    const hsa_signal_value_t value = value_of(signal);
    if (value < 0) {
        error_set("a queued copy or packet failed on the GPU");
        rocr_device_lose(signal->device);
    } else if (value > 0 && signal->peer && rocr_device_status(signal->peer) != ANYDSL_OK) {
        error_set("the GPU that made a copy for this one is lost: %s", error_message());
        rocr_device_lose(signal->device);
    }
    *done = value == 0;
    return rocr_device_status(signal->device);
}

anydsl_status_t rocr_signal_await(struct rocr_signal *signal)
{
    struct spin spin = {0};
    while (value_of(signal) > 0 && spin_again(&spin))
        continue;
    for (uint64_t pause_ns = 0;;) {
        bool done = false;
        TRY(rocr_signal_poll(signal, &done));
        if (done)
            return ANYDSL_OK;
        if (signal->interrupts)
            rocr.signal_wait_scacquire(signal->handle, HSA_SIGNAL_CONDITION_LT, 1,
                                       rocr_system.ticks_per_s / WAKEUPS_PER_S,
                                       HSA_WAIT_STATE_BLOCKED);
        else
            rocr_back_off(&pause_ns);
    }
}

void rocr_signal_open(struct rocr_signal *gate)
{
    rocr.signal_store_screlease(gate->handle, 0);
    rocr_signal_release(gate);
}

bool rocr_signal_call_after(struct rocr_signal *signal, hsa_amd_signal_handler call, void *user)
{
    return signal->interrupts &&
           rocr.amd_signal_async_handler(signal->handle, HSA_SIGNAL_CONDITION_LT, 1, call, user) ==
               HSA_STATUS_SUCCESS;
}

static bool deliver_notice(hsa_signal_value_t value, void *handle)
{
    (void)value;
    struct rocr_mark *mark = handle;
    mark->notice->deliver(mark->notice);
    rocr_signal_release(mark->signal);
    return false;
}

bool rocr_mark_notify(void *device, void *handle, struct notice *notice)
{
    (void)device;
    struct rocr_mark *mark = handle;
    mark->notice = notice;
    if (rocr_signal_call_after(rocr_signal_retain(mark->signal), deliver_notice, mark))
        return true;
    rocr_signal_release(mark->signal);
    return false;
}

// ---- Signals in flight --------------------------------------------------------------------------

void rocr_signal_list_add(struct rocr_signal_list *list, struct rocr_signal *signal,
                          struct rocr_signal *awaited)
{
    signal->list = list;
    signal->awaited = awaited ? rocr_signal_retain(awaited) : NULL;
    mutex_lock(&list->lock);
    while (list->oldest && value_of(list->oldest) == 0) {
        struct rocr_signal *done = list->oldest;
        list->oldest = done->next;
        rocr_signal_release(done);
    }
    *(list->oldest ? &list->newest->next : &list->oldest) = signal;
    list->newest = rocr_signal_retain(signal);
    mutex_unlock(&list->lock);
}

bool rocr_signal_list_must_wait(const struct rocr_signal_list *list,
                                const struct rocr_signal *signal)
{
    return signal->list != list && value_of(signal) != 0;
}
