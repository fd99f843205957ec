// Packed calls: host functions with TVM's calling conventions, in the order of any stream.
#pragma once

#include <anydsl_runtime.h>

/// The parameters of `anydsl_call_packed`.
struct packed_request {
    const char *file, *name;
    const anydsl_value_t *values;
    const int32_t *codes;
    int32_t count;
    anydsl_value_t *result;
    int32_t *result_code;
};

anydsl_status_t packed_enqueue(int32_t id, const struct packed_request *request);
