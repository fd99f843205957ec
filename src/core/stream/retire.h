// Destroying an object once no queued work can use it, without waiting for that.
//
// A submitter may use such an object without a reference. It reads `retirement_count`, finds the
// object, and begins its command. If the count is still the same, the object outlives the command.
#pragma once

#include "base/numbers.h"
#include "base/text.h"

#include <stdatomic.h>

struct device;

/// Part of the object.
struct retirement {
    void (*destroy)(struct retirement *retirement);
    const struct device *device;
    uint64_t epoch; // Commands from before it know nothing of the object.
    struct retirement *next;
    bool has_uses;
    struct text uses;
};

extern IN_THIS_LIBRARY _Atomic uint64_t retirement_count;

/// Comes before any submitter can find the object.
void retirement_init(struct retirement *retirement, const struct device *device,
                     void (*destroy)(struct retirement *));

/// No submitter can find the object any more. Goes on as `retired_destroy_unused`.
void retire(struct retirement *retirement);

/// Destroys the device's retired objects that all streams are done with. Its driver may wait for
/// the device meanwhile, which calls for other devices must not. Call it under no lock.
void retired_destroy_unused(const struct device *device);
