// Pooled HSA signals with reference counts. Each goes from 1 to 0 once, for one packet or one copy,
// and is reused only when nothing refers to it: a barrier that missed the 0 would wait for ever.
#pragma once

#include "os/mutex.h"
#include "platforms/hsa/device.h"

struct rocr_signal;

/// Who waits for a signal. Only the host needs an interrupt, and those are scarce.
enum rocr_waiter { ROCR_GPU_WAITS, ROCR_HOST_WAITS };

/// A signal at 1 with one reference, for work of `device`.
anydsl_status_t rocr_signal_take(struct rocr_device *device, enum rocr_waiter waiter,
                                 struct rocr_signal **signal);
struct rocr_signal *rocr_signal_retain(struct rocr_signal *signal);
/// Takes NULL.
void rocr_signal_release(struct rocr_signal *signal);

hsa_signal_t rocr_signal_handle(const struct rocr_signal *signal);

/// Notes that another GPU, which may be NULL, does the signal's work. If that one is lost, so is
/// the signal's own device.
void rocr_signal_set_peer(struct rocr_signal *signal, struct rocr_device *peer);

/// Whether the signal's work is done. If it never can be, the device is lost.
anydsl_status_t rocr_signal_poll(struct rocr_signal *signal, bool *done);

/// Blocks until the signal's work is done or its device lost.
anydsl_status_t rocr_signal_await(struct rocr_signal *signal);

/// Completes a signal that stands for work of the host, and releases it.
void rocr_signal_open(struct rocr_signal *gate);

/// Has ROCr's thread make the call, which must return false, once the signal's work is over. The
/// caller keeps a reference until then, so that the 0 cannot be missed. False if ROCr cannot.
bool rocr_signal_call_after(struct rocr_signal *signal, hsa_amd_signal_handler call, void *user);

/// What core knows as a mark: the start or the end of the signal's packet. It is part of the
/// signal.
struct rocr_mark {
    struct rocr_signal *signal;
    _Atomic uint64_t ticks; // 0 until it is read.
    struct notice *notice;
};

struct rocr_mark *rocr_signal_start(struct rocr_signal *signal);
struct rocr_mark *rocr_signal_end(struct rocr_signal *signal);

/// As `mark_notify` in platform.h.
bool rocr_mark_notify(void *device, void *handle, struct notice *notice);

/// References to the signals of one hardware queue's unfinished packets. Starts zeroed.
struct rocr_signal_list {
    struct mutex lock;
    struct rocr_signal *oldest, *newest;
};

/// Retains `signal` until its packet is done, and for as long what that waits for, if anything.
/// Releases those of earlier packets that are done.
void rocr_signal_list_add(struct rocr_signal_list *list, struct rocr_signal *signal,
                          struct rocr_signal *awaited);

/// Whether a packet that is added now would have to wait for `signal` explicitly.
bool rocr_signal_list_must_wait(const struct rocr_signal_list *list,
                                const struct rocr_signal *signal);
