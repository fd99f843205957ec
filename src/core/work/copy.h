// Checking a user's copy and ordering it with the streams at both of its ends.
#pragma once

#include <anydsl_runtime.h>

struct copy_end {
    int32_t id;
    void *pointer;
    int64_t offset;
};

anydsl_status_t copy_now(struct copy_end from, struct copy_end to, int64_t size);
anydsl_status_t copy_enqueue(struct copy_end from, struct copy_end to, int64_t size);
