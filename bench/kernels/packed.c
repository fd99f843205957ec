// The kernel `add` of host.c, in both packed conventions.
#include <stdint.h>

typedef union {
    int64_t i;
    void *p;
} value_t;

struct cell {
    int32_t type, zero;
    value_t value;
};

int32_t add(value_t *args, int32_t *codes, int32_t n, value_t *ret, int32_t *ret_code, void *handle)
{
    *(uint32_t *)args[0].p += (uint32_t)(args[1].i * args[2].i);
    return 0;
}

int32_t __tvm_ffi_add_ffi(void *handle, const struct cell *args, int32_t n, struct cell *result)
{
    *(uint32_t *)args[0].value.p += (uint32_t)(args[1].value.i * args[2].value.i);
    return 0;
}
