#include "core/stream/retire.h"

#include "core/stream/busy.h"
#include "core/stream/stream.h"

/// The last command of a stream that may use an object.
struct last_use {
    struct stream *stream;
    uint64_t ticket;
};

_Atomic uint64_t retirement_count;
static _Atomic(struct retirement *) retired;

void retirement_init(struct retirement *retirement, const struct device *device,
                     void (*destroy)(struct retirement *))
{
    *retirement =
        (struct retirement){.destroy = destroy, .device = device, .epoch = memory_begin_epoch()};
}

static void add_to_list(struct retirement *retirement)
{
    retirement->next = retired;
    while (!atomic_compare_exchange_weak(&retired, &retirement->next, retirement))
        continue;
}

/// False without memory.
static bool find_uses(struct retirement *retirement)
{
    text_free(&retirement->uses);
    for (const struct busy_entry *entry = busy_first(); entry; entry = busy_next(entry)) {
        struct stream *stream = busy_stream(entry);
        const struct last_use use = {
            stream, queue_last_use(stream_queue(stream), retirement->epoch, false)};
        if (use.ticket != 0 && !stream_device(stream)->inherited)
            text_append(&retirement->uses, &use, sizeof use);
    }
    return !retirement->uses.failed;
}

static bool is_unused(struct retirement *retirement)
{
    retirement->has_uses = retirement->has_uses || find_uses(retirement);
    bool has_passed = retirement->has_uses;
    const struct last_use *uses = (const struct last_use *)retirement->uses.data;
    for (size_t i = 0; retirement->has_uses && i < retirement->uses.size / sizeof *uses; i++) {
        stream_request_fence(uses[i].stream, uses[i].ticket);
        has_passed = has_passed && queue_passed(stream_queue(uses[i].stream)) >= uses[i].ticket;
    }
    return has_passed;
}

void retire(struct retirement *retirement)
{
    const struct device *device = retirement->device;
    retirement_count++;
    add_to_list(retirement);
    retired_destroy_unused(device);
}

void retired_destroy_unused(const struct device *device)
{
    if (!atomic_load_explicit(&retired, memory_order_relaxed))
        return;
    for (struct retirement *one = atomic_exchange(&retired, NULL), *next = NULL; one; one = next) {
        next = one->next;
        if (one->device == device && is_unused(one)) {
            text_free(&one->uses);
            one->destroy(one);
        } else {
            add_to_list(one);
        }
    }
}
