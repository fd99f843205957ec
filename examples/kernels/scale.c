// An operator in TVM's packed convention: scale(data, count, factor).
#include "accelerator.h"

#include <stdint.h>

typedef union {
    int64_t i;
    double f;
    void *p;
} value_t;

void TVMAPISetLastError(const char *message);

int32_t scale(value_t *args, int32_t *codes, int32_t n, value_t *ret, int32_t *ret_code,
              void *resource_handle)
{
    struct accelerator *accelerator = resource_handle;
    if (!accelerator || !accelerator->powered || !accelerator->claimed) {
        TVMAPISetLastError("the accelerator is not ready");
        return -1;
    }
    double *data = args[0].p;
    for (int64_t i = 0; i < args[1].i; i++)
        data[i] *= args[2].f;
    accelerator->jobs++;
    return 0;
}
