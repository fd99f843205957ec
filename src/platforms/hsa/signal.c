#include "platforms/hsa/signal.h"

#include <stdlib.h>

// The kernel driver gives a process about 4096 signals that interrupt. Half are left to ROCr itself
// and to other libraries. The rest of ours are "GPU only": plain words of host memory in ROCr,
// which the host loads and stores but never sleeps on.
enum { MAX_INTERRUPTING_SIGNALS = 2048 };

static anydsl_status_t create(struct rocr_device *device, bool interrupts, struct rocr_signal **out)
{
    struct rocr_signal *signal = calloc(1, sizeof *signal);
    if (!signal)
        return fail_memory();
    anydsl_status_t status = ROCR(amd_signal_create, 1, 0, NULL,
                                  interrupts ? 0 : HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal->handle);
    if (status != ANYDSL_OK) {
        free(signal);
        return status;
    }
    signal->device = device;
    signal->interrupts = interrupts;
    signal->start.signal = signal->end.signal = signal;
    *out = signal;
    return ANYDSL_OK;
}

// Under the device's `signals_lock`.
static anydsl_status_t take(struct rocr_device *device, bool interrupts, struct rocr_signal **out)
{
    struct rocr_signal *spare = device->spare_signals[interrupts];
    if (!spare)
        return create(device, interrupts, out);
    device->spare_signals[interrupts] = spare->next;
    rocr.signal_silent_store_screlease(spare->handle, 1);
    *out = spare;
    return ANYDSL_OK;
}

static bool take_interrupting(struct rocr_device *device, struct rocr_signal **out)
{
    if (!device->spare_signals[true]) {
        if (device->interrupting_signals >= MAX_INTERRUPTING_SIGNALS / rocr_system.gpu_count)
            return false;
        // A refusal counts too, so that asking comes to an end.
        device->interrupting_signals++;
    }
    return take(device, true, out) == ANYDSL_OK;
}

anydsl_status_t rocr_signal_take(struct rocr_device *device, enum rocr_waiter waiter,
                                 struct rocr_signal *awaited, struct rocr_signal **out)
{
    struct rocr_signal *signal = NULL;
    anydsl_status_t status = ANYDSL_OK;
    pthread_mutex_lock(&device->signals_lock);
    if (waiter == ROCR_GPU_WAITS || !take_interrupting(device, &signal))
        status = take(device, false, &signal);
    pthread_mutex_unlock(&device->signals_lock);
    if (!signal)
        return status;

    atomic_store_explicit(&signal->references, 1, memory_order_relaxed);
    atomic_store_explicit(&signal->start.ticks, 0, memory_order_relaxed);
    atomic_store_explicit(&signal->end.ticks, 0, memory_order_relaxed);
    signal->awaited = awaited ? rocr_signal_retain(awaited) : NULL;
    signal->next = NULL;
    signal->worker = NULL;
    *out = signal;
    return ANYDSL_OK;
}

void rocr_signal_release(struct rocr_signal *signal)
{
    while (signal && atomic_fetch_sub_explicit(&signal->references, 1, memory_order_acq_rel) == 1) {
        struct rocr_signal *awaited = signal->awaited;
        struct rocr_device *device = signal->device;
        pthread_mutex_lock(&device->signals_lock);
        signal->next = device->spare_signals[signal->interrupts];
        device->spare_signals[signal->interrupts] = signal;
        pthread_mutex_unlock(&device->signals_lock);
        signal = awaited;
    }
}
